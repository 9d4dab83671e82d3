import { expect, test } from "vitest";
import { Unknown } from "../../../server/src/model/value.ts";
import { resolveValues } from "../../../server/src/tools/helm/values/resolve.ts";
import { chartYaml, layerOf, release } from "./release.ts";

function check(schema, text, defaults = "") {
  const files = { "chart/values.schema.json": JSON.stringify(schema, null, 1), "chart/values.yaml": defaults };
  return release({ ...files, "a.yaml": text }, ["-f", "a.yaml"]);
}

const closed = { properties: { tag: {} }, required: ["tag"], additionalProperties: false };

test.each([
  [{ type: "string" }, "1.2", "a must be a string, not the number 1.2. Quote it to make it a string."],
  [{ enum: ["Always", "Never"] }, "always", 'a must be "Always" or "Never", not "always". Did you mean "Always"?'],
  [{ type: "string", enum: ["x"] }, "[]", "a must be a string, not a list."],
  [closed, "{tga: 1}", `The chart's schema allows no key "tga" in a. Did you mean "tag"?`],
  [{ items: { maximum: 5 } }, "[1, 6]", "a[1] must be at most 5, not 6."],
  [{ minLength: 1 }, '""', "a must have at least 1 character."],
  [{ anyOf: [{ type: "integer" }, { type: "string" }] }, "{}", "a must be an integer or a string, not a map."],
  [{ oneOf: [{ type: "string" }, { $ref: "#/$defs/closed" }] }, "{}", "The chart's schema requires a.tag."],
  [{ anyOf: [{ required: ["x"] }, { required: ["y"] }] }, "{}", 'a needs "x" or "y".'],
  [{ oneOf: [{}, {}] }, "1", "a must fit only one of the forms that the schema allows, but fits several."],
  [
    JSON.parse('{"if": {"required": ["x"]}, "then": {"required": ["y"]}}'),
    "{x: 1}",
    "The chart's schema requires a.y.",
  ],
  [{ propertyNames: { maxLength: 1 } }, "{xy: 1}", `The chart's schema does not allow the name "xy" for a key here.`],
])("one finding for %j with %s", (a, value, message) => {
  const { said } = check({ properties: { a }, $defs: { closed } }, `first: 1\na: ${value}\n`);
  expect(said).toEqual([`a.yaml:2 values-schema ${message}`]);
});

test("the finding is on the value that won, even a default", () => {
  const { said } = check({ additionalProperties: { type: "integer" } }, "a: 1\n", "a: x\nb: y2\n");
  expect(said).toEqual([expect.stringMatching(/^chart\/values.yaml:2 values-schema b must/)]);
});

test("a warning about the file does not switch the schema off", () => {
  const { said } = check({ properties: { a: { type: "integer" } } }, "a: x\n...\nb: 1\n");
  expect(said.map((each) => each.split(" ", 2).join(" "))).toEqual(["a.yaml:3 syntax-error", "a.yaml:1 values-schema"]);
});

test("a required key that a null deleted is reported at the null", () => {
  expect(check({ required: ["a"] }, "b: 1\na:\n", "a: 1\n").said).toEqual([expect.stringMatching(/^a.yaml:2 .*null/)]);
});

test("a global that breaks two schemas is one mistake", () => {
  const schema = JSON.stringify({ properties: { global: { properties: { n: { type: "integer" } } } } });
  const files = { "chart/values.schema.json": schema, "chart/charts/db/values.schema.json": schema };
  const { said } = release({ ...files, "chart/charts/db/Chart.yaml": chartYaml("db") }, ["--set", "global.n=x"]);
  expect(said).toEqual([expect.stringMatching(/^--set:1 values-schema global.n must/)]);
});

test("a remote reference is said to be unchecked, and the rest is checked", () => {
  const remote = { $ref: "https://schemas.invalid/a.json" };
  const { problems } = check(
    { properties: { a: { oneOf: [remote, { type: "integer" }] }, b: { type: "string" } } },
    "a: 1\nb: 2\n",
  );
  expect(problems).toMatchObject([
    { path: ["b"] },
    { severity: "info", message: expect.stringContaining(remote.$ref) },
  ]);
});

test("a broken schema is the chart's fault, at its line", () => {
  const { said } = check({ properties: { a: { type: "int" } } }, "");
  expect(said).toEqual([expect.stringMatching(/^chart\/values.schema.json:4 invalid-chart/)]);
});

test("a pattern that would backtrack for ever is answered", () => {
  expect(check({ properties: { a: { pattern: "^(a+)+$" } } }, `a: ${"a".repeat(5000)}b`).said).toHaveLength(1);
});

test("an unknown passes every check, and its neighbours are judged", () => {
  const integer = { type: "integer" };
  const properties = { a: integer, b: { anyOf: [{ properties: { c: integer } }, integer] }, d: integer, e: integer };
  const unknown = new Unknown("encrypted");
  const values = { a: unknown, b: { c: unknown }, d: "x", e: 2n ** 60n };
  const { problems } = resolveValues(check({ properties }, "").chart, { files: [layerOf(values)] }, 4);
  expect(problems.map(({ path }) => path)).toEqual([["d"]]);
});
