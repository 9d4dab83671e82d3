import { expect, test } from "vitest";
import { isSecretLine } from "../../server/src/analysis/excerpt.ts";
import { suppressionsIn } from "../../server/src/analysis/suppression-comments.ts";
import { nearestName } from "../../server/src/model/suggest.ts";
import { parseFile } from "../../server/src/syntax/parse.ts";
import { certainFailures } from "../../server/src/values/schema-certainty.ts";
import { compileSchema } from "../../server/src/values/schema-compile.ts";
import { dataKeys, listOf, manifest } from "../support/large-inputs.ts";

const SIZE = 1000;

/** `watch` wraps an object, and `reads` counts the looks at the properties of all that it wrapped. */
function counter() {
  const tally = {
    reads: 0,
    watch: (target) => new Proxy(target, { get: (_, key) => (tally.reads++, Reflect.get(target, key)) }),
  };
  return tally;
}

test("quoting a line looks at few of the file's documents", () => {
  const parsed = parseFile("app.yaml", manifest("data: {token: x}\n---\n").repeat(SIZE));
  const tally = counter();
  const watched = { ...parsed, documents: tally.watch(parsed.documents) };
  expect(listOf(5 * SIZE, (line) => isSecretLine(watched, line)).filter(Boolean)).toHaveLength(SIZE);
  expect(tally.reads).toBeLessThan(50 * 5 * SIZE);
});

test("a line is searched for secrets once, however many findings it has", () => {
  const tally = counter();
  const parsed = tally.watch(parseFile("app.yaml", `{${"a: b, ".repeat(SIZE)}}`));
  expect(listOf(SIZE, () => isSecretLine(parsed, 0))).not.toContain(true);
  expect(tally.reads).toBeLessThan(50);
});

test("a run of suppressions reads the lines below it once", () => {
  const tally = counter();
  const text = manifest("# driftlens-ignore wrong-type\n".repeat(SIZE) + dataKeys(SIZE));
  const reaches = suppressionsIn(tally.watch(parseFile("app.yaml", text))).map(({ lines }) => lines.first);
  expect(reaches).toEqual(listOf(SIZE, () => SIZE + 3));
  expect(tally.reads).toBeLessThan(50 * SIZE);
});

test("a suggestion is sought among a thousand names at most", () => {
  const names = (size) => new Set(listOf(size, (i) => `setting${i}`));
  expect(nearestName("settign7", names(1000))).toBe("setting7");
  expect(nearestName("settign7", names(1001))).toBeUndefined();
});

test("uniqueItems looks at each item once", () => {
  const tally = counter();
  const items = listOf(SIZE, (i) => tally.watch({ a: i % (SIZE - 1) }));
  const failures = certainFailures(compileSchema({ uniqueItems: true }), items, []);
  expect(failures.map(({ params }) => params)).toEqual([{ i: 0, j: SIZE - 1 }]);
  expect(tally.reads).toBeLessThan(10 * SIZE);
});

test("each failure under a $ref is kept, and the earlier ones are not copied for it", () => {
  const schema = compileSchema({ items: { $ref: "#/$defs/text" }, $defs: { text: { type: "string" } } });
  expect(certainFailures(schema, listOf(SIZE, Number), []).map(({ path }) => path)).toEqual(listOf(SIZE, (i) => [i]));
  expect(String(schema.validate)).not.toContain(".concat(");
});

test("large values may follow more references than small ones", () => {
  const schema = compileSchema({ items: { $ref: "#/$defs/any" }, $defs: { any: { type: "integer" } } });
  expect(certainFailures(schema, listOf(200_000, Number), [])).toEqual([]);
});
