import { stepsOf } from "../../model/nodes.ts";
import type { Path } from "../../model/path.ts";
import { isMap, type Value } from "../../model/value.ts";
import type { Span } from "../../syntax/document.ts";
import type { Draft } from "./draft.ts";
import { entrySpan, isFlow } from "./entry-spans.ts";
import { insertEntry } from "./insert.ts";
import { indented, lineEnd, textBefore } from "./lines.ts";
import { inlineText, newEntry } from "./new-entry.ts";
import { commentsWithin } from "./remove.ts";

/** Sets the value at a path, adding the entry if it is not written yet. */
export function set(draft: Draft, path: Path, value: Value): Draft | undefined {
  const [step, parent, { text }] = [path.at(-1), path.slice(0, -1), draft];
  if (step === undefined) return undefined;
  const entry = newEntry(draft, step, value);
  if (draft.at(path) === undefined) return insertEntry(draft, parent, entry);
  const inFlow = isFlow(draft, parent);
  // A block list or map starts below its key, so what replaces it is written together with the key.
  const wasScalar = stepsOf(draft.at(path)).length === 0;
  const fitsInline = inFlow || isFlow(draft, path) || (wasScalar && !entry.block.includes("\n"));
  const inline = fitsInline ? replaceInline(draft, path, value) : undefined;
  const extent = entrySpan(draft, path);
  if (inline || !extent || /^\S*\s+[*&]/.test(draft.slice(extent))) return inline;
  const span = inFlow ? extent : { ...extent, end: lineEnd(text, extent.end) };
  const comments = commentsWithin(draft, span).map((comment) => `${draft.slice(comment)}\n`);
  const indent = " ".repeat(textBefore(text, span.start).length);
  const lines = indented(comments.join("") + (inFlow ? entry.flow : entry.block), indent);
  return draft.applyEdits([{ ...span, text: lines.trimStart() }], draft.with(path, value));
}

export function renameKey(draft: Draft, path: Path, to: string): Draft | undefined {
  const [key, parent] = [draft.document.entryAt(path)?.key, draft.at(path.slice(0, -1))];
  if (!key || !isMap(parent) || Object.hasOwn(parent, to)) return undefined;
  const entries = Object.entries(parent).map(([name, value]) => [name === path.at(-1) ? to : name, value] as const);
  const text = inlineText(to, { isJson: draft.isJson, isFlow: true, like: draft.slice(key) });
  return draft.applyEdits([{ ...key, text }], draft.with(path.slice(0, -1), Object.fromEntries(entries)));
}

/** The span of a one-line value, without its anchor. Undefined for an alias. */
function inlineSpan(draft: Draft, path: Path): Span | undefined {
  const span = draft.document.entryAt(path)?.value;
  if (!span || /^\*|[\r\n]/.test(draft.slice(span))) return undefined;
  return { start: span.start + (/^&\S+\s*/.exec(draft.slice(span))?.[0].length ?? 0), end: span.end };
}

function replaceInline(draft: Draft, path: Path, value: Value, like?: string): Draft | undefined {
  const span = inlineSpan(draft, path);
  if (!span) return undefined;
  const gap = span.start === span.end && /[:-]/.test(draft.text.charAt(span.start - 1)) ? " " : "";
  const attempt = (isFlow: boolean) => {
    const text = gap + inlineText(value, { isJson: draft.isJson, isFlow, like: like ?? draft.slice(span) });
    return draft.applyEdits([{ ...span, text }], draft.with(path, value));
  };
  return attempt(false) ?? attempt(true);
}

/** Quotes the text as it was typed, so that `1.10` and `0755` keep their digits. */
export function quoteValue(draft: Draft, path: Path): Draft | undefined {
  const span = inlineSpan(draft, path);
  if (!span || /^["'!]/.test(draft.slice(span))) return undefined;
  const count = (pattern: RegExp) => draft.slice(draft.document.span).match(pattern)?.length ?? 0;
  return replaceInline(draft, path, draft.slice(span), count(/[:-] '/g) > count(/[:-] "/g) ? "'" : '"');
}
