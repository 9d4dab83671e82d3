import type { Finding } from "../model/finding.ts";
import type { Identity } from "../model/identity.ts";
import { say } from "../model/message.ts";
import type { Path } from "../model/path.ts";
import type { ValueMap } from "../model/value.ts";
import type { Applier, ApplyMode } from "./apply/applier.ts";
import type { Ownership } from "./apply/server-side.ts";
import type { KindSchema, Schema } from "./schema/schema.ts";

export interface ApplyRequest {
  readonly manifest: ValueMap;
  /** Undefined for a create. */
  readonly deployed: ValueMap | undefined;
  readonly schema: KindSchema | undefined;
  readonly mode?: ApplyMode | undefined;
  readonly fieldManager?: string | undefined;
  /** The manifest applied before, where the caller knows it. It stands in for the last-applied annotation. */
  readonly previous?: ValueMap | undefined;
  /** The manifest is a patch, so only the fields that it has are validated. */
  readonly isPartial?: boolean;
  /** The manifest replaces the deployed object under another name, so no update rule applies. */
  readonly isSuccessor?: boolean;
  /** The namespace that it is applied to, if the manifest names none. */
  readonly namespace?: string;
  /** The deployed state could not say whether the object exists, so what seems a create may be an update. */
  readonly mayExist?: boolean;
}

/** An apply on its way through the server, with what the request left open inferred from the deployed object. */
export interface WriteRequest extends ApplyRequest {
  /** The object as the earlier stages left it. The first stage gets the manifest. */
  readonly object: ValueMap;
  readonly applier: Applier;
  readonly ownership: Ownership;
  /** The kind's schema or, without one, what `managedFields` reveal of it. */
  readonly root: Schema;
  /** The patch of a client-side apply is empty, so the server never sees it. */
  readonly isUnsent: boolean;
  /** An earlier stage has refused it. */
  readonly isRefused: boolean;
  /** Admission has changed the object, so validating the manifest does not tell what the server would say. */
  readonly isMutated?: boolean;
}

/** "Could not ask" is a different result from "not there". `notDeployed` is given only where that is proven. */
export type ClusterResult =
  | { readonly kind: "found"; readonly found: ValueMap }
  | { readonly kind: "notDeployed" }
  | { readonly kind: "unavailable"; readonly reason: string };

export interface KindQuery {
  readonly group: string;
  readonly kind: string;
  /** By default, all. */
  readonly namespace?: string;
}

export interface ClusterList {
  readonly objects: readonly ValueMap[];
  /** The cluster is known to have no others. */
  readonly isComplete: boolean;
}

/**
 * The other objects in the cluster, in their stored form. The same query gives the same object each time, so a result can
 * key a WeakMap. A stage need not report what could not be read: the view's maker says that once.
 */
export interface ClusterView {
  /** It knows of no object at all, so admission is skipped. */
  readonly isEmpty: boolean;
  get(identity: Identity): ClusterResult;
  list(query: KindQuery): ClusterList;
  schemaOf(apiVersion: string, kind: string): KindSchema | undefined;
  /** Whether this object of the view comes from the repository, so that no controller has seen it in this form. */
  isDeclared(object: ValueMap): boolean;
}

/** A finding whose `path` is the manifest's. */
export interface Refusal extends Finding {
  /** The same place in the stored object, for what was found there. */
  readonly storedPath?: Path;
  /** For a finding about a workload's pod whose cause is outside the template, that place in the workload. */
  readonly workloadPath?: Path;
  /** The object of the `ClusterView` that refuses it. The finding links to it. */
  readonly policy?: ValueMap | undefined;
  /** The place in `policy` to link to. By default its name. */
  readonly policyPath?: Path;
  /** For the notice that a webhook would see the object, or only the pods that it makes. */
  readonly webhook?: { readonly isMutating: boolean; readonly isOfPods: boolean };
}

/** A stage's warnings and notices name their severity, even where it is their rule's own. All else is a refusal. */
export function refuses({ severity = "error" }: Finding): boolean {
  return severity === "error";
}

/** The server accepts a workload whose pods it would refuse, so for the workload that refusal is a warning. */
export function ofRefusedPods(finding: Refusal, kind: string): Refusal {
  if (!refuses(finding)) return finding;
  return { ...finding, severity: "warning", message: say`This ${kind}'s pods would be refused. ${finding.message}` };
}

export interface StageResult {
  /** The next stage's input. A stage returns a changed copy, and never edits the object that it got. */
  readonly object: ValueMap;
  readonly findings: readonly Refusal[];
  /** The stage could not tell whether a field was dropped from the manifest. */
  readonly mayMissRemovals?: boolean;
  readonly isUnsent?: boolean;
  readonly isMutated?: boolean;
}

/** One step of the API server's write path. `STAGES` in dry-run.ts lists them. */
export type Stage = (request: WriteRequest, cluster: ClusterView) => StageResult;
