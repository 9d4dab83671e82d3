import type { Path, Step } from "../../model/path.ts";
import { getKey, isEqual, isMap, type Value, type ValueMap } from "../../model/value.ts";
import { compareValues } from "../compare.ts";
import { childSchema, type Schema } from "../schema/schema.ts";
import { EditedMap } from "./edited-map.ts";
import { itemKey, type ListKeys, listKeysOf, lookupKey, withOpaqueKeysOf } from "./list-items.ts";
import { type Owner, ownersOf, ownsNode } from "./managed-fields.ts";

/** Who owns a node of the deployed object. */
export interface Ownership {
  /** What the applier applied last time. */
  readonly ours: readonly Owner[];
  readonly others: readonly Owner[];
}

/** A field of the manifest whose value would be taken from other managers. */
export interface Conflict {
  readonly path: Path;
  readonly managers: readonly string[];
}

interface Walk {
  /** In the manifest. */
  readonly path: Step[];
  readonly conflicts: Conflict[];
}

/**
 * Server-side apply, forced: the manifest is merged into the deployed object, and what the applier owned and no
 * longer mentions goes, unless another manager owns it too.
 */
export function applyServerSide(
  manifest: ValueMap,
  deployed: ValueMap,
  schema: Schema | undefined,
  ownership: Ownership,
): { merged: ValueMap; conflicts: Conflict[] } {
  const walk: Walk = { path: [], conflicts: [] };
  return { merged: mergeMap(manifest, deployed, schema, ownership, walk), conflicts: walk.conflicts };
}

function below({ ours, others }: Ownership, element: string): Ownership {
  return { ours: ownersOf(ours, element), others: ownersOf(others, element) };
}

/** Whether only the applier owned a field. Owning something inside a declared field counts as owning that field. */
function isAbandoned({ ours, others }: Ownership, isDeclared: boolean): boolean {
  return isDeclared ? ours.length > 0 && others.length === 0 : ours.some(ownsNode) && !others.some(ownsNode);
}

function merge(
  wanted: Value | undefined,
  live: Value,
  schema: Schema | undefined,
  owners: Ownership,
  walk: Walk,
): Value {
  if (wanted === undefined && owners.ours.length === 0) return live;
  // A null does not clear a map or a keyed list: it only stops claiming what is in it. If pruning then empties
  // either, the server leaves a null in its place.
  if (isMap(live) && schema?.mapType !== "atomic" && isMap(wanted ?? {}) && Object.keys(live).length > 0) {
    const merged = mergeMap(isMap(wanted) ? wanted : {}, live, schema, owners, walk);
    return Object.keys(merged).length > 0 ? merged : null;
  }
  const keys = listKeysOf(schema);
  if (Array.isArray(live) && keys && Array.isArray(wanted ?? []) && live.length > 0) {
    const items = Array.isArray(wanted) ? wanted : [];
    const counterparts = owners.ours.length > 0 ? live : withOpaqueKeysOf(items, live, keys);
    const merged = mergeList(items, counterparts, keys, owners, walk);
    return merged.length > 0 ? merged : null;
  }
  if (wanted === undefined) return live;
  const isLeaf = Array.isArray(live) ? !keys : !isMap(live) || schema?.mapType === "atomic" || !isMap(wanted);
  if (isLeaf && owners.others.length > 0 && compareValues(live, wanted, schema).length > 0) {
    walk.conflicts.push({ path: [...walk.path], managers: [...new Set(owners.others.map(({ name }) => name))] });
  }
  return wanted;
}

function mergeMap(
  wanted: ValueMap,
  live: ValueMap,
  schema: Schema | undefined,
  owners: Ownership,
  walk: Walk,
): ValueMap {
  const edited = new EditedMap(live);
  for (const key of Object.keys(live)) {
    const value = live[key] ?? null;
    const item = getKey(wanted, key);
    if (item === value && typeof item !== "object") continue;
    const itemSchema = childSchema(schema, key);
    const itemOwners = below(owners, `f:${key}`);
    const isDeclared = schema?.properties?.has(key) === true;
    walk.path.push(key);
    if (!claims(item, itemSchema, isDeclared) && isAbandoned(itemOwners, isDeclared)) edited.delete(key);
    else edited.set(key, merge(item, value, itemSchema, itemOwners, walk));
    walk.path.pop();
  }
  for (const [key, value] of Object.entries(wanted)) if (!Object.hasOwn(live, key)) edited.set(key, value);
  return edited.value;
}

/** An empty keyed list claims nothing, and so neither does a declared map that holds only such lists. */
function claims(value: Value | undefined, schema: Schema | undefined, isDeclared: boolean): boolean {
  if (value === undefined || !isDeclared) return value !== undefined;
  if (Array.isArray(value)) return value.length > 0 || !listKeysOf(schema);
  if (!isMap(value) || schema?.mapType === "atomic") return true;
  const keys = Object.keys(value);
  const properties = schema?.properties;
  return (
    keys.length === 0 || keys.some((key) => claims(value[key], properties?.get(key), properties?.has(key) === true))
  );
}

function mergeList(wanted: Value[], live: Value[], keys: ListKeys, owners: Ownership, walk: Walk): Value[] {
  const wantedIndex = new Map<string, number>();
  wanted.forEach((item, i) => wantedIndex.set(lookupKey(item, keys), i));
  const places = live.map((item) => wantedIndex.get(lookupKey(item, keys)));
  // Deployed items that share a key are not merged with: the manifest's item replaces them all.
  const counterparts = wanted.map((): Value | undefined => undefined);
  for (const [i, place] of places.entries()) {
    if (place !== undefined) counterparts[place] = counterparts[place] === undefined ? live[i] : null;
  }

  const result: Value[] = [];
  let taken = 0;
  const takeWantedUpTo = (end: number): void => {
    for (; taken < end; taken++) {
      const item = wanted[taken] ?? null;
      const counterpart = counterparts[taken];
      walk.path.push(taken);
      if (!isMap(counterpart) || isEqual(item, counterpart)) result.push(item);
      else result.push(merge(item, counterpart, keys.items, below(owners, itemKey(item, keys)), walk));
      walk.path.pop();
    }
  };
  // The deployed list is read in order. Others' items keep their places, and the manifest's are let in as the
  // next one that both lists have comes by.
  let nextShared = 0;
  live.forEach((item, i) => {
    const place = places[i];
    while (nextShared < wanted.length && (nextShared < taken || counterparts[nextShared] === undefined)) nextShared++;
    if (place === nextShared) takeWantedUpTo(place + 1);
    if (place !== undefined) return;
    const itemOwners = below(owners, itemKey(item, keys));
    if (!isAbandoned(itemOwners, false)) result.push(merge(undefined, item, keys.items, itemOwners, walk));
  });
  takeWantedUpTo(wanted.length);
  return result;
}
