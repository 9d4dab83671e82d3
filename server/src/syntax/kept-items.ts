import { isMap, type Value } from "../model/value.ts";

/**
 * A `List` is one document with many resources. Those that an edit left alone keep their objects, as documents do, so
 * that what was worked out from them stands.
 */
export function withKeptItems(value: Value | undefined, previous: Value | undefined): Value | undefined {
  if (!isMap(value) || !isMap(previous) || value.kind !== "List") return value;
  const { items } = value;
  const { items: before } = previous;
  if (!Array.isArray(items) || !Array.isArray(before)) return value;
  const kept = (item: Value, i: number) =>
    [before[i], before[i + before.length - items.length]].find((old) => isAlike(item, old)) ?? item;
  return { ...value, items: items.map(kept) };
}

/** Equal, and with keys in the same order, which findings follow. */
function isAlike(a: Value | undefined, b: Value | undefined): boolean {
  if (typeof a !== "object" || a === null) return Object.is(a, b);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isAlike(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(b);
  let nth = 0;
  for (const key in a) if (key !== keys[nth++] || !isAlike(a[key], b[key])) return false;
  return nth === keys.length;
}
