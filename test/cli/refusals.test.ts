import { linkSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driftlens, folderWith, ROOT } from "../support/cli.ts";

const MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\n";
const FILES = {
  "app.yaml": MAP,
  "deployed.yaml": MAP,
  "empty.yaml": "",
  "other.json": '{"name": "not ours"}\n',
  ".driftlens.yaml": "namespace: default\n",
};

test.each([
  [["check", "--state="], "--state is empty"],
  [["check", "--context", " "], "--context is empty"],
  [["check", "-o", ""], "--output is empty"],
  [["check", ""], "An argument is empty"],
  [["values", "chart", "--values="], "--values is empty"],
  [["values", "chart", "-f", "a.yaml,"], "One of its names is empty"],
  [["check", "--state", "git:"], "git:"],
  [["check", "-n", "Bad_NS"], "A namespace has"],
  [["check", "--release", "My_App"], "Helm takes up to 53"],
  [["check", "--field-manager", "m".repeat(129)], "up to 128 bytes"],
  [["check", ".", "--skip", ","], "Write Kind or"],
  [["check", ".", "--release", "shop"], "--release needs a chart"],
  [["check", ".", "--skip-schema-validation"], "needs a chart"],
  [["diff", "--state", "stack.json", "stack.json", "--skip-schema-validation"], "needs a chart"],
  [["check", "--report", "sarif=-"], "use --format sarif"],
  [["check", "-o", "out.txt", "--report", "sarif=./out.txt"], "Two reports would be written to ./out.txt"],
  [["check", "--write-baseline", "--baseline", "app.yaml/x"], "Cannot write app.yaml/x: not a directory."],
  [["status", "--state", "deployed.yaml", "--set", "a=b"], "need a chart"],
])("%j is refused", async (args, message) => {
  const stack = readFileSync(join(ROOT, "examples/pulumi/stack.json"));
  const run = await driftlens(args, folderWith({ ...FILES, "stack.json": stack }));
  expect(run).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test.each(["fetch", "targets"])("%s, which prints no findings, ends on a broken config", async (command) => {
  const run = await driftlens([command], folderWith({ ...FILES, ".driftlens.yaml": "\nreleses: []\n" }));
  expect(run).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(".driftlens.yaml:2: ") });
});

test.each([
  ...Object.keys(FILES).map((name) => ["check", "--output", name]),
  ["check", "--output", "symbolic.txt"],
  ["check", "--output", "hard.txt"],
  ["check", "--write-baseline", "--baseline", "empty.yaml"],
  ["snapshot", "--output", "empty.yaml"],
])("%s %s %s leaves what it read", async (command, ...flags) => {
  const folder = folderWith(FILES);
  symlinkSync("app.yaml", join(folder, "symbolic.txt"));
  linkSync(join(folder, "app.yaml"), join(folder, "hard.txt"));
  const run = await driftlens([command, ".", "--state", "deployed.yaml", ...flags], folder);
  expect([run.status, run.stderr]).toEqual([2, expect.stringContaining("which this run read")]);
  for (const [name, text] of Object.entries(FILES)) expect(readFileSync(join(folder, name), "utf8")).toBe(text);
});

test.each(["text", "json", "sarif", "junit", "github", "gitlab", "markdown"])(
  "a %s report among the checked files is written again",
  async (format) => {
    const folder = folderWith({ ...FILES, "bad.yaml": `${MAP}dta: {}\n` });
    const run = () =>
      driftlens(["check", ".", "--state", "deployed.yaml", "--format", format, "-o", "out.json"], folder);
    expect([(await run()).status, (await run()).status]).toEqual([1, 1]);
  },
);

test("a snapshot does not replace the state that it is taken from", async () => {
  const folder = folderWith(FILES);
  const take = (state) => driftlens(["snapshot", ".", "--state", state, "-o", "snap.json"], folder);
  expect([(await take("deployed.yaml")).status, (await take("deployed.yaml")).status]).toEqual([0, 0]);
  expect(await take("snap.json")).toMatchObject({ status: 2, stderr: expect.stringContaining("the state to save") });
});
