import type { Field, GroupRules } from "../field.ts";
import type { TextFormat } from "../text-formats.ts";
import { checkPodAnnotations, checkProfilesAgree } from "./annotations.ts";
import { containersOf } from "./names.ts";
import { checkPodSpec } from "./spec.ts";
import { checkLongRunning, checkTemplate, labelsOf, reportUnselected, retractInheritedLabels } from "./template.ts";
import { checkPodUpdate } from "./update.ts";
import { checkEphemeralClaimNames } from "./volumes.ts";

/** This applies only to a Pod: in a template, tools use a blank image as a placeholder. */
const trimmed: TextFormat = (text) => (text === text.trim() ? undefined : "an image without spaces around it");

function checkPod(pod: Field): void {
  const metadata = pod.at("metadata");
  const spec = pod.at("spec");
  checkPodAnnotations(metadata.at("annotations"), spec);
  checkPodSpec(spec);
  for (const container of containersOf(spec)) container.at("image").is(trimmed);
  const name = metadata.at("name").text;
  if (name) checkEphemeralClaimNames(spec.at("volumes").items(), name);
}

function checkNewPod(pod: Field): void {
  const spec = pod.at("spec");
  checkProfilesAgree(pod.at("metadata").at("annotations"), spec);
  spec.at("ephemeralContainers").forbid("in a new Pod (kubectl debug adds them to a running one)");
  if (spec.at("schedulingGates").isSet) spec.at("nodeName").forbid('together with "schedulingGates"');
  // On the server, the admission plugin RuntimeClass makes this check.
  if (spec.at("runtimeClassName").isEmpty) spec.at("overhead").forbid('without a "runtimeClassName" that defines it');
}

function checkReplicationController(controller: Field): void {
  const spec = controller.at("spec");
  const selector = spec.at("selector");
  const template = spec.at("template");
  retractInheritedLabels(controller);
  spec.at("replicas").inRange(0);
  spec.at("minReadySeconds").inRange(0);
  if (!template.require().isSet) return;
  checkLongRunning(template);
  checkTemplate(template);
  const labels = labelsOf(template);
  const terms = selector.require("where the template has no labels").entries();
  const term = terms.find(
    ({ key, text }) => text !== undefined && !labels.at(key).isUnknown && labels.at(key).text !== text,
  );
  if (term) reportUnselected(term, labels);
}

export const POD_KINDS: GroupRules = {
  Pod: { always: checkPod, create: checkNewPod, update: checkPodUpdate },
  PodTemplate: { always: (object) => checkTemplate(object.at("template")) },
  ReplicationController: { always: checkReplicationController },
};
