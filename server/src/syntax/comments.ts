import type * as Yaml from "yaml";
import type { Span } from "./document.ts";

/** The comments in a stretch of YAML, which may be broken. A `#` in a quoted or a block scalar starts none. */
export function commentsIn(text: string, within: Span): Span[] {
  // The lexer does not take a lone CR for a line break, as go-yaml does.
  const source = text.slice(within.start, within.end).replace(/\r(?!\n)/g, "\n");
  if (!source.includes("#")) return [];
  const { CST, Lexer } = require("yaml") as typeof Yaml;
  const comments: Span[] = [];
  let [offset, isScalar] = [within.start, false];
  for (const token of new Lexer().lex(source)) {
    const isMarker: boolean = !isScalar && (token === CST.SCALAR || token === CST.DOCUMENT || token === CST.FLOW_END);
    if (!isScalar && token.startsWith("#")) comments.push({ start: offset, end: offset + token.trimEnd().length });
    if (!isMarker) offset += token.length;
    isScalar = isMarker && token === CST.SCALAR;
  }
  return comments;
}
