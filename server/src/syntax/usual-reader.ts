import type { Scalar, Value, ValueMap } from "../model/value.ts";
import { checkHeap } from "../runtime/heap.ts";
import { readBlockScalar } from "./block-scalar.ts";
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DASH,
  DOUBLE_QUOTE,
  END,
  GREATER,
  HASH,
  LINE_FEED,
  OPEN_BRACE,
  OPEN_BRACKET,
  PIPE,
  SINGLE_QUOTE,
  SPACE,
} from "./characters.ts";
import { Cursor } from "./cursor.ts";
import { skipPlainLine, startsPlain } from "./plain-scalar.ts";
import { ParseFailure } from "./problem.ts";
import { readQuoted } from "./quoted-scalar.ts";
import { resolvePlain } from "./scalars.ts";
import { usualKeyAt } from "./usual-key.ts";

/**
 * The value of a document of the kind that nearly all are: blocks with words for keys, no anchor, no tag, no mistake.
 * Undefined for any other, which is for `readDocument`. `text` holds only line feeds and printable ASCII.
 */
export function readUsualDocument(text: string): Value | undefined {
  try {
    return new UsualReader(text).document();
  } catch (thrown) {
    if (thrown instanceof ParseFailure) return undefined;
    throw thrown;
  }
}

/** Deeper documents go to the full reader, which enforces the limit on nesting. */
const DEEPEST = 100;

/** Each method gives undefined to give up. One that reads a node stops at the next line's first token. */
class UsualReader {
  private readonly cursor: Cursor;
  /** The column of the token at the cursor; -1 at the end of the text. */
  private column = 0;

  constructor(text: string) {
    this.cursor = new Cursor(text);
  }

  document(): Value | undefined {
    this.toToken(0);
    const value = this.column === 0 ? this.block(0) : undefined;
    return this.column < 0 ? value : undefined;
  }

  private block(depth: number): Value | undefined {
    if (depth > DEEPEST) return undefined;
    return this.cursor.isAtIndicator(DASH) ? this.list(depth + 1) : this.map(depth + 1);
  }

  private map(depth: number): ValueMap | undefined {
    const { cursor, column } = this;
    const map: ValueMap = {};
    // One bit for each key, by its length and first letter, spares most of them the search for a duplicate.
    let seen = 0;
    do {
      const key = usualKeyAt(cursor);
      if (key === undefined) return undefined;
      const bit = 1 << (7 * key.length + cursor.code());
      if ((seen & bit) !== 0 && Object.hasOwn(map, key)) return undefined;
      seen |= bit;
      cursor.at += key.length + 1;
      const value = this.value(column, depth, true);
      if (value === undefined) return undefined;
      map[key] = value;
    } while (this.column === column);
    return this.column < column ? map : undefined;
  }

  private list(depth: number): Value[] | undefined {
    const { cursor, column } = this;
    const list: Value[] = [];
    do {
      cursor.at++;
      cursor.skipBlanks();
      const isMap = usualKeyAt(cursor) !== undefined;
      this.column = cursor.column();
      const item = isMap ? this.block(depth) : this.value(column, depth, false);
      if (item === undefined) return undefined;
      list.push(item);
    } while (this.column === column && cursor.isAtIndicator(DASH));
    // A list that has grown has room for 17 items.
    return this.column <= column ? list.slice() : undefined;
  }

  /** What follows the colon or the dash of an entry at the column `parent`. */
  private value(parent: number, depth: number, isInMap: boolean): Value | undefined {
    const { cursor } = this;
    checkHeap();
    const code = cursor.skipBlanks();
    if (code === LINE_FEED || code === HASH || code === END) {
      this.toToken(cursor.endOfLine(cursor.at) + 1);
      const isInside = this.column > parent || (isInMap && this.column === parent && cursor.isAtIndicator(DASH));
      return isInside ? this.block(depth) : null;
    }
    if (code === PIPE || code === GREATER) return this.blockScalar(parent);
    const value = code === OPEN_BRACKET || code === OPEN_BRACE ? this.flow(code) : this.scalar(code, false);
    const after = cursor.skipBlanks();
    if (after !== LINE_FEED && after !== END && after !== HASH) return undefined;
    this.toToken((after === HASH ? cursor.endOfLine(cursor.at) : cursor.at) + 1);
    return value;
  }

  private scalar(code: number, isInFlow: boolean): Scalar | undefined {
    const { cursor } = this;
    if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) {
      const { lineStart } = cursor;
      const text = readQuoted(cursor, false);
      // One of its later lines may be the mark that ends the document.
      return cursor.lineStart === lineStart ? text : undefined;
    }
    if (!startsPlain(cursor, isInFlow)) return undefined;
    const start = cursor.at;
    const value = resolvePlain(cursor.text.slice(start, skipPlainLine(cursor, isInFlow)));
    return cursor.code() === COLON || (typeof value === "number" && !Number.isFinite(value)) ? undefined : value;
  }

  private blockScalar(parent: number): string {
    const { cursor } = this;
    const value = readBlockScalar(cursor, parent);
    cursor.skipToToken(false);
    this.column = cursor.code() === END ? -1 : cursor.column();
    return value;
  }

  /** `{}`, or a list of scalars on one line. */
  private flow(open: number): Value | undefined {
    const { cursor } = this;
    const list: Value[] = [];
    cursor.at++;
    let code = cursor.skipBlanks();
    if (open === OPEN_BRACE) return cursor.codeAt(cursor.at++) === CLOSE_BRACE ? {} : undefined;
    while (code !== CLOSE_BRACKET) {
      checkHeap();
      const item = this.scalar(code, true);
      code = cursor.skipBlanks();
      if (item === undefined || (code !== COMMA && code !== CLOSE_BRACKET)) return undefined;
      list.push(item);
      if (code === COMMA) cursor.at++;
      code = cursor.skipBlanks();
    }
    cursor.at++;
    return list.slice();
  }

  /** From the start of a line, past empty lines and comments. */
  private toToken(lineStart: number): void {
    const { cursor } = this;
    const { codes, text } = cursor;
    for (let at = lineStart; at < text.length; lineStart = ++at) {
      while (codes[at] === SPACE) at++;
      if (codes[at] === HASH) at = cursor.endOfLine(at);
      if (codes[at] === LINE_FEED || at >= text.length) continue;
      cursor.at = cursor.firstToken = at;
      cursor.lineStart = lineStart;
      this.column = at - lineStart;
      return;
    }
    cursor.at = text.length;
    this.column = -1;
  }
}
