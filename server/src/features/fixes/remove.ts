import type { Path } from "../../model/path.ts";
import { commentsIn } from "../../syntax/comments.ts";
import type { Span } from "../../syntax/document.ts";
import type { Draft, Edit } from "./draft.ts";
import { beginsLine, leadOf, lineEnd, lineStart, past, wholeLines } from "./lines.ts";
import { childrenOf, extentOf, GAP, isFlow } from "./shape.ts";

export function commentsWithin(draft: Draft, { start, end }: Span): Span[] {
  return commentsIn(draft.text, draft.document.span).filter((each) => start <= each.start && each.start < end);
}

/** The outermost entry that holds nothing but `path`. A bare key would be a null, which in values deletes a default. */
export function withEmptiedParents(draft: Draft, path: Path): Path {
  const parent = path.slice(0, -1);
  const isAlone = typeof path.at(-1) === "string" && childrenOf(draft, parent).length === 1;
  return isAlone && typeof parent.at(-1) === "string" ? withEmptiedParents(draft, parent) : path;
}

/** Takes an entry out. Its comments stay, on lines of their own, except those in `taken`. */
export function removed(draft: Draft, path: Path, taken?: Span): Draft | undefined {
  const [{ text }, parent, extent] = [draft, path.slice(0, -1), extentOf(draft, path)];
  if (!extent) return undefined;
  const expected = draft.with(path, undefined);
  const inFlow = isFlow(draft, parent);
  const span = {
    start: Math.min(extent.start, taken?.start ?? Infinity),
    end: inFlow ? extent.end : lineEnd(text, extent.end),
  };
  const indent = " ".repeat(leadOf(text, extent.start).length);
  const kept = commentsWithin(draft, span)
    .filter(({ start }) => !taken || start < taken.start || start >= taken.end)
    .map((comment) => draft.slice(comment));
  const comments = kept.map((comment) => `${comment}\n${indent}`).join("");
  if (inFlow) return draft.edited(outOfFlow(draft, parent, span, comments), expected);
  const lines = kept.length > 0 ? { ...span, text: kept.join(`\n${indent}`) } : { ...wholeLines(text, span), text: "" };
  if (childrenOf(draft, parent).length === 1) {
    const empty = typeof path.at(-1) === "number" ? "[]" : "{}";
    if (parent.length === 0) return draft.edited([{ ...span, text: kept.join("\n") }], null);
    const key = draft.document.entryAt(parent)?.key;
    if (!key) return draft.edited([{ ...span, text: comments + empty }], expected);
    const colon = past(text, key.end, / *:(?: +&\S+)?/);
    return draft.edited([{ start: colon, end: colon, text: ` ${empty}` }, lines], expected);
  }
  if (!beginsLine(text, span.start)) {
    return draft.edited([{ start: span.start, end: past(text, span.end, /\s*/), text: comments }], expected);
  }
  return draft.edited([lines], expected);
}

function outOfFlow(draft: Draft, parent: Path, span: Span, comments: string): Edit[] {
  const { text } = draft;
  const end = past(text, span.end, /\s*, */);
  const isLine = !comments && beginsLine(text, span.start) && lineEnd(text, end) === end;
  const own = isLine ? { ...wholeLines(text, { ...span, end }), text: "" } : { ...span, end, text: comments };
  const ends = childrenOf(draft, parent).flatMap((child) => extentOf(draft, child)?.end ?? []);
  const previous = ends
    .filter((each) => each <= span.start)
    .sort((a, b) => a - b)
    .at(-1);
  if (end > span.end || previous === undefined) return [own];
  // The last entry takes the comma before it.
  const comma = past(text, previous, GAP);
  if (!comments && comma >= lineStart(text, span.start)) return [{ start: comma, end, text: "" }];
  return [{ start: comma, end: comma + 1, text: "" }, own];
}
