import { canonicalJson } from "../../../model/json.ts";
import {
  asString,
  holdsOpaque,
  isMap,
  listAt,
  mapAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { addToGroup, groupBy } from "../../../runtime/collections.ts";
import { perObject, remember } from "../../../runtime/memoize.ts";
import type { ClusterList, ClusterView } from "../../stage.ts";
import { PolicyExpression } from "./expression.ts";
import { type Matcher, matcherFor, type Resource } from "./matching.ts";

type PolicyKind = "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy";

export interface Validation {
  readonly expression: PolicyExpression;
  readonly message: string | undefined;
  readonly messageExpression: PolicyExpression | undefined;
}

export interface Patch {
  readonly isJsonPatch: boolean;
  readonly expression: PolicyExpression;
}

/** A validating or a mutating policy. */
export interface Policy {
  readonly object: ValueMap;
  readonly name: string;
  readonly ignoresFailures: boolean;
  readonly isReinvoked: boolean;
  /** Its text names a pod's volumes or their mounts. */
  readonly namesVolumes: boolean;
  readonly paramKind: { readonly apiVersion: string; readonly kind: string } | undefined;
  readonly variables: ReadonlyMap<string, PolicyExpression>;
  readonly conditions: readonly PolicyExpression[];
  readonly validations: readonly Validation[];
  readonly auditAnnotations: readonly PolicyExpression[];
  readonly patches: readonly Patch[];
}

export interface Binding {
  readonly object: ValueMap;
  readonly name: string;
  /** Undefined for a binding that only audits, and for that of a mutating policy. */
  readonly action: "Deny" | "Warn" | undefined;
  readonly paramRef: ValueMap | undefined;
}

/** A policy with one of its bindings, whose rules both name some resource. */
export interface Candidate {
  readonly policy: Policy;
  readonly binding: Binding;
  readonly matchesPolicy: Matcher;
  readonly matchesBinding: Matcher;
}

const readPolicy = perObject((object: ValueMap): Policy => {
  const spec = mapAt(object, "spec") ?? {};
  const expressionAt = (...path: (string | number)[]) => new PolicyExpression(valueAt(spec, path), ["spec", ...path]);
  const each = <Item>(list: string, read: (item: Value, index: number) => Item) => listAt(spec, list).map(read);
  const { paramKind } = spec;
  return {
    object,
    name: nameOf(object),
    ignoresFailures: spec.failurePolicy === "Ignore",
    isReinvoked: spec.reinvocationPolicy === "IfNeeded",
    namesVolumes: /\bvolume(?:s|Mounts)\b/.test(canonicalJson(spec)),
    paramKind: isMap(paramKind)
      ? { apiVersion: asString(paramKind.apiVersion) ?? "", kind: asString(paramKind.kind) ?? "" }
      : undefined,
    variables: new Map(
      each(
        "variables",
        (item, i) => [stringAt(item, "name") ?? "", expressionAt("variables", i, "expression")] as const,
      ),
    ),
    conditions: each("matchConditions", (_, i) => expressionAt("matchConditions", i, "expression")),
    validations: each("validations", (item, i) => ({
      expression: expressionAt("validations", i, "expression"),
      message: stringAt(item, "message")?.trim() || undefined,
      messageExpression: stringAt(item, "messageExpression")
        ? expressionAt("validations", i, "messageExpression")
        : undefined,
    })),
    auditAnnotations: each("auditAnnotations", (_, i) => expressionAt("auditAnnotations", i, "valueExpression")),
    patches: each("mutations", (item, i) => {
      const isJsonPatch = stringAt(item, "patchType") === "JSONPatch";
      return {
        isJsonPatch,
        expression: expressionAt("mutations", i, isJsonPatch ? "jsonPatch" : "applyConfiguration", "expression"),
      };
    }),
  };
});

function readBinding(object: ValueMap): Binding {
  const actions = listAt(object, "spec", "validationActions");
  const action = (["Deny", "Warn"] as const).find((each) => actions.includes(each));
  return { object, name: nameOf(object), action, paramRef: mapAt(object, "spec", "paramRef") };
}

function nameOf(object: ValueMap): string {
  return stringAt(object, "metadata", "name") ?? "";
}

/** The bound policies of one kind, in the order of their names. */
class PolicySet {
  private readonly bound: readonly { readonly policy: Policy; readonly binding: Binding }[];
  private readonly byPlural = new Map<string, { resource: Resource; candidates: readonly Candidate[] }[]>();

  constructor(policies: readonly ValueMap[], bindings: readonly ValueMap[]) {
    const byName = (a: ValueMap, b: ValueMap) => (nameOf(a) < nameOf(b) ? -1 : 1);
    const bindingsOf = groupBy(bindings.toSorted(byName), (binding) => stringAt(binding, "spec", "policyName"));
    this.bound = policies.toSorted(byName).flatMap((policy) =>
      (bindingsOf.get(nameOf(policy)) ?? []).map((each) => ({
        policy: readPolicy(policy),
        binding: readBinding(each),
      })),
    );
  }

  /** Rules are looked at once for each kind of request, so a policy costs nothing on the kinds that it leaves alone. */
  candidatesFor(resource: Resource): readonly Candidate[] {
    const known = this.byPlural.get(resource.plural)?.find((each) => isSameResource(each.resource, resource));
    if (known) return known.candidates;
    const candidates = this.matching(resource);
    addToGroup(this.byPlural, resource.plural, { resource, candidates });
    return candidates;
  }

  private matching(resource: Resource): Candidate[] {
    // The server exempts policies and their bindings, so that a bad policy can always be mended.
    if (resource.group === GROUP && /admissionpolic/.test(resource.plural)) return [];
    // Bindings that select alike share their matcher, so that a request runs it once.
    const matchers = new Map<unknown, Matcher | undefined>();
    return this.bound.flatMap(({ policy, binding }) => {
      const constraints = mapAt(policy.object, "spec", "matchConstraints");
      const matchesPolicy = listAt(constraints, "resourceRules").length > 0 && matcherFor(constraints, resource);
      if (!matchesPolicy) return [];
      const criteria = mapAt(binding.object, "spec", "matchResources");
      const key = holdsOpaque(criteria) ? criteria : canonicalJson(criteria ?? {});
      const matchesBinding = remember(matchers, key, () => matcherFor(criteria, resource));
      return matchesBinding ? [{ policy, binding, matchesPolicy, matchesBinding }] : [];
    });
  }
}

function isSameResource(a: Resource, b: Resource): boolean {
  return (
    a.group === b.group && a.version === b.version && a.isNamespaced === b.isNamespaced && a.operation === b.operation
  );
}

const GROUP = "admissionregistration.k8s.io";

const setOf = perObject((policies: ClusterList) =>
  perObject((bindings: ClusterList) => new PolicySet(policies.objects, bindings.objects)),
);

const readerOf = (kind: PolicyKind) =>
  perObject((cluster: ClusterView) => {
    const policies = cluster.list({ group: GROUP, kind });
    if (policies.objects.length === 0) return undefined;
    return setOf(policies)(cluster.list({ group: GROUP, kind: `${kind}Binding` }));
  });

const READERS = {
  MutatingAdmissionPolicy: readerOf("MutatingAdmissionPolicy"),
  ValidatingAdmissionPolicy: readerOf("ValidatingAdmissionPolicy"),
};

/** Undefined where the cluster has no policy of the kind. */
export function policiesIn(cluster: ClusterView, kind: PolicyKind): PolicySet | undefined {
  return READERS[kind](cluster);
}

export const NEW_POD: Resource = { group: "", version: "v1", plural: "pods", isNamespaced: true, operation: "CREATE" };

const namesPods = perObject((policies: PolicySet) => policies.candidatesFor(NEW_POD).length > 0);

export function matchesPods(cluster: ClusterView, kind: PolicyKind): boolean {
  const policies = policiesIn(cluster, kind);
  return policies !== undefined && namesPods(policies);
}
