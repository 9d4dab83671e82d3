import { isSecretText, mayNameSecret, replaceSecrets } from "../model/secrecy.ts";
import { countLeading } from "../model/sorted.ts";
import type { Document, ParsedFile, Span } from "../syntax/document.ts";

// Thousands of findings may share one line or one document, so each is looked through once.
const secretLines = new WeakMap<ParsedFile, Map<number, boolean>>();
const secretSpans = new WeakMap<Document, readonly Span[]>();

export function lineAt(parsed: ParsedFile, line: number): string {
  const { start, end } = spanOfLine(parsed, line);
  return parsed.text.slice(start, end);
}

/** Whether quoting this line could show a secret, be it the value at fault or a neighbour of it. */
export function isSecretLine(parsed: ParsedFile, line: number): boolean {
  const known = secretLines.get(parsed) ?? new Map<number, boolean>();
  const isSecret = known.get(line) ?? showsSecret(parsed, line);
  secretLines.set(parsed, known.set(line, isSecret));
  return isSecret;
}

function showsSecret(parsed: ParsedFile, line: number): boolean {
  const span = spanOfLine(parsed, line);
  const documents = overlapping(parsed.documents, span, (document) => document.span);
  if (documents.some(({ problems }) => problems.length > 0) && mayShowSecret(parsed, line)) return true;
  return documents.some((document) => overlapping(secretsIn(parsed, document), span, (each) => each).length > 0);
}

/** `items` are in order, and none lies inside another. */
function overlapping<Item>(items: readonly Item[], { start, end }: Span, spanOf: (item: Item) => Span): Item[] {
  return items.slice(
    countLeading(items, (item) => spanOf(item).end <= start),
    countLeading(items, (item) => spanOf(item).start < end),
  );
}

function spanOfLine(parsed: ParsedFile, line: number): Span {
  const start = parsed.offsetAt({ line, character: 0 });
  return { start, end: parsed.offsetAt({ line, character: parsed.text.length }) };
}

/** A broken document has no paths to go by, only its text: this line's, and that of the `name:` above it. */
function mayShowSecret(parsed: ParsedFile, line: number): boolean {
  const near = `${line > 0 ? lineAt(parsed, line - 1) : ""}\n${lineAt(parsed, line)}`;
  return isSecretText(near) || mayNameSecret(near);
}

function secretsIn(parsed: ParsedFile, document: Document): readonly Span[] {
  const { problems, span } = document;
  let spans = secretSpans.get(document);
  if (!spans) {
    const isBrokenSecret =
      problems.length > 0 && /kind"?:\s*["']?Secret\b/.test(parsed.text.slice(span.start, span.end));
    spans = isBrokenSecret ? [span] : secretLeaves(document);
    secretSpans.set(document, spans);
  }
  return spans;
}

function secretLeaves(document: Document): Span[] {
  const spans: Span[] = [];
  replaceSecrets(document.value ?? null, (leaf, path) => {
    const entry = document.entryAt(path);
    if (entry) spans.push(entry.value);
    return leaf;
  });
  return spans.sort((a, b) => a.start - b.start);
}
