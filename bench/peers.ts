import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function onPath(name) {
  const places = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return places.find((place) => existsSync(place));
}

/** One of our schemas as the strict JSON Schema that the peers take. */
export function asJsonSchema(schema) {
  const { type, intOrString, properties, additionalProperties: rest, required, items, pattern } = schema;
  if (intOrString) return { type: ["string", "number"] };
  if (!type || schema.preserveUnknownFields) return {};
  return {
    type,
    required,
    pattern,
    enum: schema.enum,
    items: items && asJsonSchema(items),
    properties: properties && Object.fromEntries(Array.from(properties, ([key, each]) => [key, asJsonSchema(each)])),
    additionalProperties: typeof rest === "object" ? asJsonSchema(rest) : (rest ?? !properties),
  };
}
