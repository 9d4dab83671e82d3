import { expect, test } from "vitest";
import { check, DIRECTIVE, dataKeys, diff, manifest, values } from "../support/large-inputs.ts";
import { outcomeOf } from "./run.ts";

// A small heap makes these quick. The benchmark has the full sizes.
const HEAP = 64;
const manyMaps = `[${"{},".repeat(1_500_000)}{}]`;

test.each([
  ["nodes", () => check(manifest(`data: ${manyMaps}`))],
  ["nodes in JSON", () => check(`{"apiVersion":"v1","kind":"ConfigMap","data":${manyMaps}}`)],
  ["nodes in state", () => diff(manifest(""), `{"items":${manyMaps}}`)],
  ["nodes in unusual YAML", () => check(DIRECTIVE + manifest(dataKeys(60_000)))],
  ["documents", () => check(manifest("") + "---\n".repeat(1_000_000))],
  ["duplicate keys", () => check(manifest(`data:\n${"  a: b\n".repeat(500_000)}`))],
  ["findings", () => check(manifest(dataKeys(120_000, "1")))],
])("more %s than the heap holds are refused by name", async (_, input) => {
  const { status, said } = await outcomeOf(input(), HEAP);
  expect(said).toContain(`Node's heap limit of ${HEAP} MiB`);
  // A finding where the work stops in a file or a resource, else a message.
  expect([1, 2]).toContain(status);
});

test.each([
  ["escapes", `"${"a\\n".repeat(1_500_000)}"`, `|\n${"  a\n".repeat(1_500_000)}`],
  ["doubled quotes", `'${"a''".repeat(1_500_000)}'`, `${"a'".repeat(1_500_000)}\n`],
  ["lines", `|\n${"  a\n".repeat(1_500_000)}`, `|\n${"  a\n".repeat(1_500_000)}`],
])("a scalar of many %s takes little more memory than its text", async (_, written, printed) => {
  const { status, said } = await outcomeOf(values(`a: ${written}`), HEAP);
  expect({ status, isWhole: said === `a: ${printed}` }).toEqual({ status: 0, isWhole: true });
});
