import type { Path } from "../../model/path.ts";
import type { ValueMap } from "../../model/value.ts";
import type { KindSchema } from "../schema/schema.ts";
import type { ClusterView, Refusal, WriteRequest } from "../stage.ts";

/** A create or an update, as admission sees it. */
export interface AdmissionRequest {
  readonly group: string;
  readonly kind: string;
  /** Empty for a cluster-scoped object. Undefined where it is not known. */
  readonly namespace: string | undefined;
  /** In its stored form. It names its namespace only if the manifest or the deployed object does. */
  readonly object: ValueMap;
  /** Undefined for a create. */
  readonly oldObject: ValueMap | undefined;
  readonly schema: KindSchema | undefined;
  /** The user's apply. For a workload's pod, that of the workload. */
  readonly write: WriteRequest;
  /** The object is a pod that the workload in `write` would make. A controller sends it, and chooses its name. */
  readonly isFromTemplate: boolean;
  /** For such a pod, the one that the deployed workload would make. */
  readonly formerPod?: () => ValueMap | undefined;
}

/** A workload's pod template, before a pod is made from it. */
export interface PodTemplate {
  readonly namespace: string | undefined;
  readonly template: ValueMap;
  /** Its place in the workload. */
  readonly path: Path;
}

export interface Mutation {
  readonly object: ValueMap;
  readonly findings: readonly Refusal[];
  /** Asks for the built-in plugins to run again, and is then called with their result. */
  readonly reinvoke?: (object: ValueMap) => Mutation;
}

/**
 * One of the API server's admission plugins. Its findings' paths lead into the request's object: `stages.ts` moves them
 * to the manifest, and those of a workload's pod to the template.
 */
export interface Plugin {
  /** Whether it may act on pods of this template. Making a pod takes time, so none is made unless a plugin may. */
  mayActOnPods?(pods: PodTemplate, cluster: ClusterView): boolean;
  /** Undefined where it changes nothing and finds nothing. */
  mutate?(request: AdmissionRequest, cluster: ClusterView): Mutation | undefined;
  validate?(request: AdmissionRequest, cluster: ClusterView): readonly Refusal[];
}

export const NO_FINDINGS: readonly Refusal[] = [];

export function isCore({ group, kind }: AdmissionRequest, wanted: string): boolean {
  return kind === wanted && group === "";
}

/** The notice that a policy neither passed nor failed. A report has each such message once. */
export function unchecked(message: string, policy?: ValueMap): Refusal {
  return { code: "unchecked-policy", severity: "info", path: ["kind"], side: "key", message, policy };
}

export function namespaceNamed(name: string | undefined, cluster: ClusterView): ValueMap | undefined {
  const result = name ? cluster.get({ group: "", kind: "Namespace", namespace: "", name }) : undefined;
  return result?.kind === "found" ? result.found : undefined;
}
