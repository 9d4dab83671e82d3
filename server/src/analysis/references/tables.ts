import { groupOf } from "../../model/identity.ts";
import { remembered } from "../../model/remembered.ts";
import { asString, type ValueMap } from "../../model/value.ts";

/** The key of the tables in this folder: `apps/Deployment`, `/Service`. */
export function groupKindOf(object: ValueMap): string {
  return keysIn(asString(object.apiVersion) ?? "")(asString(object.kind) ?? "");
}

/** The same string each time, whose hash a table then has at hand. */
const keysIn = remembered((apiVersion) => remembered((kind) => `${groupOf(apiVersion)}/${kind}`));

/** The table's entry, which is made when first asked for. */
export function remember<Key, Entry>(
  table: { get(key: Key): Entry | undefined; set(key: Key, entry: Entry): unknown },
  key: Key,
  make: () => NoInfer<Entry>,
): Entry {
  let entry = table.get(key);
  if (entry === undefined) table.set(key, (entry = make()));
  return entry;
}
