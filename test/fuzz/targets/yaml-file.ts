// Whole files: every problem has a cause and a place, an edit reads as the fresh text does, and printing loses nothing.
import { deepEqual, doesNotMatch, ok } from "node:assert/strict";
import { commentsIn } from "../../../server/src/syntax/comments.ts";
import { isGoTemplate } from "../../../server/src/syntax/go-template.ts";
import { parseFile } from "../../../server/src/syntax/parse.ts";
import { toYaml } from "../../../server/src/syntax/print.ts";
import { assertInside, hashOf, pathsOf } from "../laws.ts";

export { samples, seeds, tokens } from "../yaml-material.ts";

function summaryOf(parsed) {
  const documents = parsed.documents.map((document) => {
    const { span, value, problems } = document;
    const places = pathsOf(value).map((path) => [document.entryAt(path), document.locate(path, "value")]);
    return { span, value, problems, places };
  });
  return { documents, isTemplate: isGoTemplate(parsed) };
}

function assertEditsReadAfresh(versions) {
  let parsed = parseFile("a", "");
  for (const text of versions) {
    parsed = parseFile("a", text, parsed);
    deepEqual(summaryOf(parsed), summaryOf(parseFile("a", text)));
  }
}

export function check(text) {
  const fresh = summaryOf(parseFile("a", text));
  for (const { span, value, problems, places } of fresh.documents) {
    ok(value !== undefined || problems.length > 0, "a document has neither a value nor a problem");
    // The reader turns what it did not expect into this finding.
    for (const { message } of problems) doesNotMatch(message, /could not be read/);
    for (const [entry] of places) if (entry) assertInside(text, entry.value);
    for (const comment of commentsIn(text, span)) assertInside(text, comment);
    if (value === undefined) continue;
    const printed = toYaml(value);
    const again = parseFile("a", printed).documents[0].value;
    // Half a surrogate pair is printed as the replacement character.
    if (printed.includes("\ufffd")) ok(again !== undefined);
    else deepEqual(again, value);
  }
  // The text's own hash says where it was edited.
  const hash = hashOf(text);
  const at = hash % (text.length + 1);
  const earlier = text.slice(0, at) + ["", "x", "\n", "\n---\n", "  "][hash % 5] + text.slice(at + (hash % 3));
  assertEditsReadAfresh([earlier, text]);
  // Only a long document is read block by block. Versions are compared in stretches of 2,048, which end at the edit.
  const comment = (rest) => "#".repeat(8191 - (rest % 2048));
  const padded = (each) => `${comment(at)}\n${each}\n${comment(text.length - at)}`;
  assertEditsReadAfresh([text, earlier, text].map(padded));
  return fresh.documents.every(({ value }) => value !== undefined);
}
