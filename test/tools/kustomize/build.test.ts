import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../../scripts/lab/programs.mjs";
import { FileStore } from "../../../server/src/engine/file-store.ts";
import { Jobs } from "../../../server/src/engine/jobs.ts";
import { disk, stampOf } from "../../../server/src/io/disk.ts";
import { parseFile } from "../../../server/src/syntax/parse.ts";
import { generateKustomization } from "../../../server/src/tools/flux/kustomization/generate.ts";
import { build } from "../../../server/src/tools/kustomize/build.ts";
import { git, repositoryWith } from "../../cli/repository.ts";
import { folderWith, writeFiles } from "../../support/cli.ts";
import { describeWith } from "../../support/programs.ts";
import { BASE, check, overlay, pathWith, placesIn } from "./overlay.ts";

function builderIn(root, { program = "kustomize", isTrusted = true } = {}) {
  vi.stubEnv("PATH", pathWith(program).split(":")[0]);
  onTestFinished(() => vi.unstubAllEnvs());
  const [store, jobs] = [new FileStore(disk, stampOf), new Jobs(() => {})];
  const ask = (more = {}) =>
    build({ root, files: store.files, jobs, isTrusted, settings: {} }, "prod", { folder: join(root, "prod"), ...more });
  const settle = async (more) => {
    ask(more);
    await jobs.idle();
    return ask(more);
  };
  return { store, ask, settle };
}

const builtByHand = (root) => execFileSync(findProgram("kustomize"), ["build", join(root, "prod")]).toString();
const objectsIn = (text) => parseFile("", text).documents.map(({ value }) => value);
const changesIn = ({ resources }) =>
  resources.map(({ kind, state, changes }) => [kind, state, ...changes.map(({ op, path }) => `${op} ${path}`)]);
const EDITED = { "base/kustomization.yaml": BASE["base/kustomization.yaml"].replace("info, OLD=1", "warn") };
const MOVED = [
  ["ConfigMap", "changed", "replace data.LEVEL", "remove data.OLD"],
  ["Deployment", "changed", "replace spec.template.spec.containers[1].envFrom[0].configMapRef.name"],
];

describeWith(["kustomize", "kubectl"], "a build", () => {
  const custom = "apiVersion: a.example/v1\nkind: Thing\nmetadata: { name: t }\nspec:\n  items:\n    - name: ";
  test.each(["kustomize", "kubectl"])("by %s is what Kustomize makes of the files themselves", async (program) => {
    const files = { "prod/t.yaml": `${custom}a\n`, "prod/p.yaml": `${custom}\${B}\n` };
    const root = folderWith(overlay("  - t.yaml\nnamespace: p\nnameSuffix: -x\npatches: [{ path: p.yaml }]", files));
    const expected = objectsIn(builtByHand(root));
    const { resources } = await builderIn(root, { program }).settle();
    expect(resources.map(({ object }) => object)).toEqual(expected);
  });

  test("follows unsaved text, is kept while nothing changes, and leaves no copy", async () => {
    const [root, temporary] = [folderWith(overlay("namespace: a")), folderWith({})];
    const { store, ask, settle } = builderIn(root);
    vi.stubEnv("TMPDIR", temporary);
    expect(ask()).toMatchObject({ isPending: true, resources: [{ isPartial: true }] });
    expect((await settle()).resources).toBe(ask().resources);
    store.setOpenText(join(root, "prod/kustomization.yaml"), "resources: [../base]\nnamespace: b\n");
    expect((await settle()).resources.map(({ object }) => object.metadata.namespace)).toEqual(["b", "b"]);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("places what a tool adds, in a folder without a kustomization", async () => {
    const text =
      "patches:\n  - target: { kind: Deployment }\n    patch: |\n      - op: add\n        path: /spec/replicas\n        value: 2\n";
    const root = folderWith({
      "prod/deep/web.yaml": BASE["base/web.yaml"],
      "prod/other.yaml": "a: 1",
      "sync.yaml": text,
    });
    const file = join(root, "sync.yaml");
    const [{ value: fields, locate: origin }] = parseFile(file, text).documents;
    const generator = { generate: generateKustomization, options: {} };
    const { resources } = await builderIn(root).settle({ generator, additions: { fields, origin, file } });
    expect(resources.map(({ files }) => files)).toEqual([[join(root, "prod/deep/web.yaml"), file]]);
    expect(resources[0].origin(["spec", "replicas"], "value")).toMatchObject({
      file,
      range: { start: { line: 5, character: 15 } },
    });
  });

  test.each([{ isTrusted: false }, { program: "" }])("is not run with %o", async (options) => {
    const built = await builderIn(folderWith(overlay("")), options).settle();
    expect(built).toMatchObject({
      problems: [{ code: "unchecked-source" }],
      resources: [{ uncertainty: expect.any(String) }],
    });
  });

  test("follows a link within the repository, and none out of it", async () => {
    const root = folderWith({ ...BASE, "prod/kustomization.yaml": "resources: [linked]\n" });
    symlinkSync(join(root, "base"), join(root, "prod/linked"));
    expect(await builderIn(root).settle()).toMatchObject({ problems: [], resources: { length: 2 } });
    const other = folderWith({ "prod/kustomization.yaml": "resources: [web.yaml]\n" });
    symlinkSync(join(root, "base/web.yaml"), join(other, "prod/web.yaml"));
    expect(await builderIn(other, { program: "" }).settle()).toMatchObject({
      problems: [{ message: expect.stringContaining("leads out") }],
      resources: [],
    });
  });

  test("downloads only once that is allowed", async () => {
    let requests = 0;
    const server = createServer((_, response) =>
      response.end(`apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: a${++requests} }\n`),
    );
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close());
    const root = folderWith(overlay(`  - http://127.0.0.1:${server.address().port}/a.yaml`));
    expect(placesIn(await check(root))).toEqual(["prod/kustomization.yaml:3 unchecked-source"]);
    expect(requests).toBe(0);
    expect(await check(root, ["--allow-remote-bases"])).toMatchObject({ diagnostics: [], summary: { resources: 3 } });
  });

  test("compares a moved hash with the ConfigMap that is in use", async () => {
    const root = folderWith(overlay("namespace: p"));
    const stale = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "env-2222222222", namespace: "p", creationTimestamp: "2030-01-01T00:00:00Z" },
      data: { LEVEL: "warn" },
    };
    const state = folderWith({
      "state.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [stale, ...objectsIn(builtByHand(root))] }),
    });
    writeFiles(root, EDITED);
    const report = await check(root, ["--state", state]);
    expect(report.diagnostics).toEqual([]);
    expect(changesIn(report)[0]).toEqual(MOVED[0]);
  });

  test("compares a moved hash with a git revision", async () => {
    const root = repositoryWith(overlay("namespace: p"));
    writeFiles(root, EDITED);
    const report = await check(root, ["--state", "git:HEAD"]);
    expect(report.diagnostics).toEqual([]);
    expect(changesIn(report)).toEqual(MOVED);
  });

  test("takes CRLF for a change only if git would commit it", async () => {
    const kustomization = "configMapGenerator: [{ name: a, files: [a.txt, b.txt, c.txt] }]\n";
    const texts = (text) => ({ "a.txt": text, "b.txt": text, "c.txt": text });
    const attributes = "a.txt text=auto\nc.txt -text\n";
    const root = repositoryWith({ "kustomization.yaml": kustomization, ".gitattributes": attributes, ...texts("1\n") });
    writeFiles(root, texts("1\r\n"));
    const changedWith = async (autocrlf) => {
      git(root, "config", "core.autocrlf", autocrlf);
      return changesIn(await check(root, ["--state", "git:HEAD"]))[0].slice(2);
    };
    expect(await changedWith("false")).toEqual(['replace data["b.txt"]', 'replace data["c.txt"]']);
    expect(await changedWith("true")).toEqual(['replace data["c.txt"]']);
  });
});
