import { hasKeys, stringAt, type ValueMap, withValueAt } from "../../model/value.ts";
import { asSent, inNamespace, isOwnEntry, LAST_APPLIED, MANAGED_BY } from "../apply/applier.ts";
import { mergePatchOf } from "../apply/json-merge.ts";
import { lastAppliedText } from "../apply/last-applied.ts";
import { managedEntries } from "../apply/managed-fields.ts";
import { merge } from "../apply/stages.ts";
import { writeRequestOf } from "../dry-run.ts";
import type { ApplyRequest, WriteRequest } from "../stage.ts";

/** The request by which a deploy writes one object. */
export interface Write {
  /** A POST, a server-side apply, or a JSON merge patch. */
  readonly verb: "create" | "apply" | "merge";
  readonly body: ValueMap;
  readonly fieldManager: string;
}

/** Undefined where the deploy would send nothing. `isReplace` says that the object is sent whole. */
export function writeOf(apply: ApplyRequest, namespace: string, isReplace: boolean): Write | undefined {
  const request = writeRequestOf({ ...apply, manifest: inNamespace(apply.manifest, namespace) });
  const { manifest, deployed, applier } = request;
  const { fieldManager } = applier;
  if (!deployed) return { verb: "create", body: withMarks(manifest, request), fieldManager };
  // A tool takes over another manager's fields by a write of its own, so then only our merge shows what the apply removes.
  const adopts = managedEntries(deployed).some(
    (entry) => isOwnEntry(entry, applier) && !(entry.isApply && entry.name === fieldManager),
  );
  if (applier.mode === "server" && !adopts && !isReplace)
    return { verb: "apply", body: withMarks(asSent(manifest, deployed, applier), request), fieldManager };
  const { object, isUnsent } = merge(request);
  if (isUnsent) return undefined;
  const body = mergePatchOf(deployed, withMarks(object, request));
  return hasKeys(body) || applier.mode === "server" ? { verb: "merge", body, fieldManager } : undefined;
}

/** Adds what the tool is known to put on every object, since a webhook may look for it. */
function withMarks(object: ValueMap, { manifest, applier: { tool, mode } }: WriteRequest): ValueMap {
  if (tool.isHelm) return withValueAt(object, ["metadata", "labels", MANAGED_BY], "Helm");
  if (mode === "server" || !tool.writesLastApplied) return object;
  const recorded = lastAppliedText(manifest, stringAt(manifest, "metadata", "namespace") ?? "");
  return withValueAt(object, ["metadata", "annotations", LAST_APPLIED], recorded);
}
