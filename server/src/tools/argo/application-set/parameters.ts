import type { Download } from "../../../model/download.ts";
import type { Location, Origin } from "../../../model/location.ts";
import { forEachNode } from "../../../model/nodes.ts";
import type { Path } from "../../../model/path.ts";
import {
  getKey,
  holdsOpaque,
  isMap,
  isOpaque,
  listAt,
  mapAt,
  setKey,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { once } from "../../../runtime/memoize.ts";
import { asStringMap, formatValue, isStringMap } from "../../helm/templates/evaluation/go-values.ts";
import { itemsOf, type Located } from "../../kustomize/layer.ts";

/** One set of parameters, from which one Application is made. */
export interface ParameterSet {
  /** Nested under `goTemplate`. Otherwise flat, with dotted names and only strings. */
  readonly values: ValueMap;
  /** Where the parameter of this dotted name is written, if anywhere. */
  readonly placeOf: (name: string) => Location | undefined;
  /** The element, or the generator's entry, that it comes from. */
  readonly start: () => Location;
}

/** Ends the expansion of a generator. */
export class Unexpanded extends Error {
  constructor(
    /** A sentence if Argo CD refuses. Otherwise it completes "…, because ". */
    message: string,
    readonly location: Location,
    readonly outcome: "refused" | "unknown",
    readonly needs?: Download,
  ) {
    super(message);
  }
}

/** Each leaf under its dotted name, with its path. A list's index is a step like any other. */
function leavesOf(values: ValueMap): Map<string, { readonly value: Value; readonly path: Path }> {
  const leaves = new Map<string, { value: Value; path: Path }>();
  forEachNode(
    values,
    (value, path) => !isMap(value) && !Array.isArray(value) && leaves.set(path.join("."), { value, path }),
  );
  return leaves;
}

/** Go's flat form of nested values, in which every leaf is text. */
export function flattened(values: ValueMap): ValueMap {
  return Object.fromEntries(
    Array.from(leavesOf(values), ([name, { value }]) => [name, isOpaque(value) ? value : formatValue(value)]),
  );
}

/** Finds a parameter in the map that it was written in. */
export function placesIn(written: ValueMap, origin: Origin): ParameterSet["placeOf"] {
  const leaves = once(() => leavesOf(written));
  return (name) => {
    const path = leaves().get(name)?.path ?? name.split(".");
    return valueAt(written, path) === undefined ? undefined : origin(path, "value");
  };
}

/** Maps merge, and all else in `stronger` replaces. */
function overridden(weaker: ValueMap, stronger: ValueMap): ValueMap {
  const merged = { ...weaker };
  for (const [key, value] of Object.entries(stronger)) {
    const earlier = getKey(weaker, key);
    setKey(merged, key, isMap(earlier) && isMap(value) ? overridden(earlier, value) : value);
  }
  return isStringMap(weaker) ? asStringMap(merged) : merged;
}

export function combined(weaker: ParameterSet, stronger: ParameterSet, start: ParameterSet["start"]): ParameterSet {
  const placeOf = (name: string) => stronger.placeOf(name) ?? weaker.placeOf(name);
  return { values: overridden(weaker.values, stronger.values), placeOf, start };
}

/** What Argo CD calls a normalized name. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, "-")
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, "");
}

/** Whether labels pass a Kubernetes label selector. */
export function isSelected(selector: Located, labels: ValueMap): boolean {
  const labelAt = (key: string) => {
    const label = getKey(labels, key);
    if (!isOpaque(label) && !holdsOpaque(selector.value)) return label;
    throw new Unexpanded("its selector rests on a value that is not known", selector.origin([], "key"), "unknown");
  };
  return (
    Object.entries(mapAt(selector.value, "matchLabels") ?? {}).every(([key, value]) => labelAt(key) === value) &&
    itemsOf(selector, "matchExpressions").every(({ value, origin }) => {
      const [label, operator] = [labelAt(stringAt(value, "key") ?? ""), stringAt(value, "operator")];
      if (operator === "Exists" || operator === "DoesNotExist")
        return (label !== undefined) === (operator === "Exists");
      if (operator === "In" || operator === "NotIn")
        return listAt(value, "values").some((each) => each === label) === (operator === "In");
      throw new Unexpanded(
        "The operator must be In, NotIn, Exists or DoesNotExist.",
        origin(["operator"], "value"),
        "refused",
      );
    })
  );
}
