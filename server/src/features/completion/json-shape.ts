import { keyOfPointerToken } from "../../model/path.ts";
import { getKey, isMap, listAt, mapAt, stringAt, type Value, type ValueMap, valueAt } from "../../model/value.ts";
import { type Shape, unionOf } from "./shape.ts";

/** A JSON Schema, with its alternatives and the references that stay within it. */
export function jsonShape(root: Value | undefined, nodes: readonly (Value | undefined)[] = [root]): Shape | undefined {
  /** Each part once, however it is reached, and whether it applies for certain. */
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
  const child: Shape["child"] = (step) =>
    jsonShape(
      root,
      [...parts.keys()].map((part) => below(part, step)),
    );
  return union && { ...union, child };
}

function referredTo(root: Value | undefined, node: ValueMap): Value | undefined {
  const [base, ...steps] = stringAt(node, "$ref")?.split("/") ?? [];
  const path = steps.map(keyOfPointerToken);
  return base === "#" ? valueAt(root, path) : undefined;
}

function ownShape(node: ValueMap, isCertain: boolean): Shape {
  const constant = getKey(node, "const");
  const types = [node.type].flat().filter((type) => typeof type === "string");
  return {
    type: types.find((type) => type !== "null") ?? (node.properties ? "object" : undefined),
    default: node.default,
    choices: constant === undefined ? listAt(node, "enum") : [constant],
    required: isCertain ? listAt(node, "required").filter((key) => typeof key === "string") : [],
    isDeprecated: node.deprecated === true,
    description: () => stringAt(node, "description") ?? stringAt(node, "title"),
    keys: () => Object.keys(mapAt(node, "properties") ?? {}),
    child: () => undefined,
  };
}
