// Our reader against the yaml package: the same values at the same places.
import { deepEqual } from "node:assert/strict";
import { readDocument } from "../../../server/src/syntax/block-reader.ts";
import { readWithLibrary } from "../../../server/src/syntax/library-reader.ts";
import { parseFile } from "../../../server/src/syntax/parse.ts";
import { ParseFailure, UnsupportedSyntax } from "../../../server/src/syntax/problem.ts";
import { SourceMap } from "../../../server/src/syntax/source-map.ts";
import { ValueBuilder } from "../../../server/src/syntax/value-builder.ts";
import { pathsOf } from "../laws.ts";

export { samples, seeds, tokens } from "../yaml-material.ts";

/** Where go-yaml, which we follow, and the yaml package read the same text differently. */
const DIALECT = [
  // The package folds an empty line after an escaped line break.
  /\\\r?\n[ \t]*\r?\n/,
  // In brackets, go-yaml needs a space after the colon of a plain key, and none after the mark of a key.
  /[^"']:[,[\]{}]/,
  /[[{,]\s*\?[^ \t\r\n]/,
  // It goes on with a quoted text on a line that is not indented. The package ends it at an escaped quote.
  /''\r?\n\S/,
  // It ends the name of an anchor sooner.
  /[&*][\w-]+[?:%@`]/,
  // It lets a tag run on over commas and brackets.
  /!\S*[,[\]]/,
  // It wants a block of text indented, even at the root.
  /^(?:--- )?[ \t]*(?:[&!]\S*[ \t]+)*[|>].*\n(?: *\r?\n)*[^ \r\n]/m,
  // It takes a byte order mark for text, once the file has begun.
  /\ufeff/,
  // It keeps the spaces of an otherwise empty line, past a block's stated indentation.
  /[|>][-+]?\d[^]*^ +\r?$/m,
];

/** The same value, at places that differ by a mark or a comment. */
const OTHER_PLACES = [
  // We start a map at the anchor or tag of its first key, and an empty key after those.
  /(?:^|[\s[{,])[&!][^\n]*:(?:\s|$)|[[{,]\s*[&!]/,
  // We end an empty block of text before its comment.
  /[|>][-+\d]*[ \t]+#/,
];

function readingBy(reader, text) {
  const sourceMap = new SourceMap();
  const builder = new ValueBuilder(text, sourceMap);
  try {
    const value = reader(text, builder, false);
    if (builder.problems.some(({ code }) => code !== "duplicate-key")) return undefined;
    return { value, entries: pathsOf(value).map((path) => [path.join("."), sourceMap.nearest(path).entry]) };
  } catch (thrown) {
    if (thrown instanceof ParseFailure || thrown instanceof UnsupportedSyntax) return undefined;
    throw thrown;
  }
}

export function check(file) {
  const [{ span, value }] = parseFile("a", file).documents;
  // To a block of text that ends without a line break, the package adds one.
  const text = file.slice(span.start, span.end).replace(/(?<!\n)$/, "\n");
  // Other line breaks and the end marker are dealt with before either reader starts.
  if (value === undefined || value === null || /\r(?!\n)|\x85|^\.\.\./m.test(text)) return false;
  const ours = readingBy(readDocument, text);
  const theirs = ours && !DIALECT.some((shape) => shape.test(text)) && readingBy(readWithLibrary, text);
  if (!theirs) return false;
  deepEqual(ours.value, theirs.value);
  if (!OTHER_PLACES.some((shape) => shape.test(text))) deepEqual(ours.entries, theirs.entries);
  return true;
}
