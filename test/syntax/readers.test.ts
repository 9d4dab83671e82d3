import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { toJson } from "../../server/src/model/json.ts";
import { readDocument } from "../../server/src/syntax/block-reader.ts";
import { isGoTemplate } from "../../server/src/syntax/go-template.ts";
import { readWithLibrary } from "../../server/src/syntax/library-reader.ts";
import { ParsedDocument } from "../../server/src/syntax/parse-document.ts";
import { parseFile } from "../../server/src/syntax/parse.ts";
import { SourceMap } from "../../server/src/syntax/source-map.ts";
import { readUsualDocument } from "../../server/src/syntax/usual-reader.ts";
import { ValueBuilder } from "../../server/src/syntax/value-builder.ts";
import { pathsOf } from "../fuzz/laws.ts";
import { folderWith } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { values } from "./arbitraries.ts";

function readingBy(reader, text) {
  const sourceMap = new SourceMap();
  const value = reader(text, new ValueBuilder(text, sourceMap), false);
  return { value, entries: pathsOf(value).map((path) => sourceMap.nearest(path).entry) };
}

const words = fc.array(
  fc.constantFrom("a", "some longer words", " ", "\n", "é", "x: ", "'", '"', " #", "- ", "12", "\\"),
  {
    maxLength: 12,
  },
);
const trees = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      words.map((parts) => `w${parts.join("")}`),
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
    ),
    fc.array(tie("tree"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b c", "d:e", "f\ng", "1"), tie("tree")),
  ),
})).tree;
const styles = fc.record({
  indent: fc.integer({ min: 2, max: 4 }),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(0, 24),
  collectionStyle: fc.constantFrom("any", "flow"),
  defaultKeyType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE"),
  defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_FOLDED", "BLOCK_LITERAL"),
});
const texts = fc
  .tuple(trees, trees, styles, fc.constantFrom("\n", "\r\n"))
  .map(([a, b, style, lineBreak]) => stringify({ a, b, again: a }, style).replaceAll("\n", lineBreak))
  // Indented past the line width, the package's folding can write this word into a string and break it.
  .filter((text) => !text.includes("undefined"));

test("our reader and the yaml package agree on values and positions", () => {
  const law = fc.property(texts, (text) => {
    // The yaml package folds an empty line after an escaped line break; go-yaml and the specification keep it.
    fc.pre(!/\\\r?\n *\r?\n/.test(text));
    expect(readingBy(readDocument, text)).toEqual(readingBy(readWithLibrary, text));
  });
  fc.assert(law, { seed: 2, numRuns: 500 });
});

test("the reader of usual documents takes what a program prints, and reads it as it was meant", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(
        fc.constantFrom("web", "a b", "100m", "12", "a: b", "#", "", "two\nlines\n"),
        fc.integer(),
        fc.boolean(),
      ),
      fc.array(fc.oneof(fc.constant(null), fc.record({ name: tie("tree"), "a.b/c": tie("tree") })), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "constructor", "b-c"), tie("tree"), { noNullPrototype: true }),
    ),
  }));
  const law = fc.property(tree, fc.integer({ min: 2, max: 4 }), fc.boolean(), (spec, indent, indentSeq) => {
    const text = stringify({ spec }, { indent, indentSeq, aliasDuplicateObjects: false });
    expect(JSON.stringify(readUsualDocument(text))).toBe(JSON.stringify({ spec }));
  });
  fc.assert(law, { seed: 3, numRuns: 500 });
});

test.each([
  ["after comments", "# kind: x\n\nkind: A\nname: b\n", "kind", { start: 11, end: 15 }],
  ["not for a later key", "kind: A\nname: b\n", "name", undefined],
  ["not for the start of another key", "kinds: A\nkind: b\n", "kind", undefined],
  ["not for a key that comes again", "kind: A\nkind: B\n", "kind", undefined],
])("a document's first key is placed without a second reading: %s", (_, text, key, span) => {
  expect(new ParsedDocument(text, "yaml").asFirstKey(key)).toEqual(span);
});

test("our reader and JSON.parse agree", () => {
  const law = fc.property(values, fc.constantFrom(0, 2), (value, indent) => {
    const text = JSON.stringify([JSON.parse(toJson(value))], null, indent);
    expect(JSON.parse(toJson(readDocument(text, new ValueBuilder(text), true)))).toEqual(JSON.parse(text));
  });
  fc.assert(law, { seed: 3, numRuns: 300 });
});

const slips = fc.constantFrom(..." \n\t:,-[]{}#\"'|>\\", "", ": ", "- ", "\n  ", "*a1", "010");
const damaged = fc.tuple(texts, fc.nat(), fc.nat(2), slips).map(([text, place, cut, slip]) => {
  const at = 2 + (place % (text.length - 2));
  return text.slice(0, at) + slip + text.slice(at + cut);
});

test("after any edit, reading again equals reading afresh, and a broken document has one error", () => {
  const summary = (parsed) =>
    parsed.documents.map(({ value, problems, locate }) => [value, problems, locate(["b"], "key")]);
  const law = fc.property(texts, damaged, damaged, (before, after, kept) => {
    const text = `${after}\n---\n${kept}`;
    const fresh = parseFile("a", text);
    const again = parseFile("a", text, parseFile("a", `${before}\n---\n${kept}`));
    expect([summary(again), isGoTemplate(again)]).toEqual([summary(fresh), isGoTemplate(fresh)]);
    for (const { problems } of fresh.documents.filter(({ value }) => value === undefined)) {
      expect(problems.map(({ code }) => code)).toEqual(["syntax-error"]);
    }
  });
  fc.assert(law, { seed: 4, numRuns: 200 });
});

test("a long document keeps the blocks that an edit leaves alone, and equals a fresh reading", () => {
  const readings = ({ documents }) =>
    documents.map((each) => [each.value, each.problems, pathsOf(each.value).map((path) => each.entryAt(path))]);
  const typing = fc.array(fc.oneof(slips, fc.constantFrom("\n", "\nk:\n", "\n  k: 1", "&a ")), {
    minLength: 3,
    maxLength: 3,
  });
  let kept = 0;
  const law = fc.property(texts, fc.nat(), fc.nat(3), typing, fc.nat(2), (written, place, cut, typed, slack) => {
    const body = written.replace(/^again:[^]*/m, "").replace(/ &a\d+/g, "");
    const at = place % body.length;
    // Versions are compared in stretches of 2,048, so the comments put the edit right at the end of one.
    const above = `${"#".repeat(8191 + slack - at)}\n${body.slice(0, at)}`;
    const rest = body.slice(at + cut);
    const below = `${rest}\n${"#".repeat(8191 + slack - rest.length)}`;
    let parsed = parseFile("a", "");
    for (const text of [body.slice(at, at + cut), ...typed, body.slice(at, at + cut)]) {
      const before = parsed.documents[0].value;
      parsed = parseFile("a", above + text + below, parsed);
      expect(readings(parsed)).toEqual(readings(parseFile("a", parsed.text)));
      const { value } = parsed.documents[0];
      kept += ["a", "b"].filter((key) => value?.[key] instanceof Object && value[key] === before?.[key]).length;
    }
  });
  fc.assert(law, { seed: 6, numRuns: 400 });
  expect(kept).toBeGreaterThan(50);
});

test("an edit reads again only the blocks around it", () => {
  const gap = `${"#".repeat(5000)}\n`;
  const textWith = (size) => `a:\n  x: 1\nb:\n${gap}  size: ${size}\n${gap}  c:\n    - 1\nd:\n  z: 1\n`;
  const parsed = parseFile("a", textWith(1), parseFile("a", ""));
  const [before, after] = [parsed, parseFile("a", textWith(20), parsed)].map(({ documents }) => documents[0].value);
  expect(after.b.size).toBe(20);
  expect([after.a === before.a, after.b.c === before.b.c, after.d === before.d]).toEqual([true, true, true]);
});

describeWith(["helm4"], "against go-yaml, through Helm's fromYaml", () => {
  test("damaged documents are accepted or refused alike, with the same values", () => {
    // Under a key, since Helm ignores what follows a root's closing bracket, and kubectl does not.
    const samples = fc.sample(damaged, { seed: 5, numRuns: 2000 }).map((text) => text.replace(/^\{/, "root: {"));
    const chart = folderWith({
      "Chart.yaml": "apiVersion: v2\nname: reader\nversion: 1.0.0\n",
      "values.yaml": JSON.stringify({ samples: samples.map((text) => Buffer.from(text).toString("base64")) }),
      "templates/a.yaml":
        "a:\n{{- range .Values.samples }}\n- {{ b64dec . | fromYaml | toJson | b64enc }}\n{{- end }}\n",
    });
    const output = execFileSync(findProgram("helm4"), ["template", chart], { encoding: "utf8", maxBuffer: 2 ** 26 });
    const answers = [...output.matchAll(/^- (.*)/gm)].map(([, json]) => JSON.parse(Buffer.from(json, "base64")));
    samples.forEach((text, i) => {
      const { value } = parseFile("a", text).documents[0];
      // fromYaml takes nothing but a map.
      const ours = typeof value === "object" ? JSON.parse(toJson(value)) : undefined;
      expect(ours, JSON.stringify(text)).toEqual("Error" in answers[i] ? undefined : answers[i]);
    });
  });
});
