// Against JSON.parse: the same value, and the text at each place is the value that is there.
import { deepEqual, equal } from "node:assert/strict";
import { toJson } from "../../../server/src/model/json.ts";
import { valueAt } from "../../../server/src/model/value.ts";
import { parseFile } from "../../../server/src/syntax/parse.ts";
import { pathsOf } from "../laws.ts";

export const seeds = [
  '{"a": [1, -2.5e3, true, null], "b": {"c": "d\\n\\u00e9\\ud83d\\ude00", "": []}}',
  '[\r\n\t{"a"\r\n:1,"a":9007199254740993},\r\n\t"\\/"\r\n]\r\n',
  '{"a": 1}\n{"b": 2}',
];
export const samples = { paths: /\.json$/, take: (text) => (text.length < 1500 ? [text] : []) };
export const tokens = [
  ..."{}[]:, \t\n\r0-.eE#&*",
  '"k":',
  '"k":1,',
  '"<<":{},',
  "[],",
  "null",
  '\\"',
  "\\u0000",
  "\\udc00",
  ": ",
  "---",
];

/** Without the sign of zero, and with large integers rounded alike. */
const rounded = (json) => JSON.stringify(JSON.parse(json));

export function check(text) {
  const [document] = parseFile("a", text).documents;
  try {
    // Go refuses a number that is out of range, where JavaScript has Infinity.
    if (!/^\s*[[{]/.test(text) || rounded(text) === undefined || /\d[eE]\+?\d{3}|\d{300}/.test(text)) return false;
  } catch {
    return false;
  }
  if (document.problems.some(({ code }) => code === "limit-exceeded")) return false;
  deepEqual(
    document.problems.filter(({ code }) => code !== "duplicate-key"),
    [],
  );
  equal(rounded(toJson(document.value)), rounded(text));
  for (const path of pathsOf(document.value)) {
    const { key, value } = document.entryAt(path);
    equal(rounded(text.slice(value.start, value.end)), rounded(toJson(valueAt(document.value, path))));
    if (key) equal(JSON.parse(text.slice(key.start, key.end)), path.at(-1));
  }
  return true;
}
