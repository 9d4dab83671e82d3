// Patches and values are often YAML inside a `|` block, and a JSON patch spells its path in a string.
import { keysOfPointer, type Path } from "../model/path.ts";
import { stringAt, type Value } from "../model/value.ts";
import { lineAt, type ParsedFile } from "../syntax/document.ts";
import { parseFile } from "../syntax/parse.ts";
import type { ChartValues, ValueInTarget } from "./open-file.ts";

/** Gives the scalar at a path of one document as text, or "" where there is none. */
type TextAt = (path: Path) => string;

const BLOCK_HEADER = /^( *(?:- +)*)([^#|]*: +)?(\|[-+\d]*)(?=\s*$|\s+#)/;

/**
 * The file with the `|` of the block around `offset` blanked out, so that the block's text is read as nested YAML. All
 * offsets stay the same. Undefined outside a block.
 */
export function withBlockOpened(parsed: ParsedFile, offset: number): ParsedFile | undefined {
  const { line: own, character } = parsed.positionAt(offset);
  const indent = lineAt(parsed, own).search(/\S/);
  let least = indent < 0 ? character : indent;
  let outermost: { start: number; length: number } | undefined;
  for (let line = own - 1; line >= 0 && least > 0; line--) {
    const text = lineAt(parsed, line);
    const column = text.search(/\S/);
    if (column < 0 || column >= least || text[column] === "#") continue;
    const [, lead = "", key = "", header] = BLOCK_HEADER.exec(text) ?? [];
    if (header && (!key || lead.length < least))
      outermost = { start: parsed.offsetAt({ line, character: lead.length + key.length }), length: header.length };
    least = column;
  }
  if (!outermost) return undefined;
  const { start, length } = outermost;
  return parseFile(parsed.file, parsed.text.slice(0, start) + " ".repeat(length) + parsed.text.slice(start + length));
}

/** The index in `path` of the `value` of a JSON patch's operation, or -1. */
export function operationValueIn(path: Path, textAt: TextAt): number {
  return path.findIndex(
    (step, i) => step === "value" && typeof path[i - 1] === "number" && textAt([...path.slice(0, i), "op"]) !== "",
  );
}

export function textsOf(root: Value | undefined): TextAt {
  return (path) => stringAt(root, ...path) ?? "";
}

/** A path into the `value` of a JSON patch's operation, with the operation replaced by the steps of its pointer. */
export function throughPointer(path: Path, textAt: TextAt): Path {
  const at = operationValueIn(path, textAt);
  const pointer = at < 0 ? "" : textAt([...path.slice(0, at), "path"]);
  if (!pointer.startsWith("/")) return path;
  const stepOf = (token: string) => (token === "-" ? 0 : /^\d+$/.test(token) ? Number(token) : token);
  return [...path.slice(0, at - 1), ...keysOfPointer(pointer).map(stepOf), ...path.slice(at + 1)];
}

/** The chart values that a place in a patch stands for, in each release whose declaration the patch applies to. */
export function patchedValues(
  charts: readonly ChartValues[],
  { file, documents }: ParsedFile,
  written: Path,
  textAt: TextAt,
): ValueInTarget[] {
  const path = throughPointer(written, textAt);
  const candidates = charts.flatMap((target) =>
    target.inputs.files.flatMap(({ inlineIn }) => {
      const start = inlineIn && path.findIndex((_, i) => inlineIn.path.every((step, j) => path[i + j] === step));
      if (!inlineIn || start === undefined || start < 0) return [];
      const patch = path.slice(0, start);
      // An inline patch's `target` overrides the kind and name in its text.
      const selector = [...patch.slice(0, -1), "target"];
      const isSelected = patch.length > 0 && ["kind", "name"].some((key) => textAt([...selector, key]) !== "");
      const kind = textAt([...(isSelected ? selector : patch), "kind"]);
      const name = textAt(isSelected ? [...selector, "name"] : [...patch, "metadata", "name"]);
      if (kind !== "" && kind !== inlineIn.kind) return [];
      const isPatched = patch.length > 0 || inlineIn.patches.includes(file);
      const isNamed = name === inlineIn.name;
      // A build may add a prefix or a suffix to the name, and a selector's name is a pattern.
      const mayBeNamed = isPatched && inlineIn.name.includes(/^[\w-]*/.exec(name)?.[0] ?? "");
      const use = { target, path: path.slice(start + inlineIn.path.length) };
      // A patch that is a file of its own may have any name, if the kustomization gives it a `target`.
      const isOnlyPatch = isPatched && patch.length === 0 && documents.length === 1;
      return [{ use, rank: [isOnlyPatch, mayBeNamed, isNamed].lastIndexOf(true) }];
    }),
  );
  const best = Math.max(0, ...candidates.map(({ rank }) => rank));
  return candidates.filter(({ rank }) => rank === best).map(({ use }) => use);
}
