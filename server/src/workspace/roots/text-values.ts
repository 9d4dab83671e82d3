import type { Resource } from "../../analysis/target.ts";
import type { Location, Position } from "../../model/location.ts";
import type { Path } from "../../model/path.ts";
import { stringAt } from "../../model/value.ts";
import { lineAt } from "../../analysis/excerpt.ts";
import { parseFile } from "../../syntax/parse.ts";
import { fileLayer } from "../../values/file-layer.ts";
import type { Layer } from "../../values/layer.ts";
import type { Scope } from "../scope.ts";

/** A string of YAML in a resource, as a layer. In a `|` block findings land on their own lines, and else on its key. */
export function textLayer(scope: Scope, { object, origin }: Resource, path: Path): Layer {
  const key = origin(path, "key");
  const inner = parseFile(key.file, stringAt(object, ...path) ?? "");
  const layer = fileLayer(inner, scope.helm());
  const outer = scope.files.parse(key.file);
  const moved = ({ range: { start, end } }: Location): Location => {
    if (outer.kind !== "read") return key;
    const line = key.range.start.line + 1 + start.line;
    const [written, text] = [lineAt(outer.content, line), lineAt(inner, start.line)];
    if (!text.trim() || !written.endsWith(text)) return key;
    const at = ({ character }: Position) => ({ line, character: character + written.length - text.length });
    return { file: key.file, range: { start: at(start), end: at(end.line === start.line ? end : start) } };
  };
  return {
    name: key.file,
    values: layer.values,
    origin: (below, side) => (below.length === 0 ? key : moved(layer.origin(below, side))),
    problems: layer.problems?.map((problem) => ({ ...problem, location: moved(problem.location), fix: undefined })),
  };
}
