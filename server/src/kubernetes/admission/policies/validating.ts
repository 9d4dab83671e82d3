import { type Message, say } from "../../../model/message.ts";
import { replaceSecrets } from "../../../model/secrets/places.ts";
import { asString, Unknown, type ValueMap } from "../../../model/value.ts";
import { fail, Failure } from "../../cel/errors-and-budget.ts";
import { JsonMap } from "../../cel/json-values.ts";
import { messageText, quoteSource, reasonFor, sentence } from "../../cel/wording.ts";
import { asBool, type CelValue, type Slot } from "../../cel/values.ts";
import type { Refusal } from "../../stage.ts";
import { NO_FINDINGS, type Plugin } from "../plugin.ts";
import { Activation, type NoValue, type PolicyExpression } from "./expression.ts";
import { notChecked, type Objection, violation } from "./findings.ts";
import { conditionsHold, type Invocation, invocationsOf } from "./invocations.ts";
import { matchesPods, policiesIn, type Validation } from "./policy.ts";
import { asReceived } from "./request-object.ts";
import { resourceOf, Review } from "./review.ts";
import { MAY_HAVE_TOKEN, maySeeToken, withToken } from "./token-volume.ts";

export const validatingPolicies: Plugin = {
  mayActOnPods: (_, cluster) => matchesPods(cluster, "ValidatingAdmissionPolicy"),

  validate(request, cluster) {
    const policies = policiesIn(cluster, "ValidatingAdmissionPolicy");
    if (!policies) return NO_FINDINGS;
    const resource = resourceOf(request);
    const candidates = policies.candidatesFor(resource);
    if (candidates.length === 0) return NO_FINDINGS;
    const review = new Review(request, cluster, resource, asReceived(request.object, request, "validating"));
    const findings: Refusal[] = [];
    let mounted: Review | undefined;
    for (const invocation of invocationsOf(candidates, review)) {
      const start = findings.length;
      validate(invocation, review, findings);
      if (!maySeeToken(invocation.policy, request)) continue;
      const others: Refusal[] = [];
      validate(invocation, (mounted ??= new Review(request, cluster, resource, withToken(review.object))), others);
      if (verdictOf(others) === verdictOf(findings.slice(start))) continue;
      findings.splice(start, Infinity, notChecked(invocation, MAY_HAVE_TOKEN));
    }
    return findings;
  },
};

function verdictOf(findings: readonly Refusal[]): string {
  if (findings.length === 0) return "passes";
  return findings.some(({ code }) => code === "policy-violation") ? "objects" : "unchecked";
}

/** Adds to `findings`. A policy that may not run is unchecked only where it would object. */
function validate(invocation: Invocation, review: Review, findings: Refusal[]): void {
  const { policy, binding, params, version } = invocation;
  const { object } = review;
  const isWarning = binding.action === "Warn";
  let doubt: NoValue | undefined = invocation.doubt;
  const report = (objection: () => Objection) =>
    findings.push(doubt ? notChecked(invocation, doubt) : violation(invocation, review, objection()));
  const reportNoValue = (
    cause: NoValue,
    expression: PolicyExpression,
    from: Activation,
    warns: boolean,
    said?: string,
  ) => {
    if (!(cause instanceof Failure)) findings.push(notChecked(invocation, doubt ?? cause));
    else if (!policy.ignoresFailures) {
      const meaning = said
        ? `The policy says: ${sentence(said)}`
        : `The expression is ${quoteSource(asString(expression.source) ?? "")}.`;
      const reason = `, because an expression fails: ${cause.message}. ${meaning}`;
      report(() => ({ isWarning: warns, reason, path: from.blame(expression, object), expression }));
    }
  };

  // A binding that cannot be configured refuses, whatever its actions are. So does an audit annotation that fails.
  if (params instanceof Failure) {
    if (!policy.ignoresFailures) report(() => ({ reason: `, because ${params.message}.`, path: [] }));
    return;
  }
  const inputs = review.inputs(params, version);
  const matched = conditionsHold(policy, inputs);
  if (matched === false) return;
  if (matched !== true) {
    if (matched.cause instanceof Failure) {
      if (binding.action) reportNoValue(matched.cause, matched.expression, matched.activation, isWarning);
      return;
    }
    doubt ??= matched.cause;
  }
  const activation = new Activation(policy.variables, inputs);
  if (binding.action) {
    for (const validation of policy.validations) {
      const { expression } = validation;
      const result = activation.evaluate(expression, asBool);
      if (result === true) continue;
      if (result !== false) reportNoValue(result, expression, activation, isWarning, validation.message);
      else {
        report(() => {
          const reason = say`: ${messageOf(validation, invocation, review)}`;
          return { isWarning, reason, path: activation.blame(expression, object), expression };
        });
      }
    }
  }
  for (const expression of policy.auditAnnotations) {
    const result = activation.evaluate(expression, checkAnnotation);
    if (result instanceof Failure) reportNoValue(result, expression, activation, false);
  }
}

function checkAnnotation(value: CelValue): void {
  if (value !== null && typeof value !== "string") fail("an audit annotation is neither a string nor null");
}

const SECRET = new Unknown("a secret");
const withoutSecrets = (object: ValueMap) => replaceSecrets(object, () => SECRET) as ValueMap;

/** A `messageExpression` is run without the secrets, and gives way to `message` if it needs one. */
function messageOf(validation: Validation, { policy, params, version }: Invocation, review: Review): Message {
  const { expression, message, messageExpression } = validation;
  const source = asString(expression.source) ?? "";
  if (!messageExpression) return reasonFor(source, message, undefined);
  const { oldObject } = review.request;
  const publicParams: Slot = params instanceof JsonMap ? new JsonMap(withoutSecrets(params.map)) : params;
  const inputs = review.inputs(
    publicParams,
    version,
    withoutSecrets(review.object),
    oldObject && withoutSecrets(oldObject),
  );
  const text = new Activation(policy.variables, inputs).evaluate(messageExpression, messageText);
  return reasonFor(source, message, typeof text === "string" ? text : undefined);
}
