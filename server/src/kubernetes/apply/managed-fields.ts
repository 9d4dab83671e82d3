import { escapedAsByGo } from "../../model/json.ts";
import {
  getKey,
  hasKeys,
  isMap,
  listAt,
  mapAt,
  setKey,
  stringAt,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { childSchema, type Schema } from "../schema/schema.ts";
import { itemKey, listKeysOf } from "./list-items.ts";

/** One entry of `metadata.managedFields`. */
export interface ManagedEntry extends Owner {
  readonly isApply: boolean;
  readonly isSubresource: boolean;
  readonly time: string;
}

/** A field manager, with what it owns at and below one node, in the FieldsV1 format. */
export interface Owner {
  readonly name: string;
  readonly fields: ValueMap;
}

export function managedEntries(object: ValueMap | undefined): ManagedEntry[] {
  return listAt(object, "metadata", "managedFields").flatMap((entry) => {
    const fields = mapAt(entry, "fieldsV1");
    if (!fields) return [];
    return {
      name: stringAt(entry, "manager") ?? "unknown",
      fields,
      isApply: stringAt(entry, "operation") === "Apply",
      isSubresource: Boolean(stringAt(entry, "subresource")),
      time: stringAt(entry, "time") ?? "",
    };
  });
}

/** The owners of anything at or below a child. `element` is `f:` and a map's key, or an item's key. */
export function ownersOf(owners: readonly Owner[], element: string): readonly Owner[] {
  if (owners.length === 0) return owners;
  const below: Owner[] = [];
  for (const { name, fields } of owners) {
    const child =
      getKey(fields, element) ?? (element.startsWith("f:") ? undefined : getKey(fields, escapedAsByGo(element)));
    if (isMap(child)) below.push({ name, fields: child });
  }
  return below;
}

/** Whether the manager owns the node as one value: a scalar, something atomic, or a map that it applied empty. */
export function ownsAsLeaf({ fields }: Owner): boolean {
  return !hasKeys(fields);
}

/** Whether the manager owns the node itself, not merely something inside it. */
export function ownsNode(owner: Owner): boolean {
  return Object.hasOwn(owner.fields, ".") || ownsAsLeaf(owner);
}

/** What applying `value` would make its manager own. */
export function fieldsOf(value: Value, schema: Schema | undefined): ValueMap {
  const fields: ValueMap = {};
  const keys = listKeysOf(schema);
  if (Array.isArray(value) && keys) {
    for (const item of value) setKey(fields, itemKey(item, keys), { ".": {}, ...fieldsOf(item, schema?.items) });
  } else if (isMap(value) && schema?.mapType !== "atomic") {
    for (const [key, item] of Object.entries(value)) {
      const below = fieldsOf(item, childSchema(schema, key));
      if (!schema?.properties?.has(key) && Object.keys(below).length > 0) below["."] = {};
      fields[`f:${key}`] = below;
    }
  }
  return fields;
}
