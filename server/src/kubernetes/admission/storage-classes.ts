import { stringAt, type Value, valueAt, type ValueMap, withValueAt } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import type { ClusterView, Refusal } from "../stage.ts";
import { amountOf } from "./amounts.ts";
import { classNamed, defaultClassName, missingClass } from "./classes.ts";
import { STORAGE_CLASSES } from "./cluster-objects.ts";
import { isCore, NO_FINDINGS, type Plugin } from "./plugin.ts";

const CLASS = ["spec", "storageClassName"];
const SIZE = ["spec", "resources", "requests", "storage"];
const DEFAULT_MARKS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
];

/** The old annotation wins over the field. */
export function storageClassOf(claim: ValueMap): Value | undefined {
  return (
    valueAt(claim, ["metadata", "annotations", "volume.beta.kubernetes.io/storage-class"]) ?? valueAt(claim, CLASS)
  );
}

/** The plugins DefaultStorageClass and PersistentVolumeClaimResize. */
export const storageClasses: Plugin = {
  mutate(request, cluster) {
    const { object, oldObject } = request;
    if (!isCore(request, "PersistentVolumeClaim") || oldObject || storageClassOf(object) !== undefined)
      return undefined;
    const name = defaultClassName(STORAGE_CLASSES, DEFAULT_MARKS, cluster);
    return name === undefined ? undefined : { object: withValueAt(object, CLASS, name), findings: NO_FINDINGS };
  },
  validate(request, cluster) {
    if (!isCore(request, "PersistentVolumeClaim")) return NO_FINDINGS;
    const { object, oldObject } = request;
    return oldObject ? resizeRefusals(object, oldObject, cluster) : unprovisioned(object, cluster);
  },
};

/** Validation refuses to resize a claim that is not bound. */
function resizeRefusals(claim: ValueMap, before: ValueMap, cluster: ClusterView): readonly Refusal[] {
  const [size, former] = [claim, before].map((each) => amountOf(valueAt(each, SIZE)));
  if (size === undefined || former === undefined || size <= former || stringAt(before, "status", "phase") !== "Bound") {
    return NO_FINDINGS;
  }
  const name = storageClassOf(claim) ?? "";
  if (typeof name !== "string") return NO_FINDINGS;
  const result = name ? classNamed(STORAGE_CLASSES, name, cluster) : undefined;
  const policy = result?.kind === "found" ? result.found : undefined;
  if (result?.kind === "unavailable" || policy?.allowVolumeExpansion) return NO_FINDINGS;
  const cause = policy
    ? `its StorageClass ${showValue(name)} lacks allowVolumeExpansion: true`
    : "it has no StorageClass in the cluster";
  return [
    {
      code: "class-refusal",
      message: `This claim cannot grow, because ${cause}. Keep its size, or move its data to a new claim.`,
      path: SIZE,
      side: "value",
      policy,
    },
  ];
}

/** The server accepts a class that does not exist. The claim then binds only to a volume that names the same one. */
function unprovisioned(claim: ValueMap, cluster: ClusterView): readonly Refusal[] {
  const name = stringAt(claim, ...CLASS);
  if (!name || name !== storageClassOf(claim) || valueAt(claim, ["spec", "volumeName"])) return NO_FINDINGS;
  if (classNamed(STORAGE_CLASSES, name, cluster).kind !== "notDeployed") return NO_FINDINGS;
  const volumes = cluster.list({ group: "", kind: "PersistentVolume" }).objects;
  if (volumes.some((volume) => storageClassOf(volume) === name)) return NO_FINDINGS;
  return [{ ...missingClass(STORAGE_CLASSES, name, CLASS, cluster), code: "missing-reference", severity: "warning" }];
}
