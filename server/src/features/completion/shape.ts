import type { Descriptions } from "../../kubernetes/schema/descriptions.ts";
import { childSchema, type Schema } from "../../kubernetes/schema/schema.ts";
import { keysOfPointer, type Path, type Step } from "../../model/path.ts";
import {
  getKey,
  isMap,
  listAt,
  mapAt,
  numberAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../model/value.ts";

/** What may be written at one path, according to a schema, a chart's defaults or its templates. */
export interface Shape {
  readonly type?: string;
  readonly default?: Value;
  readonly choices?: readonly Value[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly required?: readonly string[];
  readonly isDeprecated?: boolean;
  description?(): string | undefined;
  keys(): Iterable<string>;
  child(step: Step): Shape | undefined;
}

export function shapeAt(root: Shape | undefined, path: Path): Shape | undefined {
  return path.reduce((shape, step) => shape?.child(step), root);
}

/** Allows what any of the shapes allows. Where they disagree, the earlier shape wins. */
export function unionOf(candidates: readonly (Shape | undefined)[]): Shape | undefined {
  const shapes = candidates.filter((shape) => shape !== undefined);
  if (shapes.length < 2) return shapes[0];
  return {
    type: shapes.find(({ type }) => type)?.type,
    default: shapes.find((shape) => shape.default !== undefined)?.default,
    choices: shapes.flatMap(({ choices = [] }) => choices),
    minimum: shapes.find(({ minimum }) => minimum !== undefined)?.minimum,
    maximum: shapes.find(({ maximum }) => maximum !== undefined)?.maximum,
    required: [...new Set(shapes.flatMap(({ required = [] }) => required))],
    isDeprecated: shapes.some(({ isDeprecated }) => isDeprecated),
    description: () => shapes.reduce<string | undefined>((found, shape) => found ?? shape.description?.(), undefined),
    keys: () => new Set(shapes.flatMap((shape) => [...shape.keys()])),
    child: (step) => unionOf(shapes.map((shape) => shape.child(step))),
  };
}

/** Kubernetes schemas mark a deprecated field only in its description. */
const DEPRECATED = /(?:^|[\n.] *)(?:Deprecated|DEPRECATED)\b|^(?:This field|\w+) is (?:a )?deprecated\b/;

export function schemaShape(schema: Schema, descriptions: Descriptions, description = schema.description): Shape {
  const hasDefault = (key: string) => schema.properties?.get(key)?.default !== undefined;
  return {
    type: schema.type,
    default: schema.default,
    choices: schema.enum,
    required: schema.typeName ? requiredOfBuiltIn(schema) : schema.required?.filter((key) => !hasDefault(key)),
    isDeprecated: DEPRECATED.test(description ?? ""),
    description: () => description,
    keys: () => schema.properties?.keys() ?? [],
    child(step) {
      const child = childSchema(schema, step);
      return child && schemaShape(child, descriptions, descriptions.at(schema, [step]));
    },
  };
}

/** OpenAPI marks these fields optional, but no workload runs without them. */
const NEEDED_IN_PRACTICE: Readonly<Record<string, readonly string[]>> = {
  "core.v1.Container": ["name", "image"],
  "core.v1.PodTemplateSpec": ["spec"],
  "batch.v1.JobTemplateSpec": ["spec"],
};

function requiredOfBuiltIn(schema: Schema): string[] {
  return [...new Set([...(NEEDED_IN_PRACTICE[schema.typeName ?? ""] ?? []), ...(schema.required ?? [])])];
}

/** The shape of a JSON Schema, following its alternatives and local `$ref`s. */
export function jsonShape(root: Value | undefined, nodes: readonly (Value | undefined)[] = [root]): Shape | undefined {
  /** Each subschema, and whether it always applies (`allOf`, `$ref`) or is one alternative. */
  const parts = new Map<ValueMap, boolean>();
  const gather = (node: Value | undefined, isCertain: boolean): void => {
    if (!isMap(node) || parts.has(node)) return;
    parts.set(node, isCertain);
    for (const part of [referredTo(root, node), ...listAt(node, "allOf")]) gather(part, isCertain);
    for (const part of [...listAt(node, "anyOf"), ...listAt(node, "oneOf"), node.then, node.else]) gather(part, false);
  };
  for (const node of nodes) gather(node, true);
  const union = unionOf([...parts].map(([part, isCertain]) => ownShape(part, isCertain)));
  const below = (part: ValueMap, step: string | number) =>
    typeof step === "number" ? part.items : (valueAt(part, ["properties", step]) ?? part.additionalProperties);
  const childNodes = (step: Step) => [...parts.keys()].map((part) => below(part, step));
  return union && { ...union, child: (step) => jsonShape(root, childNodes(step)) };
}

function referredTo(root: Value | undefined, node: ValueMap): Value | undefined {
  const ref = stringAt(node, "$ref") ?? "";
  return /^#(?:\/|$)/.test(ref) ? valueAt(root, keysOfPointer(ref.slice(1))) : undefined;
}

function ownShape(node: ValueMap, isCertain: boolean): Shape {
  const constant = getKey(node, "const");
  const types = [node.type].flat().filter((type) => typeof type === "string");
  return {
    type: types.find((type) => type !== "null") ?? (node.properties ? "object" : undefined),
    default: node.default,
    choices: constant === undefined ? listAt(node, "enum") : [constant],
    minimum: numberAt(node, "minimum"),
    maximum: numberAt(node, "maximum"),
    required: isCertain ? listAt(node, "required").filter((key) => typeof key === "string") : [],
    isDeprecated: node.deprecated === true,
    description: () => stringAt(node, "description") ?? stringAt(node, "title"),
    keys: () => Object.keys(mapAt(node, "properties") ?? {}),
    child: () => undefined,
  };
}
