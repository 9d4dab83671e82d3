import type { Step } from "./path.ts";
import { isMap, type Value } from "./value.ts";

/** A list's items by index, or a map's values by key. Anything else has none. */
export function entriesOf(value: Value | undefined): [Step, Value][] {
  return Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
}

/** The steps of `entriesOf`. */
export function stepsOf(value: Value | undefined): Step[] {
  return Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [];
}
