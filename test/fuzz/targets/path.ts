// A printed path reads back as itself, and as a pattern it matches itself.
import { deepEqual, ok } from "node:assert/strict";
import { parsePathPattern, parsePointer } from "../../../server/src/diff/path-pattern.ts";
import { formatPath, parsePath } from "../../../server/src/model/path.ts";

export const seeds = [
  "spec.ports[0].name",
  'labels["a.b/c"]',
  "a\\.b.c",
  'env[name="A",port=80].*',
  "a[*].b",
  "/a~1b/0",
];
export const tokens = [...'.[]"\\*=,/~0a-', '["', '"]', "[1]", "[*]", "\\u0041"];

function assertReadsBack(path) {
  const printed = formatPath(path);
  deepEqual(parsePath(printed), path);
  const pattern = parsePathPattern(printed);
  ok(pattern?.length === path.length && pattern.every((test, i) => test(path[i], null)), `${printed} misses itself`);
}

export function check(text) {
  assertReadsBack([text]);
  assertReadsBack(["a", text, 0, text]);
  for (const test of parsePathPattern(text) ?? parsePointer(text) ?? []) test(0, { name: "A", port: 80 });
  const path = parsePath(text);
  // No list is so long that its indexes print with an exponent.
  if (path?.length && !/\[\d{22}/.test(text)) assertReadsBack(path);
  return path !== undefined;
}
