import fc from "fast-check";
import { expect, test } from "vitest";
import { Digest, Unknown } from "../../server/src/model/value.ts";
import { parseFile } from "../../server/src/syntax/parse.ts";
import { toYaml } from "../../server/src/syntax/print.ts";
import { values } from "./arbitraries.ts";

test("prints block style, quoting only what would be read as something else", () => {
  const value = { b: ["yes", "0644", { c: 1, d: [[]] }], a: "x\ny\n", big: 2n ** 60n, on: null, url: "http://a:1" };
  expect(toYaml(value, { sortKeys: true })).toBe(`a: |
  x
  y
b:
  - "yes"
  - "0644"
  - c: 1
    d:
      - []
big: 1152921504606846976
"on": null
url: http://a:1
`);
});

test("prints opaque leaves as what stands for them", () => {
  const value = { a: new Unknown("variable", "${A}"), b: new Digest("hash", () => "") };
  expect(toYaml(value)).toBe("a: ${A}\nb: (hidden)\n");
});

test("what is printed reads back equal", () => {
  fc.assert(
    fc.property(values, (value) => {
      const { documents } = parseFile("a.yaml", toYaml(value));
      expect(documents.flatMap((document) => document.problems)).toEqual([]);
      expect(documents.map((document) => document.value)).toEqual([value]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
