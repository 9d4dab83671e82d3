import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, startEditor } from "../lsp/client.ts";
import { folderWith, ROOT } from "../support/cli.ts";
import { bash, outputOf } from "./shell.ts";

const INSTALL = 'npm install --prefix . --prefer-offline --no-audit --no-fund "$SOURCE"';

async function pack(name) {
  const file = join(folderWith({}), name);
  await outputOf('node scripts/package.mjs "$FILE"', ROOT, { FILE: file });
  expect(statSync(file).size).toBeLessThan(5_000_000);
  return file;
}

/** An unpacked package holds nothing of this machine, and the licence of all that it bundles. */
function expectFitToShip(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(folder, file)).isFile(),
  );
  const read = (file) => readFileSync(join(folder, file), "latin1");
  expect(files.filter((file) => /\.(map|ts|bytecode)$/.test(file))).toEqual([]);
  for (const trace of [ROOT, join(homedir(), ".npm"), "sourceMappingURL=data:"])
    expect(files.filter((file) => read(file).includes(trace))).toEqual([]);
  const notices = files
    .filter((file) => file.endsWith("NOTICES.txt"))
    .map(read)
    .join("");
  const licensed = Array.from(notices.matchAll(/^==== (\S+) .*\n\n(?!====)./gm), ([, name]) => name);
  // A bundle labels modules with their paths, which is a witness apart from the metafile.
  const code = files
    .filter((file) => file.endsWith(".js"))
    .map(read)
    .join("");
  expect(code.match(/"\.\.\/[^"]*node_modules\/.*?"/)).toBeNull();
  const bundled = new Set(
    Array.from(code.matchAll(/"(?:[^"\s]*\/)?node_modules\/((?:@[\w.-]+\/)?[\w.-]+)\//g), ([, name]) => name),
  );
  expect(licensed).toEqual(
    expect.arrayContaining([...bundled, "yaml", "minipass", "vscode-languageclient", "kubernetes-models"]),
  );
  expect(licensed).not.toContain("vitest");
}

async function expectToInstallAndWork(source) {
  const prefix = folderWith({});
  await outputOf(INSTALL, prefix, { SOURCE: source });
  const modules = join(prefix, "node_modules");
  expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["driftlens"]);
  expectFitToShip(join(modules, "driftlens"));

  const example = folderWith({});
  cpSync(join(ROOT, "examples/deployment"), example, { recursive: true });
  const cli = join(modules, ".bin/driftlens");
  const { status, stdout } = await bash('"$CLI" check deployment.yaml --format json', example, { CLI: cli });
  expect(status).toBe(1);
  const { diagnostics } = JSON.parse(stdout);
  expect(diagnostics).toMatchObject([{ code: "wrong-type", path: "spec.replicas" }]);
  expect(readFileSync(new URL(diagnostics[0].link), "utf8")).toContain("wrong-type");

  const editor = await startEditor(example, { cli });
  editor.open("deployment.yaml");
  await eventually(() => editor.codes("deployment.yaml")).toEqual(["wrong-type"]);
  const hover = await editor.ask("hover", "deployment.yaml", { position: { line: 6, character: 4 } });
  expect(JSON.stringify(hover)).toContain("Number of desired pods");
}

test("the tarball is small, installs alone, and checks and serves", async () => {
  await expectToInstallAndWork(await pack("driftlens.tgz"));
});

test("a git URL builds as it installs, and checks and serves", { timeout: 300_000 }, async () => {
  const repository = folderWith({});
  const files = (await outputOf("git ls-files -z --cached --others --exclude-standard", ROOT)).split("\0");
  for (const file of files.filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, file), join(repository, file));
  expect(existsSync(join(repository, "dist"))).toBe(false);
  const commit = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Copy";
  await outputOf(commit, repository, { GIT_CONFIG_GLOBAL: "/dev/null" });
  await expectToInstallAndWork(`git+file://${repository}`);
});

test("the VSIX is small, and holds the client and the server with their licences", async () => {
  const folder = folderWith({});
  await outputOf('unzip -q "$FILE"', folder, { FILE: await pack("driftlens.vsix") });
  expectFitToShip(folder);
  expect(await outputOf("node extension/dist/driftlens.js explain wrong-type", folder)).toContain("wrong-type");
});
