import { entriesOf } from "../../../model/nodes.ts";
import type { Path, Step } from "../../../model/path.ts";
import { hasKeys, isMap, type Value, valueAt, type ValueMap } from "../../../model/value.ts";
import { firstOfEach } from "../../../runtime/collections.ts";
import type { Reads } from "../reads/values-read.ts";
import type { Layer } from "../values/layer.ts";
import type { Resolution } from "../values/resolution.ts";

/** One release's values, and what its templates can read of them. */
export interface ValuesAndReads {
  readonly resolution: Resolution;
  readonly reads: Reads;
  /** The user's files and flags. */
  readonly layers: readonly Layer[];
}

/** The keys of one layer that may not do what their author meant. */
interface LayerScan {
  /** The top-most keys that nothing reads. */
  readonly unread: readonly Path[];
  /** Keys that are read and hold null. None is inside a list, where nothing is merged. */
  readonly nulls: readonly Path[];
  /** Keys that are read and hold `{}`, outside lists. */
  readonly emptyMaps: readonly Path[];
}

export function scanLayer(layer: Layer, subject: ValuesAndReads): LayerScan {
  const unread: Path[] = [];
  const nulls: Path[] = [];
  const emptyMaps: Path[] = [];
  const path: Step[] = [];

  function visitBelow(step: Step, item: Value, reads: Reads, isInList: boolean): void {
    path.push(step);
    visit(item, reads, isInList);
    path.pop();
  }

  function visit(value: Value, reads: Reads, isInList: boolean): void {
    if (isInList && reads.isWhole) return;
    if (Array.isArray(value)) {
      value.forEach((item, index) => {
        const below = typeof item === "object" && !reads.isWhole && reads.child(index);
        if (below) visitBelow(index, item, below, true);
      });
    } else if (value === null) {
      if (!isInList) nulls.push([...path]);
    } else if (isMap(value)) {
      if (!hasKeys(value) && !isInList && path.length > 0) emptyMaps.push([...path]);
      const unreadHere: string[] = [];
      for (const key in value) {
        const below = reads.isWhole ? reads : reads.child(key);
        const item = value[key] ?? null;
        if (!below) unreadHere.push(key);
        else if (typeof item === "object") visitBelow(key, item, below, isInList);
      }
      if (unreadHere.length === 0 || (reads.isTested && dependsOnUnreadKeys(value, reads, path, layer, subject)))
        return;
      for (const key of unreadHere) unread.push([...path, key]);
    }
  }
  visit(layer.values, subject.reads, false);
  return { unread: withoutShared(unread, layer, subject.reads), nulls, emptyMaps };
}

/** Whether the map would be empty but for unread keys, which then decide an `if` or a `with` by being there. */
function dependsOnUnreadKeys(
  written: ValueMap,
  reads: Reads,
  path: Path,
  layer: Layer,
  subject: ValuesAndReads,
): boolean {
  const { resolution, layers } = subject;
  if (path.length === 0) return false;
  const isInList = path.some((step) => typeof step === "number");
  const merged = isInList ? written : valueAt(resolution.values, path);
  const isDefault = (key: string) =>
    resolution.settersOf([...path, key]).some((setter) => setter.layer !== layer && !layers.includes(setter.layer));
  return !Object.keys(isMap(merged) ? merged : written).some(
    (key) => reads.child(key) || (!isInList && isDefault(key)),
  );
}

/** Through an anchor, one written key lands at several paths. It has an effect if any of them is read. */
function withoutShared(unread: readonly Path[], layer: Layer, root: Reads): readonly Path[] {
  const { spelling } = layer;
  if (unread.length === 0 || !spelling?.hasAliases()) return unread;
  const placeOf = (path: Path) => {
    const { line, character } = layer.origin(path, "key").range.start;
    return `${line}:${character}`;
  };
  const names = new Set(unread.map((path) => path.at(-1)));
  const readPlaces = new Set<string>();
  function visit(value: Value, reads: Reads, path: Path): void {
    for (const [step, item] of entriesOf(value)) {
      const below = reads.isWhole ? reads : reads.child(step);
      if (!below) continue;
      if (names.has(step)) readPlaces.add(placeOf([...path, step]));
      if (typeof item === "object") visit(item, below, [...path, step]);
    }
  }
  visit(layer.values, root, []);
  return firstOfEach(unread, placeOf).filter((path) => !readPlaces.has(placeOf(path)));
}
