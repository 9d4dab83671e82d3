import { canonicalJson } from "../../model/json.ts";
import { getKey, isMap, isOpaque, type Value } from "../../model/value.ts";
import { childSchema, type Schema } from "./schema.ts";

/**
 * For each item of a list, the deployed item that the server takes for the same one. Only the items of a `map` list
 * have an identity: those of any other list have no old value.
 */
export function oldItems(old: Value | undefined, schema: Schema | undefined): (item: Value) => Value | undefined {
  const keys = schema?.listType === "map" ? schema.listMapKeys : undefined;
  if (!keys || !Array.isArray(old)) return () => undefined;
  const keyOf = (item: Value) => canonicalJson(keys.map((key) => (isMap(item) ? (getKey(item, key) ?? null) : null)));
  const byKey = new Map(old.toReversed().map((item) => [keyOf(item), item]));
  const hasUnknownKey = (item: Value) => keys.some((key) => isMap(item) && isOpaque(getKey(item, key)));
  // An unknown key may be that of a deployed item which is otherwise the same.
  return (item) =>
    byKey.get(keyOf(item)) ??
    (hasUnknownKey(item) ? old.find((each) => isUnchanged(item, each, schema?.items)) : undefined);
}

/**
 * Whether an update may leave a value as it was. The order of a `map` list does not count. An unknown leaf may be the
 * deployed value, so it counts as unchanged.
 */
export function isUnchanged(value: Value | undefined, old: Value | undefined, schema?: Schema): boolean {
  if (value === old || isOpaque(value)) return true;
  if (value === undefined || old === undefined) return false;
  if (isOpaque(old)) return !("matches" in old) || old.matches(value);
  if (Array.isArray(value)) {
    if (!Array.isArray(old) || old.length !== value.length) return false;
    const oldOf = schema?.listType === "map" ? oldItems(old, schema) : undefined;
    return value.every((item, i) => isUnchanged(item, oldOf?.(item) ?? old[i], schema?.items));
  }
  if (!isMap(value) || !isMap(old)) return false;
  return Object.keys({ ...old, ...value }).every((key) => {
    const field = childSchema(schema, key);
    const now = getKey(value, key);
    const before = getKey(old, key);
    // The server writes null for some fields that are not set.
    return field?.nullable
      ? isUnchanged(now, before, field)
      : isUnchanged(now ?? undefined, before ?? undefined, field);
  });
}
