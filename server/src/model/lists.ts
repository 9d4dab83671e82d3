import type { Path } from "./path.ts";
import { isMap, type Value, type ValueMap } from "./value.ts";

/** Calls `visit` for a document's object or, for a `List` as kubectl prints and reads it, for each of its items. */
export function forEachObject(
  value: Value | undefined,
  visit: (object: ValueMap, path: Path) => void,
  path: Path = [],
): void {
  if (!isMap(value)) return;
  const { apiVersion, kind, items } = value;
  const isList = typeof kind === "string" && kind.endsWith("List") && (Array.isArray(items) || kind === "List");
  if (!isList) return visit(value, path);
  if (!Array.isArray(items)) return;
  items.forEach((item, i) => {
    // The items of a typed list, such as a PodList straight from the API, name no type of their own.
    const isUntyped = isMap(item) && kind !== "List" && item.kind === undefined && item.apiVersion === undefined;
    const typed = isUntyped ? { apiVersion: apiVersion ?? null, kind: kind.slice(0, -4), ...item } : item;
    forEachObject(typed, visit, path.length === 0 ? ["items", i] : [...path, "items", i]);
  });
}
