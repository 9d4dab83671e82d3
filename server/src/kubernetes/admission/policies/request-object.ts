// A prediction leaves out what the client and the server add for their own use. A policy sees all of it.
import {
  copyOf,
  getKey,
  hasKeys,
  holdsOpaque,
  isMap,
  mapAt,
  Unknown,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { LAST_APPLIED, MANAGED_BY } from "../../apply/applier.ts";
import { lastAppliedText } from "../../apply/last-applied.ts";
import { LazyText, MaybeAbsent } from "../../cel/json-values.ts";
import { assign } from "../../stored/draft.ts";
import type { AdmissionRequest } from "../plugin.ts";

export type Phase = "mutating" | "validating";

const BY_SERVER = new Unknown("set by the server");
const MAYBE_BY_SERVER = new MaybeAbsent("set by the server");
const BY_TOOL = new Unknown("set by the deploy tool");
const MAYBE_BY_TOOL = new MaybeAbsent("set by the deploy tool");

/** A new built-in's status. That of the other kinds is left unknown. */
const NEW_STATUS = new Map<string, ValueMap>([
  ...["Deployment", "Job", "CronJob", "PersistentVolumeClaim", "ResourceQuota"].map((kind) => [kind, {}] as const),
  ...["Service", "Ingress"].map((kind) => [kind, { loadBalancer: {} }] as const),
  ["Namespace", { phase: "Active" }],
  ["Pod", { phase: "Pending", qosClass: BY_SERVER, conditions: MAYBE_BY_SERVER }],
  ["StatefulSet", { replicas: 0, availableReplicas: 0 }],
]);

/** `object` as it arrives at a policy. */
export function asReceived(object: ValueMap, request: AdmissionRequest, phase: Phase): ValueMap {
  const { namespace, oldObject, schema, kind, write, isFromTemplate } = request;
  if (!isMap(object.metadata)) return object;
  const received = copyOf(object);
  const metadata = (received.metadata = copyOf(object.metadata));
  if (namespace !== "") metadata.namespace = namespace ?? BY_TOOL;
  metadata.managedFields = BY_SERVER;
  if (!isFromTemplate) addToolMetadata(metadata, request);
  if (oldObject || phase === "validating") {
    metadata.uid ??= BY_SERVER;
    metadata.creationTimestamp ??= BY_SERVER;
    metadata.name ??= BY_SERVER;
    const counts = metadata.generation !== undefined || !schema?.isBuiltIn || /^(?:apps|batch)$/.test(request.group);
    metadata.generation = !counts ? MAYBE_BY_SERVER : oldObject || write.mayExist ? BY_SERVER : 1;
  } else if (isFromTemplate && write.manifest.kind !== "StatefulSet") {
    // The server makes up the name only after mutation.
    delete metadata.name;
  }
  if (oldObject) metadata.resourceVersion ??= BY_SERVER;
  if (schema?.isBuiltIn && schema.hasStatusSubresource) {
    const isNew = !oldObject && phase === "validating" && (isFromTemplate || !write.mayExist);
    received.status ??= (isNew ? NEW_STATUS.get(kind) : undefined) ?? BY_SERVER;
  }
  return received;
}

function addToolMetadata(metadata: ValueMap, { write, oldObject, namespace }: AdmissionRequest): void {
  const { tool, mode } = write.applier;
  const own = (field: string) => {
    const written = metadata[field] ?? {};
    return isMap(written) ? (metadata[field] = copyOf(written)) : {};
  };
  if (mode === "client" && !tool.isHelm) {
    const { manifest } = write;
    own("annotations")[LAST_APPLIED] = new LazyText(() =>
      namespace === undefined || holdsOpaque(manifest) ? undefined : lastAppliedText(manifest, namespace),
    );
  }
  // Helm and Flux always mark what they apply. With Argo CD and Pulumi that depends on their settings.
  const isCertain = tool.isHelm === true || tool.labels.some((key) => key === tool.marker);
  if (tool.marker === undefined || (oldObject && !isCertain)) return;
  for (const field of ["labels", "annotations"] as const) {
    if (tool[field].length === 0) continue;
    const map = own(field);
    for (const key of tool[field]) map[key] ??= isCertain ? BY_TOOL : MAYBE_BY_TOOL;
    if (tool.isHelm && field === "labels") map[MANAGED_BY] = "Helm";
  }
}

/** Takes from `mutated` what `asReceived` added to `object`. */
export function asPredicted(mutated: ValueMap, received: ValueMap, object: ValueMap): ValueMap {
  const restore = (path: readonly string[], keepsEdits: boolean): ValueMap => {
    const [now, sent, own] = [mutated, received, object].map((each) => mapAt(each, ...path));
    const restored = copyOf(now ?? {});
    for (const key in sent) {
      const before: Value | undefined = own && getKey(own, key);
      if (sent[key] !== before && (!keepsEdits || restored[key] === sent[key])) assign(restored, key, before);
    }
    return restored;
  };
  const result = restore([], false);
  const metadata = (result.metadata = restore(["metadata"], true));
  for (const field of ["labels", "annotations"]) {
    const path = ["metadata", field];
    const map = mapAt(mutated, ...path) && restore(path, true);
    if (map) assign(metadata, field, hasKeys(map) ? map : undefined);
    else assign(metadata, field, valueAt(mutated, path));
  }
  return result;
}
