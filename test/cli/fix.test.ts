import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driftlens, folderWith } from "../support/cli.ts";

const pod = (policy, value) => `# The shop.
apiVersion: v1
kind: Pod
metadata: { name: web, annotations: { by: café } }

spec:
    containers:
    -   name: web   # The only one.
        image: web:1
        ${policy}: Always
        env: [{ name: PORT, value: ${value} }]
`;
const [BROKEN, MENDED] = [pod("imagePullPolicyy", "80"), pod("imagePullPolicy", '"80"')];

const SAVED_AS = {
  "lf.yaml": (text) => Buffer.from(text),
  "crlf.yaml": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "utf16.yaml": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "unended.yaml": (text) => Buffer.from(text.trimEnd()),
};
const savedAs = (text) => Object.fromEntries(Object.entries(SAVED_AS).map(([name, save]) => [name, save(text)]));
const bytesOf = (folder, files) =>
  Object.fromEntries(Object.keys(files).map((name) => [name, readFileSync(join(folder, name))]));

test("fix keeps comments, layout, line ends and encoding, and a dry run writes nothing", async () => {
  const folder = folderWith(savedAs(BROKEN));
  expect(await driftlens(["fix", "--dry-run", "--verbose"], folder)).toMatchObject({
    stdout: expect.stringContaining("Would make 8 fixes in 4 files"),
    stderr: expect.stringContaining("file lf.yaml: "),
  });
  expect(bytesOf(folder, SAVED_AS)).toEqual(savedAs(BROKEN));
  const run = await driftlens(["fix"], folder);
  expect(run.stdout).toContain('lf.yaml:10: spec.containers[0].imagePullPolicyy: Rename to "imagePullPolicy"');
  expect(run.status).toBe(0);
  expect(bytesOf(folder, SAVED_AS)).toEqual(savedAs(MENDED));
});

test("fix leaves what is outside, in the cache, not asked for, encrypted or not UTF-8", async () => {
  const files = {
    "outside.yaml": Buffer.from(BROKEN),
    "repo/cache/chart.yaml": Buffer.from(BROKEN),
    "repo/other.yaml": Buffer.from(BROKEN),
    "repo/latin1.yaml": Buffer.from(BROKEN, "latin1"),
    "repo/sops.yaml": Buffer.from(`${BROKEN}sops: { mac: x }\n`),
  };
  const top = folderWith(files);
  const folder = join(top, "repo");
  symlinkSync("../outside.yaml", join(folder, "link.yaml"));
  const paths = ["../outside.yaml", "link.yaml", "cache/chart.yaml", "latin1.yaml", "sops.yaml"];
  const run = await driftlens(["fix", ...paths], folder, { env: { DRIFTLENS_CACHE: join(folder, "cache") } });
  expect(bytesOf(top, files)).toEqual(files);
  expect(run.stderr).toContain("outside.yaml as it is: it is outside this folder");
  expect(run.stderr).toContain("Left cache/chart.yaml as it is: it is in the cache");
  expect(run.status).toBe(1);
});

test("fix refuses standard input", async () => {
  expect(await driftlens(["fix", "-"], folderWith({}), { input: BROKEN })).toMatchObject({ status: 2, stdout: "" });
});

test("fix makes no guess in a chart's own defaults", async () => {
  const files = {
    "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    "chart/values.yaml": "metrics:\n  timeout: 5s\n  monitor:\n    port: 1\n",
    "chart/templates/a.yaml": "# {{ .Values.metrics.monitor.timeout }} {{ .Values.metrics.monitor.port }}\n",
  };
  const folder = folderWith(files);
  const { diagnostics } = (await driftlens(["check", ".", "--format", "json"], folder)).json();
  expect(diagnostics).toContainEqual(expect.objectContaining({ code: "unread-value", severity: "info" }));
  await driftlens(["fix", "."], folder);
  expect(readFileSync(join(folder, "chart/values.yaml"), "utf8")).toBe(files["chart/values.yaml"]);
});
