import type { Location } from "../model/location.ts";
import type { Document, ParsedFile } from "./document.ts";
import { contentStart, textStart } from "./split.ts";

/** A comment that names a document's JSON Schema. */
export interface Modeline {
  /** A URL, a path from the file's folder, or `none`. */
  readonly schema: string;
  readonly file: string;
  readonly place: () => Location;
}

const MODELINE = /^[ \t]*#[ \t]*(?:yaml-language-server[ \t]*:[ \t]*\$schema[=:]|\$schema:)[ \t]*(\S+)/gm;

/** Only a comment above a document's content counts: one further down may be in a string, or meant for the next. */
export function modelinesIn(parsed: ParsedFile): ReadonlyMap<Document, Modeline> {
  const { file, text, documents } = parsed;
  const modelines = new Map<Document, Modeline>();
  if (!text.includes("$schema")) return modelines;
  let from = textStart(text);
  for (const document of documents) {
    const { start, end } = document.span;
    const content = contentStart(text.slice(start, end));
    if (content < 0) continue;
    const match = [...text.slice(from, start + content).matchAll(MODELINE)].at(-1);
    if (match?.[1]) {
      const stop = from + match.index + match[0].length;
      const span = { start: stop - match[1].length, end: stop };
      modelines.set(document, { schema: match[1], file, place: () => ({ file, range: parsed.rangeOf(span) }) });
    }
    from = end;
  }
  return modelines;
}
