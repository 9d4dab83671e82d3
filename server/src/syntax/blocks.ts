import type { Value } from "../model/value.ts";
import type { Cursor } from "./cursor.ts";
import { untouchedEnds } from "./edited-text.ts";
import type { SourceMap } from "./source-map.ts";
import type { ValueBuilder } from "./value-builder.ts";

/** A block map or list that was read. Its offsets count from its start. */
interface Block {
  readonly value: Value;
  readonly column: number;
  readonly depth: number;
  readonly end: number;
  /** The token after the block, and the line of that token. The reader looked no further than that line. */
  readonly next: number;
  readonly nextLine: { readonly start: number; readonly firstToken: number; readonly end: number };
  /** How many entries it has in the source map, at all depths. */
  readonly entries: number;
}

/** A block's strings keep the text that they were cut from alive, so now and then all is read again. */
const MOST_VERSIONS_KEPT = 50;

/**
 * The blocks of one version of a document. A block that an edit left alone is not read again and stays the same
 * object, so that what was computed from it stays valid.
 */
export class Blocks {
  private readonly byStart = new Map<number, { readonly block: Block; readonly firstEntry: number }>();
  private readonly age: number;
  private earlier: { readonly blocks: Blocks; readonly head: number; readonly tail: number } | undefined;

  constructor(
    private readonly text: string,
    private readonly places: SourceMap,
    beforeEdit: Blocks | undefined,
  ) {
    this.age = beforeEdit ? (beforeEdit.age + 1) % MOST_VERSIONS_KEPT : 0;
    if (beforeEdit && this.age > 0) this.earlier = { blocks: beforeEdit, ...untouchedEnds(beforeEdit.text, text) };
  }

  /** Lets go of the version before the edit. */
  finish(): void {
    this.earlier = undefined;
  }

  /** The value of the block at the cursor, which `read` would give. The cursor ends where `read` would leave it. */
  valueAt(cursor: Cursor, builder: ValueBuilder, read: () => Value): Value {
    const { at: start } = cursor;
    const [column, firstEntry] = [cursor.column(), this.places.size];
    let block = builder.isContextFree ? this.takeUnchanged(cursor, builder.depth) : undefined;
    if (!block) {
      const value = read();
      if (!builder.isContextFree) return value;
      const { at, lineStart, firstToken, end } = cursor;
      const nextLine = { start: lineStart - start, firstToken: firstToken - start, end: cursor.endOfLine(at) - start };
      const entries = this.places.size - firstEntry;
      block = { value, column, depth: builder.depth, end: end - start, next: at - start, nextLine, entries };
    }
    this.byStart.set(start, { block, firstEntry });
    return block.value;
  }

  private takeUnchanged(cursor: Cursor, depth: number): Block | undefined {
    if (!this.earlier) return undefined;
    const { blocks, head, tail } = this.earlier;
    const { at: start } = cursor;
    const isBelowEdit = start >= this.text.length - tail;
    const shift = isBelowEdit ? this.text.length - blocks.text.length : 0;
    const known = blocks.byStart.get(start - shift);
    if (!known) return undefined;
    const { block, firstEntry } = known;
    const isUntouched = isBelowEdit || start + block.nextLine.end < head;
    if (!isUntouched || block.column !== cursor.column() || block.depth !== depth) return undefined;
    this.places.copy(blocks.places, firstEntry, block.entries, shift);
    cursor.setSpan(start, start + block.end);
    cursor.at = start + block.next;
    cursor.lineStart = start + block.nextLine.start;
    cursor.firstToken = start + block.nextLine.firstToken;
    return block;
  }
}
