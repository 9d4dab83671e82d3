import { createHash } from "node:crypto";
import { isOpaque, Unknown, type Value } from "../../../model/value.ts";
import { actionsIn, editCode } from "../templates/actions.ts";
import { editCalls, inMapOrder, type MapOrder } from "./map-order.ts";

/** One set of guesses at what cannot be known. A field that differs between two guesses' renderings is unknown. */
export interface Assumption {
  /** Selects the placeholders for unknown values, the time and the revision. */
  readonly variant: 0 | 1;
  /** In a `full` cluster every `lookup` finds something, and every API that the chart names is served. */
  readonly cluster: "bare" | "full";
  readonly isUpgrade: boolean;
  readonly order: MapOrder;
}

/**
 * Digits are valid as a name, a tag or a number. The variants differ at both ends and in length, to survive `trunc`.
 */
function digitsFor(source: string, variant: 0 | 1): string {
  // The first variant depends on the source text, so that editing the source changes the rendering.
  const hash = createHash("sha256").update(source).digest().readUInt32BE();
  return variant === 0 ? `1${String(hash % 1000).padStart(3, "0")}1` : "286402";
}

/** Whether two renderings of a text differ only in their placeholders. */
export function differInPlaceholders(first: string, second: string): boolean {
  const blank = (text: string) => text.replace(/1\d{3}1|286402/g, "#");
  return blank(first) === blank(second);
}

/** Whether a text of the first rendering may hold a placeholder. */
export const holdsPlaceholder = (text: string) => /1\d{3}1/.test(text);

const FOUND_TEXTS = ["MTczNTE=", "Mjg2NDAy"] as const;
/** A map with this key was copied whole from what a `lookup` found. */
export const ANY_KEY = "driftlens-any-key";

export function placeholderFor(leaf: Value, key: string, variant: 0 | 1): Value {
  if (!isOpaque(leaf)) return leaf;
  const text = leaf instanceof Unknown ? leaf.text : "";
  if (text.endsWith(",type:bool]") || /^(?:enabled?|create)$|Enabled$/.test(key)) return variant === 0;
  if (/,type:(?:int|float)\]$/.test(text)) return 3 + variant;
  const digits = digitsFor(leaf instanceof Unknown ? leaf.source : "", variant);
  const filled = text.replace(/\$\{[^}]*\}/g, digits);
  return filled === text ? digits : filled;
}

const FOUND = '(include "driftlens.found" 0 | fromJson)';
/** `dict` takes the four arguments of `lookup` as two more entries. */
const LOOKUP = `dict "data" ${FOUND} "spec" ${FOUND} "status" ${FOUND} "items" list "metadata" (merge (dict "labels" ${FOUND} "annotations" ${FOUND}) ${FOUND})`;

/** The partial that a simulated `lookup` reads: a map with every key that the chart may ask for. */
export function foundPartial(keys: readonly string[], variant: 0 | 1): string {
  const found = Object.fromEntries([ANY_KEY, ...keys].map((key) => [key, FOUND_TEXTS[variant]]));
  return `{{ define "driftlens.found" }}${JSON.stringify(found)}{{ end }}`;
}

/** Two renderings could agree on a random number or a short random text, so each gets one end of the range. */
function withoutCoincidence(text: string, variant: 0 | 1): string {
  if (!text.includes("rand")) return text;
  const numbered = editCalls(text, "randInt", (piped, args) =>
    variant === 0 ? `${piped}min${args} | int` : `${piped}max${args} | add -1 | int`,
  );
  return editCode(numbered, (code) =>
    code.replace(/(?<![\w.$])rand(Alpha|AlphaNum|Ascii|Numeric)\s+([1-6])\b/g, (_, kind: string, length: string) => {
      const character = (kind === "Numeric" ? "17" : "az").charAt(variant);
      return `print "${character.repeat(Number(length))}"`;
    }),
  );
}

const LATER = '(now | dateModify "10001h1m1s")';

/** Rewrites a template to act as the assumption says. Line numbers do not change. */
export function assuming(written: string, { variant, cluster, order }: Assumption): string {
  const text = withoutCoincidence(inMapOrder(written, order), variant);
  if (variant === 0 && cluster === "bare") return text;
  return editCode(text, (code) => {
    const looked = cluster === "full" ? code.replace(/(?<![\w.$])lookup\b/g, LOOKUP) : code;
    if (variant === 0) return looked;
    return looked.replace(/(?<![\w.$])now\b/g, LATER).replace(/(?<![\w.$)])[\w.$]*\.Release\.Revision\b/g, "7919");
  });
}

/** Sprig formats the present in place of anything that is no time, such as the `.Release.Time` that Helm 2 had. */
export const DATE_PARTIAL = `{{ define "driftlens.date" }}{{ $time := index . 1 }}
{{- if not (has (typeOf $time) (list "time.Time" "*time.Time" "int64" "int" "int32")) }}{{ $time = ${LATER} }}{{ end }}
{{- dateInZone (first .) $time (index (append . "Local") 2) }}{{ end }}`;

/** Rewrites a template of the second rendering to format its dates through `DATE_PARTIAL`. */
export function withLaterDates(text: string): string {
  return ["date", "dateInZone", "htmlDate", "htmlDateInZone"].reduce((edited, name) => {
    const format = name.startsWith("html") ? ' "2006-01-02"' : "";
    return editCalls(edited, name, (piped, args) => `${piped}list${format}${args} | include "driftlens.date"`);
  }, text);
}

/**
 * A value or a file of the chart may be a template for another program, so it is edited only once it reaches `tpl`.
 * Undefined if none of the texts needs an edit.
 */
export function tplPartial(texts: readonly string[], edit: (action: string) => string): string | undefined {
  const actions = [
    ...new Set(texts.flatMap((text) => actionsIn(text).map(({ start, end }) => text.slice(start, end)))),
  ];
  if (actions.every((action) => edit(action) === action)) return undefined;
  const edits = actions.flatMap((action) => {
    const edited = throughTplPartial(edit(action));
    if (edited === action) return [];
    // On the way, `toYaml` may have folded and indented the action.
    const pattern = action.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/[ \t\r\n]+/g, "\\s+");
    return `{{ $text = regexReplaceAllLiteral ${JSON.stringify(pattern)} $text ${JSON.stringify(edited)} }}`;
  });
  const edited = `{{ if and (kindIs "string" $text) (contains "{{" $text) }}${edits.join("")}{{ end }}`;
  return `{{ define "driftlens.tpl" }}{{ $text := first . }}${edited}{{ tpl $text (last .) }}{{ end }}`;
}

export function throughTplPartial(text: string): string {
  return editCalls(text, "tpl", (piped, args) => `${piped}list${args} | include "driftlens.tpl"`);
}
