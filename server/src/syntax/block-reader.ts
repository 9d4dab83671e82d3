import type { Value, ValueMap } from "../model/value.ts";
import { readBlockScalar } from "./block-scalar.ts";
import type { Blocks } from "./blocks.ts";
import {
  AMPERSAND,
  BANG,
  COLON,
  DASH,
  DOUBLE_QUOTE,
  END,
  GREATER,
  PIPE,
  QUESTION,
  SINGLE_QUOTE,
  SPACE,
  STAR,
  TAB,
} from "./characters.ts";
import { Cursor } from "./cursor.ts";
import { misaligned, missingKey, trailingText } from "./error-messages.ts";
import { FlowReader, readName, readTag } from "./flow-reader.ts";
import { placeholderEnd, skipPlainLine, startsPlain } from "./plain-scalar.ts";
import { tabInIndentation, UnsupportedSyntax } from "./problem.ts";
import { quotedEnd, readQuoted } from "./quoted-scalar.ts";
import { usualKeyAt } from "./usual-key.ts";
import type { ValueBuilder } from "./value-builder.ts";

/**
 * Reads one document in one pass, accepting what go-yaml accepts. It throws a `ParseFailure` where the document is broken,
 * and `UnsupportedSyntax` at directives and at tags beyond `!name` and `!!name`.
 */
export function readDocument(text: string, builder: ValueBuilder, isJson: boolean, blocks?: Blocks): Value {
  return new BlockReader(new Cursor(text), builder, isJson, blocks).document();
}

class BlockReader {
  private readonly flow: FlowReader;

  constructor(
    private readonly cursor: Cursor,
    private readonly builder: ValueBuilder,
    isJson: boolean,
    private readonly blocks: Blocks | undefined,
  ) {
    this.flow = new FlowReader(cursor, builder, isJson);
  }

  document(): Value {
    const { cursor, builder } = this;
    cursor.skipToToken(false);
    const column = cursor.column();
    if (column === 0 && cursor.text[cursor.at] === "%") throw new UnsupportedSyntax();
    if (column === 0 && cursor.text.startsWith("---", cursor.at) && cursor.codeAt(cursor.at + 3) <= SPACE)
      cursor.at += 3;
    const value = builder.finish(this.node(-1, false, false), cursor.start, cursor.end);
    if (cursor.skipToToken(true) === END) return value;
    if (!cursor.isFirstOnLine()) throw trailingText(cursor);
    if (cursor.text[cursor.start] === "-" && Array.isArray(value) && cursor.column() >= column)
      throw misaligned(cursor);
    builder.ignoreRest(cursor.at);
    return value;
  }

  /**
   * The node after an indicator, in a collection whose indentation is `parent`.
   * Only after `- ` or `? ` may a map or a list start on the indicator's own line (`isCompact`).
   */
  private node(parent: number, isInMap: boolean, isCompact: boolean, tag?: string, isAnchored = false): Value {
    const { cursor, builder } = this;
    const after = cursor.at;
    const code = cursor.skipToToken(false);
    const startsLine = cursor.isFirstOnLine();
    if (code === END || (startsLine && !this.isInside(parent, isInMap))) {
      cursor.setSpan(after, after);
      return builder.scalar("", true, tag, after, after);
    }
    if ((startsLine || isCompact) && (cursor.isAtIndicator(DASH) || cursor.isAtIndicator(QUESTION) || this.isAtKey()))
      return this.blocks ? this.blocks.valueAt(cursor, builder, this.block) : this.block();
    if (code === BANG && tag === undefined) return this.node(parent, isInMap, false, readTag(cursor), isAnchored);
    if (code === AMPERSAND && !isAnchored) {
      const anchor = builder.openAnchor(readName(cursor));
      return builder.closeAnchor(anchor, this.node(parent, isInMap, false, tag, true));
    }
    if (code !== PIPE && code !== GREATER) return this.flow.content(parent, false, tag);
    return builder.scalar(readBlockScalar(cursor, parent), false, tag, cursor.start, cursor.end);
  }

  /** A list or a block scalar may stand at its key's own indentation. */
  private isInside(parent: number, isInMap: boolean): boolean {
    const { cursor } = this;
    if (cursor.column() !== parent) return cursor.column() > parent;
    return cursor.code() === PIPE || cursor.code() === GREATER || (isInMap && cursor.isAtIndicator(DASH));
  }

  private readonly block = (): Value => (this.cursor.isAtIndicator(DASH) ? this.list() : this.map());

  private list(): Value[] {
    const { cursor, builder } = this;
    const { at: start } = cursor;
    const indent = cursor.column();
    const list: Value[] = [];
    builder.enter(start);
    do {
      builder.at(list.length);
      builder.push(list, this.compactNode(indent, false), cursor.start, cursor.end);
    } while (this.continuesAt(indent) && cursor.isAtIndicator(DASH));
    builder.leave();
    cursor.start = start;
    return list;
  }

  private compactNode(indent: number, isInMap: boolean): Value {
    const { cursor } = this;
    let next = ++cursor.at;
    while (cursor.codeAt(next) === SPACE) next++;
    if (cursor.codeAt(next) === TAB) throw tabInIndentation(next);
    return this.node(indent, isInMap, true);
  }

  private map(): ValueMap {
    const { cursor, builder } = this;
    const { at: start } = cursor;
    const indent = cursor.column();
    const map: ValueMap = {};
    builder.enter(start);
    do {
      const key = usualKeyAt(cursor);
      if (key !== undefined) this.usualPair(map, indent, key);
      else if (cursor.isAtIndicator(QUESTION)) this.explicitPair(map, indent);
      else this.pair(map, indent);
    } while (this.continuesAt(indent));
    builder.leave();
    cursor.start = start;
    return map;
  }

  private usualPair(map: ValueMap, indent: number, key: string): void {
    const { cursor, builder } = this;
    const { at: start } = cursor;
    const end = start + key.length;
    builder.at(key);
    cursor.at = end + 1;
    builder.put(map, key, start, end, this.node(indent, true, false), cursor.start, cursor.end);
  }

  private pair(map: ValueMap, indent: number): void {
    const { cursor, builder } = this;
    const { at } = cursor;
    const written = this.key();
    if (written === undefined) {
      // A placeholder on a line of its own stands for entries that we cannot know.
      if (placeholderEnd(cursor.text, at) === cursor.end) return;
      cursor.at = at;
      throw missingKey(cursor);
    }
    const { start, end } = cursor;
    const key = builder.key(written, start, end);
    builder.at(key);
    cursor.at++;
    builder.put(map, key, start, end, this.node(indent, true, false), cursor.start, cursor.end);
  }

  /** `? key` above `: value`, as kubectl prints keys of more than 128 characters. */
  private explicitPair(map: ValueMap, indent: number): void {
    const { cursor, builder } = this;
    const key = builder.key(this.compactNode(indent, true), cursor.start, cursor.end);
    const { start, end } = cursor;
    builder.at(key);
    cursor.start = end;
    const value = this.continuesAt(indent) && cursor.isAtIndicator(COLON) ? this.compactNode(indent, true) : null;
    builder.put(map, key, start, end, value, cursor.start, cursor.end);
  }

  /** Reads a key and stops at its colon. Undefined where no colon follows on this line. */
  private key(tag?: string, isAnchored = false): Value | undefined {
    const { cursor, builder } = this;
    const code = cursor.skipBlanks();
    const { at: start } = cursor;
    let key: Value | undefined;
    if (startsPlain(cursor, false)) {
      cursor.setSpan(start, skipPlainLine(cursor, false));
      key = builder.resolve(cursor.text.slice(start, cursor.end), true, tag, start, cursor.end);
    } else if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) {
      key = builder.resolve(readQuoted(cursor, false), false, tag, start, cursor.end);
    } else if (code === STAR) key = builder.alias(readName(cursor), start, cursor.end);
    else if (code === BANG && tag === undefined) return this.key(readTag(cursor), isAnchored);
    else if (code === AMPERSAND && !isAnchored) {
      const anchor = builder.openAnchor(readName(cursor));
      key = this.key(tag, true);
      return key === undefined ? key : builder.closeAnchor(anchor, key);
    } else if (tag !== undefined) {
      cursor.setSpan(start, start);
      key = builder.resolve("", true, tag, start, start);
    }
    cursor.skipBlanks();
    return cursor.isAtIndicator(COLON) && start >= cursor.lineStart ? key : undefined;
  }

  /** Looks ahead on this line for what `key` would read. */
  private isAtKey(): boolean {
    const { cursor } = this;
    const { at: start, text } = cursor;
    if (usualKeyAt(cursor) !== undefined) return true;
    let code = cursor.code();
    for (let properties = 0; properties < 2 && (code === BANG || code === AMPERSAND); properties++) {
      if (code === BANG) readTag(cursor);
      else readName(cursor);
      code = cursor.skipBlanks();
    }
    if (startsPlain(cursor, false)) skipPlainLine(cursor, false);
    else if (code === STAR) readName(cursor);
    else if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) {
      const end = quotedEnd(text, cursor.at);
      if (end > 0 && end <= cursor.endOfLine(start)) cursor.at = end;
    }
    cursor.skipBlanks();
    const isKey = cursor.isAtIndicator(COLON);
    cursor.at = start;
    return isKey;
  }

  /** Moves past an entry, and tells whether the next line is another at the same indentation. */
  private continuesAt(indent: number): boolean {
    const { cursor } = this;
    if (cursor.skipToToken(false) === END) return false;
    if (!cursor.isFirstOnLine()) throw trailingText(cursor);
    if (cursor.column() > indent) throw misaligned(cursor);
    return cursor.column() === indent;
  }
}
