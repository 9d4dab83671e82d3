import type { PlacedFinding } from "../../../model/finding.ts";
import { type Location, startOf } from "../../../model/location.ts";
import { entriesOf } from "../../../model/nodes.ts";
import type { Path, Step } from "../../../model/path.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import { describeType } from "../../../model/wording.ts";
import { once, perObject, remember } from "../../../runtime/memoize.ts";
import type { Document, Entry, ParsedFile } from "../../../syntax/document.ts";
import { misleadingWarningsIn } from "../../../syntax/misreading.ts";
import { parseFile } from "../../../syntax/parse.ts";
import type { HelmMajor } from "../chart/chart.ts";
import { invalidValues, type Layer, overlayAll, type Spelling } from "./layer.ts";

const LINE_BUFFER_BYTES = 4096;
const BLOCK_SCALAR_HEADER = /\s[|>][-+\d]{0,2}[ \t]*(?:#|$)/m;
/** The JSON escapes that read differently in YAML, which is how Helm reads JSON. */
const JSON_ONLY_ESCAPE = /\\(?:\/|u[dD][89a-fA-F])/;
const CONTENT_AFTER_SEPARATOR = /^---[ \t]*[^\s#].*/gm;
const DIRECTIVE = /^%(?:YAML|TAG) .*(?=\r?\n(?:[%#\r\n]|---))/m;
/** Enough digits, in any base, for an integer beyond 2^53. */
const LONG_NUMBER = /\d[\da-fA-Fx_]{14}/;

/** The text that Helm's YAML parser gets to see. Only the end differs, so positions stay true. */
function textForHelm(text: string, helm: HelmMajor): string {
  if (/^\s*[{[]/.test(text) && JSON_ONLY_ESCAPE.test(text)) return `${text}\n#`;
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  if (helm === 3 || lastLine === "") return text;
  // Helm 4 reads by lines. It ends the last one, or loses it if it exactly fills the buffer.
  if (new TextEncoder().encode(lastLine).length % LINE_BUFFER_BYTES === 0) return text.slice(0, -lastLine.length);
  return BLOCK_SCALAR_HEADER.test(text) ? `${text}\n` : text;
}

/** Helm 4 cuts a file at every line that starts with `---`, before it knows anything about YAML. */
function separatorProblems(parsed: ParsedFile): PlacedFinding[] {
  const { file, text } = parsed;
  const at = ({ index, 0: line }: RegExpExecArray): Location => ({
    file,
    range: parsed.rangeOf({ start: index, end: index + line.length }),
  });
  const message = 'Helm 4 allows only a comment after "---" at the start of a line. Move or quote the rest.';
  const problems = [...text.matchAll(CONTENT_AFTER_SEPARATOR)].map((match) => invalidValues(message, at(match)));
  const directive = DIRECTIVE.exec(text);
  if (directive) problems.push(invalidValues("Helm 4 refuses YAML directives. Remove this line.", at(directive)));
  return problems;
}

/** Helm 3 reads the first document alone, and Helm 4 those that a `---` sets apart. */
function documentsRead({ documents, text }: ParsedFile, helm: HelmMajor): readonly Document[] {
  return helm === 3 || !text.includes("\n---") ? documents.slice(0, 1) : documents;
}

function problemsOf(document: Document): PlacedFinding[] {
  const { value, problems, locate } = document;
  if (value === undefined) return [...problems];
  if (value === null || isMap(value)) return [];
  return [invalidValues(`Values must be a map of keys, but this is ${describeType(value)}.`, locate([], "value"))];
}

/** Helm reads every number in a file as a float64. A node without a `bigint` stays the same object. */
const withFloats = perObject((node: ValueMap | Value[]): ValueMap | Value[] => {
  const asFloat = (item: Value): Value =>
    typeof item === "bigint" ? Number(item) : Array.isArray(item) || isMap(item) ? withFloats(item) : item;
  if (Object.values<Value>(node).every((item) => asFloat(item) === item)) return node;
  if (Array.isArray(node)) return node.map(asFloat);
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, asFloat(item)]));
});

/** A values file as Helm reads it. A duplicate key is no problem here: the last one wins, silently. */
export function fileLayer(written: ParsedFile, helm: HelmMajor): Layer {
  const text = textForHelm(written.text, helm);
  const parsed = text === written.text ? written : parseFile(written.file, text, written);
  const documents = documentsRead(parsed, helm);
  const separators = helm === 4 ? separatorProblems(parsed) : [];
  const values = overlayAll(documents.map(({ value }) => value).filter((value) => isMap(value)));
  const documentIndex = DocumentIndex.of(documents);
  return {
    name: parsed.file,
    values: LONG_NUMBER.test(text) ? (withFloats(values) as ValueMap) : values,
    origin: (path, side) => documentIndex.nearest(path)?.locate(path, side) ?? startOf(parsed.file),
    spelling: spellingOf(text, documentIndex),
    problems: separators.length > 0 ? separators : documents.flatMap(problemsOf),
    warnings: documents.flatMap((document) => misleadingWarningsIn(parsed, document)),
  };
}

interface Written {
  readonly document: Document;
  readonly value: Value | undefined;
}

/** Which documents of a values file write a path. Each map is indexed once, when a path first leads through it. */
class DocumentIndex {
  private children: Map<Step, DocumentIndex> | undefined;

  private constructor(private readonly written: Written[]) {}

  static of(documents: readonly Document[]): DocumentIndex {
    return new DocumentIndex(
      documents.flatMap((document) => (isMap(document.value) ? { document, value: document.value } : [])),
    );
  }

  /** The last of the documents that write most of `path`. */
  nearest(path: Path): Document | undefined {
    const [step] = path;
    const child = step === undefined || this.written.length < 2 ? undefined : this.below().get(step);
    return child ? child.nearest(path.slice(1)) : this.written.at(-1)?.document;
  }

  private below(): Map<Step, DocumentIndex> {
    if (this.children) return this.children;
    const children = new Map<Step, DocumentIndex>();
    for (const { document, value: parent } of this.written) {
      for (const [step, value] of entriesOf(parent)) {
        remember(children, step, () => new DocumentIndex([])).written.push({ document, value });
      }
    }
    return (this.children = children);
  }
}

const ALIAS = /(?<=^|[\s[{,:])\*([^\s[\]{},]+)/g;
const ANCHOR = /(?<=^|[\s[{,:])&([^\s[\]{},]+)/g;

function spellingOf(text: string, documentIndex: DocumentIndex): Spelling {
  const aliases = once(
    () => new Map(text.includes("&") ? [...text.matchAll(ALIAS)].map(({ 1: name = "", index }) => [name, index]) : []),
  );
  const entryAt = (path: Path): Entry | undefined => documentIndex.nearest(path)?.entryAt(path);
  return {
    text,
    isBare(path) {
      const value = entryAt(path)?.value;
      return value !== undefined && value.start === value.end;
    },
    lendsAnchor(path) {
      const entry = aliases().size > 0 ? entryAt(path) : undefined;
      if (!entry?.key) return false;
      const { end } = entry.value;
      const anchors = [...text.slice(entry.key.end, end).matchAll(ANCHOR)];
      return anchors.some(({ 1: name = "" }) => (aliases().get(name) ?? -1) >= end);
    },
    hasAliases: () => aliases().size > 0,
  };
}
