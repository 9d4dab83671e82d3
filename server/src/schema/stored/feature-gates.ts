import { isMap, type Value } from "../../model/value.ts";
import { childSchema, type Schema } from "../schema.ts";

const DEVICE_REQUEST = ["tolerations", "capacity"];

/** Fields whose feature gate is off by default in 1.34. The server drops them without a word. */
export const GATED_FIELDS: Readonly<Record<string, readonly string[]>> = {
  "apps.v1.RollingUpdateStatefulSetStrategy": ["maxUnavailable"],
  "autoscaling.v2.HPAScalingRules": ["tolerance"],
  "core.v1.Container": ["restartPolicyRules"],
  "core.v1.EnvVarSource": ["fileKeyRef"],
  "core.v1.Lifecycle": ["stopSignal"],
  "core.v1.NodeSpec": ["configSource"],
  "core.v1.PodSpec": ["hostnameOverride"],
  "core.v1.Volume": ["image"],
  "core.v1.VolumeProjection": ["clusterTrustBundle", "podCertificate"],
  "resource.v1.DeviceClassSpec": ["extendedResourceName"],
  "resource.v1.DeviceConstraint": ["distinctAttribute"],
  "resource.v1.DeviceSubRequest": DEVICE_REQUEST,
  "resource.v1.ExactDeviceRequest": DEVICE_REQUEST,
  "storage.v1.CSIDriverSpec": ["nodeAllocatableUpdatePeriodSeconds"],
};

/** The names of the gated fields that a deployed object holds. The server goes on accepting those. */
export function gatedFieldsIn(
  value: Value | undefined,
  schema: Schema | undefined,
  found = new Set<string>(),
): Set<string> {
  if (!schema) return found;
  if (Array.isArray(value)) {
    for (const item of value) gatedFieldsIn(item, schema.items, found);
  } else if (isMap(value)) {
    for (const key of GATED_FIELDS[schema.typeName ?? ""] ?? []) if (key in value) found.add(key);
    for (const key in value) gatedFieldsIn(value[key], childSchema(schema, key), found);
  }
  return found;
}
