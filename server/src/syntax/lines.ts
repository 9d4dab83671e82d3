import type { Position, Range } from "../model/location.ts";
import type { Span } from "./document.ts";

/** Offsets to positions and back. The table of lines is built on first use. */
export class Lines {
  private table: number[] | undefined;

  constructor(private readonly text: string) {}

  positionAt(wanted: number): Position {
    const starts = this.starts();
    const offset = Math.max(0, Math.min(wanted, this.text.length));
    let line = 0;
    for (let above = starts.length; above - line > 1; ) {
      const middle = (line + above) >>> 1;
      if ((starts[middle] ?? 0) > offset) above = middle;
      else line = middle;
    }
    return { line, character: offset - (starts[line] ?? 0) };
  }

  /** A position past the end of its line means that end, as in LSP. */
  offsetAt({ line, character }: Position): number {
    const start = this.starts()[Math.max(0, line)];
    return start === undefined ? this.text.length : Math.min(start + Math.max(0, character), this.endOf(line));
  }

  rangeOf(span: Span): Range {
    return { start: this.positionAt(span.start), end: this.positionAt(span.end) };
  }

  /** The part of a span that is on its first line. */
  firstLineOf(span: Span): Range {
    const start = this.positionAt(span.start);
    const length = Math.max(0, Math.min(span.end, this.endOf(start.line)) - span.start);
    return { start, end: { line: start.line, character: start.character + length } };
  }

  private endOf(line: number): number {
    const next = this.starts()[line + 1];
    if (next === undefined) return this.text.length;
    return next >= 2 && this.text.startsWith("\r\n", next - 2) ? next - 2 : next - 1;
  }

  private starts(): number[] {
    return (this.table ??= lineStarts(this.text));
  }
}

const LONE_RETURN = /\r(?!\n)/g;

/** `indexOf` is several times as fast as a pattern for all three kinds of line break. */
function lineStarts(written: string): number[] {
  const text = written.includes("\r") ? written.replace(LONE_RETURN, "\n") : written;
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}
