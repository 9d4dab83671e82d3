import type { PlacedFinding } from "../model/finding.ts";
import type { Location, Origin } from "../model/location.ts";
import type { Path } from "../model/path.ts";
import { getKey, isMap, setKey, type ValueMap } from "../model/value.ts";
import type { Spelling } from "./spelling.ts";

/** One source of values: a file, a flag, a HelmRelease's inline values, a release record's config. */
export interface Layer {
  /** The file's path, or what stands for it: `--set`. */
  readonly name: string;
  readonly values: ValueMap;
  readonly origin: Origin;
  /** Why Helm would not read it. `values` then holds whatever could be read. */
  readonly problems?: readonly PlacedFinding[];
  /** Where Helm reads something else than was surely meant, as after a non-breaking space. */
  readonly warnings?: readonly PlacedFinding[];
  /** Only where `values` holds more than was written, as with the nulls that pad `--set a[2]=x`. */
  readonly writes?: (path: Path) => boolean;
  /** Only for a file. */
  readonly spelling?: Spelling;
}

export function invalidValues(message: string, location: Location, path: Path = []): PlacedFinding {
  return { code: "invalid-values", message, path, side: "value", location };
}

/** How one `-f` file goes over another: maps merge, and all else replaces, null included. */
export function overlay(under: ValueMap, over: ValueMap): ValueMap {
  const merged = { ...under };
  for (const key of Object.keys(over)) {
    const value = over[key] ?? null;
    const earlier = isMap(value) ? getKey(merged, key) : undefined;
    setKey(merged, key, isMap(earlier) && isMap(value) ? overlay(earlier, value) : value);
  }
  return merged;
}

export function overlayAll(maps: readonly ValueMap[]): ValueMap {
  return maps.length === 0 ? {} : maps.reduce(overlay);
}
