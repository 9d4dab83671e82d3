import { isEqual, isMap, isOpaque, type Value, type ValueMap } from "../../model/value.ts";
import { childSchema, type KindSchema, type Schema } from "../schema.ts";
import { assign, type Draft, mapsAt } from "./draft.ts";

/** A field of a struct, or of the struct or list items under `parent`. */
export type GatedField = readonly [key: string, parent?: string];

const DEVICE_REQUEST: GatedField[] = [["tolerations"], ["capacity"]];

/** Fields whose feature gate is off by default in 1.34. The server drops them without a word. */
export const GATED_FIELDS: Readonly<Record<string, readonly GatedField[]>> = {
  "apps.v1.RollingUpdateStatefulSetStrategy": [["maxUnavailable"]],
  "autoscaling.v2.HPAScalingRules": [["tolerance"]],
  "coordination.v1.LeaseSpec": [["preferredHolder"], ["strategy"]],
  "core.v1.Container": [["restartPolicyRules"], ["stopSignal", "lifecycle"]],
  "core.v1.EnvVarSource": [["fileKeyRef"]],
  "core.v1.NodeSpec": [["configSource"]],
  "core.v1.PodSpec": [
    ["hostnameOverride"],
    ["image", "volumes"],
    ["restartPolicy", "containers"],
    ["restartPolicy", "initContainers"],
  ],
  "core.v1.VolumeProjection": [["clusterTrustBundle"], ["podCertificate"]],
  "resource.v1.DeviceClassSpec": [["extendedResourceName"]],
  "resource.v1.DeviceConstraint": [["distinctAttribute"]],
  "resource.v1.DeviceSubRequest": DEVICE_REQUEST,
  "resource.v1.ExactDeviceRequest": DEVICE_REQUEST,
  "storage.v1.CSIDriverSpec": [["nodeAllocatableUpdatePeriodSeconds"]],
};

/** The structs that use a gated field. */
function holdersOf(struct: ValueMap, [key, parent]: GatedField): ValueMap[] {
  const holders = parent === undefined ? [struct] : [struct[parent]].flat().filter(isMap);
  // Sidecars are older than the gate on a container's other restart policies.
  const mayBeSidecar = (policy: Value | undefined) =>
    parent === "initContainers" && (policy === "Always" || isOpaque(policy));
  return holders.filter((holder) => key in holder && !mayBeSidecar(holder[key]));
}

/** An image volume goes whole, and takes its mounts with it. */
function dropVolumes(podSpec: Draft, volumes: readonly ValueMap[]): void {
  const names = new Set(volumes.map((volume) => volume.name));
  const dropFrom = (holder: Draft, key: string) => {
    const list = holder[key];
    if (!Array.isArray(list)) return;
    const kept = list.filter((item) => !isMap(item) || !names.has(item.name));
    assign(holder, key, kept.length > 0 ? kept : undefined);
  };
  dropFrom(podSpec, "volumes");
  for (const key of ["containers", "initContainers", "ephemeralContainers"]) {
    for (const container of mapsAt(podSpec, key)) dropFrom(container, "volumeMounts");
  }
}

/** Whether the cluster accepts a gated field. */
export type IsEnabled = (key: string) => boolean;

export function dropGatedFields(draft: Draft, fields: readonly GatedField[], isEnabled: IsEnabled): void {
  for (const field of fields) {
    const [key, parent] = field;
    if (draft[parent ?? key] === undefined) continue;
    const holders = holdersOf(draft, field);
    if (holders.length === 0 || isEnabled(key)) continue;
    for (const holder of holders) delete holder[key];
    if (parent === "volumes") dropVolumes(draft, holders);
    if (parent === "lifecycle" && isEqual(draft.lifecycle, {})) delete draft.lifecycle;
  }
}

function collectFields(value: Value | undefined, schema: Schema | undefined, found: Set<string>): void {
  if (!schema) return;
  if (Array.isArray(value)) {
    for (const item of value) collectFields(item, schema.items, found);
  } else if (isMap(value)) {
    for (const field of GATED_FIELDS[schema.typeName ?? ""] ?? []) {
      if (holdersOf(value, field).length > 0) found.add(field[0]);
    }
    for (const key in value) collectFields(value[key], childSchema(schema, key), found);
  }
}

/** The server goes on accepting a gated field that the deployed object holds. */
export function featuresOf(kind: KindSchema, deployed: ValueMap | undefined): IsEnabled {
  let inUse: Set<string> | undefined;
  return (key) => {
    // The server applies this gate to claims, but not to their templates.
    if (key === "tolerations" && kind.kind === "ResourceClaimTemplate") return true;
    if (!inUse) collectFields(deployed, kind.root, (inUse = new Set()));
    return inUse.has(key);
  };
}
