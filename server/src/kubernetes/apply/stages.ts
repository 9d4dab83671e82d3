import { isEqual, isMap, valueAt, type ValueMap } from "../../model/value.ts";
import type { KindSchema } from "../schema/schema.ts";
import type { StageResult, WriteRequest } from "../stage.ts";
import { storedForm } from "../stored/index.ts";
import { asSent, LAST_APPLIED } from "./applier.ts";
import { mergeAsJson, mergeEditsAsJson } from "./json-merge.ts";
import { asRecorded } from "./last-applied.ts";
import { fieldsOf } from "./managed-fields.ts";
import { pathsInto } from "./manifest-path.ts";
import { conflictFinding, manifestRefusals, nullRefusals } from "./server-side-findings.ts";
import { applyServerSide } from "./server-side.ts";
import { mergeStrategically } from "./strategic-merge.ts";
import { withLikelyDefaults } from "./without-schema.ts";

/** Merges the manifest into the deployed object, as the client or the server would. */
export function merge(request: WriteRequest): StageResult {
  return request.applier.mode === "client" ? clientSide(request) : serverSide(request);
}

/** Brings the merged object into the form that the server stores. Without a schema, the defaults are guessed. */
export function applyDefaults({ object, deployed, schema, previous, applier, root }: WriteRequest): StageResult {
  if (schema) {
    const isStored = object === deployed && isFromServer(deployed);
    return { object: isStored ? object : storedForm(object, schema, deployed), findings: [] };
  }
  if (!deployed) return { object, findings: [] };
  const likely = withLikelyDefaults(object, deployed, previous, root, applier.mode === "client");
  return { object: likely.object, findings: [], mayMissRemovals: likely.isGuess };
}

/** An object from the server is in its stored form already, and an apply that edits nothing leaves it so. */
function isFromServer({ metadata }: ValueMap): boolean {
  return isMap(metadata) && metadata.uid !== undefined && metadata.resourceVersion !== undefined;
}

function clientSide(request: WriteRequest): StageResult {
  const { manifest, deployed, schema, previous, applier, isSuccessor } = request;
  if (!deployed) return { object: manifest, findings: [] };
  const sent = asSent(manifest, deployed, applier);
  let merged: ValueMap;
  if (schema?.isBuiltIn && !isUnknownToKubectl(schema))
    merged = mergeStrategically(previous, sent, deployed, schema.root);
  else if (previous && applier.tool.isHelm) merged = mergeEditsAsJson(previous, sent, deployed);
  else merged = mergeAsJson(previous, sent, deployed);
  // kubectl's patch also holds the last-applied annotation.
  const isUnsent = merged === deployed && !isSuccessor && (applier.tool.isHelm || isAsLastApplied(request));
  return { object: merged, findings: [], mayMissRemovals: previous === undefined, isUnsent };
}

/** Both manifests name the same object, so the namespace is left out of the comparison. */
function isAsLastApplied({ manifest, deployed, previous }: WriteRequest): boolean {
  if (!previous || valueAt(deployed, ["metadata", "annotations", LAST_APPLIED]) === undefined) return false;
  return isEqual(asRecorded(previous, ""), asRecorded(manifest, ""));
}

/** These groups are served by the API server but are not in kubectl's own scheme, so it patches them as plain JSON. */
function isUnknownToKubectl({ apiVersion }: KindSchema): boolean {
  return apiVersion.startsWith("apiextensions.k8s.io/") || apiVersion.startsWith("apiregistration.k8s.io/");
}

function serverSide({ manifest, deployed, schema, previous, applier, root, ownership }: WriteRequest): StageResult {
  const hasRecord = ownership.ours.length + ownership.others.length > 0;
  // `kubectl get` leaves managedFields out unless asked. The previous manifest then says what the applier owns.
  const ours =
    !hasRecord && previous ? [{ name: applier.fieldManager, fields: fieldsOf(previous, root) }] : ownership.ours;
  const { merged, conflicts } = deployed
    ? applyServerSide(asSent(manifest, deployed, applier), deployed, root, { ...ownership, ours })
    : { merged: manifest, conflicts: [] };
  const toManifest = pathsInto(manifest, merged, root);
  const nulls = schema ? nullRefusals(merged, schema, (path) => valueAt(manifest, toManifest(path)) === null) : [];
  const findings = [
    ...manifestRefusals(manifest, schema),
    ...nulls.map((finding) => ({ ...finding, path: toManifest(finding.path) })),
    ...conflicts
      .filter(({ path }) => path[0] !== "status" || schema?.hasStatusSubresource === false)
      .map((conflict) => conflictFinding(conflict, applier.tool.forcesConflicts === true)),
  ];
  return { object: merged, findings, mayMissRemovals: deployed !== undefined && ours.length === 0 };
}
