import { HIDDEN } from "../../model/message.ts";
import { isOpaque, Unknown, type Value } from "../../model/value.ts";
import { enumerate, showValue } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import { shortNames } from "../../report/target-names.ts";
import { clip, markdownCode, markdownText, oneLine } from "../escape.ts";

const MAX_TEXT_LENGTH = 2000;

/** Markdown for a value, which the caller must have masked. */
export function valueText(value: Value | undefined): string {
  if (value === undefined) return "not set";
  if (value instanceof Unknown) return "not known until it is deployed";
  return isOpaque(value) || value === HIDDEN ? HIDDEN : markdownCode(showValue(value));
}

/** Escapes plain text for Markdown, keeping its paragraphs, lists and code spans. */
export function plainTextAsMarkdown(text = ""): string {
  return clip(text.trim(), MAX_TEXT_LENGTH)
    .split(/\r?\n/)
    .map((line) =>
      line
        .trim()
        .replaceAll("\t", " ")
        .split(/(`[^`]+`)/)
        .map((part, i) => (i % 2 === 1 ? oneLine(part) : markdownText(part)))
        .join("")
        .replace(/^[=-]+$/, "\\$&"),
    )
    .join("\n");
}

/** Groups equal texts and names the environments of each, unless all environments have the same text. */
export function byEnvironment(
  texts: readonly (readonly [target: string, text: string])[],
  { environmentOf = () => undefined }: Report,
): [string, string][] {
  const short = shortNames(
    texts.map(([target]) => target),
    environmentOf,
  );
  const groups = new Map<string, Set<string>>();
  for (const [target, text] of texts)
    groups.set(text, (groups.get(text) ?? new Set<string>()).add(short.get(target) ?? target));
  return [...groups].map(([text, names]) => [
    groups.size > 1 ? ` in ${enumerate([...names].map(markdownText), "and", 4)}` : "",
    text,
  ]);
}
