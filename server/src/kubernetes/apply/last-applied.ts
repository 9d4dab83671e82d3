import { canonicalJson, escapedAsByGo } from "../../model/json.ts";
import { mapAt, type ValueMap, withValueAt } from "../../model/value.ts";
import { inNamespace, LAST_APPLIED } from "./applier.ts";

/** A manifest as a client-side apply records it. `namespace` is empty for a kind that has none. */
export function asRecorded(manifest: ValueMap, namespace: string): ValueMap {
  const { [LAST_APPLIED]: _former, ...annotations } = mapAt(manifest, "metadata", "annotations") ?? {};
  return withValueAt(inNamespace(manifest, namespace), ["metadata", "annotations"], annotations);
}

/** The annotation that a client-side apply writes. */
export function lastAppliedText(manifest: ValueMap, namespace: string): string {
  return `${escapedAsByGo(canonicalJson(asRecorded(manifest, namespace)))}\n`;
}
