import { canonicalJson } from "../model/json.ts";
import { getKey, isEqual, isMap, setKey, type Value, type ValueMap } from "../model/value.ts";
import { childSchema, type Schema } from "../schema/schema.ts";
import { withoutNullFields } from "./json-merge.ts";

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
  const result: ValueMap = {};
  for (const [key, value] of Object.entries(deployed)) {
    const wanted = getKey(manifest, key);
    const before = previous && getKey(previous, key);
    if (wanted === undefined) {
      if (before === undefined && !dropsTheRest) setKey(result, key, value);
    } else if (wanted !== null) setKey(result, key, mergeField(before, wanted, value, childSchema(schema, key)));
  }
  for (const [key, value] of Object.entries(manifest)) {
    if (value !== null && !Object.hasOwn(deployed, key)) setKey(result, key, withoutNullFields(value));
  }
  return result;
}

function mergeField(previous: Value | undefined, manifest: Value, deployed: Value, schema: Schema | undefined): Value {
  const strategy = schema?.patchStrategy ?? "";
  if (isMap(manifest) && isMap(deployed) && strategy !== "replace") {
    return mergeStrategically(asMap(previous), manifest, deployed, schema, strategy.includes("retainKeys"));
  }
  if (schema && Array.isArray(manifest) && Array.isArray(deployed) && strategy.includes("merge")) {
    return mergeList(Array.isArray(previous) ? previous : [], manifest, deployed, schema);
  }
  return manifest;
}

function asMap(value: Value | undefined): ValueMap | undefined {
  return isMap(value) ? value : undefined;
}

/** The items that share one merge key. There is more than one for a repeated env name, or a port on TCP and UDP. */
interface Group {
  previous: readonly Value[];
  manifest: readonly Value[];
  deployed: readonly Value[];
  merged: readonly Value[];
  /** Its place in the deployed list, as the server's ordering sees it. */
  rank: number | undefined;
}

const NONE: readonly Value[] = [];

function mergeList(previous: Value[], manifest: Value[], deployed: Value[], schema: Schema): Value[] {
  if (deployed.length === 0) return manifest;
  const groups = new Map<Value, Group>();
  const enter = (side: "previous" | "manifest" | "deployed", item: Value): Group => {
    const value = schema.patchMergeKey && isMap(item) ? (getKey(item, schema.patchMergeKey) ?? null) : item;
    const key = typeof value === "object" ? canonicalJson(value) : value;
    let group = groups.get(key);
    if (!group) {
      group = { previous: NONE, manifest: NONE, deployed: NONE, merged: NONE, rank: undefined };
      groups.set(key, group);
    }
    if (group[side] === NONE) group[side] = [item];
    else (group[side] as Value[]).push(item);
    return group;
  };
  const deployedOrder = deployed.map((item) => enter("deployed", item));
  const manifestOrder = manifest.map((item) => enter("manifest", item));
  for (const item of previous) enter("previous", item);
  for (const group of groups.values()) group.merged = mergeGroup(group, schema);

  const hasSameOrder = deployed.length === manifest.length && deployedOrder.every((g, i) => g === manifestOrder[i]);
  // With nothing to send, kubectl sends no order either, and repeated keys stay apart.
  if (hasSameOrder && deployedOrder.every((group) => isEqual([...group.merged], [...group.deployed]))) return deployed;
  return inOrder(deployedOrder, manifestOrder, schema.patchMergeKey !== undefined);
}

function mergeGroup({ previous, manifest, deployed }: Group, schema: Schema): readonly Value[] {
  // A deletion names only the key, so it takes every item that has it.
  const kept = previous.length > manifest.length ? NONE : deployed;
  const [wanted] = manifest;
  if (wanted === undefined) return kept;
  if (!isMap(wanted)) return [wanted];
  const retainsKeys = schema.patchStrategy?.includes("retainKeys");
  let first = asMap(kept[0]);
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
  return first ? [first, ...kept.slice(1)] : kept;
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

/** The manifest's items in its order; each of the others goes before the first of them that it used to precede. */
function inOrder(deployed: readonly Group[], manifest: readonly Group[], hasMergeKey: boolean): Value[] {
  const ours = [...new Set(manifest)];
  // The server deletes and appends in place before it reads the old order, so new items fill the freed places.
  const remaining = hasMergeKey ? deployed.filter((group) => group.merged.length > 0) : deployed;
  [...remaining, ...ours.filter((group) => group.deployed.length === 0)]
    .slice(0, deployed.length)
    .forEach((group, i) => {
      group.rank ??= i;
    });
  const others = [...new Set(remaining)].filter((group) => group.manifest.length === 0);
  const result: Group[] = [];
  let next = 0;
  for (const group of ours) {
    for (let other = others[next]; other && (other.rank ?? 0) < (group.rank ?? -1); other = others[++next]) {
      result.push(other);
    }
    result.push(group);
  }
  return result.concat(others.slice(next)).flatMap((group) => group.merged);
}
