import type { Path } from "../../model/path.ts";
import { isMap, type Value } from "../../model/value.ts";
import type { Span } from "../../syntax/document.ts";
import type { Draft } from "./draft.ts";
import { spell } from "./spelling.ts";

export function renamed(draft: Draft, path: Path, to: string): Draft | undefined {
  const [key, parent] = [draft.document.entryAt(path)?.key, draft.at(path.slice(0, -1))];
  if (!key || !isMap(parent) || Object.hasOwn(parent, to)) return undefined;
  const entries = Object.entries(parent).map(([name, value]) => [name === path.at(-1) ? to : name, value] as const);
  const text = spell(to, { isJson: draft.isJson, isFlow: true, like: draft.slice(key) });
  return draft.edited([{ ...key, text }], draft.with(path.slice(0, -1), Object.fromEntries(entries)));
}

/** The text of a value that stands on one line, without its anchor. An alias has none of its own. */
function inlineSpan(draft: Draft, path: Path): Span | undefined {
  const span = draft.document.entryAt(path)?.value;
  if (!span || /^\*|[\r\n]/.test(draft.slice(span))) return undefined;
  return { start: span.start + (/^&\S+\s*/.exec(draft.slice(span))?.[0].length ?? 0), end: span.end };
}

export function replacedInline(draft: Draft, path: Path, value: Value, like?: string): Draft | undefined {
  const span = inlineSpan(draft, path);
  if (!span) return undefined;
  const gap = span.start === span.end && /[:-]/.test(draft.text.charAt(span.start - 1)) ? " " : "";
  const attempt = (isFlow: boolean) => {
    const text = gap + spell(value, { isJson: draft.isJson, isFlow, like: like ?? draft.slice(span) });
    return draft.edited([{ ...span, text }], draft.with(path, value));
  };
  return attempt(false) ?? attempt(true);
}

/** The text is quoted, not the value: `1.10` and `0755` stay as they were typed. */
export function quoted(draft: Draft, path: Path): Draft | undefined {
  const span = inlineSpan(draft, path);
  if (!span || /^["'!]/.test(draft.slice(span))) return undefined;
  const count = (pattern: RegExp) => draft.slice(draft.document.span).match(pattern)?.length ?? 0;
  return replacedInline(draft, path, draft.slice(span), count(/[:-] '/g) > count(/[:-] "/g) ? "'" : '"');
}
