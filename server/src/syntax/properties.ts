import type { Cursor } from "./cursor.ts";
import { syntaxError, Unusual } from "./problem.ts";

/** go-yaml takes fewer characters in a name than YAML 1.2 does. */
const NAME = /[&*]([\w-]+)(?=[ \t\r\n?:,\]}%@`]|$)/y;
const TAG = /!!?[\w\-;/?:@&=+$,.~*'()[\]]*(?=[ \t\r\n]|$)/y;
const TAG_WITH_HANDLE = /!(?:<|[^\s!%]*[!%])/y;

/** Reads `&name` or `*name`. */
export function readName(cursor: Cursor): string {
  const { text, at } = cursor;
  NAME.lastIndex = at;
  const name = NAME.exec(text)?.[1];
  if (name === undefined) {
    const what = text[at] === "*" ? '"*" starts an alias' : '"&" starts an anchor';
    throw syntaxError(
      `${what}, whose name takes only letters, digits, "-" and "_". Quote it if it is text.`,
      at,
      at + 1,
    );
  }
  cursor.at = NAME.lastIndex;
  cursor.setSpan(at, cursor.at);
  return name;
}

/** Reads `!name` or `!!name`. */
export function readTag(cursor: Cursor): string {
  const { text, at } = cursor;
  TAG.lastIndex = TAG_WITH_HANDLE.lastIndex = at;
  if (!TAG.test(text)) {
    if (TAG_WITH_HANDLE.test(text)) throw new Unusual();
    throw syntaxError('"!" starts a tag, and this is not one. Quote it if it is text.', at, at + 1);
  }
  cursor.at = TAG.lastIndex;
  return text.slice(at, cursor.at);
}
