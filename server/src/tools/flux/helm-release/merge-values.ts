import type { PlacedFinding } from "../../../model/finding.ts";
import { mapLeaves } from "../../../model/nodes.ts";
import type { Path } from "../../../model/path.ts";
import { childOf, isMap, setKey, type Value, type ValueMap } from "../../../model/value.ts";
import { type Layer, overlayAll } from "../../helm/values/layer.ts";
import type { ValuesInputs } from "../../helm/values/resolution.ts";
import type { FlagLayer } from "../../helm/values/set-flag.ts";

const isFlag = (layer: Layer): layer is FlagLayer => "applyTo" in layer;

/**
 * A HelmRelease's values, over the `packaged` values files. Flux takes the `referenced` layers in order. It merges the
 * inline values in before each `targetPath`, and again at the end. So a `targetPath` beats them only where it writes
 * into one of their own maps or lists, which a merge shares unless an earlier layer has the same key.
 */
export function mergedValues(packaged: readonly Layer[], referenced: readonly Layer[], inline: Layer): ValuesInputs {
  const files = [...packaged, ...referenced.filter((layer) => !isFlag(layer)), inline];
  if (!referenced.some(isFlag)) return { files };

  const problems = new Map<Layer, PlacedFinding[]>();
  const copy = (values: ValueMap) => mapLeaves(values, (leaf) => leaf) as ValueMap;
  const own = copy(inline.values);
  let result: ValueMap = {};
  for (const layer of referenced) {
    result = overlayAll([result, isFlag(layer) ? own : copy(layer.values)]);
    if (!isFlag(layer)) continue;
    const found = [...(layer.problems ?? [])];
    writeInPlace(result, layer.applyTo(result, found), layer, []);
    problems.set(layer, found);
  }
  const values = overlayAll([...packaged.map((layer) => layer.values), overlayAll([result, own])]);
  // The flags stay layers of their own, so that each value is traced to its entry.
  const flags = referenced
    .filter(isFlag)
    .map((flag) => ({ ...flag, problems: problems.get(flag), applyTo: () => values }));
  return { files, flags };
}

/** Changes `target` into `edited` as Go's `--set` does, through the maps and lists that are already there. */
function writeInPlace(target: ValueMap | Value[], edited: ValueMap | Value[], flag: FlagLayer, path: Path): void {
  for (const [step, value] of Array.isArray(edited) ? edited.entries() : Object.entries(edited)) {
    const present = childOf(target, step);
    if (present === value) continue;
    // A flag that sets a whole list also writes the indexes past its end.
    const isItemSet =
      Array.isArray(present) &&
      Array.isArray(value) &&
      present.length === value.length &&
      !flag.writes?.([...path, step, value.length]);
    if (isItemSet || (isMap(present) && isMap(value))) writeInPlace(present, value, flag, [...path, step]);
    else if (Array.isArray(target)) target[Number(step)] = value;
    else setKey(target, String(step), value);
  }
}
