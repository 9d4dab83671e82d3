import { createHash } from "node:crypto";
import { isMap, type Value } from "./value.ts";

/** `JSON.stringify`, which also writes integers beyond 2^53 digit for digit. */
export function toJson(value: unknown, indent = 0): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    return withBigIntegers(value, indent);
  }
}

function withBigIntegers(value: unknown, indent: number): string {
  const mark = `bigint-${Math.random().toString(36).slice(2)}:`;
  const text = JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? mark + item : item), indent);
  return text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

/** Equal values give equal text, so it can serve as a map key. */
export function canonicalJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isMap(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value);
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${canonicalJson(item)}`).join(",")}}`;
}

/** A key of fixed length for anything that `toJson` prints. */
export function hashOfJson(value: unknown): string {
  return createHash("sha256").update(toJson(value)).digest("hex");
}

/** JSON leaves these as they are, and YAML refuses them or reads them as line breaks. */
const NOT_FOR_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** JSON for a program that reads it as YAML. */
export function toYamlSafeJson(value: unknown): string {
  return toJson(value).replace(NOT_FOR_YAML, unicodeEscape);
}

/** JSON text as Go writes it, which also escapes what is unsafe in HTML. */
export function escapedAsByGo(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
