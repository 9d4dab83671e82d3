import configSchema from "../../../../schemas/driftlens.schema.json";
import type { AnalysisContext } from "../../deploy/context.ts";
import type { Descriptions } from "../../kubernetes/schema/descriptions.ts";
import type { Value } from "../../model/value.ts";
import type { Chart } from "../../tools/helm/chart/chart.ts";
import { readsOf } from "../../tools/helm/reads/values-read.ts";
import { type OpenFile, resolutionOf, type ValueInTarget } from "../open-file.ts";
import { withBlockOpened } from "../patches.ts";
import { chartShape, readsShape } from "./chart-shape.ts";
import { type Cursor, cursorAt, type LineNode } from "./cursor.ts";
import { describeKey, itemSuggestion, keySuggestions, valueSuggestions } from "./fields.ts";
import { inJson, jsonCursorAt } from "./json.ts";
import { knownKinds, resourceSnippets, typeSuggestions } from "./kinds.ts";
import type { LastKnownLayers } from "./last-known-layers.ts";
import { nameSuggestions } from "./object-names.ts";
import { jsonShape, schemaShape, type Shape, shapeAt, unionOf } from "./shape.ts";
import type { Completion, Suggestion } from "./suggestion.ts";

interface CompletionSources {
  readonly descriptions: Descriptions;
  readonly layers: LastKnownLayers;
  /** The file is driftlens's own config. */
  readonly isConfig: boolean;
}

/** A document without `apiVersion` and `kind` is taken for a resource if it has no other keys than these. */
const RESOURCE_KEYS = new Set<string | number>(["apiVersion", "kind", "metadata", "spec"]);
const ANY_RESOURCE: Shape = { required: ["apiVersion", "kind"], keys: () => [], child: () => undefined };

const VALUES_PATH = /\.Values((?:\.\w+)*)\.(\w*)$/;
/** A template reaches any other key only with `index`. */
const FIELD_NAME = /^[A-Za-z_]\w*$/;

export function completeAt(open: OpenFile, offset: number, sources: CompletionSources): Completion | undefined {
  const { parsed, chart } = open;
  const action = chart && actionBefore(parsed.text, offset);
  if (action) return completeValuesPath(chart, action, parsed.text, offset);
  const isJson = /\.json$/i.test(parsed.file);
  const block = isJson ? undefined : withBlockOpened(parsed, offset);
  const cursor = isJson ? jsonCursorAt(parsed.text, offset) : cursorAt(block ?? parsed, offset);
  if (!cursor) return undefined;
  const { path } = cursor.owner;
  const values = sources.layers.at(open, offset, cursor);
  // A block is read as YAML only where it is known to hold a chart's values.
  if (block && values.length === 0) return undefined;
  const context = open.report.sources?.context;
  let suggestions: Suggestion[] = [];
  if (sources.isConfig) suggestions = suggest(shapeAt(jsonShape(configSchema as unknown as Value), path), cursor);
  else if (values.length > 0) suggestions = suggest(unionOf(values.map(inValues)), cursor);
  else if (context && (!isJson || mayBeJsonResource(cursor.root)))
    suggestions = inManifest(open, cursor, context, sources.descriptions);
  if (isJson) return { span: cursor.span, suggestions: suggestions.flatMap((each) => inJson(each, cursor)) };
  const gap = parsed.text[cursor.span.start - 1] === ":" ? " " : "";
  return { span: cursor.span, suggestions: suggestions.map((each) => ({ ...each, text: gap + each.text })) };
}

/** Most JSON files are not ours, so an empty one gets no suggestions. */
function mayBeJsonResource({ children }: LineNode): boolean {
  return children.has("apiVersion") || children.has("kind");
}

function suggest(shape: Shape | undefined, cursor: Cursor): Suggestion[] {
  const { wants, owner, renamed } = cursor;
  if (!shape) return [];
  if (wants === "value") return valueSuggestions(shape, owner.path);
  if (wants === "item") return [...keySuggestions(shape, cursor), ...valueSuggestions(shape, owner.path)];
  return shape.type === "array" && !renamed && !cursor.isInFlow
    ? [itemSuggestion(shape)]
    : keySuggestions(shape, cursor);
}

function inValues({ target, path }: ValueInTarget): Shape | undefined {
  return shapeAt(unionOf([chartShape(target.chart), readsShape(readsOf(resolutionOf(target)))]), path);
}

function inManifest(
  open: OpenFile,
  cursor: Cursor,
  context: AnalysisContext,
  descriptions: Descriptions,
): Suggestion[] {
  const { root, owner, wants } = cursor;
  const resource = resourceAround(owner, root);
  const path = owner.path.slice(resource.path.length);
  const lookup = context.schemas.find(resource.textOf("apiVersion"), resource.textOf("kind"));
  const keys = [...resource.children.keys()];
  const isTyped = resource.children.has("apiVersion") && resource.children.has("kind");
  if (!isTyped && !keys.every((key) => RESOURCE_KEYS.has(key))) return [];
  const [field] = path;
  if (wants === "value" && path.length === 1 && (field === "apiVersion" || field === "kind")) {
    return typeSuggestions(field, resource, knownKinds(context), descriptions);
  }
  if (lookup.kind === "found") {
    const shape = schemaShape(lookup.schema.root, descriptions);
    const names = wants === "value" ? nameSuggestions(owner, open.parsed) : [];
    const whole = unionOf([{ ...ANY_RESOURCE, required: ["metadata"] }, shape]);
    return [...names, ...suggest(shapeAt(whole, path), cursor)];
  }
  if (path.length > 0 || !mayHoldResources(open)) return [];
  const isEmpty = keys.length === 0 && resource === root;
  return [...suggest(ANY_RESOURCE, cursor), ...(isEmpty ? resourceSnippets(knownKinds(context), descriptions) : [])];
}

/** The resource that holds `node`: the document itself, or an item of a `List`. */
function resourceAround(node: LineNode, root: LineNode): LineNode {
  const [key, index] = node.path;
  const isInList = root.textOf("kind").endsWith("List") && key === "items" && index !== undefined;
  return (isInList && root.children.get(key)?.children.get(index)) || root;
}

/** A file whose other documents are not Kubernetes resources belongs to another tool. */
function mayHoldResources({ parsed }: OpenFile): boolean {
  return /^(?:apiVersion|kind|metadata):/m.test(parsed.text) || !/^[^\s#].*:/m.test(parsed.text);
}

/** The text of the open template action, from its `{{` up to `offset`. */
function actionBefore(text: string, offset: number): string | undefined {
  const before = text.slice(0, offset);
  const start = before.lastIndexOf("{{");
  return start > before.lastIndexOf("}}") ? before.slice(start) : undefined;
}

/** Completes the next key of a `.Values.` path in a template. */
function completeValuesPath(chart: Chart, action: string, text: string, offset: number): Completion | undefined {
  const [, steps, word = ""] = VALUES_PATH.exec(action.slice(-1000)) ?? [];
  if (steps === undefined || /^\{\{-?\s*\/\*/.test(action)) return undefined;
  const path = steps.split(".").slice(1);
  const shape = shapeAt(chartShape(chart), path);
  if (!shape) return undefined;
  const tail = /^\w*/.exec(text.slice(offset))?.[0] ?? "";
  return {
    span: { start: offset - word.length, end: offset + tail.length },
    suggestions: [...shape.keys()].filter((key) => FIELD_NAME.test(key)).map((key) => describeKey(shape, key, path)),
  };
}
