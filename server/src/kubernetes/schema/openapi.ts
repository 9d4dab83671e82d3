import { isMap, isOpaque, listAt, mapAt, numberAt, stringAt, type Value, type ValueMap } from "../../model/value.ts";
import { builtInPack } from "./builtin.ts";
import { type CelRule, LazyProperties, type Schema, schemaNode } from "./schema.ts";

const TYPES = ["object", "array", "string", "integer", "number", "boolean"] as const;
const ANYTHING: ValueMap = { "x-kubernetes-preserve-unknown-fields": true, nullable: true };

/** A CRD's `openAPIV3Schema` as nodes. A keyword of the wrong type counts as absent. */
export function resourceSchema(openApi: ValueMap): Schema {
  return readNode(openApi, true);
}

/** A structural schema of anything but a resource. */
export function structuralSchema(openApi: ValueMap): Schema {
  return readNode(openApi);
}

function readNode(source: Value | undefined, isRoot = false): Schema {
  const node = isMap(source) ? source : ANYTHING;
  const flag = (keyword: string) => node[keyword] === true || undefined;
  const word = <Word extends string>(keyword: string, words: readonly Word[]) =>
    words.find((each) => each === node[keyword]);
  const list = <Item>(keyword: string, read: (item: Value) => Item | undefined) => {
    const items = listAt(node, keyword).map(read);
    return items.length > 0 ? items.filter((item) => item !== undefined) : undefined;
  };
  const text = (item: Value) => (typeof item === "string" ? item : undefined);
  const embeddedResource = flag("x-kubernetes-embedded-resource");
  const rest = node.additionalProperties ?? undefined;
  return schemaNode({
    type: word("type", TYPES),
    format: stringAt(node, "format"),
    description: stringAt(node, "description"),
    default: node.default ?? undefined,
    nullable: flag("nullable"),
    enum: list("enum", (item) => item),
    properties: readProperties(mapAt(node, "properties"), isRoot || embeddedResource === true),
    additionalProperties: rest === undefined || typeof rest === "boolean" ? rest : readNode(rest),
    required: list("required", text),
    minProperties: numberAt(node, "minProperties"),
    maxProperties: numberAt(node, "maxProperties"),
    items: node.items === undefined ? undefined : readNode(node.items),
    minItems: numberAt(node, "minItems"),
    maxItems: numberAt(node, "maxItems"),
    pattern: stringAt(node, "pattern"),
    minLength: numberAt(node, "minLength"),
    maxLength: numberAt(node, "maxLength"),
    minimum: numberAt(node, "minimum"),
    maximum: numberAt(node, "maximum"),
    exclusiveMinimum: flag("exclusiveMinimum"),
    exclusiveMaximum: flag("exclusiveMaximum"),
    multipleOf: numberAt(node, "multipleOf"),
    allOf: list("allOf", (item) => readNode(item)),
    anyOf: list("anyOf", (item) => readNode(item)),
    oneOf: list("oneOf", (item) => readNode(item)),
    not: isMap(node.not) ? readNode(node.not) : undefined,
    intOrString: flag("x-kubernetes-int-or-string"),
    preserveUnknownFields: flag("x-kubernetes-preserve-unknown-fields") ?? (isOpaque(node.properties) || undefined),
    embeddedResource,
    listType: word("x-kubernetes-list-type", ["atomic", "set", "map"]),
    listMapKeys: list("x-kubernetes-list-map-keys", text),
    mapType: word("x-kubernetes-map-type", ["atomic", "granular"]),
    validations: list("x-kubernetes-validations", readRule),
    holdsRules: holdsRules(node),
  });
}

const rulesHeld = new WeakMap<ValueMap, boolean>();

function holdsRules(node: Value | undefined): boolean {
  if (!isMap(node)) return false;
  if (node["x-kubernetes-validations"]) return true;
  const { properties, items, additionalProperties } = node;
  if (!isMap(properties)) return holdsRules(items) || holdsRules(additionalProperties);
  const result = rulesHeld.get(properties) ?? Object.values(properties).some(holdsRules);
  rulesHeld.set(properties, result);
  return result;
}

function readProperties(declared: ValueMap | undefined, isResource: boolean): Schema["properties"] {
  if (!declared && !isResource) return undefined;
  return new LazyProperties(() => {
    const properties = new Map(Object.entries(declared ?? {}).map(([name, field]) => [name, readNode(field)]));
    if (!isResource) return properties;
    for (const name of ["apiVersion", "kind"]) {
      if (!properties.has(name)) properties.set(name, builtInPack().type("string"));
    }
    return properties.set("metadata", objectMeta(properties.get("metadata")));
  });
}

/** The server decodes a resource's metadata as ObjectMeta. What the CRD adds to that is the node's one `allOf`. */
function objectMeta(declared: Schema | undefined): Schema {
  const builtIn = builtInPack().type("meta.v1.ObjectMeta");
  if (!declared) return builtIn;
  const { validations, holdsRules } = declared;
  return schemaNode({ ...builtIn, default: declared.default, validations, holdsRules, allOf: [declared] });
}

function readRule(entry: Value): CelRule | undefined {
  const rule = stringAt(entry, "rule");
  if (rule === undefined || !isMap(entry)) return undefined;
  return {
    rule,
    message: stringAt(entry, "message"),
    messageExpression: stringAt(entry, "messageExpression"),
    fieldPath: stringAt(entry, "fieldPath"),
    optionalOldSelf: entry.optionalOldSelf === true,
  };
}
