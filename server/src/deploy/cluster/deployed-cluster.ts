import { LIMIT_RANGES, QUOTAS } from "../../kubernetes/admission/cluster-objects.ts";
import type { ClusterList, ClusterResult, KindQuery } from "../../kubernetes/stage.ts";
import { type Identity, identityKey, identityOf } from "../../model/identity.ts";
import { listAt, mapAt, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import { type AnalysisContext, schemaOf } from "../context.ts";
import { asStored, type DeployedState, type Lookup } from "../deployed-state.ts";

/** `gap` is why the deployed state did not answer a query that it should have answered. */
export type WithGap<Result> = Result & { readonly gap?: string | undefined };

/** Some of what is known of a cluster. While its answer stays the same, a query gives the same object. */
export interface ClusterLayer {
  get(identity: Identity): WithGap<ClusterResult>;
  list(query: KindQuery): WithGap<ClusterList>;
  /** The object as it is deployed now. Asking in its manifest's `version` shares the request with its comparison. */
  deployed(identity: Identity, version: string): ValueMap | undefined;
}

export const NOT_KNOWN = { kind: "unavailable", reason: "Nothing says whether it exists." } as const;
const NONE_KNOWN: ClusterList = { objects: [], isComplete: false };

export const UNKNOWN_CLUSTER: ClusterLayer = {
  get: () => NOT_KNOWN,
  list: () => NONE_KNOWN,
  deployed: () => undefined,
};

export const listKey = ({ group, kind, namespace }: KindQuery) => `${group}/${kind}/${namespace}`;

const gapOf = (lookup: Lookup<unknown>) =>
  lookup.kind === "unavailable" && !lookup.isUnknowable ? lookup.reason : undefined;

/** The deployed state, as admission reads it. A query without an answer is made again, since a cluster's comes later. */
export class DeployedCluster implements ClusterLayer {
  private readonly results = new Map<string, WithGap<ClusterResult>>();
  private readonly lists = new Map<string, WithGap<ClusterList>>();

  constructor(
    private readonly state: DeployedState,
    private readonly context: AnalysisContext,
  ) {}

  get(identity: Identity): WithGap<ClusterResult> {
    const key = identityKey(identity);
    const known = this.results.get(key);
    if (known && known.kind !== "unavailable") return known;
    const lookup = this.state.lookup(identity);
    let result: WithGap<ClusterResult>;
    if (lookup.kind === "found") result = { kind: "found", found: this.asStored(lookup.found) };
    else if (lookup.kind === "notDeployed") result = this.isMissing(identity) ? lookup : NOT_KNOWN;
    else result = known?.reason === lookup.reason ? known : { ...lookup, gap: gapOf(lookup) };
    this.results.set(key, result);
    return result;
  }

  list(query: KindQuery): WithGap<ClusterList> {
    const key = listKey(query);
    const known = this.lists.get(key);
    if (known && known.gap === undefined) return known;
    const lookup = this.state.list(query);
    const gap = gapOf(lookup);
    if (known && known.gap === gap) return known;
    const result =
      lookup.kind === "found"
        ? { objects: lookup.found.map((each) => this.asStored(each)), isComplete: this.listsAll(query, lookup.found) }
        : { ...NONE_KNOWN, gap };
    this.lists.set(key, result);
    return result;
  }

  deployed(identity: Identity, version: string): ValueMap | undefined {
    const lookup = this.state.lookup(identity, version);
    return lookup.kind === "found" ? lookup.found : undefined;
  }

  /** Finding a schema may read every file, so that is spared where the object came from a server. */
  private asStored(object: ValueMap): ValueMap {
    return stringAt(object, "metadata", "uid") ? object : asStored(object, schemaOf(object, this.context));
  }

  /** A file from `kubectl get` may just leave a kind out, and a deploy tool's own state has only what that tool made. */
  private listsAll({ group, kind }: KindQuery, some: readonly ValueMap[] = []): boolean {
    const { state } = this;
    if (state.isComplete) return true;
    if (state.stored?.toolRecords?.length) return false;
    const all = some.length > 0 ? undefined : state.list({ group, kind });
    return !all || (all.kind === "found" && all.found.length > 0);
  }

  /** Whether an object that the state lacks is sure to be missing after the deploy. */
  private isMissing(identity: Identity): boolean {
    const { state, context } = this;
    if (!this.listsAll(identity)) return false;
    const user = state.isComplete ? undefined : usersIn(state).get(`${identity.kind}/${identity.name}`);
    // The lookup puts the object that shows the use into a snapshot.
    if (user && state.lookup(identityOf(user)).kind === "found") return false;
    return context.repository?.mayDeploy(identity) === false;
  }
}

/** Whether the state has, or may have, a policy or a webhook that could refuse an object in the namespace. */
export function mayHavePolicies(state: DeployedState, namespace: string): boolean {
  const home = state.lookup({ group: "", kind: "Namespace", namespace: "", name: namespace });
  const labels = Object.keys((home.kind === "found" && mapAt(home.found, "metadata", "labels")) || {});
  const admission = ["AdmissionPolicyBinding", "WebhookConfiguration"].flatMap((kind) =>
    ["Mutating", "Validating"].map((phase) => ({ group: "admissionregistration.k8s.io", kind: phase + kind })),
  );
  const lists = [{ ...LIMIT_RANGES, namespace }, { ...QUOTAS, namespace }, ...admission].map((query) =>
    state.list(query),
  );
  return (
    labels.some((key) => key.startsWith("pod-security.kubernetes.io/")) ||
    lists.some((list) => (list.kind === "found" ? list.found.length > 0 : gapOf(list) !== undefined))
  );
}

const SPECS = [["spec"], ["spec", "template", "spec"], ["spec", "jobTemplate", "spec", "template", "spec"]];
const CLASS_FIELDS = Object.entries({
  PriorityClass: "priorityClassName",
  RuntimeClass: "runtimeClassName",
  StorageClass: "storageClassName",
  IngressClass: "ingressClassName",
});

/** For each `Kind/name` of a namespace or a class, one deployed object that lives in it or uses it. */
const usersIn = perObject((state: DeployedState) => {
  const users = new Map<string, ValueMap>();
  for (const object of state.stored?.everything() ?? []) {
    users.set(`Namespace/${identityOf(object).namespace}`, object);
    const claims = listAt(object, "spec", "volumeClaimTemplates").map((claim) => valueAt(claim, ["spec"]));
    for (const spec of [...SPECS.map((path) => valueAt(object, path)), ...claims]) {
      for (const [kind, field] of CLASS_FIELDS) {
        const name = stringAt(spec, field);
        if (name) users.set(`${kind}/${name}`, object);
      }
    }
  }
  return users;
});
