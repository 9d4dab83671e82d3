import type { Location, Origin, Side } from "../../../model/location.ts";
import { keysOfPointer, type Path, type Step } from "../../../model/path.ts";
import { getKey, isEqual, isMap, listAt, stringAt, type Value, valueAt, type ValueMap } from "../../../model/value.ts";
import { type Located, partOf } from "../layer.ts";

/** How much of a path in the built object one edit wrote. */
interface Claim {
  /** The number of steps of the path that the edit wrote. */
  readonly depth: number;
  /** The edit wrote the whole path, with the value that was built. */
  readonly isFinal: boolean;
  readonly place: (side: Side) => Location;
}

/** One thing that went into a built object: its source, a patch, an entry of a kustomization. */
export interface Edit {
  readonly file: string;
  claim(built: ValueMap, path: Path): Claim | undefined;
}

/** `edits` are in the order of the build, the source first. */
export function originAmong(edits: readonly Edit[], built: ValueMap, otherwise: () => Location): Origin {
  return (path, side) => {
    const claims = edits.flatMap((edit) => edit.claim(built, path) ?? []);
    const depth = Math.max(...claims.map((claim) => claim.depth));
    const deepest = claims.filter((claim) => claim.depth === depth);
    // A leaf belongs to its last writer. A map, and any field that it lacks, belongs to the edit that created it.
    const isLeaf = depth === path.length && typeof valueAt(built, path) !== "object";
    const claim = deepest.findLast(({ isFinal }) => isFinal) ?? deepest.at(isLeaf ? -1 : 0);
    return claim ? claim.place(side) : otherwise();
  };
}

/** The edit of a source or a strategic merge patch. With `skipped`, the value was written that many steps deep. */
export function mergeEdit(written: Located, skipped = 0): Edit {
  return {
    file: written.file,
    claim(built, path) {
      let [ours, theirs]: (Value | undefined)[] = [written.value, valueAt(built, path.slice(0, skipped))];
      const own: Step[] = [];
      for (const step of path.slice(skipped)) {
        const ownStep = typeof step === "number" ? indexIn(listAt(ours), listAt(theirs), step) : step;
        const next = valueAt(ours, [ownStep]);
        if (next === undefined) break;
        own.push(ownStep);
        [ours, theirs] = [next, valueAt(theirs, [step])];
      }
      const depth = skipped + own.length;
      const isWhole = depth === path.length;
      return {
        depth,
        isFinal: isWhole && (isEqual(ours, theirs) || (ours === null && theirs === undefined)),
        place: (side) => written.origin(own, isWhole ? side : "key"),
      };
    },
  };
}

/** Kubernetes' merge keys for lists. Mounts and ports have a `name` too, so their own keys come first. */
const MERGE_KEYS = ["mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey", "uid"];

/** Where `built[index]` is in `written`, or -1. */
function indexIn(written: readonly Value[], built: readonly Value[], index: number): number {
  const item = built[index];
  const find = (isIt: (other: Value | undefined) => boolean) =>
    isIt(written[index]) ? index : written.findIndex(isIt);
  const same = find((other) => other !== undefined && isEqual(other, item));
  if (same >= 0) return same;
  for (const key of MERGE_KEYS) {
    const id = valueAt(item, [key]);
    const match = id === undefined ? -1 : find((other) => isEqual(valueAt(other, [key]), id));
    if (match >= 0) return match;
  }
  // An item without a key, or whose key is a name that was given a prefix, has kept its place.
  const [name, ownName] = [stringAt(item, "name"), stringAt(written[index], "name")];
  if (name !== undefined) return ownName && name.includes(ownName) && !isNamed(built, ownName) ? index : -1;
  return index < written.length && !built.some((other) => isEqual(other, written[index])) ? index : -1;
}

function isNamed(items: readonly Value[], name: string): boolean {
  return items.some((item) => stringAt(item, "name") === name);
}

export function pointerOf(operation: Value): string[] {
  return keysOfPointer(stringAt(operation, "path") ?? "");
}

/** One operation of a JSON 6902 patch. */
export function jsonPatchEdit(operation: Located): Edit {
  const pointer = pointerOf(operation.value);
  const value = partOf(operation, "value");
  const op = stringAt(operation.value, "op");
  const below = mergeEdit(value, pointer.length);
  const onPath = () => operation.origin(["path"], "value");
  const leadsTo = (built: ValueMap, path: Path, step: string, i: number) => {
    const index = path[i];
    if (typeof index !== "number" || i < pointer.length - 1) return step === String(index);
    if (op !== "add" && op !== "replace") return false;
    // Later operations move an item, so it is known by its content before its place.
    const items = listAt(built, ...path.slice(0, i));
    const isIt = (item: Value | undefined) => isEqual(item, value.value) || hasSameKey(item, value.value);
    return items.some(isIt) ? isIt(items[index]) : step === "-" ? index === items.length - 1 : step === String(index);
  };
  return {
    file: operation.file,
    claim(built, path) {
      if (op === "test" || !pointer.every((step, i) => leadsTo(built, path, step, i))) return;
      if (op !== "add" && op !== "replace") return { depth: pointer.length, isFinal: true, place: onPath };
      const claim = below.claim(built, path);
      if (!claim || path.length > pointer.length) return claim;
      return { ...claim, place: (side) => (side === "key" ? onPath() : claim.place(side)) };
    },
  };
}

function hasSameKey(a: Value | undefined, b: Value): boolean {
  if (!isMap(a) || !isMap(b)) return false;
  const key = MERGE_KEYS.find((each) => getKey(b, each) !== undefined);
  return key !== undefined && isEqual(getKey(a, key), getKey(b, key));
}

/** An edit that sets single leaves. `placeOf` locates those that it set. */
export function leafEdit(
  file: string,
  placeOf: (path: Path, value: Value | undefined, built: ValueMap) => Claim["place"] | undefined | false,
): Edit {
  return {
    file,
    claim(built, path) {
      const place = placeOf(path, valueAt(built, path), built);
      return place ? { depth: path.length, isFinal: true, place } : undefined;
    },
  };
}
