import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driftlens, folderWith, ROOT, writeFiles } from "../../support/cli.ts";
import { configMap } from "../../support/manifests.ts";
import { checkAll, findingsIn, workspaceWith } from "../../support/workspace.ts";
import { chartYaml } from "../helm/release.ts";

const EXAMPLE = join(ROOT, "examples/pulumi");
const PROGRAM = readFileSync(join(EXAMPLE, "Pulumi.yaml"), "utf8").replace("1.5.0", "1.4.2");

async function check(program, files = {}) {
  const folder = folderWith({});
  cpSync(EXAMPLE, folder, { recursive: true });
  writeFiles(folder, { "Pulumi.yaml": program, ...files });
  const run = await driftlens(["check", ".", "--state", "stack.json", "--format", "json"], folder, {
    env: { PATH: "" },
  });
  const { resources, diagnostics } = run.json();
  return {
    stdout: run.stdout,
    changes: resources
      .filter(({ state }) => state !== "unchanged")
      .map(({ name, state, changes }) => [name, state, ...changes.map(({ path }) => path)].join(" ")),
    findings: diagnostics
      .filter(({ severity }) => severity !== "info")
      .map(({ file, range, code }) => `${file}:${range.start.line + 1} ${code}`),
  };
}

test("what the providers filled in is no change", async () => {
  expect(await check(PROGRAM)).toMatchObject({ changes: [], findings: [] });
});

test.for([
  ["1.4.2", "1.5.0", "web changed spec.template.spec.containers[0].image"],
  ['"sent"', '"Sent"', "receipts changed code"],
  ["      handler: index.handler\n", "", "receipts changed handler"],
  [/ {2}receipts:.*/s, "", "receipts removed"],
])("%s to %j is one change", async ([from, to, change]) => {
  expect((await check(PROGRAM.replace(from, to))).changes).toEqual([change]);
});

test("ignoreChanges is honoured, and a secret stays masked under any key", async () => {
  const program = `${PROGRAM.replace("nodejs20.x", "nodejs22.x").replace("index.handler", "{fn::secret: sesame}")}    options: {ignoreChanges: [runtime]}\n`;
  const { changes, stdout } = await check(program);
  expect(changes).toEqual(["receipts changed handler"]);
  expect(stdout).not.toContain("sesame");
});

test("Kubernetes properties, a release's values and a ConfigFile's manifests are checked", async () => {
  const program = `${PROGRAM.replace("replicas: 2", "replica: 2")}  cache:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: ./chart
      valueYamlFiles: [{ fn::fileAsset: cache.yaml }]
      values: { sise: 2 }
  settings:
    type: kubernetes:yaml/v2:ConfigFile
    properties: { file: settings.yaml }
`;
  const { findings } = await check(program, {
    "chart/Chart.yaml": chartYaml("cache"),
    "chart/templates/NOTES.txt": "{{ .Values.size }}",
    "cache.yaml": "colour: red\n",
    "settings.yaml": configMap("a", { size: 1 }),
  });
  expect(findings).toEqual([
    "Pulumi.yaml:12 unknown-field",
    "Pulumi.yaml:36 unread-value",
    "cache.yaml:1 unread-value",
    "settings.yaml:5 wrong-type",
  ]);
});

test("manifests that cannot be read do not pass for clean", async () => {
  const named = [
    "file: gone.yaml",
    "file: 'https://example.com/a.yaml'",
    "files: [a.yaml, b/*]",
    "yaml: '${pulumi.stack}'",
  ];
  const resources = named.map(
    (each, i) => `  r${i}: { type: "kubernetes:yaml/v2:ConfigGroup", properties: { ${each} } }\n`,
  );
  const program = `name: shop\nruntime: yaml\nresources:\n${resources.join("")}`;
  expect(await findingsIn(workspaceWith({ "Pulumi.yaml": program, "a.yaml": configMap("a", {}) }))).toEqual(
    [4, 5, 6, 7].map((line) => `Pulumi.yaml:${line} info unchecked-source`),
  );
});

test("nor does a values file that cannot be read", async () => {
  const program = `name: shop
runtime: yaml
resources:
  cache:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: ./chart
      valueYamlFiles: [{ fn::fileAsset: gone.yaml }]
`;
  const workspace = workspaceWith({ "Pulumi.yaml": program, "chart/Chart.yaml": chartYaml("cache") });
  expect(await findingsIn(workspace, ["Pulumi.yaml"])).toContain("Pulumi.yaml:8 info unchecked-source");
});

test.each([
  ["chart: ./chart", { failure: undefined, uncertainty: undefined }],
  ["chart: ./chart, postRenderer: { command: sed }", { uncertainty: "Its post-renderer is never run." }],
  ["chart: stable/cache", { failure: undefined, problems: [{ code: "unchecked-source" }] }],
  ["chart: ./gone", { failure: expect.stringContaining("leads nowhere") }],
])("a Chart with %s is compared only if it is known what it renders", async (properties, expected) => {
  const program = `name: shop\nruntime: yaml\nresources:\n  a: { type: "kubernetes:helm.sh/v4:Chart", properties: { ${properties} } }\n`;
  const workspace = workspaceWith({ "Pulumi.yaml": program, "chart/Chart.yaml": chartYaml("cache") });
  const { targets } = (await checkAll(workspace, ["Pulumi.yaml"])).sources;
  const { failure, uncertainty, problems } = targets.find(({ name }) => name === "Pulumi.yaml#a");
  expect({ failure, uncertainty, problems }).toMatchObject(expected);
});

test.for([
  ["tier", "warning"],
  ["regoin", "error"],
  ["bucket.arn", "error"],
  ["HOME", "error"],
])("the undeclared name %s, which the deploy may or may not set, is a %s", async ([name, severity]) => {
  const program = `name: shop\nruntime: yaml\nvariables:\n  region: north\n  a: \${${name}}\n`;
  expect(await findingsIn(workspaceWith({ "Pulumi.yaml": program }))).toEqual([
    `Pulumi.yaml:5 ${severity} invalid-program variables.a`,
  ]);
});

test("a broken program gets its syntax error, and removes nothing", async () => {
  expect(await check(`${PROGRAM}  a: b: c\n`)).toMatchObject({
    findings: ["Pulumi.yaml:31 syntax-error"],
    changes: [],
  });
});
