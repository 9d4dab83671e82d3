import type { Path } from "../model/path.ts";
import type { ValueMap } from "../model/value.ts";
import { hasSameResult, type RecordedQuery, RecordedView } from "./admission/recorded-view.ts";
import { admit, mutate } from "./admission/stages.ts";
import { type ApplyMode, inferApplier, isOwnEntry, lastApplied } from "./apply/applier.ts";
import { managedEntries } from "./apply/managed-fields.ts";
import { pathsInto } from "./apply/manifest-path.ts";
import type { Ownership } from "./apply/server-side.ts";
import { applyDefaults, merge } from "./apply/stages.ts";
import { revealedSchema } from "./apply/without-schema.ts";
import { type ApplyRequest, type ClusterView, type Refusal, refuses, type Stage, type WriteRequest } from "./stage.ts";
import { validate } from "./validate.ts";

/** The API server's write path. `admission/plugins.ts` lists what `mutate` and `admit` run. */
export const STAGES: readonly Stage[] = [merge, applyDefaults, mutate, validate, admit];

/** What an apply would leave in the cluster, and what the server would say. */
export interface Prediction {
  /** The object that the server would store. Its status and bookkeeping are not predicted. */
  readonly stored: ValueMap;
  /** The findings of all stages, in their order. */
  readonly findings: readonly Refusal[];
  readonly mode: ApplyMode;
  readonly fieldManager: string;
  /** False where nothing records what was applied before, so that a field dropped from the manifest goes unseen. */
  readonly canSeeRemovals: boolean;
  /** Who owns the deployed object's fields. */
  readonly ownership: Ownership;
  /** The manifest applied before, if known. */
  readonly previous: ValueMap | undefined;
  /** The manifest's path for one of `stored`, or its nearest parent that the manifest has. */
  readonly manifestPath: (storedPath: Path) => Path;
}

export const NO_CLUSTER: ClusterView = {
  isEmpty: true,
  get: () => ({ kind: "unavailable", reason: "No deployed state was given." }),
  list: () => ({ objects: [], isComplete: false }),
  schemaOf: () => undefined,
  isDeclared: () => false,
};

export function dryRunOf(apply: ApplyRequest, cluster = NO_CLUSTER, stages = STAGES): Prediction {
  let request = writeRequestOf(apply);
  let findings: readonly Refusal[] = [];
  let canSeeRemovals = true;
  for (const stage of stages) {
    const result = stage(request, cluster);
    if (result.object !== request.object) request = { ...request, object: result.object };
    if (result.isMutated) request = { ...request, isMutated: true };
    if (result.isUnsent) request = { ...request, isUnsent: true };
    if (result.findings.length > 0) findings = findings.concat(result.findings);
    if (result.findings.some(refuses)) request = { ...request, isRefused: true };
    if (result.mayMissRemovals) canSeeRemovals = false;
  }
  const { manifest, object: stored, applier, ownership, previous, root } = request;
  const { mode, fieldManager } = applier;
  const manifestPath = pathsInto(manifest, stored, root);
  return { stored, findings, mode, fieldManager, canSeeRemovals, ownership, previous, manifestPath };
}

/** Merges and defaults only, for a caller that wants the object and not its validation. */
export function predictApply(apply: ApplyRequest): Prediction {
  return dryRunOf(apply, NO_CLUSTER, [merge, applyDefaults]);
}

const INPUTS = [
  "deployed",
  "schema",
  "mode",
  "fieldManager",
  "previous",
  "isPartial",
  "isSuccessor",
  "namespace",
  "mayExist",
] as const;

interface KeptRun {
  readonly request: ApplyRequest;
  readonly prediction: Prediction;
  readonly queries: readonly RecordedQuery[];
}

const dryRuns = new WeakMap<ValueMap, KeptRun>();

/** An edit leaves the values of a file's other documents as they were, so their dry runs are kept. */
export function cachedDryRunOf(request: ApplyRequest, cluster: ClusterView): Prediction {
  const last = dryRuns.get(request.manifest);
  const isSameRequest = last && INPUTS.every((input) => last.request[input] === request[input]);
  if (isSameRequest && last.queries.every((query) => hasSameResult(query, cluster))) return last.prediction;
  const recorded = new RecordedView(cluster);
  const prediction = dryRunOf(request, recorded);
  dryRuns.set(request.manifest, { request, prediction, queries: recorded.queries });
  return prediction;
}

export function writeRequestOf(apply: ApplyRequest): WriteRequest {
  const { manifest, deployed, schema, isPartial, isSuccessor, namespace, mayExist } = apply;
  const entries = managedEntries(deployed);
  const applier = inferApplier(deployed, entries, apply.mode, apply.fieldManager);
  const ownership = {
    ours: entries.filter((entry) => isOwnEntry(entry, applier)),
    others: entries.filter((entry) => !isOwnEntry(entry, applier)),
  };
  const previous = apply.previous ?? lastApplied(deployed);
  const root = schema?.root ?? revealedSchema(entries);
  return {
    manifest,
    deployed,
    schema,
    previous,
    isPartial,
    isSuccessor,
    namespace,
    mayExist,
    object: manifest,
    applier,
    ownership,
    root,
    isUnsent: false,
    isRefused: false,
    isMutated: false,
  };
}
