import { entriesOf } from "../../model/children.ts";
import type { Step } from "../../model/path.ts";
import { isMap, type Value } from "../../model/value.ts";
import { toYaml } from "../../syntax/print.ts";
import type { Draft } from "./draft.ts";
import { indented } from "./lines.ts";
import { indentsOf } from "./shape.ts";
import { spell } from "./spelling.ts";

/** One entry, ready to go into a block or between brackets. */
export interface Piece {
  readonly step: Step;
  readonly value: Value;
  /** Its lines, from the first column. */
  readonly block: string;
  readonly flow: string;
  /** Those that `block` holds and `flow` lacks. */
  readonly comments: readonly string[];
}

export function pieceOf(draft: Draft, step: Step, value: Value): Piece {
  const style = { isJson: draft.isJson, isFlow: true };
  const key = typeof step === "number" ? "" : `${spell(step, style)}: `;
  return { step, value, block: blockOf(step, value, indentsOf(draft)), flow: key + spell(value, style), comments: [] };
}

/** The piece under a parent that is not written yet. */
export function under(draft: Draft, key: string, piece: Piece): Piece {
  const name = spell(key, { isJson: draft.isJson, isFlow: true });
  return {
    step: key,
    value: { [piece.step]: piece.value },
    block: `${name}:\n${indented(piece.block, indentsOf(draft).map)}`,
    flow: `${name}: { ${piece.flow} }`,
    comments: piece.comments,
  };
}

function blockOf(step: Step, value: Value, indents: ReturnType<typeof indentsOf>): string {
  const entries = entriesOf(value);
  if (entries.length === 0) return toYaml(typeof step === "number" ? [value] : { [step]: value }).slice(0, -1);
  const body = entries.map(([each, child]) => blockOf(each, child, indents)).join("\n");
  if (typeof step === "number") return `-${indented(body, "  ").slice(1)}`;
  return `${spell(step, { isJson: false })}:\n${indented(body, isMap(value) ? indents.map : indents.list)}`;
}
