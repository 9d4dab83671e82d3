import { formatPath, type Path } from "../../../model/path.ts";
import { replaceSecrets } from "../../../model/secrets/places.ts";
import { getKey, isEqual, isMap, setKey, Unknown, valueAt, type ValueMap } from "../../../model/value.ts";
import { enumerate, showValue } from "../../../model/wording.ts";
import { once } from "../../../runtime/memoize.ts";
import { merge } from "../../apply/stages.ts";
import { Failure, Unchecked } from "../../cel/errors-and-budget.ts";
import { JsonMap } from "../../cel/json-values.ts";
import type { CelValue, Slot } from "../../cel/values.ts";
import { withSchemaDefaults } from "../../schema/defaulting.ts";
import { validateObject } from "../../schema/validate.ts";
import { type ClusterView, type Refusal, refuses } from "../../stage.ts";
import { asReadBack, storedForm } from "../../stored/index.ts";
import { STRATEGIES } from "../../stored/strategies/index.ts";
import { NEWEST_MINOR } from "../../versions/supported.ts";
import { type AdmissionRequest, isCore, type Mutation, type Plugin, unchecked } from "../plugin.ts";
import { applyConfiguration } from "./apply-configuration.ts";
import { Activation, type NoValue } from "./expression.ts";
import { notChecked, type Objection, violation } from "./findings.ts";
import { conditionsHold, type Invocation, invocationsOf } from "./invocations.ts";
import { applyJsonPatch, MissingPlace } from "./json-patch.ts";
import { Undecodable } from "./patch-values.ts";
import { type Candidate, matchesPods, type Patch, policiesIn, type Policy } from "./policy.ts";
import { asPredicted, asReceived } from "./request-object.ts";
import { resourceOf, Review } from "./review.ts";
import { MAY_HAVE_TOKEN, maySeeToken, withoutToken, withToken } from "./token-volume.ts";
import { eitherObject } from "./uncertain.ts";

export const mutatingPolicies: Plugin = {
  mayActOnPods: (_, cluster) => matchesPods(cluster, "MutatingAdmissionPolicy"),

  mutate(request, cluster) {
    const candidates = policiesIn(cluster, "MutatingAdmissionPolicy")?.candidatesFor(resourceOf(request));
    return candidates?.length ? mutate(request, cluster, candidates) : undefined;
  },
};

/** The server takes its policies in no fixed order. They are run forwards and backwards, and what differs is unknown. */
function mutate(request: AdmissionRequest, cluster: ClusterView, candidates: readonly Candidate[]): Mutation {
  const resource = resourceOf(request);
  const reviewOf = (object: ValueMap) => new Review(request, cluster, resource, object);
  const { schema, write } = request;
  // A Service gets its addresses and node ports after mutation.
  const decoded = schema && isCore(request, "Service") ? asReadBack(merge(write).object, schema) : request.object;
  const received = asReceived(decoded, request, "mutating");
  const review = reviewOf(received);
  const invocations = invocationsOf(candidates, review);
  const forwards = new Pass(review, invocations);
  if (!forwards.hasPatched) return { object: request.object, findings: forwards.findings };
  const isChanged = forwards.object !== received;
  const first =
    invocations.length > 1 && isChanged ? [forwards, new Pass(review, invocations.toReversed())] : [forwards];
  const outcome = outcomeOf(first, received, decoded, request);

  const reinvoke = (readmitted: ValueMap): Mutation => {
    const object = withDefaultTolerations(readmitted, request);
    // Unless a built-in plugin has changed the object since, each order goes on from its own result.
    const afresh = object === outcome.object ? undefined : asReceived(object, request, "mutating");
    if (first.length === 1 && candidates.every(({ policy }) => isRunOnce(policy))) return { object, findings: [] };
    const second = first.map((pass, i) => {
      const next = reviewOf(afresh ?? pass.object);
      const again = invocationsOf(candidates, next);
      return new Pass(next, i === 0 ? again : again.toReversed(), pass);
    });
    const isSettled = second.every((pass) => pass.object === pass.review.object);
    const final = isSettled
      ? { object, findings: agreed(second) }
      : outcomeOf(second, afresh ?? received, afresh ? object : decoded, request);
    const [one, other] = afresh ? first : second;
    if (!one || !other || isEqual(eitherObject(one.object, other.object, schema?.root), one.object)) return final;
    return { ...final, findings: [...final.findings, orderMatters(invocations)] };
  };
  return { object: outcome.object, findings: outcome.findings, reinvoke };
}

/** The second pass looks up params and evaluates conditions even for a policy that it does not run again. */
function isRunOnce({ isReinvoked, conditions, paramKind }: Policy): boolean {
  return !isReinvoked && conditions.length === 0 && !paramKind;
}

function outcomeOf(
  passes: readonly Pass[],
  received: ValueMap,
  decoded: ValueMap,
  request: AdmissionRequest,
): Mutation {
  const { schema, oldObject } = request;
  const findings = agreed(passes);
  const mutated = passes
    .map(({ object }) => object)
    .reduce((a, b) => (isEqual(a, b) ? a : eitherObject(a, b, schema?.root)));
  if (mutated === received) return { object: request.object, findings };
  const object = asPredicted(mutated, received, decoded);
  // What the server does to a pod came before the policies, and is not done twice.
  const hasStrategy = schema && STRATEGIES.has(`${request.group}/${request.kind}`) && !isCore(request, "Pod");
  return { object: hasStrategy ? storedForm(object, schema, oldObject) : object, findings };
}

/** The plugin DefaultTolerationSeconds runs again between the two passes. */
function withDefaultTolerations(object: ValueMap, request: AdmissionRequest): ValueMap {
  const { schema } = request;
  const [now, before] = [object, request.object].map((each) => valueAt(each, ["spec", "tolerations"]));
  return schema && isCore(request, "Pod") && !isEqual(now, before) ? storedForm(object, schema, object) : object;
}

/** A refusal that only one order gives is not certain. */
function agreed([one, other]: readonly Pass[]): readonly Refusal[] {
  if (!one || !other || one.findings.some(refuses) === other.findings.some(refuses)) return one?.findings ?? [];
  return [...one.findings.filter((finding) => !refuses(finding)), orderMatters(one.invocations)];
}

function orderMatters(invocations: readonly Invocation[]): Refusal {
  const names = enumerate([...new Set(invocations.map(({ policy }) => showValue(policy.name)).sort())], "and");
  return unchecked(
    `What the mutating policies ${names} do depends on their order, which the server does not fix. The fields that differ were not checked.`,
    invocations[0]?.policy.object,
  );
}

const SECRET = new Unknown("set by a policy from a secret");

/** One run of the matching policies over an object. */
class Pass {
  object: ValueMap;
  readonly findings: Refusal[] = [];
  /** A patch was applied, even if it changed nothing. */
  hasPatched = false;
  private failures = 0;
  private readonly invoked: Invocation[] = [];

  constructor(
    readonly review: Review,
    readonly invocations: readonly Invocation[],
    /** Set for the second pass, in which only the policies that ask for it run again. */
    private readonly earlier?: Pass,
  ) {
    this.object = review.object;
    for (const invocation of invocations) {
      const { object, failures } = this;
      const start = this.findings.length;
      this.invoke(invocation);
      if (this.failures > failures && maySeeToken(invocation.policy, review.request))
        this.retry(invocation, object, start);
    }
  }

  /** Runs a policy that failed on `pod` again, with the token's volume. Its findings begin at `start`. */
  private retry(invocation: Invocation, pod: ValueMap, start: number): void {
    const { object: failed, failures } = this;
    const end = this.findings.length;
    this.object = withToken(pod);
    this.invoke(invocation);
    if (this.failures > failures) {
      this.object = failed;
      this.findings.splice(end);
      return;
    }
    const patched = withoutToken(this.object);
    const { policy } = invocation;
    this.object = policy.ignoresFailures ? eitherObject(failed, patched, this.review.request.schema?.root) : patched;
    this.findings.splice(start, Infinity, notChecked(invocation, MAY_HAVE_TOKEN));
  }

  private invoke(invocation: Invocation): void {
    const { policy, version } = invocation;
    const before = this.object;
    let doubt: NoValue | undefined = invocation.doubt;
    const report = (cause: NoValue, objection: () => Omit<Objection, "reason">) => {
      if (cause instanceof Failure) this.failures++;
      if (cause instanceof Failure && policy.ignoresFailures && !(cause instanceof Undecodable)) return;
      this.findings.push(
        doubt || !(cause instanceof Failure)
          ? notChecked(invocation, doubt ?? cause)
          : violation(invocation, this.review, { ...objection(), reason: `, because it fails: ${cause.message}.` }),
      );
    };
    if (invocation.params instanceof Failure) return report(invocation.params, () => ({ path: [] }));

    const params = publicParams(invocation.params);
    const matched = conditionsHold(policy, this.review.inputs(params, version, before));
    if (matched === false) return;
    if (matched !== true) {
      const { cause, expression, activation } = matched;
      if (cause instanceof Failure)
        return report(cause, () => ({ path: activation.blame(expression, before), expression }));
      doubt ??= cause;
    }
    if (this.earlier && !(policy.isReinvoked && this.earlier.invoked.some((each) => isSame(each, invocation)))) return;
    this.invoked.push(invocation);

    for (const patch of policy.patches) {
      const { object } = this;
      const { expression } = patch;
      const activation = new Activation(policy.variables, this.review.inputs(params, version, object));
      let isEvaluated = false;
      const result = activation.evaluate(expression, (value) => {
        isEvaluated = true;
        return this.patched(patch, value, invocation);
      });
      if (result instanceof Error) {
        const path = (): Path => (isEvaluated ? placeOf(result) : activation.blame(expression, object));
        report(result, () => ({ path: path(), expression }));
      } else {
        this.object = result;
        this.hasPatched = true;
      }
    }
    if (!doubt || isEqual(before, this.object)) return;
    this.object = eitherObject(before, this.object, this.review.request.schema?.root);
    this.findings.push(notChecked(invocation, doubt));
  }

  /** The object with one patch applied, and with the defaults for what that added. */
  private patched({ isJsonPatch }: Patch, value: CelValue, { version }: Invocation): ValueMap {
    const { object } = this;
    const { schema } = this.review.request;
    if (version && !version.isAlike) throw new Unchecked("it patches the resource in another API version");
    if (!schema && !isJsonPatch) throw new Unchecked("it merges by the kind's schema, and there is none");
    const patched =
      schema && !isJsonPatch
        ? applyConfiguration(object, value, schema)
        : applyJsonPatch(object, value, schema?.minor ?? NEWEST_MINOR);
    if (patched === object || !schema) return patched;
    if (!schema.isBuiltIn) return withSchemaDefaults(patched, schema);
    if (isJsonPatch) {
      const misfits = (each: ValueMap) =>
        validateObject(each, schema, { partial: true }).map(({ path }) => formatPath(path));
      // A mistake that the manifest has already is not the policy's.
      const own = once(() => new Set(misfits(object)));
      const misfit = misfits(editedPart(patched, object)).find((path) => !own().has(path));
      if (misfit) throw new Undecodable(`its JSON Patch does not fit the schema at ${misfit}`);
    }
    return asReadBack(patched, schema);
  }
}

/** `patched` without the fields that it shares with `object`. */
function editedPart(patched: ValueMap, object: ValueMap): ValueMap {
  const part: ValueMap = {};
  for (const key in patched) {
    const now = patched[key] ?? null;
    const before = getKey(object, key);
    if (now !== before) setKey(part, key, isMap(now) && isMap(before) ? editedPart(now, before) : now);
  }
  return part;
}

function placeOf(error: Error): Path {
  return error instanceof MissingPlace ? error.path : [];
}

/** What a policy copies from a Secret would show in the diff, so it is unknown. */
function publicParams(params: Slot): Slot {
  if (!(params instanceof JsonMap) || params.map.kind !== "Secret") return params;
  return new JsonMap(replaceSecrets(params.map, () => SECRET) as ValueMap);
}

function isSame(a: Invocation, b: Invocation): boolean {
  const paramsOf = ({ params }: Invocation) => (params instanceof JsonMap ? params.map : undefined);
  return a.binding === b.binding && paramsOf(a) === paramsOf(b);
}
