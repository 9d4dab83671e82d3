import type { DeletionPolicy } from "../../../deploy/deletion.ts";
import { annotationOf } from "../../../model/identity.ts";

const RESOURCE_POLICY = "helm.sh/resource-policy";
const keep = `${RESOURCE_POLICY}: keep`;

export const HELM_UPGRADE: DeletionPolicy = {
  deletes: (object) => annotationOf(object, RESOURCE_POLICY) !== "keep",
  cause: "Helm deletes what the chart no longer renders",
  keep,
};

export const HELM_UNINSTALL: DeletionPolicy = {
  // An uninstall spares an object with any resource policy, where an upgrade spares only `keep`.
  deletes: (object) => annotationOf(object, RESOURCE_POLICY) === undefined,
  cause: "the release is uninstalled",
  keep,
};
