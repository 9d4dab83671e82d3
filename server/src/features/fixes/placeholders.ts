import { type Schema, schemaAt } from "../../kubernetes/schema/schema.ts";
import { type Path, startsWith } from "../../model/path.ts";
import { isMap, stringAt, type Value } from "../../model/value.ts";
import { chartShape } from "../completion/chart-shape.ts";
import { type Shape, shapeAt } from "../completion/shape.ts";
import { layersInDocument, type OpenFile } from "../open-file.ts";
import type { Draft } from "./draft.ts";

/** The API server treats an empty string as missing. This text is also valid as a name. */
const PLACEHOLDER_TEXT = "change-me";
const MAX_DEPTH = 8;

/** A placeholder for the missing field at `path`, chosen by its schema. */
export function placeholderAt(open: OpenFile, draft: Draft, path: Path): Value {
  for (const { target, prefix } of layersInDocument(open, draft.document)) {
    if (path.length > prefix.length && startsWith(path, prefix))
      return ofShape(shapeAt(chartShape(target.chart), path.slice(prefix.length)), 0);
  }
  const start = path[0] === "items" && typeof path[1] === "number" ? 2 : 0;
  const [apiVersion = "", kind = ""] = ["apiVersion", "kind"].map((key) =>
    stringAt(draft.at(path.slice(0, start)), key),
  );
  const known = open.report.sources?.context.schemas.find(apiVersion, kind);
  return ofSchema(known?.kind === "found" ? schemaAt(known.schema.root, path.slice(start)) : undefined, 0);
}

function ofSchema(schema: Schema | undefined, depth: number): Value {
  const given = schema?.enum?.[0] ?? schema?.default;
  if (given && typeof given !== "object") return given;
  if (schema?.intOrString || schema?.typeName === "resource.Quantity") return 1;
  if (schema?.type === "array") return depth < MAX_DEPTH ? [ofSchema(schema.items, depth + 1)] : [];
  if (schema?.type !== "object") return ofType(schema?.type, schema?.minimum, schema?.maximum);
  const required = depth < MAX_DEPTH ? (schema.required ?? []) : [];
  return Object.fromEntries(required.map((key) => [key, ofSchema(schema.properties?.get(key), depth + 1)]));
}

function ofShape(shape: Shape | undefined, depth: number): Value {
  const given = shape?.choices?.[0] ?? shape?.default ?? null;
  if (given !== null && !isMap(given)) return given;
  if (shape?.type === "array") return [];
  if (shape?.type !== "object") return ofType(shape?.type, shape?.minimum, shape?.maximum);
  const required = depth < MAX_DEPTH ? (shape.required ?? []) : [];
  return Object.fromEntries(required.map((key) => [key, ofShape(shape.child(key), depth + 1)]));
}

function ofType(type: string | undefined, least = 1, most = Infinity): Value {
  if (type === "integer" || type === "number") return Math.min(Math.max(least, 1), most);
  return type === "boolean" ? false : PLACEHOLDER_TEXT;
}
