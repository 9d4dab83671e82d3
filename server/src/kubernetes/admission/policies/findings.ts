import { sideFor } from "../../../model/location.ts";
import { type Message, say } from "../../../model/message.ts";
import type { Path } from "../../../model/path.ts";
import { valueAt } from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import type { Refusal } from "../../stage.ts";
import { unchecked } from "../plugin.ts";
import type { NoValue, PolicyExpression } from "./expression.ts";
import type { Invocation } from "./invocations.ts";
import type { Review } from "./review.ts";

/** What a policy has against an object. */
export interface Objection {
  readonly isWarning?: boolean;
  /** Completes "The policy refuses this" or "The policy warns of this", from its first punctuation mark. */
  readonly reason: Message;
  /** In the object. Empty where no field is to blame. */
  readonly path: Path;
  /** Undefined where the binding is at fault. */
  readonly expression?: PolicyExpression;
}

function titleOf({ policy, binding }: Invocation): string {
  const kind = policy.patches.length > 0 ? "mutating policy" : "policy";
  return `The ${kind} ${showValue(policy.name)}${binding.name === policy.name ? "" : ` (binding ${showValue(binding.name)})`}`;
}

export function violation(invocation: Invocation, { object, request }: Review, objection: Objection): Refusal {
  const { isWarning, reason, expression } = objection;
  const path = objection.path.length > 0 ? objection.path : ["kind"];
  const verb = isWarning ? "warns of" : "refuses";
  // A refusal of a workload's pods comes after a sentence that names them.
  const subject = !request.isFromTemplate ? "this" : isWarning ? "the pods" : "them";
  return {
    code: "policy-violation",
    severity: isWarning ? "warning" : undefined,
    message: say`${titleOf(invocation)} ${verb} ${subject}${reason}`,
    path,
    side: sideFor(valueAt(object, path)),
    policy: (expression ? invocation.policy : invocation.binding).object,
    policyPath: expression?.path ?? ["spec", "paramRef"],
  };
}

/** The message is the same for every resource, so that a report can give it once. */
export function notChecked(invocation: Invocation, { message }: NoValue): Refusal {
  const cause = message || "it reads a value that is not known before the deploy";
  const text = `${titleOf(invocation)} was not checked, because ${cause}. A server-side dry run checks it.`;
  return unchecked(text, invocation.policy.object);
}
