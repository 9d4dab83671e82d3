import type { Span } from "../../syntax/document.ts";

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !/[\r\n\ufeff]/.test(text.charAt(start - 1))) start--;
  return start;
}

/** The offset after the match of `pattern` at `offset`, or `offset` if it does not match. */
export function skip(text: string, offset: number, pattern: RegExp): number {
  const sticky = new RegExp(pattern, "y");
  sticky.lastIndex = offset;
  return sticky.test(text) ? sticky.lastIndex : offset;
}

export const lineEnd = (text: string, offset: number) => skip(text, offset, /[^\r\n]*/);

/** The text before an offset on its line. */
export const textBefore = (text: string, offset: number) => text.slice(lineStart(text, offset), offset);

export const beginsLine = (text: string, offset: number) => textBefore(text, offset).trim() === "";

export function indentAt(text: string, offset: number): string {
  const start = lineStart(text, offset);
  return text.slice(start, skip(text, start, /[ \t]*/));
}

export function indented(block: string, indent: string): string {
  // `^` would also match after a Unicode line separator in a comment.
  return block.replace(/(?<![^\r\n])(?=[^\r\n])/g, indent);
}

/** Widens a span to whole lines and one line break. A file without a final line break stays without. */
export function wholeLines(text: string, span: Span): Span {
  const [start, end] = [lineStart(text, span.start), lineEnd(text, span.end)];
  if (end < text.length) return { start, end: skip(text, end, /\r\n?|\n/) };
  return { start: start - (/(?:\r\n?|\n)$/.exec(text.slice(Math.max(0, start - 2), start))?.[0].length ?? 0), end };
}
