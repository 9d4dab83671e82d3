import type { Value } from "../model/value.ts";
import { hasRoomFor, checkHeap } from "../runtime/heap.ts";
import { LIMITS } from "../runtime/limits.ts";
import type { Span } from "./document.ts";
import { quotedEnd } from "./quoted-scalar.ts";
import { textStart } from "./split.ts";

interface JsonValue {
  readonly span: Span;
  /** Undefined where `JSON.parse` would lose something: a duplicate key, a large integer, a limit. */
  readonly value: Value | undefined;
}

/** The values of a file that is JSON, one or several in a row; undefined for any other, which is then read as YAML. */
export function splitJson(text: string, findsDuplicates: boolean): JsonValue[] | undefined {
  let start = skipSpace(text, textStart(text));
  if (!opensCollection(text, start)) return undefined;
  const whole = parseSpan(text, { start, end: text.length }, findsDuplicates);
  if (whole) return [whole];
  const values: JsonValue[] = [];
  while (start < text.length) {
    const end = collectionEnd(text, start);
    const value = opensCollection(text, start) ? parseSpan(text, { start, end }, findsDuplicates) : undefined;
    if (!value) {
      // kubectl goes on in YAML after at most one value. Otherwise the rest is read as one more, to find its error.
      const isYaml = values.length === 0 || (values.length === 1 && !"{}[],".includes(text.charAt(start)));
      return isYaml ? undefined : [...values, { span: { start, end: text.length }, value: undefined }];
    }
    values.push(value);
    start = skipSpace(text, end);
  }
  return values;
}

function parseSpan(text: string, span: Span, findsDuplicates: boolean): JsonValue | undefined {
  const source = text.slice(span.start, span.end);
  // `JSON.parse` cannot be stopped when the heap fills up. Our own reader can.
  if (!hasRoomFor(heapBytesOf(source))) return { span, value: undefined };
  checkHeap();
  let value: Value;
  try {
    value = JSON.parse(source) as Value;
  } catch {
    return undefined;
  }
  const keys = countKeys(value, 1);
  const isExact = findsDuplicates ? keys === countWrittenKeys(source) : !Number.isNaN(keys);
  return { span, value: isExact ? value : undefined };
}

const SAMPLES = 64;
const SAMPLE_LENGTH = 1024;
/** Roughly what V8 keeps for each of these in a text. Any other character counts half, since keys are shared. */
const HEAP_BYTES: Readonly<Record<string, number>> = { "{": 24, "{}": 64, "[": 40, ",": 8, " ": 0, "\n": 0 };

/** An estimate, from samples, of what the parsed text takes. Zero for a short one. */
function heapBytesOf(json: string): number {
  const step = json.length / SAMPLES;
  if (step < 4 * SAMPLE_LENGTH) return 0;
  let bytes = 0;
  for (let i = 0; i < SAMPLES; i++) {
    const sample = json.slice(i * step, i * step + SAMPLE_LENGTH);
    for (const token of sample.match(/\{\}|./gs) ?? []) bytes += HEAP_BYTES[token] ?? 0.5;
  }
  return (bytes * step) / SAMPLE_LENGTH;
}

/** NaN where the value holds a number that may have been rounded, or is nested past the limit. */
function countKeys(value: unknown, depth: number): number {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? NaN : 0;
  if (typeof value !== "object" || value === null) return 0;
  if (depth > LIMITS.nesting) return NaN;
  let keys = 0;
  if (Array.isArray(value)) {
    for (const item of value) keys += countKeys(item, depth + 1);
    return keys;
  }
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    // Most leaves are strings, and this walk is all that a large state file costs beyond `JSON.parse`.
    keys += typeof item === "string" ? 1 : 1 + countKeys(item, depth + 1);
  }
  return keys;
}

function countWrittenKeys(json: string): number {
  let keys = 0;
  for (let at = json.indexOf('"'); at >= 0; at = json.indexOf('"', at)) {
    at = skipSpace(json, stringEnd(json, at));
    if (json[at] === ":") keys++;
  }
  return keys;
}

function collectionEnd(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; ) {
    const char = text[at];
    at = char === '"' ? stringEnd(text, at) : at + 1;
    if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at;
  }
  return text.length;
}

function stringEnd(text: string, start: number): number {
  const end = quotedEnd(text, start);
  return end < 0 ? text.length : end;
}

function opensCollection(text: string, at: number): boolean {
  return text[at] === "{" || text[at] === "[";
}

function skipSpace(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
}
