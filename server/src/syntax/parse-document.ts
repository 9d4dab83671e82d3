import type { Step } from "../model/path.ts";
import { isMap, type Value } from "../model/value.ts";
import { PastLimit } from "../runtime/limits.ts";
import { readDocument } from "./block-reader.ts";
import { Blocks } from "./blocks.ts";
import { codePointName, isPlainAscii } from "./characters.ts";
import type { Span } from "./document.ts";
import { readWithLibrary } from "./library-reader.ts";
import { ParseFailure, type Problem, syntaxError, UnsupportedSyntax } from "./problem.ts";
import { resolvePlain, resolvePlain12 } from "./scalars.ts";
import { SourceMap } from "./source-map.ts";
import { contentStart } from "./split.ts";
import { readUsualDocument } from "./usual-reader.ts";
import { ValueBuilder } from "./value-builder.ts";

export type Format = "yaml" | "yaml1.2" | "json";

interface Outcome {
  readonly value: Value | undefined;
  readonly problems: readonly Problem[];
  readonly isUsual?: true;
  readonly blocks?: Blocks | undefined;
}

const NO_PROBLEMS: readonly Problem[] = [];

/** A longer document gets its positions only on demand, since they take more memory than the value. */
const LONGEST_PLACED_AT_ONCE = 1_000_000;

/** A shorter document is read again whole after an edit. */
const SHORTEST_READ_IN_PART = 8000;

/** The document is read as a new version of one whose blocks were `before`. */
interface Edit {
  readonly before: Blocks | undefined;
}

/** One document's value and problems. Offsets are relative to the document, so edits elsewhere leave it valid. */
export class ParsedDocument {
  readonly value: Value | undefined;
  readonly problems: readonly Problem[];
  private readonly isUsual: boolean;
  private places: SourceMap | undefined;
  /** The blocks of the last version that could be read, which the next edit may reuse. */
  private readonly blocks: Blocks | undefined;

  /** `known` is the value, if `JSON.parse` gave it. An edited document (`beforeEdit`) records its positions at once. */
  constructor(
    readonly text: string,
    readonly format: Format,
    known?: Value,
    beforeEdit?: ParsedDocument,
  ) {
    if (beforeEdit && known === undefined && text.length <= LONGEST_PLACED_AT_ONCE) this.places = new SourceMap();
    const edit = this.places && text.length >= SHORTEST_READ_IN_PART ? { before: beforeEdit?.blocks } : undefined;
    const outcome: Outcome =
      known === undefined ? read(text, format, this.places, edit) : { value: known, problems: [] };
    this.blocks = outcome.blocks ?? edit?.before;
    this.value = beforeEdit ? withKeptItems(outcome.value, beforeEdit.value) : outcome.value;
    this.problems = outcome.problems;
    this.isUsual = outcome.isUsual === true;
  }

  /** Where `key` is, if it opens a usual document. Reports ask that of every resource, so it takes no second reading. */
  asFirstKey(key: Step | undefined): Span | undefined {
    if (!this.isUsual || typeof key !== "string" || !isMap(this.value) || !Object.hasOwn(this.value, key))
      return undefined;
    const start = contentStart(this.text);
    return this.text.startsWith(`${key}:`, start) ? { start, end: start + key.length } : undefined;
  }

  /** Positions cost a second reading, which most documents never need. */
  sourceMap(): SourceMap {
    if (!this.places) {
      const places = new SourceMap();
      read(this.text, this.format, places);
      this.places = places;
    }
    return this.places;
  }
}

/** The characters that go-yaml does not take as they are. A lone CR and NEL are line breaks; it refuses the rest. */
const SPECIAL = /[^\t\n\r\x20-\x7e\xa0-\ufffd]|\r(?!\n)/;
const DOCUMENT_END = /(?:^|\n)\.\.\.(?=[ \t\r\n]|$)/;

function read(text: string, format: Format, sourceMap?: SourceMap, edit?: Edit): Outcome {
  try {
    const isPlain = format === "json" || isPlainAscii(text);
    const usual = isPlain && format === "yaml" && !sourceMap ? readUsualDocument(text) : undefined;
    if (usual !== undefined) return { value: usual, problems: NO_PROBLEMS, isUsual: true };
    const source = isPlain ? text : withPlainBreaks(text);
    const marker = source.includes("...") && format !== "json" ? DOCUMENT_END.exec(source) : null;
    const end = marker ? marker.index + marker[0].length : source.length;
    const body = marker ? source.slice(0, end - "...".length) : source;
    const blocks = sourceMap && edit && new Blocks(body, sourceMap, edit.before);
    const { value, builder } = readBody(body, format, sourceMap, blocks);
    blocks?.finish();
    const rest = marker ? contentStart(source.slice(end)) : -1;
    if (rest >= 0) builder.ignoreRest(end + rest);
    return { value, problems: builder.problems, blocks };
  } catch (thrown) {
    if (thrown instanceof ParseFailure) return { value: undefined, problems: [thrown.problem] };
    if (thrown instanceof PastLimit) throw thrown;
    // V8 has limits of its own, such as its stack and the length of a string.
    const message = `This document could not be read (${String(thrown)}), and was not checked.`;
    return { value: undefined, problems: [{ code: "limit-exceeded", message, span: { start: 0, end: 1 }, path: [] }] };
  }
}

function readBody(
  text: string,
  format: Format,
  sourceMap?: SourceMap,
  blocks?: Blocks,
): { value: Value; builder: ValueBuilder } {
  const plainValue = format === "yaml1.2" ? resolvePlain12 : resolvePlain;
  try {
    const builder = new ValueBuilder(text, sourceMap, plainValue);
    return { value: readDocument(text, builder, format === "json", blocks), builder };
  } catch (thrown) {
    if (!(thrown instanceof UnsupportedSyntax)) throw thrown;
    const builder = new ValueBuilder(text, sourceMap, plainValue);
    return { value: readWithLibrary(text, builder), builder };
  }
}

/** The same offsets, with every line ending in LF or CRLF. */
function withPlainBreaks(text: string): string {
  if (!SPECIAL.test(text)) return text;
  const plain = text.replace(/\r(?!\n)|\x85/g, "\n");
  const at = plain.search(SPECIAL);
  if (at < 0) return plain;
  const char = plain.charAt(at);
  const advice = char === "\0" ? "If this is UTF-16, save it as UTF-8." : "Remove it, or escape it in double quotes.";
  throw syntaxError(`YAML does not allow the control character ${codePointName(char)}. ${advice}`, at, at + 1);
}

/** Reuses the objects of a `List`'s unchanged items after an edit, so that results cached for them stay valid. */
function withKeptItems(value: Value | undefined, previous: Value | undefined): Value | undefined {
  if (!isMap(value) || !isMap(previous) || value.kind !== "List") return value;
  const { items } = value;
  const { items: before } = previous;
  if (!Array.isArray(items) || !Array.isArray(before)) return value;
  const kept = (item: Value, i: number) =>
    [before[i], before[i + before.length - items.length]].find((old) => isAlike(item, old)) ?? item;
  return { ...value, items: items.map(kept) };
}

/** Whether two values are equal with their keys in the same order, which decides the order of findings. */
function isAlike(a: Value | undefined, b: Value | undefined): boolean {
  if (typeof a !== "object" || a === null || a === b) return Object.is(a, b);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isAlike(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(b);
  let nth = 0;
  for (const key in a) if (key !== keys[nth++] || !isAlike(a[key], b[key])) return false;
  return nth === keys.length;
}
