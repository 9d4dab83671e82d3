import type { Path } from "../../model/path.ts";
import type { Value } from "../../model/value.ts";
import type { Draft } from "./draft.ts";
import { inserted } from "./insert.ts";
import { indented, leadOf, lineEnd } from "./lines.ts";
import { pieceOf } from "./piece.ts";
import { commentsWithin } from "./remove.ts";
import { replacedInline } from "./scalars.ts";
import { extentOf, isFlow } from "./shape.ts";

/** Gives a path a value, whether or not it is written yet. */
export function set(draft: Draft, path: Path, value: Value): Draft | undefined {
  const [step, parent, { text }] = [path.at(-1), path.slice(0, -1), draft];
  if (step === undefined) return undefined;
  const piece = pieceOf(draft, step, value);
  if (draft.at(path) === undefined) return inserted(draft, parent, piece);
  const inFlow = isFlow(draft, parent);
  const inline =
    inFlow || isFlow(draft, path) || !piece.block.includes("\n") ? replacedInline(draft, path, value) : undefined;
  const extent = extentOf(draft, path);
  if (inline || !extent || /^\S*\s+[*&]/.test(draft.slice(extent))) return inline;
  const span = inFlow ? extent : { ...extent, end: lineEnd(text, extent.end) };
  const comments = commentsWithin(draft, span).map((comment) => `${draft.slice(comment)}\n`);
  const lines = indented(
    comments.join("") + (inFlow ? piece.flow : piece.block),
    " ".repeat(leadOf(text, span.start).length),
  );
  return draft.edited([{ ...span, text: lines.trimStart() }], draft.with(path, value));
}
