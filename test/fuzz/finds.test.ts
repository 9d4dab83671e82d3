// What the fuzzer has found, each with the right answer.
import { expect, onTestFinished, test, vi } from "vitest";
import { indented } from "../../server/src/features/fixes/lines.ts";
import { formatTimestamp, parseFieldDuration, parseTimestamp } from "../../server/src/kubernetes/cel/time-text.ts";
import { commentsIn } from "../../server/src/syntax/comments.ts";
import { parseFile } from "../../server/src/syntax/parse.ts";
import { toYaml } from "../../server/src/syntax/print.ts";
import { isInRange, isWholeVersion } from "../../server/src/tools/helm/chart/version-range.ts";
import { evaluateTemplate } from "../../server/src/tools/helm/templates/evaluation/evaluate.ts";
import { flagLayer } from "../../server/src/tools/helm/values/set-flag.ts";
import { mergedValues } from "../../server/src/tools/kustomize/chart-values.ts";
import { artifactFilter } from "../../server/src/tools/source-ignore.ts";
import { findingsIn, workspaceWith } from "../support/workspace.ts";

test("a flag that ends in a backslash is placed within its text", () => {
  const layer = flagLayer("set", "a=b\\", { helm: 4, readFile: () => "" });
  expect([layer.values, layer.origin(["a"], "value").range.end.character]).toEqual([{ a: "b" }, 4]);
});

test("a version that Helm refuses is in no range", () => {
  expect([isInRange("3-1", ">0-0"), isInRange("3-01", ">0-0"), isWholeVersion("1.2.3-01")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("half a surrogate pair is printed as YAML that can be read", () => {
  expect(parseFile("a", toYaml({ "\udc00": "😀\ud83d" })).documents[0].value).toEqual({ "\ufffd": "😀\ufffd" });
});

test("the mark that ends a document ends it within quotes too", () => {
  expect(parseFile("a", 'e: "\n...\n"').documents[0].problems).toMatchObject([
    { message: "This quote is not closed." },
  ]);
});

test("a rule rounds the fraction of a duration as Go does", () => {
  expect(parseFieldDuration(".9999999999999999s")).toBe(1_000_000_000n);
});

test.each(["+24:30", "-24:00", "-08:05"])("a timestamp keeps its offset of %s", (zone) => {
  expect(formatTimestamp(parseTimestamp(`2024-02-29T03:59:53${zone}`))).toBe(`2024-02-29T03:59:53${zone}`);
});

test.each([
  '{{ $x := "a" }}{{ range until 40 }}{{ $x = list $x $x }}{{ end }}{{ $x }}',
  '{{ $x := "a" }}{{ range until 40 }}{{ $x = dict "a" $x "b" $x }}{{ end }}{{ toJson $x }}',
  "{{ range until 9999 }}{{ $x := until 99999 }}{{ end }}",
  "{{ $x := until 99999 }}{{ range until 9999 }}{{ range $x }}{{ break }}{{ end }}{{ end }}",
  '{{ repeat 500 "\\n" | indent 999999 }}',
  '{{ until 500 | join (repeat 999999 "a") }}',
])("a template whose few steps each do much work is given up: %s", (source) => {
  expect(evaluateTemplate(source, {}).kind).toBe("unknown");
});

test.each([
  "environments: { default: { values: [a.yaml] } }\n---\nreleases: [{ name: a, chart: ./app, condition: a.enabled }]",
  "releases: [{ name: a, chart: ./app, strategicMergePatches: [a.yaml] }]",
])("a helmfile's broken file has its syntax error: %s", async (helmfile) => {
  const files = { "helmfile.yaml": helmfile, "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n" };
  const errorsWith = async (text) =>
    (await findingsIn(workspaceWith({ ...files, "a.yaml": text }, {}, { isTrusted: false }))).filter((each) =>
      each.includes(" error "),
    );
  expect(await errorsWith("a:\n\tenabled: true\n")).toEqual(["a.yaml:2 error syntax-error"]);
  expect(await errorsWith("a:\n  {{ if .A }}\n  enabled: true\n  {{ end }}\n")).toEqual([]);
});

test("a broken file of a local catalogue is named", async () => {
  vi.stubEnv("DRIFTLENS_CATALOGS", "{{.ResourceKind}}.json");
  onTestFinished(() => void vi.unstubAllEnvs());
  const files = { "a.yaml": "apiVersion: a.example/v1\nkind: Gadget\nmetadata: { name: a }\n", "gadget.json": "{" };
  expect(await findingsIn(workspaceWith(files), ["a.yaml"])).toContain("gadget.json:1 info unchecked-source");
});

test("a code fence that was copied with the YAML is named", () => {
  expect(parseFile("a", "```yaml\na: 1\n```\n").documents[0].problems).toMatchObject([
    { message: "This is a code fence of Markdown. Remove it." },
  ]);
});

test.each(["a: 'b\n# c''' # d\ne: 1 # f\n", 'a:\n  b: "\\"\n # c" # d\n  e: |\n    # g\n  h: 1 # f\n'])(
  "a quoted scalar that is indented too little neither hides nor holds a comment: %j",
  (text) => {
    const comments = commentsIn(text, { start: 0, end: text.length });
    expect(comments.map(({ start, end }) => text.slice(start, end))).toEqual(["# d", "# f"]);
  },
);

test.each(["\n", "\r\n", "\r"])("Kustomize reads no as a string in a values file whose lines end in %j", (end) => {
  const file = { values: { a: 1, b: false }, spelling: { text: `a: 1${end}b: no${end}` } };
  expect(mergedValues(file, { values: { c: 2 } }, "override").values).toEqual({ a: 1, b: "no", c: 2 });
});

test.for(["a:\n  x: 1\nb:\n  *c : 1\n", "a:\n  - 1\nb:\n  *c : 1\n", "b:\n  x: 1\n  !!int c: 1\n"])(
  "a broken key has the path of its map, and not of an earlier entry: %j",
  (text) => {
    expect(parseFile("a", text).documents[0].problems).toMatchObject([{ code: "syntax-error", path: ["b"] }]);
  },
);

test("an ignore pattern that is longer than any path leaves the other patterns in force", () => {
  const patterns = `${"*a".repeat(15_000)}\nb.yaml\n`;
  const isKept = artifactFilter({ ignore: patterns, sparseCheckout: [] }, new Map());
  expect(["a.yaml", "b.yaml"].map(isKept)).toEqual([true, false]);
  const workspace = workspaceWith({ ".gitignore": patterns, "a.yaml": "", "b.yaml": "" });
  expect(workspace.expand(["."]).files).toEqual([expect.stringMatching(/a\.yaml$/)]);
});

test("a comment that holds a Unicode line separator is moved as it is", () => {
  expect(indented("c:\n  # \u2028end\n\n  p", "  ")).toBe("  c:\n    # \u2028end\n\n    p");
});

test("a quoted text goes on after an escaped quote at the end of a line, as in Helm", () => {
  expect(parseFile("a", "b: '''\nk: e'").documents[0].value).toEqual({ b: "' k: e" });
});
