import type { Location, Position } from "../../model/location.ts";
import { lineAt } from "../../analysis/excerpt.ts";
import { parseFile } from "../../syntax/parse.ts";
import type { HelmMajor } from "../../values/chart.ts";
import { fileLayer } from "../../values/file-layer.ts";
import type { Layer } from "../../values/layer.ts";
import type { Files } from "../files.ts";

/** The string of YAML under `key`, as a layer. In a `|` block findings land on their own lines, and else on its key. */
export function textLayer(files: Files, yaml: string, key: Location, helm: HelmMajor): Layer {
  const inner = parseFile(key.file, yaml);
  const layer = fileLayer(inner, helm);
  const outer = files.parse(key.file);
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
    warnings: layer.warnings?.map((warning) => ({ ...warning, location: moved(warning.location) })),
  };
}
