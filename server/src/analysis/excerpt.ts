import { isSecretText, mayNameSecret, replaceSecrets } from "../model/secrecy.ts";
import type { Document, ParsedFile, Span } from "../syntax/document.ts";

const secretSpans = new WeakMap<Document, readonly Span[]>();

export function lineAt(parsed: ParsedFile, line: number): string {
  const { start, end } = spanOfLine(parsed, line);
  return parsed.text.slice(start, end).replace(/[\r\n]+$/, "");
}

/** Whether quoting this line could show a secret, be it the value at fault or a neighbour of it. */
export function isSecretLine(parsed: ParsedFile, line: number): boolean {
  const { start, end } = spanOfLine(parsed, line);
  const overlaps = (span: Span) => span.start < end && span.end > start;
  return parsed.documents.some((document) => {
    if (!overlaps(document.span)) return false;
    if (document.problems.length > 0 && mayShowSecret(parsed, document, line)) return true;
    return secretsIn(document).some(overlaps);
  });
}

function spanOfLine(parsed: ParsedFile, line: number): Span {
  const start = parsed.offsetAt({ line, character: 0 });
  return { start, end: parsed.offsetAt({ line, character: parsed.text.length }) };
}

/** A broken document has no paths to go by, only its text: this line's, and that of the `name:` above it. */
function mayShowSecret(parsed: ParsedFile, { span }: Document, line: number): boolean {
  const near = `${line > 0 ? lineAt(parsed, line - 1) : ""}\n${lineAt(parsed, line)}`;
  return (
    isSecretText(near) || mayNameSecret(near) || /kind"?:\s*["']?Secret\b/.test(parsed.text.slice(span.start, span.end))
  );
}

function secretsIn(document: Document): readonly Span[] {
  const known = secretSpans.get(document);
  if (known) return known;
  const spans: Span[] = [];
  replaceSecrets(document.value ?? null, (leaf, path) => {
    const entry = document.entryAt(path);
    if (entry) spans.push(entry.value);
    return leaf;
  });
  secretSpans.set(document, spans);
  return spans;
}
