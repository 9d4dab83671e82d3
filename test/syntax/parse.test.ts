import { describe, expect, test } from "vitest";
import { parseFile, parseGeneratedFile } from "../../server/src/syntax/parse.ts";

const valuesOf = (text) => parseFile("a.yaml", text).documents.map((document) => document.value);
const problemsOf = (text) => parseFile("a.yaml", text).documents.flatMap((document) => document.problems);

describe("values", () => {
  test.each([
    ["a: [yes, N, off, yEs, ~, '', ]", { a: [true, false, false, "yEs", null, ""] }],
    ["a: [0644, 0o644, 089, 0x1F, 1_000, 1e3, .5, 1e999]", { a: [420, 420, 89, 31, 1000, 1000, 0.5, "1e999"] }],
    ["a: 22:22\nb: 2024-01-02", { a: "22:22", b: "2024-01-02" }],
    ["a: 9007199254740993\nb: 18446744073709551616", { a: 9007199254740993n, b: 2 ** 64 }],
    ["on: a\n010: b\n1.50: c\n1e6: d", { true: "a", 8: "b", 1.5: "c", "1e+06": "d" }],
    [
      "a: !!str 1\nb: !!binary aGk=\nc: !secret 12\nd: !<tag:yaml.org,2002:int> '3'",
      { a: "1", b: "hi", c: "12", d: 3 },
    ],
    ["a: [\n1,\n]\nb: 'x\ny'", { a: [1], b: "x y" }],
    ["\ufeffa: |\r\n  x\r\n  y\r\nb: 1\r\n", { a: "x\ny\n", b: 1 }],
    ['a: "x\\\n  y\\\n\n  z"', { a: "xy\nz" }],
    ["%YAML 1.1\n---\na: yes", { a: true }],
    ["a: &x 1\nb: *x\nc: &x 2\nd: *x", { a: 1, b: 1, c: 2, d: 2 }],
    ["a: 0\n<<: {a: 1, b: 1}\n<<: [{b: 2}, {b: 3, c: 3}]\nc: 4", { a: 1, b: 2, c: 4 }],
    ["a: [${A}, x-${B:=1,2}]\n${MORE}\nb: ${C:=d: e}", { a: ["${A}", "x-${B:=1,2}"], b: "${C:=d: e}" }],
    ['{"a": "\\/\\ud83d\\ude00", "b": 9007199254740993}', { a: "/😀", b: 9007199254740993n }],
  ])("%j", (text, value) => {
    expect(problemsOf(text)).toEqual([]);
    expect(valuesOf(text)).toEqual([value]);
  });

  test.each([
    ["", [null]],
    ["# title\n---\na: 1\n--- # next\n---\nb: 2\n...\n", [{ a: 1 }, null, { b: 2 }]],
    ['{"a": "}"}{"b": 2}\n{"c": 3}', [{ a: "}" }, { b: 2 }, { c: 3 }]],
    ['{"a": 1}\n---\n{b: 2}', [{ a: 1 }, { b: 2 }]],
    ["a: 1\n---\nb: [\n---\nc: 3", [{ a: 1 }, undefined, { c: 3 }]],
  ])("the documents of %j", (text, values) => expect(valuesOf(text)).toEqual(values));

  test("__proto__ is a key like any other", () => {
    expect(Object.entries(valuesOf("__proto__: {a: 1}")[0])).toEqual([["__proto__", { a: 1 }]]);
  });

  test("a generated file keeps large integers, and is not searched for duplicates", () => {
    expect(parseGeneratedFile("s", '{"a": 9007199254740993}').documents[0].value).toEqual({ a: 9007199254740993n });
    expect(parseGeneratedFile("s", '{"a": 1, "a": 2}').documents[0].problems).toEqual([]);
  });
});

describe("problems", () => {
  /** The one problem of a text, which must start at its ‸. */
  function problemIn(marked) {
    const parsed = parseFile("a.yaml", marked.replace("‸", ""));
    const problems = parsed.documents.flatMap((document) => document.problems);
    expect(problems.map(({ location }) => parsed.offsetAt(location.range.start))).toEqual([marked.indexOf("‸")]);
    return problems[0];
  }

  test.each([
    ["a:\n‸\tb: 1", "tab"],
    ["a: 1\nb:‸\u00a02\nc: 3", "non-breaking space"],
    ["a: ‸{{ name }}", 'unquoted "{{"'],
    ["a: note‸: this", 'cannot contain ": "'],
    ["a: 1\n  ‸b: 2", "already has a value"],
    ["a:\n    b: 1\n  ‸c: 2", "line up"],
    ["a:\n  ‸b\n  c: 1", '"key: value"'],
    ["a: 1\n‸b:2", "needs a space"],
    ["a: 1\n‸- b", "list item"],
    ["a: 1\n‸<<<<<<< HEAD", "merge conflict"],
    ['a: ‸"x\nb: "y"', "quote is not closed"],
    ["a: ‸[1, 2\nb: 3", '"[" is not closed'],
    ['{\n  "a": 1\n  ‸"b": 2\n}', 'Expected ","'],
    ['a: "‸\\d"', "escape"],
    ["a: ‸*.example.com", "alias"],
    ["a: &base 1\nb: ‸*bsae", '"*base"'],
    ['{"a": 1}\n‸}', "closes nothing"],
    ["a: ‸.inf", "Infinity"],
    ["a: !!int ‸x", "!!int"],
    ["‸null: 1", "key cannot be null"],
    ["a: &l [{}]\n<<: ‸*l", "Only maps"],
    ["a: 1\n---\nb: ‸\x1b", "U+001B"],
  ])("%j", (text, words) => {
    const { code, message, severity } = problemIn(text);
    expect([code, severity]).toEqual(["syntax-error", undefined]);
    expect(message).toContain(words);
  });

  test.each(["  a: 1\n‸b: 2", "a: 1\n...\n‸b: 2", "a:\n‸\u00a0\u00a0b: 1\n\u00a0\u00a0c: 1"])(
    "%j is a warning",
    (text) => {
      expect(problemIn(text).severity).toBe("warning");
    },
  );

  test.each(["a:\n- b: 1\n  ‸b: 2", '{"a": [{"b": 1, ‸"b": 2}]}'])("the last duplicate wins in %j", (text) => {
    expect(problemIn(text)).toMatchObject({ code: "duplicate-key", path: ["a", 0, "b"] });
    expect(valuesOf(text.replace("‸", ""))).toEqual([{ a: [{ b: 2 }] }]);
  });

  test("an alias inside its own anchor is one error at its path", () => {
    expect(problemIn("a: &x\n  b: [‸*x, *x]").path).toEqual(["a", "b", 0]);
  });

  test("limits count aliases as expanded", () => {
    const nest = (depth, inner = "") => "[".repeat(depth) + inner + "]".repeat(depth);
    const bomb = Array.from({ length: 30 }, (_, i) => `- &a${i + 1} [*a${i}, *a${i}]`).join("\n");
    const codesOf = (text) => problemsOf(text).map(({ code }) => code);
    expect(codesOf(nest(256))).toEqual([]);
    expect(codesOf(`- &a ${nest(200)}\n- ${nest(55, "*a")}`)).toEqual([]);
    const past = [nest(257), nest(1e5), "- ".repeat(1e5), `%YAML 1.1\n---\n${nest(5000)}`, `- &a0 x\n${bomb}`];
    for (const text of [...past, `- &a ${nest(200)}\n- ${nest(56, "*a")}`]) {
      expect(codesOf(text)).toEqual(["limit-exceeded"]);
    }
  });
});

describe("positions", () => {
  const text =
    "x: 0\r\n---\r\nbase: &b\r\n  😀: 'q' # c\r\nspec:\r\n  <<: *b\r\n  none:\r\n  list:\r\n  - k: |\r\n      t\r\n";
  const parsed = parseFile("a.yaml", text);
  const { locate } = parsed.documents[1];

  test.each([
    [["spec", "😀"], "value", "'q'"],
    [["spec", "😀"], "key", "😀"],
    [["spec", "none"], "value", "none"],
    [["spec", "list"], "value", "list"],
    [["spec", "list", 0], "value", "k: |"],
    [["spec", "list", 0, "k"], "value", "|"],
    [["spec", "missing", "deeper"], "value", "spec"],
  ])("%j, %s", (path, side, marked) => {
    const { start, end } = locate(path, side).range;
    expect(text.slice(parsed.offsetAt(start), parsed.offsetAt(end))).toBe(marked);
  });

  test("an unchanged document keeps its value, and its positions move with it", () => {
    const edited = parseFile("a.yaml", `z: 1\r\n${text}`, parsed);
    expect(edited.documents[0].value).toEqual({ z: 1, x: 0 });
    expect(edited.documents[1].value).toBe(parsed.documents[1].value);
    expect(edited.documents[1].locate(["spec"], "key").range.start).toEqual({ line: 5, character: 0 });
    expect(edited.documents[1].entryAt(["missing"])).toBeUndefined();
  });

  test("documents that are added, removed or reordered read as they would afresh", () => {
    const fileOf = (keys, previous) =>
      parseFile("a.yaml", Array.from(keys, (key) => `${String(key)}: 1\n`).join("---\n"), previous);
    const summary = ({ documents }) => documents.map(({ value, locate }) => [value, locate([], "key")]);
    const before = fileOf("abcdefgh");
    for (const keys of ["abczdefgh", "abdefgh", "aabbcc", "hgfedcba"]) {
      const after = fileOf(keys, before);
      expect(summary(after)).toEqual(summary(fileOf(keys)));
      expect(before.documents.some(({ value }) => value === after.documents.at(-1).value)).toBe(true);
    }
  });
});

test("an edit to a List leaves its other items the same objects, at their new places", () => {
  const list = (...items) => `kind: List\nitems:\n${items.map((item) => `- ${item}\n`).join("")}`;
  const before = parseFile("a.yaml", list("a: [1]", "{b: 1, c: 1}", "d: 1"));
  const after = parseFile("a.yaml", list("a: [1]", "new: 1", "{c: 1, b: 1}", "d: 1"), before);
  const [old, now] = [before, after].map(({ documents }) => documents[0].value.items);
  expect(now.map((item) => old.indexOf(item))).toEqual([0, -1, -1, 2]);
  expect(after.documents[0].locate(["items", 3, "d"], "key").range.start).toEqual({ line: 5, character: 2 });
});
