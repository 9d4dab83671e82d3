import { groupOf } from "../../model/identity.ts";
import { stringAt, type ValueMap } from "../../model/value.ts";

/** The key of the tables in this folder: `apps/Deployment`, `/Service`. */
export function groupKindOf(object: ValueMap): string {
  return `${groupOf(stringAt(object, "apiVersion") ?? "")}/${stringAt(object, "kind") ?? ""}`;
}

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
