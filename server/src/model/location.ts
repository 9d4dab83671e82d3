import type { Path } from "./path.ts";

/** As in LSP: from zero, in UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export interface Location {
  /** An absolute path, or a name for what has none, such as standard input. */
  readonly file: string;
  readonly range: Range;
}

/** Which half of `key: value` is meant. */
export type Side = "key" | "value";

/** Where a path was written. A path that was not written lands on the key of its nearest written parent. */
export type Origin = (path: Path, side: Side) => Location;

export function startOf(file: string): Location {
  const start = { line: 0, character: 0 };
  return { file, range: { start, end: start } };
}

/** A block, or a value that is absent, is underlined at its key, since underlining a whole block hides where to look. */
export function sideFor(value: unknown): Side {
  return typeof value === "object" || value === undefined ? "key" : "value";
}
