import { getKey, type ValueMap } from "../../model/value.ts";
import type { KindSchema } from "../schema.ts";

/** What kube-apiserver stores when handed `object`: a manifest on create, or an apply's merge over `deployed`. */
export function storedForm(object: ValueMap, kind: KindSchema, deployed: ValueMap | undefined): ValueMap {
  if (!kind.hasStatusSubresource) return object;
  const { status: _ignored, ...stored } = object;
  const status = deployed && getKey(deployed, "status");
  return status === undefined ? stored : { ...stored, status };
}
