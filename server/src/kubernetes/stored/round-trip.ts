import { hasKeys, isMap, setKey, type Value, type ValueMap } from "../../model/value.ts";
import { perObject, remembered } from "../../runtime/memoize.ts";
import { isBase64 } from "../schema/formats/index.ts";
import { isStoredTime } from "../schema/formats/time.ts";
import { formatQuantity, parseQuantity, roundQuantityUp } from "../schema/quantity.ts";
import type { Schema } from "../schema/schema.ts";
import { defaultsOf } from "./defaults/index.ts";
import { type Defaults, type Draft, fill } from "./draft.ts";
import { dropGatedFields, GATED_FIELDS, type GatedField, type IsEnabled, stableTypeName } from "./feature-gates.ts";
import goFields from "./go-fields.json";

/**
 * What OpenAPI doesn't tell of the Go types, by group and type. `*field` is a pointer, which keeps a zero value;
 * `!field` is written even when unset. Any other scalar, list or map is omitted when empty, and any other struct is a
 * pointer. (An autoscaler's `policies` is a list, but there too the server tells empty from unset.)
 */
const GO_FIELDS: Readonly<Record<string, Readonly<Record<string, string>>>> = goFields;

interface NamedField {
  readonly key: string;
  readonly schema: Schema;
}

/** All that the round trip needs to know of one Go struct. */
interface StructLayout {
  readonly pointers: ReadonlySet<string>;
  /** Structs held by value: they exist, and get their defaults, even when the manifest leaves them out. */
  readonly inlineStructs: readonly NamedField[];
  readonly writtenScalars: readonly NamedField[];
  readonly defaults: Defaults[string] | undefined;
  readonly gatedFields: readonly GatedField[];
  /** The power of ten that maps of quantities are rounded up to: the core group's resource lists keep thousandths. */
  readonly finestInMaps: number;
}

function readLayout(schema: Schema): StructLayout {
  const typeName = stableTypeName(schema);
  const dot = typeName.lastIndexOf(".");
  const group = typeName.slice(0, dot);
  const name = typeName.slice(dot + 1);
  const fields = GO_FIELDS[group]?.[name]?.split(" ") ?? [];
  const marked = (mark: string) => fields.filter((field) => field.startsWith(mark)).map((field) => field.slice(1));
  const written = marked("!").flatMap((key) => {
    const child = schema.properties?.get(key);
    return child ? [{ key, schema: child }] : [];
  });
  return {
    pointers: new Set(marked("*")),
    inlineStructs: written.filter((field) => field.schema.properties),
    writtenScalars: written.filter((field) => !field.schema.properties),
    defaults: defaultsOf(group, name),
    gatedFields: GATED_FIELDS[typeName] ?? [],
    finestInMaps: group === "core.v1" ? -3 : FINEST,
  };
}

const layoutOf = perObject(readLayout);

const FINEST = -9;

/** Go's zero value for a field that is null or absent. */
function zeroOf(schema: Schema): Value {
  if (schema.typeName === "resource.Quantity") return "0";
  if (schema.typeName === "intstr.IntOrString") return 0;
  if (schema.properties) return {};
  if (schema.typeName !== undefined) return null;
  if (schema.type === "string") return "";
  if (schema.type === "boolean") return false;
  return schema.type === "integer" || schema.type === "number" ? 0 : null;
}

/** Whether `omitempty` leaves it out. A zero of the wrong type stays, for validation to refuse. */
function isEmpty(value: Value, schema: Schema): boolean {
  if (typeof value !== "object") return !value && schema.typeName === undefined && value === zeroOf(schema);
  if (Array.isArray(value)) return value.length === 0 && schema.items !== undefined;
  return typeof schema.additionalProperties === "object" && isMap(value) && !hasKeys(value);
}

/** Most leaves are stored as they are written. */
function isKept(value: Value, schema: Schema): boolean {
  if (typeof value === "object" || schema.typeName !== undefined) return false;
  return typeof value !== "string" || schema.format === undefined;
}

function storedValue(value: Value, schema: Schema, owner: Schema, isEnabled: IsEnabled): Value {
  if (isKept(value, schema)) return value;
  switch (schema.typeName) {
    case "resource.Quantity":
      return storedQuantity(value, FINEST);
    case "meta.v1.Time":
    case "meta.v1.MicroTime":
      return storedTime(value, schema.typeName === "meta.v1.MicroTime");
    case "apiextensions.v1.JSONSchemaPropsOrArray":
    case "apiextensions.v1.JSONSchemaPropsOrBool":
      // OpenAPI leaves these unions open; as a map, each is another schema like the one that holds it.
      return isMap(value) ? roundTrip(value, owner, isEnabled) : value;
    default:
  }
  if (typeof value !== "object") return schema.format === "byte" ? storedBytes(value) : value;
  const { items, additionalProperties: entries } = schema;
  if (Array.isArray(value)) {
    return items ? value.map((item) => storedValue(item ?? zeroOf(items), items, owner, isEnabled)) : value;
  }
  if (!isMap(value)) return value;
  if (schema.properties) return roundTrip(value, schema, isEnabled);
  if (typeof entries !== "object") return value;

  const map: ValueMap = {};
  for (const key in value) {
    const entry = value[key] ?? zeroOf(entries);
    const stored =
      entries.typeName === "resource.Quantity"
        ? storedQuantity(entry, layoutOf(owner).finestInMaps)
        : storedValue(entry, entries, owner, isEnabled);
    setKey(map, key, stored);
  }
  return map;
}

/**
 * A copy of `struct` as it is after decoding into its Go type, defaulting and encoding again. Inner structs are
 * finished before outer ones. Where Go would write a null, the field is left out.
 */
export function roundTrip(struct: ValueMap, schema: Schema, isEnabled: IsEnabled): Draft {
  const { pointers, inlineStructs, writtenScalars, defaults, gatedFields } = layoutOf(schema);
  const draft: Draft = {};
  for (const key in struct) {
    const value = struct[key] ?? null;
    const field = schema.properties?.get(key);
    if (!field) {
      setKey(draft, key, value);
    } else if (value && isKept(value, field)) {
      draft[key] = value;
    } else if (value !== null) {
      const stored = storedValue(value, field, schema, isEnabled);
      if (stored !== null && (!isEmpty(stored, field) || pointers.has(key))) draft[key] = stored;
    }
  }
  if (inlineStructs.length > 0) addInlineStructs(draft, inlineStructs, isEnabled);
  if (typeof defaults === "function") defaults(draft);
  else if (defaults) fill(draft, defaults);
  if (writtenScalars.length > 0) addZeros(draft, writtenScalars);
  if (gatedFields.length > 0) dropGatedFields(draft, gatedFields, isEnabled);
  return draft;
}

function addInlineStructs(draft: Draft, fields: readonly NamedField[], isEnabled: IsEnabled): void {
  for (const { key, schema } of fields) draft[key] ??= roundTrip({}, schema, isEnabled);
}

function addZeros(draft: Draft, fields: readonly NamedField[]): void {
  for (const { key, schema } of fields) draft[key] ??= zeroOf(schema);
}

// Go parses and prints the scalars below again. One that doesn't parse stays as it is, for validation to refuse.

/** `finest` is the power of ten to round up to. */
function storedQuantity(value: Value, finest: number): Value {
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") return value;
  const quantity = parseQuantity(value);
  if (!quantity) return value;
  return quantity.exponent >= finest ? spellingOf(String(value)) : formatQuantity(roundQuantityUp(quantity, finest));
}

const spellingOf = remembered((text) => {
  const quantity = parseQuantity(text);
  return quantity ? formatQuantity(quantity) : text;
});

const TIME = /^(\d{4}-\d\d-\d\d)T(?:[01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;

/** In UTC, to the second or the microsecond. Go's zero time is stored as null. */
function storedTime(value: Value, hasMicroseconds: boolean): Value {
  if (typeof value !== "string" || (!hasMicroseconds && isStoredTime(value))) return value;
  const [, day, fraction = ""] = TIME.exec(value) ?? [];
  if (day === undefined || (hasMicroseconds && fraction.length !== 7)) return value;
  const time = new Date(value.replace(fraction, ""));
  // JavaScript takes February 30 for a day in March.
  if (Number.isNaN(time.getTime()) || !new Date(day).toISOString().startsWith(day)) return value;
  const text = time.toISOString().replace(".000", hasMicroseconds ? fraction : "");
  return text === "0001-01-01T00:00:00Z" ? null : text;
}

/** Go's decoder skips line breaks, and ignores the spare bits of the last character. */
function storedBytes(value: Value): Value {
  if (typeof value !== "string") return value;
  const text = value.replace(/[\r\n]/g, "");
  if (!isBase64(text)) return value;
  return text.endsWith("=") ? text.slice(0, -4) + Buffer.from(text.slice(-4), "base64").toString("base64") : text;
}
