import type { Written } from "../../analysis/kustomized/layer.ts";
import type { Location, Position } from "../../model/location.ts";
import { parseFile } from "../../syntax/parse.ts";
import type { Inputs } from "./inputs.ts";

/** The documents in a string, such as an inline patch, with their places in the file that holds the string. */
export function documentsWithin(inputs: Inputs, holder: Written): Written[] {
  if (typeof holder.value !== "string") return [];
  const text = holder.value;
  const inFile = ({ range }: Location): Location => {
    const whole = holder.origin([], "value");
    const read = inputs.files.readText(whole.file);
    const lines = read.kind === "read" ? read.content.split(/\r?\n/) : [];
    const line = whole.range.start.line + 1 + range.start.line;
    const own = text.split("\n")[range.start.line] ?? "";
    // Only a literal block keeps its lines.
    if (!own.trim() || !lines[line]?.endsWith(own)) return whole;
    const shift = ({ character }: Position) => ({
      line,
      character: character + (lines[line]?.length ?? 0) - own.length,
    });
    return { file: whole.file, range: { start: shift(range.start), end: shift(range.end) } };
  };
  return parseFile(holder.file, text).documents.flatMap(({ value, problems, locate }): Written[] => {
    for (const problem of problems) inputs.obstacles.push(() => ({ ...problem, location: inFile(problem.location) }));
    return value === undefined || value === null
      ? []
      : [{ value, file: holder.file, origin: (path, side) => inFile(locate(path, side)) }];
  });
}
