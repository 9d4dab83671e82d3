import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { repositoryWith } from "../cli/repository.ts";
import { randomFrom } from "../kubernetes/apply/random-manifests.ts";
import { driftlens, folderWith, writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { chartYaml } from "../tools/helm/release.ts";

const settings = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data}\n`;
// A strategic merge would have Kustomize load its schema, which is most of a build's time.
const patch = (value) => `- { op: add, path: /data/b, value: ${value} }\n`;
const FILES = {
  ".driftlens.yaml":
    "releases:\n  - { name: a, chart: chart, values: [a.yaml] }\n  - { name: b, chart: chart, values: [b.yaml] }\n",
  "a.yaml": "size: 1\n",
  "b.yaml": "size: 2\n",
  "chart/Chart.yaml": chartYaml("app"),
  "chart/values.yaml": "size: 0\ncolour: red\n",
  "chart/files/one.txt": "1",
  "chart/templates/_name.tpl": '{{ define "name" }}{{ .Release.Name }}{{ end }}',
  "chart/templates/settings.yaml": settings(
    '{{ include "name" . }}',
    '  size: "{{ .Values.size }} {{ .Values.colour }}"\n{{ (.Files.Glob "files/*").AsConfig | indent 2 }}',
  ),
  "base/kustomization.yaml": "resources: [base.yaml]\nconfigMapGenerator: [{ name: made, files: [made.txt] }]\n",
  "base/base.yaml": settings("base", "  a: a"),
  "base/made.txt": "1",
  "prod/kustomization.yaml":
    "namespace: prod\nresources: [../base]\npatches: [{ path: patch.yaml, target: { name: base } }]\n",
  "prod/patch.yaml": patch("b"),
  "test/kustomization.yaml": "namespace: test\nresources: [../base]\n",
};
const EDITS = [
  (n) => ({ "a.yaml": `size: ${n}\n` }),
  (n) => ({ "chart/values.yaml": `size: 0\ncolour: c${n}\n` }),
  (n) => ({ [`chart/files/new-${n}.txt`]: "new" }),
  (n) => ({ "chart/files/one.txt": `${n}` }),
  (n) => ({ "chart/.helmignore": n % 2 ? "one.txt\n" : "" }),
  (n) => ({ "chart/templates/_name.tpl": `{{ define "name" }}{{ .Release.Name }}-${n}{{ end }}` }),
  (n) => ({ [`chart/templates/more-${n}.yaml`]: settings(`{{ .Release.Name }}-more-${n}`, "  a: a") }),
  (n) => ({ "base/made.txt": `${n}` }),
  (n) => ({ "base/base.yaml": settings("base", `  a: a${n}`) }),
  (n) => ({ "prod/patch.yaml": patch(`b${n}`) }),
];

/** A repository, with a cache of its own and programs that log each rendering and build. */
function repository(files = FILES) {
  const [folder, home] = [repositoryWith(files), folderWith({ version: "v4.0.0\n" })];
  const log = join(home, "log");
  for (const [name, real] of [
    ["helm", "helm4"],
    ["kustomize", "kustomize"],
  ]) {
    const script = `if [ "$1" = version ]; then exec cat "${home}/version"; fi; echo ${name} >>"${log}"`;
    writeFiles(home, { [`bin/${name}`]: `#!/bin/sh\n${script}\nexec "${findProgram(real)}" "$@"\n` });
    chmodSync(join(home, "bin", name), 0o755);
  }
  const outputs = join(home, "cache/outputs");
  const env = { PATH: join(home, "bin") + delimiter + process.env.PATH, DRIFTLENS_CACHE: join(home, "cache") };
  const run = async (...args) => {
    writeFileSync(log, "");
    const { stdout, stderr } = await driftlens(args, folder, { env });
    return { stdout, stderr, runs: readFileSync(log, "utf8").split("\n").filter(Boolean).sort() };
  };
  const entries = () => (existsSync(outputs) ? readdirSync(outputs).map((name) => join(outputs, name)) : []);
  return { folder, home, run, entries };
}

describeWith(["helm4", "kustomize"], "the cache of renderings and builds", () => {
  test("a second run starts no program, an edit only those that it feeds, and a damaged entry its own", async () => {
    const { folder, home, run, entries } = repository();
    expect((await run("check", ".", "--no-cache")).runs).toEqual(["helm", "helm", "kustomize", "kustomize"]);
    expect(entries()).toEqual([]);
    const [first, beside] = await Promise.all([run("check", "."), run("check", ".")]);
    expect(beside.stdout).toBe(first.stdout);
    expect(await run("check", ".")).toEqual({ ...first, runs: [] });
    appendFileSync(entries()[0], "x");
    expect(await run("check", ".")).toEqual({ ...first, runs: [expect.any(String)] });
    writeFiles(folder, { ...EDITS[0](5), ...EDITS.at(-1)(5) });
    expect((await run("check", ".")).runs).toEqual(["helm", "kustomize"]);
    writeFiles(home, { version: "v4.99.0\n" });
    expect((await run("check", ".")).runs).toHaveLength(4);
  });

  test("after random edits, a run with the cache equals one without", async () => {
    const { folder, run } = repository();
    const random = randomFrom(Number(process.env.DRIFTLENS_SEEDS?.split(",")[0] ?? 1));
    const diff = async (path, ...more) => {
      const { stdout } = await run("diff", path, "--state", "git:HEAD", "--format", "json", ...more);
      const { diagnostics, resources } = JSON.parse(stdout);
      return JSON.stringify({ diagnostics, resources }, undefined, 1);
    };
    const order = EDITS.map((edit) => ({ edit, rank: random() })).sort((a, b) => a.rank - b.rank);
    const last = { "a.yaml": await diff("a.yaml"), prod: await diff("prod") };
    for (const { edit } of order) {
      const files = edit(2 * Math.floor(100 * random()) + 11);
      writeFiles(folder, files);
      const fed = /^(?:base|prod)\//.test(Object.keys(files)[0]) ? "prod" : "a.yaml";
      const cached = await diff(fed);
      expect(cached, String(edit)).toBe(await diff(fed, "--no-cache"));
      // The file may be ignored by now.
      if (!("chart/files/one.txt" in files)) expect(cached, String(edit)).not.toBe(last[fed]);
      last[fed] = cached;
    }
    rmSync(join(folder, "chart/files"), { recursive: true });
    expect(await diff("a.yaml")).toBe(await diff("a.yaml", "--no-cache"));
  }, 300_000);

  test("equal work is done once even without the cache", async () => {
    const { runs } = await repository().run("diff", "base", "prod", "test", "--state", "git:HEAD", "--no-cache");
    expect(runs.filter((name) => name === "kustomize")).toHaveLength(2);
  });

  test.for([
    ['"name"', 1],
    ['"token"', 2],
    ['(print "to" "ken")', 2],
  ])("a chart that includes %s is rendered %i times", async ([name, times]) => {
    const { run } = repository({
      ...FILES,
      "chart/templates/_token.tpl": '{{ define "token" }}{{ randAlpha 9 | lower }}{{ end }}',
      "chart/templates/settings.yaml": settings("a", `  a: {{ include ${name} . | quote }}`),
    });
    expect((await run("check", "a.yaml")).runs).toHaveLength(times);
  });

  test("a random value stays unknown when both renderings come from the cache", async () => {
    const template = settings("a", "  size: {{ .Values.size | quote }}\n  token: {{ randAlpha 20 }}");
    const { folder, run } = repository({ ...FILES, "chart/templates/settings.yaml": template });
    writeFiles(folder, { "a.yaml": "size: 9\n" });
    const diff = () => run("diff", "a.yaml", "--state", "git:HEAD", "--full");
    const first = await diff();
    expect(first.stdout).toContain("data.size");
    expect(first.stdout).not.toContain("~ data.token");
    expect(await diff()).toEqual({ ...first, runs: [] });
  });
});
