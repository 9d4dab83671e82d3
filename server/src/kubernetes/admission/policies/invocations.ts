import { groupOf } from "../../../model/identity.ts";
import { isOpaque, stringAt, type ValueMap } from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import { Failure, Undecided } from "../../cel/errors-and-budget.ts";
import { JsonMap } from "../../cel/json-values.ts";
import { UNKNOWN } from "../../cel/schema-values.ts";
import { asBool, type Slot } from "../../cel/values.ts";
import { isScopeKnown } from "../../schema/schema.ts";
import type { OtherVersion } from "./conversion.ts";
import { Activation, type Inputs, type NoValue, type PolicyExpression } from "./expression.ts";
import { doubtOf, labelsOf, type Match, type Matcher, selectorOf } from "./matching.ts";
import type { Binding, Candidate, Policy } from "./policy.ts";
import type { Review } from "./review.ts";

/** One run of a policy: for one of its bindings, and one of that binding's params objects. */
export interface Invocation {
  readonly policy: Policy;
  readonly binding: Binding;
  readonly version: OtherVersion | undefined;
  /** A `Failure` where the binding cannot be configured. */
  readonly params: Slot;
  /** Why it is not certain that the policy runs. */
  readonly doubt: Undecided | undefined;
}

export function invocationsOf(candidates: readonly Candidate[], review: Review): Invocation[] {
  const invocations: Invocation[] = [];
  let lastMatcher: Matcher | undefined;
  let bound: Match | undefined;
  for (const { policy, binding, matchesPolicy, matchesBinding } of candidates) {
    if (matchesBinding !== lastMatcher) bound = (lastMatcher = matchesBinding)(review);
    const match = bound && matchesPolicy(review);
    if (!bound || !match) continue;
    const { version, doubt = bound.doubt } = match;
    if (!policy.paramKind || !binding.paramRef) {
      invocations.push({ policy, binding, version, params: null, doubt });
      continue;
    }
    for (const params of paramsOf(policy.paramKind, binding.paramRef, review)) {
      invocations.push({ policy, binding, version, params, doubt: params instanceof Undecided ? params : doubt });
    }
  }
  return invocations;
}

function paramsOf({ apiVersion, kind }: NonNullable<Policy["paramKind"]>, reference: ValueMap, review: Review): Slot[] {
  const { cluster } = review;
  const notKnown = () => [new Undecided(`neither the repository nor the deployed state has its params, a ${kind}`)];
  const schema = cluster.schemaOf(apiVersion, kind);
  if (isOpaque(reference.name) || isOpaque(reference.namespace)) return notKnown();
  const written = stringAt(reference, "namespace") || undefined;
  const isNamespaced = isScopeKnown(schema) ? schema?.isNamespaced : undefined;
  if (isNamespaced === false && written) return [new Failure(`its paramRef has a namespace, which a ${kind} has not`)];
  const namespace = isNamespaced === false ? "" : (written ?? review.requestNamespace);
  if (namespace === undefined) return notKnown();
  if (isNamespaced && !namespace) return [new Failure("its paramRef needs a namespace for a cluster-scoped resource")];

  const group = groupOf(apiVersion);
  const name = stringAt(reference, "name");
  // Without its CRD, a params object may be of either scope.
  const namespaces = isNamespaced === undefined && !written ? [namespace, ""] : [namespace];
  const found: Slot[] = [];
  let isComplete = true;
  for (const each of namespaces) {
    if (name) {
      const result = cluster.get({ group, kind, namespace: each, name });
      if (result.kind === "found") return [viewOf(result.found, apiVersion)];
      isComplete &&= result.kind === "notDeployed";
      continue;
    }
    const list = cluster.list({ group, kind, namespace: each });
    const selects = selectorOf(reference.selector);
    isComplete &&= list.isComplete;
    for (const object of list.objects) {
      const truth = selects?.(labelsOf(object)) ?? true;
      if (truth) found.push(doubtOf(truth) ?? viewOf(object, apiVersion));
    }
  }
  if (found.length > 0) return found;
  if (!isComplete) return notKnown();
  if (reference.parameterNotFoundAction !== "Deny") return [];
  const which = name ? `${kind} ${showValue(name)}` : `${kind} that its selector matches`;
  return [new Failure(`its params are missing: there is no ${which}${namespace && ` in ${showValue(namespace)}`}`)];
}

function viewOf(params: ValueMap, apiVersion: string): Slot {
  return params.apiVersion === apiVersion ? new JsonMap(params) : UNKNOWN;
}

/** A condition without a value, and why. */
interface OpenCondition {
  readonly cause: NoValue;
  readonly expression: PolicyExpression;
  readonly activation: Activation;
}

/** Whether all `matchConditions` hold. A false one outweighs any that has no value. They cannot see the namespace. */
export function conditionsHold(
  { conditions, variables }: Pick<Policy, "conditions" | "variables">,
  inputs: Inputs,
): boolean | OpenCondition {
  if (conditions.length === 0) return true;
  const activation = new Activation(variables, { ...inputs, namespaceObject: null });
  let open: OpenCondition | undefined;
  for (const expression of conditions) {
    const cause = activation.evaluate(expression, asBool);
    if (cause === false) return false;
    if (cause !== true && (!open || open.cause instanceof Failure)) open = { cause, expression, activation };
  }
  return open ?? true;
}
