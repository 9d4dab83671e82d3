import { canonicalJson } from "../../model/json.ts";
import { getKey, isMap, isOpaque, type Value } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import type { Schema } from "../schema/schema.ts";

/** How the items of a list are told apart. */
export interface ListKeys {
  /** Sorted. None for a set, whose items are their own keys. */
  readonly fields: readonly string[];
  readonly items: Schema | undefined;
}

const keysOfList = perObject(({ listMapKeys, patchMergeKey, items }: Schema): ListKeys => {
  return { fields: (listMapKeys ?? (patchMergeKey ? [patchMergeKey] : [])).toSorted(), items };
});

/** Undefined for an atomic list, whose items are identified only by their index. */
export function listKeysOf(schema: Schema | undefined): ListKeys | undefined {
  if (!schema || schema.listType === "atomic") return undefined;
  if (!schema.listType && !schema.patchStrategy?.includes("merge")) return undefined;
  return keysOfList(schema);
}

function keyField(item: Value, field: string, keys: ListKeys): Value | undefined {
  return (isMap(item) ? getKey(item, field) : undefined) ?? keys.items?.properties?.get(field)?.default;
}

/** An item's identity, spelled as in `managedFields`: `k:{"name":"web"}` or `v:"a"`. */
export function itemKey(item: Value, keys: ListKeys): string {
  if (keys.fields.length === 0 || !isMap(item)) return `v:${canonicalJson(item)}`;
  const parts: string[] = [];
  for (const field of keys.fields) {
    const value = keyField(item, field, keys);
    if (value !== undefined) parts.push(`${JSON.stringify(field)}:${canonicalJson(value)}`);
  }
  return `k:{${parts.join(",")}}`;
}

/** A cheaper `itemKey` for lookups: it builds no string for the usual key, one field that holds a string. */
export function lookupKey(item: Value, keys: ListKeys): string {
  const [field] = keys.fields;
  const value =
    field !== undefined && keys.fields.length === 1 && isMap(item) ? keyField(item, field, keys) : undefined;
  return typeof value === "string" && value[1] !== ":" ? value : itemKey(item, keys);
}

export function hasOpaqueKey(item: Value, keys: ListKeys): boolean {
  return isOpaque(item) || keys.fields.some((field) => isOpaque(keyField(item, field, keys)));
}

/** `name=web`, or undefined for an item that has no key fields. */
export function itemName(item: Value, keys: ListKeys): string | undefined {
  const parts = keys.fields.flatMap((field) => {
    const value = isMap(item) ? keyField(item, field, keys) : undefined;
    if (value === undefined) return [];
    return `${field}=${typeof value === "string" && /^[\w./:@-]+$/.test(value) ? value : canonicalJson(value)}`;
  });
  return parts.length > 0 ? parts.join(",") : undefined;
}

export const UNPAIRED = -1;

/**
 * For each item of `after`, the index of the same item in `before`, or `UNPAIRED`. Items that share a key pair up in
 * order, and one whose key cannot be read takes an item that is left over.
 */
export function pairItems(before: readonly Value[], after: readonly Value[], keys: ListKeys): number[] {
  const firstWithKey = new Map<string, number>();
  const nextWithKey = new Int32Array(before.length);
  for (let i = before.length - 1; i >= 0; i--) {
    const item = before[i] ?? null;
    if (hasOpaqueKey(item, keys)) continue;
    const key = lookupKey(item, keys);
    nextWithKey[i] = firstWithKey.get(key) ?? UNPAIRED;
    firstWithKey.set(key, i);
  }
  const isTaken = new Uint8Array(before.length);
  const pairs = after.map((item) => {
    if (hasOpaqueKey(item, keys)) return UNPAIRED;
    const key = lookupKey(item, keys);
    const index = firstWithKey.get(key) ?? UNPAIRED;
    if (index === UNPAIRED || isTaken[index]) return UNPAIRED;
    isTaken[index] = 1;
    const next = nextWithKey[index] ?? UNPAIRED;
    if (next !== UNPAIRED) firstWithKey.set(key, next);
    return index;
  });
  if (pairs.includes(UNPAIRED)) pairOpaqueItems(before, after, keys, pairs);
  return pairs;
}

function pairOpaqueItems(before: readonly Value[], after: readonly Value[], keys: ListKeys, pairs: number[]): void {
  const left = leftOver(before.length, pairs).reverse();
  const opaque = left.filter((index) => hasOpaqueKey(before[index] ?? null, keys));
  const readable = left.filter((index) => !hasOpaqueKey(before[index] ?? null, keys));
  after.forEach((item, i) => {
    if (pairs[i] === UNPAIRED)
      pairs[i] = opaque.pop() ?? (hasOpaqueKey(item, keys) ? readable.pop() : undefined) ?? UNPAIRED;
  });
}

/**
 * `deployed`, in which the counterpart of each manifest item whose key cannot be read has that key, so that the two
 * merge. Without a record of the last apply, both would otherwise be kept.
 */
export function withOpaqueKeysOf(manifest: readonly Value[], deployed: Value[], keys: ListKeys): Value[] {
  if (!manifest.some((item) => hasOpaqueKey(item, keys))) return deployed;
  const result = [...deployed];
  pairItems(deployed, manifest, keys).forEach((index, i) => {
    const [item = null, old] = [manifest[i], deployed[index]];
    if (index === UNPAIRED || !hasOpaqueKey(item, keys)) return;
    const key = keys.fields.map((field) => [field, keyField(item, field, keys) ?? null] as const);
    result[index] = isMap(item) && isMap(old) ? { ...old, ...Object.fromEntries(key) } : item;
  });
  return result;
}

/** The indexes below `length` that no pair holds. */
export function leftOver(length: number, pairs: readonly number[]): number[] {
  const isPaired = new Uint8Array(length);
  for (const index of pairs) if (index !== UNPAIRED) isPaired[index] = 1;
  const left: number[] = [];
  for (let i = 0; i < length; i++) if (!isPaired[i]) left.push(i);
  return left;
}
