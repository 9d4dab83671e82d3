import type { Severity } from "../model/finding.ts";
import type { Path } from "../model/path.ts";
import type { Span } from "./document.ts";

/** A finding whose place is an offset into its own document, so it stays true when the document moves. */
export interface Problem {
  readonly code: "syntax-error" | "duplicate-key" | "limit-exceeded";
  readonly message: string;
  readonly span: Span;
  readonly path: Path;
  readonly severity?: Severity;
}

/** Thrown to stop reading a document that kubectl would refuse. No `Error`: a stack trace would only cost time. */
export class Refusal {
  constructor(readonly problem: Problem) {}
}

export function syntaxError(message: string, start: number, end: number, path: Path = []): Refusal {
  return new Refusal({ code: "syntax-error", message, span: { start, end }, path });
}
