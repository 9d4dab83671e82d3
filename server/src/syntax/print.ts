import { isMap, isOpaque, type Value, type ValueMap } from "../model/value.ts";
import { checkHeap } from "../runtime/heap.ts";
import { FALSE_SPACE } from "./characters.ts";
import { resolvePlain } from "./scalars.ts";
import { replaceEach } from "./string-builder.ts";

interface PrintOptions {
  readonly sortKeys?: boolean;
  /** Go's libraries start a list's items in the column of its key. */
  readonly indentsLists?: boolean;
}

const INDENT = "  ";
/** YAML finds the colon of a key only this far from its start. */
const LONGEST_KEY = 1000;
/** What YAML forbids or takes for a line break, and halves of surrogate pairs. */
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/gu;
const NOT_PLAIN = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](?: |$)|^---|^\.\.\.|^<<$|^=$|[\t\n]|: | #|[\s:]$/;
/** Strings to kubectl, but dates and sexagesimal numbers to other readers. */
const AMBIGUOUS = /^\d{4}-\d\d?-\d\d?(?:$|[Tt ])|^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;

/** Block-style YAML, ending in a line break, that kubectl and Helm read back as the same value. */
export function toYaml(value: Value, { sortKeys = false, indentsLists = true }: PrintOptions = {}): string {
  const lines: string[] = [];

  /** `lead` is what stands before the node on its first line, and `indent` starts its other lines. */
  const write = (node: Value, lead: string, indent: string, isUnderKey: boolean): void => {
    checkHeap();
    const entries = Array.isArray(node) ? node : isMap(node) ? entriesOf(node, sortKeys) : [];
    if (entries.length === 0) {
      lines.push(`${lead}${isUnderKey ? " " : ""}${leafText(node, indent)}`);
      return;
    }
    if (isUnderKey) lines.push(lead);
    const leadOf = (i: number): string => (i === 0 && !isUnderKey ? lead : indent);
    if (Array.isArray(node)) {
      node.forEach((item, i) => write(item, `${leadOf(i)}- `, indent + INDENT, false));
      return;
    }
    (entries as [string, Value][]).forEach(([key, item], i) => {
      const name = inlineText(key);
      const written = name.length > LONGEST_KEY ? `? ${name}\n${indent}` : name;
      write(item, `${leadOf(i)}${written}:`, indentsLists || !Array.isArray(item) ? indent + INDENT : indent, true);
    });
  };

  write(value, "", "", false);
  return `${lines.join("\n")}\n`;
}

function entriesOf(map: ValueMap, sortKeys: boolean): [string, Value][] {
  const entries = Object.entries(map);
  return sortKeys ? entries.sort(([a], [b]) => (a < b ? -1 : 1)) : entries;
}

function leafText(value: Value, indent: string): string {
  if (isOpaque(value)) return leafText(value.toJSON(), indent);
  if (typeof value === "string") return literalBlock(value, indent) ?? inlineText(value);
  if (typeof value === "number") return numberText(value);
  if (Array.isArray(value)) return "[]";
  return isMap(value) ? "{}" : String(value);
}

function numberText(value: number): string {
  if (Object.is(value, -0)) return "-0.0";
  // In digits, a float this large would read back as an integer.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

function inlineText(text: string): string {
  const isMisleading = NOT_PLAIN.test(text) || AMBIGUOUS.test(text) || FALSE_SPACE.test(text);
  if (!isMisleading && isPrintable(text) && resolvePlain(text) === text) return text;
  // YAML has no escape for half a surrogate pair. JSON has, and Go reads it as the replacement character.
  const whole = text.replace(/\p{Surrogate}/gu, "\ufffd");
  return JSON.stringify(whole).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function literalBlock(text: string, indent: string): string | undefined {
  if (indent === "" || !text.includes("\n") || !isPrintable(text) || text.trim() === "") return undefined;
  const body = text.endsWith("\n") ? text.slice(0, -1) : text;
  const chomping = body === text ? "-" : body.endsWith("\n") ? "+" : "";
  const header = `|${/^\s/.test(text) ? INDENT.length : ""}${chomping}`;
  return header + replaceEach(`\n${body}`, /\n(?=[^\n])/g, () => `\n${indent}`);
}

function isPrintable(text: string): boolean {
  return text.search(UNPRINTABLE) < 0;
}
