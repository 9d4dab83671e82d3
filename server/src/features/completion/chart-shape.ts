import type { Path } from "../../model/path.ts";
import { holdsSecret } from "../../model/secrets/places.ts";
import { isMap, isOpaque, type Value, valueAt } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import { parseGeneratedFile } from "../../syntax/parse.ts";
import { type Chart, subchartsOf } from "../../tools/helm/chart/chart.ts";
import { secretValuesOf } from "../../tools/helm/reads/secret-data.ts";
import type { Reads } from "../../tools/helm/reads/values-read.ts";
import { commentOn } from "../values-comments.ts";
import { jsonShape, type Shape, unionOf } from "./shape.ts";

/** The shape of a chart's values, from the defaults and schemas of the chart and all its subcharts, enabled or not. */
export function chartShape(chart: Chart): Shape | undefined {
  const subcharts = new Map(subchartsOf(chart).map(({ name, chart: sub }) => [name, chartShape(sub)]));
  const globals = unionOf([...subcharts.values()].map((shape) => shape?.child("global")));
  const below: Shape = {
    type: "object",
    keys: () => [...subcharts.keys(), ...(globals ? ["global"] : [])],
    child: (step) => (step === "global" ? globals : subcharts.get(String(step))),
  };
  return withoutDefaulted(unionOf([defaultsShape(chart, []), schemaOf(chart), below]));
}

const schemaOf = perObject(
  ({ schema }: Chart) => schema && jsonShape(parseGeneratedFile(schema.file, schema.text() ?? "").documents[0]?.value),
);

function typeOf(value: Value): string | undefined {
  if (value === null || isOpaque(value)) return undefined;
  return Array.isArray(value) ? "array" : typeof value === "bigint" ? "number" : typeof value;
}

function defaultsShape(chart: Chart, path: Path): Shape | undefined {
  const root = chart.defaults.values;
  const value = valueAt(root, path);
  if (value === undefined) return undefined;
  const isSecret = () => holdsSecret(root, path) || secretValuesOf(chart)(path, value);
  const isItem = path.some((step) => typeof step === "number");
  return {
    type: typeOf(value),
    // Helm replaces a list whole, so its items show the structure but are not defaults.
    default: isItem || value === null ? undefined : isMap(value) ? {} : isSecret() ? undefined : value,
    description: () => (path.length > 0 ? commentOn(chart, path) : undefined),
    keys: () => (isMap(value) ? Object.keys(value) : []),
    child: (step) => defaultsShape(chart, [...path, typeof step === "number" ? 0 : step]),
  };
}

/** Helm validates the merged values, so a required key that has a default need not be written. */
function withoutDefaulted(shape: Shape | undefined): Shape | undefined {
  if (!shape) return undefined;
  const required = shape.required?.filter((key) => shape.child(key)?.default === undefined);
  return { ...shape, required, child: (step) => withoutDefaulted(shape.child(step)) };
}

/** The keys that templates read by name, including those without a default. */
export function readsShape(reads: Reads): Shape {
  return {
    type: [...reads.names()].length > 0 ? "object" : undefined,
    keys: () => reads.names(),
    child(step) {
      const child = reads.child(step);
      return child && readsShape(child);
    },
  };
}
