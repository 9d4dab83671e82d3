import { isMap, isOpaque } from "../../model/value.ts";
import type { Field } from "./field.ts";
import { compareQuantityFields } from "./quantities.ts";

type IsMutable = (field: Field) => boolean;

/** The server compares quantities by value: `1Gi` is `1073741824`. */
function isSameQuantity(field: Field): boolean {
  const { key, parent } = field;
  const isQuantity = /^(?:sizeLimit|divisor)$/.test(key) || /^(?:limits|requests|overhead)$/.test(parent?.key ?? "");
  return isQuantity && compareQuantityFields(field, field.deployed) === 0;
}

/** The top-most places at or below `field` that certainly differ from the deployed object. */
export function changesIn(field: Field, isMutable?: IsMutable): Field[] {
  const { value, old } = field;
  if (value === old || isOpaque(value) || isMutable?.(field)) return [];
  if (Array.isArray(value) && Array.isArray(old) && value.length === old.length) {
    return field.items().flatMap((item) => changesIn(item, isMutable));
  }
  if (isOpaque(old) || (!isMap(value) && !isMap(old))) return field.isChanged && !isSameQuantity(field) ? [field] : [];
  const entries = field.entriesAndRemoved();
  const changes = entries.flatMap((entry) => changesIn(entry, isMutable));
  if (isMap(value) && isMap(old)) return changes;
  // Adding or removing a struct is no change if it holds only mutable or unknown fields.
  return changes.length > 0 || entries.length === 0 ? [field] : [];
}

/**
 * Reports each change within an immutable part, of which `whole` is the name: "a Job's template". The deployed value
 * is not quoted, as it may be a secret.
 */
export function checkImmutable(field: Field, whole: string, isMutable?: IsMutable): void {
  for (const change of changesIn(field, isMutable)) {
    const verb = change.value === undefined ? "removed" : change.old === undefined ? "added" : "changed";
    const message = `${change.label} cannot be ${verb}: ${whole} is fixed once deployed. This needs a delete and a re-create.`;
    change.report("immutable-field", message);
  }
}
