import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { driftlens, folderWith, ROOT, writeFiles } from "../support/cli.ts";
import { git, repositoryWith } from "./repository.ts";

vi.setConfig({ testTimeout: 60_000 });

const map = (name, extra = "dta: {}\n") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${extra}`;
const widget = (name) => `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: ${name}\n`;
const check = (folder, ...args) => driftlens(["check", "--format", "json", ...args], folder);
const found = (run) => run.json().diagnostics.map(({ file, severity, code }) => `${file} ${severity} ${code}`);

test("severities go by rule and path, and --fail-on decides the status", async () => {
  const config = "severities:\n- rules: {unknown-field: warning}\n- paths: [old]\n  rules: {unknown-field: off}\n";
  const folder = folderWith({ ".driftlens.yaml": config, "a.yaml": map("a"), "old/b.yaml": map("b") });
  const run = await check(folder);
  expect([run.status, found(run)]).toEqual([0, ["a.yaml warning unknown-field"]]);
  expect((await check(folder, "--fail-on", "warning")).status).toBe(1);
  writeFiles(folder, { ".driftlens.yaml": "severities:\n- rules: {unknown-feld: info}\n" });
  expect((await check(folder)).json().diagnostics[0].message).toContain('Did you mean "unknown-field"?');
});

test("--require-schemas fails each resource without one", async () => {
  const run = await check(folderWith({ "a.yaml": widget("a"), "b.yaml": widget("b") }), "--require-schemas");
  expect([run.status, found(run)]).toEqual([1, ["a.yaml error no-schema", "b.yaml error no-schema"]]);
});

test("a baseline survives moved lines, shows new findings and counts stale entries", async () => {
  const folder = folderWith({ ".driftlens.yaml": "baseline: ok.json\n", "a.yaml": map("a"), "b.yaml": map("b") });
  expect((await check(folder, "--write-baseline")).status).toBe(0);
  writeFiles(folder, { "a.yaml": `# moved\n${map("a")}---\n${map("c")}`, "b.yaml": map("b", "") });
  const run = await check(folder);
  expect(found(run)).toEqual(["a.yaml error unknown-field"]);
  expect(run.json().summary).toMatchObject({ accepted: 1, stale: 1 });
  expect((await check(folder, "--baseline", "a.yaml", "--write-baseline")).status).toBe(2);
});

test("--changed-since checks what a change feeds, and leaves git alone", async () => {
  const folder = repositoryWith({
    "a.yaml": map("a"),
    "b.yaml": map("b"),
    "chart/Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
    "chart/values.yaml": "a: [\n",
    "chart/templates/_x.tpl": "",
    "app/kustomization.yaml": "resources: [c.yaml]\n",
    "app/c.yaml": map("c", ""),
  });
  git(folder, "config", "core.fsmonitor", "touch monitored");
  const index = readFileSync(join(folder, ".git/index"));
  const idle = await driftlens(["check", "--changed-since", "HEAD"], folder);
  expect([idle.status, idle.stdout]).toEqual([0, "Nothing to check has changed since HEAD.\n"]);
  writeFiles(folder, { "a.yaml": map("a2"), "new.yaml": map("n"), "chart/templates/_x.tpl": "\n" });
  rmSync(join(folder, "app/c.yaml"));
  const files = (await check(folder, "--changed-since", "HEAD")).json().diagnostics.map(({ file }) => file);
  expect([...new Set(files)]).toEqual(["a.yaml", "app/kustomization.yaml", "chart/values.yaml", "new.yaml"]);
  expect(readFileSync(join(folder, ".git/index"))).toEqual(index);
  expect(existsSync(join(folder, "monitored"))).toBe(false);
});

test.each(["gitops", "pipeline"])("the shards of examples/%s together give the whole run", async (example) => {
  const idle = map("c", "data: {} # driftlens-ignore wrong-type\n");
  const folder = folderWith({ "a.yaml": widget("a"), "b.yaml": widget("b"), "c.yaml": idle, "d.yaml": map("d") });
  cpSync(join(ROOT, "examples", example), folder, { recursive: true });
  const run = async (...args) => (await check(folder, "--state", "deployed.yaml", ...args)).json();
  const [whole, ...shards] = await Promise.all([run(), ...[1, 2, 3].map((i) => run("--shard", `${i}/3`))]);
  for (const key of ["diagnostics", "resources"]) {
    const all = (reports) => reports.flatMap((report) => report[key].map((each) => JSON.stringify(each))).sort();
    expect(all(shards)).toEqual(all([whole]));
  }
  expect(shards.map(({ resources }) => resources.length)).not.toContain(0);
});
