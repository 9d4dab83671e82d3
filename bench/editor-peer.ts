import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtInKind } from "../server/src/schema/builtin.ts";

const SCHEMA_FILE = "deployment.schema";

/** yaml-language-server with its stores off and one local schema, so that it asks no network. Undefined if not on PATH. */
export function peerIn(folder) {
  const places = (process.env.PATH ?? "").split(delimiter).map((each) => join(each, "yaml-language-server"));
  const program = places.find((each) => existsSync(each));
  const off = { enable: false };
  const schemas = { [pathToFileURL(join(folder, SCHEMA_FILE)).href]: "*.yaml" };
  const yaml = { validate: true, schemaStore: off, kubernetesCRDStore: off, schemas };
  return program && { command: [program, "--stdio"], settings: { yaml } };
}

/** What the peer needs in its folder. */
export const peerFiles = () => ({
  [SCHEMA_FILE]: JSON.stringify(asJsonSchema(builtInKind("apps/v1", "Deployment").root)),
});

function asJsonSchema({ type, intOrString, properties, additionalProperties: rest, required, items }) {
  if (intOrString) return { type: ["string", "number"] };
  return {
    type,
    required,
    items: items && asJsonSchema(items),
    properties: properties && Object.fromEntries(Array.from(properties, ([key, each]) => [key, asJsonSchema(each)])),
    additionalProperties: typeof rest === "object" ? asJsonSchema(rest) : (rest ?? !properties),
  };
}
