import { isSpeltLike, namesSecret } from "../model/secrets/key-names.ts";
import { replaceSecrets } from "../model/secrets/places.ts";
import { isSecretText } from "../model/secrets/text.ts";
import { isMap } from "../model/value.ts";
import { countLeading } from "../runtime/collections.ts";
import { remember } from "../runtime/memoize.ts";
import { type Document, lineAt, type ParsedFile, type Span, spanOfLine } from "../syntax/document.ts";

const MAX_LINES_ABOVE = 1000;
const KIND = /(?:^|[{,]\s{0,80})"?kind"?:\s*["']?(\w+)/m;

// Thousands of findings may share one line or one document, so the results are cached.
const secretLines = new WeakMap<ParsedFile, Map<number, boolean>>();
const secretSpans = new WeakMap<Document, readonly Span[]>();

/** Whether quoting this line could show a secret, either the value at fault or a neighbour. */
export function isSecretLine(parsed: ParsedFile, line: number): boolean {
  const known = remember(secretLines, parsed, () => new Map<number, boolean>());
  return remember(known, line, () => showsSecret(parsed, line));
}

function showsSecret(parsed: ParsedFile, line: number): boolean {
  // A comment is in no value, and may keep an old password.
  if (isSecretText(/(?:^|\s)#(.*)/.exec(lineAt(parsed, line))?.[1] ?? "")) return true;
  const span = spanOfLine(parsed, line);
  const documents = overlapping(parsed.documents, span, (document) => document.span);
  if (documents.some(({ problems }) => problems.length > 0) && mayShowSecret(parsed, line)) return true;
  return documents.some((document) => overlapping(secretSpansIn(parsed, document), span, (each) => each).length > 0);
}

/** `items` are in order, and none lies inside another. */
function overlapping<Item>(items: readonly Item[], { start, end }: Span, spanOf: (item: Item) => Span): Item[] {
  return items.slice(
    countLeading(items, (item) => spanOf(item).end <= start),
    countLeading(items, (item) => spanOf(item).start < end),
  );
}

/** A broken document has no paths, so this goes by the text of the line, its neighbours and the keys above it. */
function mayShowSecret(parsed: ParsedFile, line: number): boolean {
  const near = [line - 1, line, line + 1].map((each) => (each < 0 ? "" : lineAt(parsed, each)));
  let indent = lineAt(parsed, line).search(/\S|$/);
  for (let above = line - 1; above >= Math.max(0, line - MAX_LINES_ABOVE) && indent > 0; above--) {
    const text = lineAt(parsed, above);
    const own = text.search(/\S/);
    if (own < 0 || own >= indent) continue;
    indent = own;
    near.push(text);
  }
  const text = near.join("\n");
  return isSecretText(text) || text.split(/[^\w.-]+/).some(namesSecret);
}

function secretSpansIn(parsed: ParsedFile, document: Document): readonly Span[] {
  const { problems, span } = document;
  return remember(secretSpans, document, () => {
    const text = parsed.text.slice(span.start, span.end);
    // A document with neither paths nor a kind is a broken values file, or a generator's input.
    const isUnread = !isMap(document.value) && !Array.isArray(document.value);
    const isHidden = (isUnread && !KIND.test(text)) || ((isUnread || problems.length > 0) && mayHoldAnySecret(text));
    return isHidden ? [span] : secretLeaves(document);
  });
}

/** In a broken Secret, kustomization or HelmRelease, any line may be a secret. */
function mayHoldAnySecret(text: string): boolean {
  const kind = KIND.exec(text)?.[1] ?? "";
  return (
    isSpeltLike(kind, "Secret") ||
    /kind"?:\s*["']?Secret\b|\b(?:stringData|secretGenerator|values(?:Object)?)"?:/i.test(text)
  );
}

function secretLeaves(document: Document): Span[] {
  const spans: Span[] = [];
  replaceSecrets(document.value ?? null, (leaf, path) => {
    const entry = document.entryAt(path);
    if (!entry) return leaf;
    const { key, value } = entry;
    spans.push({ start: value.start === value.end ? (key ?? value).start : value.start, end: value.end });
    return leaf;
  });
  return spans.sort((a, b) => a.start - b.start);
}
