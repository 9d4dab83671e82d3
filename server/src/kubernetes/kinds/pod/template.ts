import { quote, say } from "../../../model/message.ts";
import { isMap } from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import type { Field } from "../field.ts";
import { checkAnnotations, checkLabels, checkSelector, unmatchedTerm } from "../labels.ts";
import { checkPodAnnotations } from "./annotations.ts";
import { checkPodSpec } from "./spec.ts";

export const labelsOf = (holder: Field) => holder.at("metadata").at("labels");

export function checkTemplateMetadata(template: Field): void {
  const annotations = template.at("metadata").at("annotations");
  checkLabels(labelsOf(template));
  checkAnnotations(annotations);
  checkPodAnnotations(annotations, template.at("spec"));
}

export function checkTemplateSpec(template: Field, claimTemplates?: Field): void {
  checkPodSpec(template.at("spec"), claimTemplates);
  template.at("spec").at("ephemeralContainers").forbid("in a pod template");
}

export function checkTemplate(template: Field): void {
  checkTemplateMetadata(template);
  checkTemplateSpec(template);
}

/** Checks the template of a controller whose pods must keep running. */
export function checkLongRunning(template: Field): void {
  const policy = template.at("spec").at("restartPolicy");
  const deadline = template.at("spec").at("activeDeadlineSeconds");
  if (policy.text && policy.text !== "Always") policy.mustBe('"Always"', "For pods that finish, use a Job.");
  deadline.forbid("in pods that are meant to keep running");
}

/** A Job or a ReplicationController without labels takes its pods'. Their faults are reported where they are written. */
export function retractInheritedLabels(controller: Field): void {
  const labels = labelsOf(controller);
  if (labels.value === labelsOf(controller.at("spec").at("template")).value) labels.retract();
}

/** Reports the label of the template that fails `term` of its controller's selector. */
export function reportUnselected(term: Field, labels: Field): void {
  const isExpression = isMap(term.value);
  const key = isExpression ? (term.at("key").text ?? "") : term.key;
  const asked = isExpression
    ? say`do not meet the selector's expression on ${quote(key)}`
    : say`lack ${showValue(key)}: ${quote(term.value ?? "")}, which the selector asks for`;
  const place = labels.at(key).isSet ? labels.at(key) : labels;
  place.report("invalid-value", say`The template's labels ${asked}. Make the labels and the selector agree.`);
}

/** `selector` against `template`, in a controller's `spec`. */
export function checkSelectsTemplate(spec: Field): void {
  const selector = spec.at("selector");
  const labels = labelsOf(spec.at("template"));
  const { findings } = spec.validation;
  const before = findings.length;
  checkSelector(selector);
  // A malformed selector, or one that an update may not change, is the mistake itself.
  if (findings.length > before || (selector.old !== undefined && selector.isChanged) || !spec.at("template").isSet)
    return;
  const term = unmatchedTerm(selector, labels.value);
  if (term) reportUnselected(term, labels);
}
