// Character codes for the readers' inner loops. Control characters are refused before reading starts,
// so every code up to SPACE is white space or the end of the text.

export const END = 0;
export const TAB = 0x09;
export const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;
export const SPACE = 0x20;
export const BANG = 0x21;
export const DOUBLE_QUOTE = 0x22;
export const HASH = 0x23;
export const AMPERSAND = 0x26;
export const SINGLE_QUOTE = 0x27;
export const STAR = 0x2a;
export const COMMA = 0x2c;
export const DASH = 0x2d;
export const COLON = 0x3a;
export const GREATER = 0x3e;
export const QUESTION = 0x3f;
export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const PIPE = 0x7c;
export const CLOSE_BRACE = 0x7d;

/** Characters that look like a space or are invisible, but are text to YAML. They get pasted from web pages. */
export const FALSE_SPACE = /[\u00a0\u2002-\u200b\u202f]/;

const PLAIN_ASCII = /[\n -~]*/y;

/** A sticky match is much faster than searching for a character that is not plain ASCII. */
export function isPlainAscii(text: string): boolean {
  PLAIN_ASCII.lastIndex = 0;
  return PLAIN_ASCII.test(text) && PLAIN_ASCII.lastIndex === text.length;
}

export function codePointName(char: string): string {
  return `U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
}
