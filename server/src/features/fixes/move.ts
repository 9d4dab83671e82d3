import { formatPath, type Path, startsWith } from "../../model/path.ts";
import { inForm, type Relocation } from "../../model/relocation.ts";
import { isMap, withChanged } from "../../model/value.ts";
import type { Span } from "../../syntax/document.ts";
import { isEncrypted } from "../../syntax/unknowns.ts";
import type { Draft } from "./draft.ts";
import { childrenOf, entrySpan, isFlow } from "./entry-spans.ts";
import { insertEntry } from "./insert.ts";
import { beginsLine, lineEnd, lineStart, textBefore } from "./lines.ts";
import { newEntry } from "./new-entry.ts";
import { commentsWithin, removeEntry, withEmptiedParents } from "./remove.ts";
import { renameKey, set } from "./replace.ts";

/** Moves an entry under `destination`, with its comments. Where a map of its name is there already, the two are joined. */
export function moveEntry(draft: Draft, path: Path, destination: Path): Draft | undefined {
  const [key, value, span] = [path.at(-1), draft.at(path), spanWithComments(draft, path)];
  if (typeof key !== "string" || value === undefined || !span) return undefined;
  // An entry cannot be moved into itself.
  if (startsWith(destination, path)) return undefined;
  if (isMap(value) && isMap(draft.at([...destination, key]))) {
    return childrenOf(draft, path).reduce<Draft | undefined>(
      (next, child) => next && moveEntry(next, child, [...destination, key]),
      draft,
    );
  }
  const lead = textBefore(draft.text, span.start).length;
  const block = draft.slice(span).replace(new RegExp(`(?<=[\\r\\n]) {1,${lead || 1}}`, "g"), lead ? "" : "$&");
  const fresh = newEntry(draft, key, value);
  const comments = commentsWithin(draft, span).map((comment) => draft.slice(comment));
  const entry = isFlow(draft, path.slice(0, -1))
    ? { ...fresh, flow: draft.slice(span), block: /^[^:]*:\s/.test(block) ? block : block.replace(":", ": ") }
    : { ...fresh, block, comments };
  const copied = insertEntry(draft, destination, entry);
  return copied && removeEntry(copied, withEmptiedParents(copied, path), spanWithComments(copied, path));
}

/** An entry with the comments beside it and right above it. A document's header comment is left out. */
function spanWithComments(draft: Draft, path: Path): Span | undefined {
  const [{ text }, extent] = [draft, entrySpan(draft, path)];
  if (!extent || isFlow(draft, path.slice(0, -1))) return extent;
  let { start } = extent;
  const lead = textBefore(text, start);
  const isFirst = start === draft.document.entryAt([])?.value.start;
  for (const comment of commentsWithin(draft, { start: 0, end: start }).toReversed()) {
    const isAbove = /^[ \t]*(?:\r\n?|\n)$/.test(text.slice(comment.end, lineStart(text, start)));
    if (!isAbove || !beginsLine(text, start) || textBefore(text, comment.start) !== lead) break;
    if (isFirst && /\$schema|driftlens|copyright|license/i.test(draft.slice(comment))) break;
    start = comment.start;
  }
  return { start, end: lineEnd(text, extent.end) };
}

/** The temporary key of an entry that is being moved, so that it collides with no other. */
const IN_TRANSIT = "driftlens-in-transit";

/** Gives an entry another path, and its value another form. */
export function relocate(draft: Draft, path: Path, to: Path, form: Relocation["form"]): Draft | undefined {
  const [written, parent, key] = [draft.at(path), to.slice(0, -1), to.at(-1)];
  const value = written === undefined ? undefined : inForm(written, form);
  // SOPS binds each ciphertext to its path.
  if (value === undefined || typeof key !== "string" || isEncrypted(draft.at([]) ?? null)) return undefined;
  if (startsWith(to, path)) return set(draft, path, withChanged({}, to.slice(path.length), value) ?? null);
  const reshaped = form === "same" ? draft : set(draft, path, value);
  if (!reshaped) return undefined;
  if (isMap(value) && isMap(draft.at(to))) {
    return childrenOf(reshaped, path).reduce<Draft | undefined>(
      (next, child) => next && moveEntry(next, child, to),
      reshaped,
    );
  }
  if (formatPath(parent) === formatPath(path.slice(0, -1))) return renameKey(reshaped, path, key);
  const renamed = renameKey(reshaped, path, IN_TRANSIT);
  const moved = renamed && moveEntry(renamed, [...path.slice(0, -1), IN_TRANSIT], parent);
  return moved && renameKey(moved, [...parent, IN_TRANSIT], key);
}
