import { canonicalJson, escapedAsByGo } from "../../model/json.ts";
import { mapAt, type ValueMap } from "../../model/value.ts";
import { LAST_APPLIED } from "./applier.ts";

/** A manifest as a client-side apply records it. `namespace` is empty for a kind that has none. */
export function asRecorded(manifest: ValueMap, namespace: string): ValueMap {
  const { namespace: _written, ...metadata } = mapAt(manifest, "metadata") ?? {};
  const { [LAST_APPLIED]: _former, ...annotations } = mapAt(metadata, "annotations") ?? {};
  return { ...manifest, metadata: { ...metadata, annotations, ...(namespace && { namespace }) } };
}

/** The annotation that a client-side apply writes. */
export function lastAppliedText(manifest: ValueMap, namespace: string): string {
  return `${escapedAsByGo(canonicalJson(asRecorded(manifest, namespace)))}\n`;
}
