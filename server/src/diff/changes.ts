import { LAST_APPLIED } from "../kubernetes/apply/applier.ts";
import { itemKey, listKeysOf } from "../kubernetes/apply/list-items.ts";
import { ownersOf, ownsAsLeaf } from "../kubernetes/apply/managed-fields.ts";
import { pathsInto } from "../kubernetes/apply/manifest-path.ts";
import { revealedSchema } from "../kubernetes/apply/without-schema.ts";
import { type CompareOptions, compareValues } from "../kubernetes/compare.ts";
import type { Prediction } from "../kubernetes/dry-run.ts";
import { childSchema, type KindSchema, type Schema } from "../kubernetes/schema/schema.ts";
import { asReadBack } from "../kubernetes/stored/index.ts";
import type { Change } from "../model/change.ts";
import { groupOf } from "../model/identity.ts";
import { type Path, startsWith } from "../model/path.ts";
import {
  childOf,
  getKey,
  isEqual,
  isMap,
  mapAt,
  numberAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../model/value.ts";
import { lostReach } from "./reach.ts";

const SERVER_METADATA = [
  "managedFields",
  "resourceVersion",
  "generation",
  "uid",
  "selfLink",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
];
const BOOKKEEPING_ANNOTATIONS = [LAST_APPLIED, "deprecated.daemonset.template.generation"];

function without(map: ValueMap, keys: readonly string[]): ValueMap {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

/** The object without its status, and without the metadata that the server and kubectl keep for themselves. */
export function withoutBookkeeping(object: ValueMap): ValueMap {
  const result = without(object, ["status"]);
  const written = mapAt(object, "metadata");
  if (!written) return result;
  const metadata = without(written, SERVER_METADATA);
  const annotations = mapAt(metadata, "annotations");
  if (annotations) {
    metadata.annotations = without(annotations, BOOKKEEPING_ANNOTATIONS);
    if (Object.keys(metadata.annotations).length === 0) delete metadata.annotations;
  }
  return { ...result, metadata };
}

/** A quick test that `withoutBookkeeping` gives equal objects. It may say no where they only mean the same. */
export function isSameContent(a: ValueMap, b: ValueMap): boolean {
  if (a === b) return true;
  return (
    isEqualBut(a, b, APART_AT_TOP) &&
    isEqualBut(a.metadata, b.metadata, APART_IN_METADATA) &&
    isEqualBut(annotationsOf(a), annotationsOf(b), APART_IN_ANNOTATIONS)
  );
}

const APART_AT_TOP = new Set(["status", "metadata"]);
const APART_IN_METADATA = new Set([...SERVER_METADATA, "annotations"]);
const APART_IN_ANNOTATIONS = new Set(BOOKKEEPING_ANNOTATIONS);

const annotationsOf = ({ metadata }: ValueMap) => childOf(metadata, "annotations") ?? {};

function isEqualBut(a: Value | undefined, b: Value | undefined, apart: ReadonlySet<string>): boolean {
  if (!isMap(a) || !isMap(b)) return false;
  for (const key in a) if (!apart.has(key) && !isEqual(a[key], getKey(b, key))) return false;
  for (const key in b) if (!Object.hasOwn(a, key) && !apart.has(key)) return false;
  return true;
}

/**
 * What the predicted apply changes in the deployed object, with what follows from each change. `immutablePaths` are the
 * immutable fields among them.
 */
export function resourceChanges(
  deployed: ValueMap,
  prediction: Prediction,
  schema: KindSchema | undefined,
  immutablePaths: readonly Path[] = [],
  options: CompareOptions = {},
): Change[] {
  const { stored, ownership, previous } = prediction;
  const root = schema?.root ?? revealedSchema([...ownership.ours, ...ownership.others]);
  // The API version is how an object was read, and so are the defaults that an older server did not have yet.
  const content = (object: ValueMap) =>
    without(withoutBookkeeping(schema?.isBuiltIn ? asReadBack(object, schema) : object), ["apiVersion"]);
  const toPrevious = previous && pathsInto(previous, stored, root);
  const wasOurValue = ({ path, before }: Change): boolean => {
    const there = toPrevious?.(path);
    return there?.length === path.length && isEqual(valueAt(previous, there), before);
  };
  return compareValues(content(deployed), content(stored), root, options).map((change, _, all) => {
    const consequences: string[] = [];
    if (immutablePaths.some((path) => startsWith(change.path, path) || startsWith(path, change.path))) {
      consequences.push("needs a re-create");
    } else if (restartsPods(stored, change.path)) consequences.push("restarts pods");
    else {
      const loss = lostReach(change, all, stored);
      if (loss) consequences.push(loss);
    }
    const managers = overwrittenManagers(change, prediction, root);
    if (managers.length > 0 && !wasOurValue(change)) {
      for (const name of managers) consequences.push(`overwrites a change made by ${name}`);
    }
    return consequences.length > 0 ? { ...change, consequences } : change;
  });
}

const ROLLING_KINDS = ["Deployment", "StatefulSet", "DaemonSet"];

export function restartsPods(stored: ValueMap, path: Path): boolean {
  return (
    startsWith(path, ["spec", "template"]) &&
    groupOf(stringAt(stored, "apiVersion") ?? "") === "apps" &&
    ROLLING_KINDS.includes(stringAt(stored, "kind") ?? "") &&
    valueAt(stored, ["spec", "paused"]) !== true &&
    numberAt(stored, "spec", "replicas") !== 0 &&
    stringAt(stored, "spec", "updateStrategy", "type") !== "OnDelete"
  );
}

/** These managers created the object, so they made no change that an apply could overwrite. */
const CREATORS = ["kubectl-create", "before-first-apply"];

function overwrittenManagers(change: Change, { stored, ownership }: Prediction, root: Schema): string[] {
  if (change.op === "add" || change.reorder) return [];
  let { ours, others } = ownership;
  let value: Value | undefined = stored;
  let schema: Schema | undefined = root;
  for (const [i, step] of change.path.entries()) {
    if (others.length === 0) return [];
    const keys = listKeysOf(schema);
    // An atomic list or map has one owner for all that is in it.
    if (typeof step === "number" ? !keys : schema?.mapType === "atomic" && others.every(ownsAsLeaf)) break;
    value = i === change.path.length - 1 ? change.before : valueAt(value, [step]);
    const element = typeof step === "number" && keys ? itemKey(value ?? null, keys) : `f:${step}`;
    [ours, others] = [ownersOf(ours, element), ownersOf(others, element)];
    schema = childSchema(schema, step);
  }
  // A value that we own too is the one that we applied.
  if (ours.some(ownsAsLeaf)) return [];
  return [...new Set(others.map(({ name }) => name))].filter((name) => !CREATORS.includes(name));
}
