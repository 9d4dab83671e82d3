// The reader of usual documents against the full one: what it accepts has the same value, in the same order, and no fault.
import { deepStrictEqual } from "node:assert/strict";
import { readDocument } from "../../../server/src/syntax/block-reader.ts";
import { Builder } from "../../../server/src/syntax/builder.ts";
import { isPlainAscii } from "../../../server/src/syntax/characters.ts";
import { splitYaml } from "../../../server/src/syntax/split.ts";
import { readUsualDocument } from "../../../server/src/syntax/usual-reader.ts";
import { pathsOf } from "../laws.ts";

export { samples, seeds, tokens } from "../yaml-material.ts";

export function check(file) {
  const [{ start, end }] = splitYaml(file);
  const text = file.slice(start, end);
  const value = isPlainAscii(text) ? readUsualDocument(text) : undefined;
  if (value === undefined) return false;
  const builder = new Builder(text);
  const expected = readDocument(text, builder, false);
  deepStrictEqual([value, pathsOf(value), builder.problems], [expected, pathsOf(expected), []]);
  return true;
}
