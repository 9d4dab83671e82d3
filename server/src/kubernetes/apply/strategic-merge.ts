import { canonicalJson } from "../../model/json.ts";
import { childOf, getKey, isEqual, isMap, setKey, type Value, type ValueMap } from "../../model/value.ts";
import { childSchema, type Schema } from "../schema/schema.ts";
import { EditedMap } from "./edited-map.ts";
import { withoutNullFields } from "./json-merge.ts";
import { withOpaqueKeysOf } from "./list-items.ts";

/**
 * Client-side apply for a built-in kind: the outcome of kubectl's three-way strategic merge patch. What `previous`
 * had and `manifest` has not is deleted; what neither mentions stays.
 */
export function mergeStrategically(
  previous: ValueMap | undefined,
  manifest: ValueMap,
  deployed: ValueMap,
  schema: Schema | undefined,
  keepsOnlyNamedKeys = false,
): ValueMap {
  const dropsTheRest = keepsOnlyNamedKeys && Object.values(manifest).some((value) => value !== null);
  const edited = new EditedMap(deployed);
  for (const key in deployed) {
    const wanted = getKey(manifest, key);
    const value = deployed[key] ?? null;
    if (wanted === value && typeof value !== "object") continue;
    const before = previous && getKey(previous, key);
    if (wanted === null || (wanted === undefined && (before !== undefined || dropsTheRest))) edited.delete(key);
    else if (wanted !== undefined) edited.set(key, mergeField(before, wanted, value, childSchema(schema, key)));
  }
  for (const key in manifest) {
    const value = manifest[key] ?? null;
    if (value !== null && !Object.hasOwn(deployed, key)) edited.set(key, withoutNullFields(value));
  }
  return edited.value;
}

function mergeField(previous: Value | undefined, manifest: Value, deployed: Value, schema: Schema | undefined): Value {
  const strategy = schema?.patchStrategy ?? "";
  if (isMap(manifest) && isMap(deployed) && strategy !== "replace") {
    return mergeStrategically(asMap(previous), manifest, deployed, schema, strategy.includes("retainKeys"));
  }
  if (schema && Array.isArray(manifest) && Array.isArray(deployed) && strategy.includes("merge")) {
    if (Array.isArray(previous)) return mergeList(previous, manifest, deployed, schema);
    const keys = { fields: schema.patchMergeKey === undefined ? [] : [schema.patchMergeKey], items: schema.items };
    return mergeList([], manifest, withOpaqueKeysOf(manifest, deployed, keys), schema);
  }
  return manifest;
}

function asMap(value: Value | undefined): ValueMap | undefined {
  return isMap(value) ? value : undefined;
}

/** The items that share one merge key. There is more than one for a repeated env name, or a port on TCP and UDP. */
type Group = Readonly<Record<"previous" | "manifest" | "deployed", readonly Value[]>>;

function mergeList(previous: Value[], manifest: Value[], deployed: Value[], schema: Schema): Value[] {
  if (deployed.length === 0) return manifest;
  const inPlace = mergeInPlace(previous, manifest, deployed, schema);
  if (inPlace) return inPlace;
  const keys = new MergeKeys(schema.patchMergeKey, previous.length + manifest.length + deployed.length);
  const live = keys.index(deployed);
  const wanted = keys.index(manifest);
  const old = keys.index(previous);
  const merged = (key: number) =>
    mergeGroup({ previous: old.itemsOf(key), manifest: wanted.itemsOf(key), deployed: live.itemsOf(key) }, schema);

  const hasSameOrder = deployed.length === manifest.length && live.keys.every((key, i) => key === wanted.keys[i]);
  // The server deletes maps before it orders the list, and scalars afterwards.
  const isDeleted = (key: number) => schema.patchMergeKey !== undefined && old.has(key) && !wanted.has(key);
  const result: Value[] = [];
  for (const key of mergedOrder(live, wanted, isDeleted)) for (const item of merged(key)) result.push(item);
  // With nothing to send, kubectl sends no order either, and repeated keys stay apart.
  const isUntouched =
    hasSameOrder &&
    live.hasRepeats &&
    isEqual(
      result,
      live.distinct.flatMap((key) => live.itemsOf(key)),
    );
  return isUntouched ? deployed : result;
}

/** The fast path, where the three lists have the same distinct keys in the same order. Undefined otherwise. */
function mergeInPlace(previous: Value[], manifest: Value[], deployed: Value[], schema: Schema): Value[] | undefined {
  const { patchMergeKey: field } = schema;
  if (field === undefined || previous.length !== deployed.length || manifest.length !== deployed.length)
    return undefined;
  const keys = deployed.map((item) => childOf(item, field));
  const isEverywhere = (key: Value | undefined, i: number) =>
    (typeof key === "string" || typeof key === "number") &&
    key === childOf(previous[i], field) &&
    key === childOf(manifest[i], field);
  if (!keys.every(isEverywhere) || (keys.length > 1 && new Set(keys.map(String)).size < keys.length)) return undefined;
  const retainsKeys = schema.patchStrategy?.includes("retainKeys");
  const merged = deployed.map((item, i) =>
    mergeStrategically(asMap(previous[i]), asMap(manifest[i]) ?? {}, asMap(item) ?? {}, schema.items, retainsKeys),
  );
  return merged.every((item, i) => item === deployed[i]) ? deployed : merged;
}

function mergeGroup({ previous, manifest, deployed }: Group, schema: Schema): readonly Value[] {
  // A deletion names only the key, so it removes every item with that key, and any patch to them is lost.
  if (previous.length > manifest.length) return [];
  const [wanted] = manifest;
  if (wanted === undefined) return deployed;
  if (!isMap(wanted)) return [wanted];
  const retainsKeys = schema.patchStrategy?.includes("retainKeys");
  let first = asMap(deployed[0]);
  if (previous.length <= 1 && manifest.length === 1 && deployed.length <= 1) {
    return [first ? mergeStrategically(asMap(previous[0]), wanted, first, schema.items, retainsKeys) : wanted];
  }
  // kubectl pairs repeated keys from the end, but the server applies each pair's patch to the first such item.
  for (let back = 1; back <= manifest.length; back++) {
    const patch = itemPatch(previous.at(-back), asMap(manifest.at(-back)) ?? {}, deployed.at(-back), schema);
    if (Object.keys(patch).length === 0) continue;
    const key = schema.patchMergeKey ?? "";
    first = mergeStrategically(undefined, patch, first ?? { [key]: getKey(wanted, key) ?? null }, schema.items);
  }
  return first ? [first, ...deployed.slice(1)] : deployed;
}

function itemPatch(
  previous: Value | undefined,
  manifest: ValueMap,
  deployed: Value | undefined,
  list: Schema,
): ValueMap {
  const patch: ValueMap = {};
  for (const key of Object.keys(asMap(previous) ?? {})) if (!Object.hasOwn(manifest, key)) setKey(patch, key, null);
  for (const [key, value] of Object.entries(manifest)) {
    const old = isMap(deployed) ? getKey(deployed, key) : undefined;
    const isSame = old !== undefined && isEqual(old, mergeField(undefined, value, old, childSchema(list.items, key)));
    if (!isSame) setKey(patch, key, value);
  }
  return patch;
}

/** One of the lists of a strategic merge. A key is a number that the lists share. */
interface IndexedList {
  /** Each item's key. */
  readonly keys: readonly number[];
  /** The keys in order of first appearance. */
  readonly distinct: readonly number[];
  readonly hasRepeats: boolean;
  has(key: number): boolean;
  /** Where the key first appears, or -1. */
  placeOf(key: number): number;
  itemsOf(key: number): Value[];
}

/** Numbers the merge keys of several lists, so that each item is looked up once and all else is an array read. */
class MergeKeys {
  private readonly numbers = new Map<Value, number>();

  constructor(
    /** Undefined for a list of scalars, which are their own keys. */
    private readonly field: string | undefined,
    private readonly mostKeys: number,
  ) {}

  index(list: readonly Value[]): IndexedList {
    const keys = list.map((item) => this.numberOf(item));
    const first = new Int32Array(this.mostKeys).fill(-1);
    const next = new Int32Array(list.length);
    for (let i = list.length - 1; i >= 0; i--) {
      const key = keys[i] ?? 0;
      next[i] = first[key] ?? -1;
      first[key] = i;
    }
    const placeOf = (key: number) => first[key] ?? -1;
    const distinct = keys.filter((key, i) => placeOf(key) === i);
    const itemsOf = (key: number): Value[] => {
      const items: Value[] = [];
      for (let i = placeOf(key); i >= 0; i = next[i] ?? -1) items.push(list[i] ?? null);
      return items;
    };
    return {
      keys,
      distinct,
      hasRepeats: distinct.length < keys.length,
      has: (key) => placeOf(key) >= 0,
      placeOf,
      itemsOf,
    };
  }

  private numberOf(item: Value): number {
    const value = this.field !== undefined && isMap(item) ? (getKey(item, this.field) ?? null) : item;
    const key = typeof value === "object" ? canonicalJson(value) : value;
    const known = this.numbers.get(key);
    if (known === undefined) this.numbers.set(key, this.numbers.size);
    return known ?? this.numbers.size - 1;
  }
}

/** The merged order: the manifest's keys in its order, and each other key before the first of them that it preceded. */
function mergedOrder(deployed: IndexedList, manifest: IndexedList, isDeleted: (key: number) => boolean): number[] {
  const remaining = deployed.distinct.filter((key) => !isDeleted(key));
  const others = remaining.filter((key) => !manifest.has(key));
  // The server deletes and appends in place before it reads the old order, so new items fill the freed places, at
  // its end. Those that do not fit have no place in it, and go first.
  let freed = deployed.keys.filter(isDeleted).length;
  const order: number[] = [];
  let next = 0;
  for (const key of manifest.distinct) {
    const place = deployed.has(key) || freed-- <= 0 ? deployed.placeOf(key) : Infinity;
    for (let other = others[next]; other !== undefined && deployed.placeOf(other) < place; other = others[++next]) {
      order.push(other);
    }
    order.push(key);
  }
  return order.concat(others.slice(next));
}
