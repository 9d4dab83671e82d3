import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { driftlens, folderWith } from "../support/cli.ts";
import { configMap, WIDGET_CRD, widget } from "../support/manifests.ts";

const BAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: flags\nimmutable: maybe\n";

describe("check", () => {
  test("prints the place, the source line and a marker, and exits with 1", async () => {
    const run = await driftlens(["check", "a.yaml"], folderWith({ "a.yaml": BAD }));
    expect(run.stdout).toMatch(
      /^a\.yaml:5:12: error: .+ \[wrong-type\]\n {4}5 \| immutable: maybe\n {6}\| {12}\^{5}\n/,
    );
    expect(run.stdout).toContain("1 resource in 1 file: 1 error, 0 warnings.");
    expect([run.status, run.stderr]).toEqual([1, ""]);
  });

  test("prints the contract's JSON", async () => {
    const run = await driftlens(["check", "sub", "--format", "json"], folderWith({ "sub/a.yaml": BAD }));
    expect(run.json()).toEqual({
      diagnostics: [
        {
          file: "sub/a.yaml",
          range: { start: { line: 4, character: 11 }, end: { line: 4, character: 16 } },
          severity: "error",
          code: "wrong-type",
          path: "immutable",
          link: expect.stringMatching(/^file:.*wrong-type\.md$/),
          message: expect.any(String),
        },
      ],
      resources: [],
      summary: { files: 1, resources: 1, unchecked: 0, errors: 1, warnings: 0, changes: 0 },
    });
  });

  test("reads standard input", async () => {
    const run = await driftlens(["check", "-"], folderWith({}), { input: BAD });
    expect([run.status, run.stdout.slice(0, 7)]).toEqual([1, "-:5:12:"]);
  });

  test("reads UTF-16 and names in capitals", async () => {
    const folder = folderWith({ "Ä b.YML": Buffer.from(`\ufeff${BAD.replaceAll("\n", "\r\n")}`, "utf16le") });
    expect((await driftlens(["check"], folder)).stdout).toContain("Ä b.YML:5:12: error");
  });

  test("is coloured only on request, when not on a terminal", async () => {
    const folder = folderWith({ "a.yaml": BAD });
    const output = async (env) => (await driftlens(["check"], folder, { env })).stdout;
    expect(await output({ FORCE_COLOR: "1", NO_COLOR: "" })).toContain("\x1b[31merror:");
    expect(await output({ FORCE_COLOR: "1", NO_COLOR: "1" })).not.toContain("\x1b");
    expect(await output({ FORCE_COLOR: "" })).not.toContain("\x1b");
  });

  test("a key's escape codes do not reach the terminal", async () => {
    const run = await driftlens(["check"], folderWith({ "a.yaml": `${configMap("a", {})}"\\e[2Jx": 1\n` }));
    expect(run.stdout).toContain("\\u001b[2Jx");
    expect(run.stdout).not.toContain("\x1b");
  });

  test("says once a kind what had no schema", async () => {
    const folder = folderWith({ "a.yaml": widget("a", "{}"), "b.yaml": widget("b", "{}") });
    const run = await driftlens(["check", "--format", "json"], folder);
    expect(run.json().diagnostics).toMatchObject([{ code: "no-schema", severity: "info" }]);
    expect([run.status, run.json().summary.unchecked]).toEqual([0, 2]);
  });

  test.for([
    ["the same file", { "a.yaml": `${widget("a", "{size: big}")}---\n${WIDGET_CRD}` }, []],
    ["the workspace", { "a.yaml": widget("a", "{size: big}"), "deep/down/crd.yaml": WIDGET_CRD }, []],
    ["--schema", { "a.yaml": widget("a", "{size: big}"), "crd.txt": WIDGET_CRD }, ["--schema", "crd.txt"]],
    ["the state", { "a.yaml": widget("a", "{size: big}"), "crd.txt": WIDGET_CRD }, ["--state", "crd.txt"]],
  ])("takes a CRD from %s", async ([, files, flags]) => {
    const run = await driftlens(["check", "a.yaml", ...flags, "--format", "json"], folderWith(files));
    expect(run.json().diagnostics).toMatchObject([{ code: "wrong-type", path: "spec.size" }]);
  });

  test("leaves out what git ignores, and survives a loop of links", async () => {
    const folder = folderWith({ ".gitignore": "out/\n", "out/a.yaml": BAD, "app/b.yaml": configMap("b", {}) });
    symlinkSync(folder, join(folder, "app/loop"));
    const run = await driftlens(["check"], folder);
    expect([run.status, run.stdout]).toEqual([0, "1 resource in 1 file: 0 errors, 0 warnings.\n"]);
    expect(run.stderr).toBe("driftlens: Skipped app/loop: it is a symbolic link to a folder that holds it.\n");
    expect((await driftlens(["check", "out"], folder)).status).toBe(1);
  });

  test("says so when it checked nothing", async () => {
    const run = await driftlens(["check"], folderWith({ "compose.yaml": "services: {}\n" }));
    expect([run.status, run.stdout]).toEqual([0, expect.stringContaining("Nothing was checked")]);
  });
});

test.for([
  [["check", "nowhere.yaml"], "Cannot read nowhere.yaml: no such file or folder."],
  [["check", "empty"], "No YAML or JSON file in empty."],
  [["check", "--nonsense"], "unknown option '--nonsense'"],
  [["check", "--set", "a=1"], "--chart"],
  [["check", "a.yaml", "--chart", "nowhere"], "Cannot read the chart nowhere"],
  [["check", "a.yaml", "--schema", "a.yaml"], "a.yaml holds no CustomResourceDefinition"],
  [["diff", "a.yaml"], "--state"],
  [["diff", "a.yaml", "--state", "gone.yaml"], "Cannot read gone.yaml"],
  [["diff", "a.yaml", "--state", "other.yaml"], "other.yaml holds no deployed state"],
  [["diff", "a.yaml", "--state", "broken.yaml"], "the state file broken.yaml, line 2"],
])("%j cannot be done, and exits with 2", async ([args, message]) => {
  const files = { "a.yaml": BAD, "empty/notes.txt": "", "other.yaml": "a: 1\n", "broken.yaml": "a: 1\nb: c: d\n" };
  const run = await driftlens(args, folderWith(files));
  expect([run.status, run.stdout, run.stderr]).toEqual([2, "", expect.stringContaining(message)]);
});
