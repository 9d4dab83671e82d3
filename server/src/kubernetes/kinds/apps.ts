import { isMap } from "../../model/value.ts";
import { ofRefusedPods } from "../stage.ts";
import { checkClaimSpec } from "./core/persistent-volume-claim.ts";
import type { Field, GroupRules } from "./field.ts";
import { checkImmutable } from "./immutable.ts";
import {
  checkLongRunning,
  checkSelectsTemplate,
  checkTemplate,
  checkTemplateMetadata,
  checkTemplateSpec,
} from "./pod/template.ts";
import { checkIntOrPercent } from "./quantities.ts";
import { dnsLabel } from "./text-formats.ts";

/** Checks what the four workload controllers share, and returns the object's `spec`. */
function checkController(object: Field, checkPods = checkTemplate): Field {
  const spec = object.at("spec");
  const selector = spec.at("selector").require();
  spec.at("replicas").inRange(0);
  spec.at("minReadySeconds").inRange(0);
  checkLongRunning(spec.at("template"));
  checkPods(spec.at("template"));
  checkSelectsTemplate(spec);
  if (selector.isSet && selector.at("matchLabels").isEmpty && selector.at("matchExpressions").isEmpty) {
    selector.report("missing-field", 'An empty selector would take every pod. Add "matchLabels".');
  }
  return spec;
}

const checkSelectorImmutable = (object: Field) => checkImmutable(object.at("spec").at("selector"), "a selector");

/** Returns whether pods are both added and removed during a rolling update. */
function checkRolling(rolling: Field, mostSurge: number): boolean {
  const surge = checkIntOrPercent(rolling.at("maxSurge"), mostSurge);
  const unavailable = checkIntOrPercent(rolling.at("maxUnavailable"));
  if (surge === 0 && unavailable === 0) rolling.at("maxUnavailable").mustBe('above 0 where "maxSurge" is 0');
  return Boolean(surge && unavailable);
}

/** Returns `rollingUpdate`, where that is the strategy. */
function checkStrategy(strategy: Field, other: string): Field | undefined {
  const type = strategy.at("type");
  const rolling = strategy.at("rollingUpdate");
  type.oneOf(["RollingUpdate", other]);
  return type.text === "RollingUpdate" ? rolling : undefined;
}

function forbidRollingWith(strategy: Field, type: string): void {
  if (strategy.at("type").text === type) strategy.at("rollingUpdate").forbid(`with ${type}`);
}

function checkDeployment(object: Field): void {
  const spec = checkController(object);
  const rolling = checkStrategy(spec.at("strategy"), "Recreate");
  if (rolling) checkRolling(rolling, Infinity);
  forbidRollingWith(spec.at("strategy"), "Recreate");
  spec.at("revisionHistoryLimit").inRange(0);
  const deadline = spec.at("progressDeadlineSeconds");
  const ready = spec.at("minReadySeconds").number ?? 0;
  if (deadline.number === undefined || deadline.number > Math.max(ready, 0)) return;
  deadline.mustBe(`more than "minReadySeconds" (${ready})`);
}

function checkDaemonSet(object: Field): void {
  const spec = checkController(object);
  spec.at("revisionHistoryLimit").inRange(0);
  const rolling = checkStrategy(spec.at("updateStrategy"), "OnDelete");
  if (rolling && checkRolling(rolling, 100)) rolling.at("maxSurge").mustBe('0 unless "maxUnavailable" is set to 0');
}

/** Before 1.34 the server accepts any pod spec in a StatefulSet, and refuses each pod when it is created. */
function checkStatefulPods(spec: Field): void {
  const { findings, minor } = spec.validation;
  const before = findings.length;
  checkTemplateSpec(spec.at("template"), spec.at("volumeClaimTemplates"));
  if (minor < 34) for (const finding of findings.splice(before)) findings.push(ofRefusedPods(finding, "StatefulSet"));
}

function checkStatefulStrategy(strategy: Field): void {
  const type = strategy.at("type");
  if (type.text === "Recreate" && strategy.validation.minor >= 37) {
    if (type.isChanged) type.needsGate("The strategy Recreate", "StatefulSetRecreateStrategy");
    return;
  }
  forbidRollingWith(strategy, "OnDelete");
  const rolling = checkStrategy(strategy, "OnDelete");
  if (!rolling) return;
  rolling.at("partition").inRange(0);
  if (checkIntOrPercent(rolling.at("maxUnavailable")) === 0) rolling.at("maxUnavailable").mustBe("above 0");
}

function checkStatefulSet(object: Field): void {
  const spec = checkController(object, checkTemplateMetadata);
  spec.unlessDeployedFails(checkStatefulPods);
  spec.at("podManagementPolicy").oneOf(["OrderedReady", "Parallel"]);
  spec.at("ordinals").at("start").inRange(0);
  checkStatefulStrategy(spec.at("updateStrategy"));
  for (const when of spec.at("persistentVolumeClaimRetentionPolicy").entries()) when.oneOf(["Retain", "Delete"]);
}

function checkNewStatefulSet(object: Field): void {
  const spec = object.at("spec");
  object.at("metadata").at("name").is(dnsLabel);
  spec.at("serviceName").since(33).is(dnsLabel);
  for (const claim of spec.at("volumeClaimTemplates").since(34).items()) {
    claim.at("metadata").at("name").require().is(dnsLabel);
    checkClaimSpec(claim.at("spec"));
  }
}

function checkStatefulSetUpdate(object: Field): void {
  const spec = object.at("spec");
  checkSelectorImmutable(object);
  spec.at("serviceName").immutable();
  spec.at("podManagementPolicy").immutable();
  if (spec.validation.minor < 33) spec.at("revisionHistoryLimit").immutable();
  checkImmutable(spec.at("volumeClaimTemplates"), '"volumeClaimTemplates"');
}

export const APPS_KINDS: GroupRules = {
  ControllerRevision: {
    always(object) {
      object.at("data").require();
      object.at("revision").inRange(0);
    },
    create(object) {
      const data = object.at("data");
      if (data.isSet && !isMap(data.value)) data.mustBe("a map");
    },
    update: (object) => checkImmutable(object.at("data"), "a revision's data"),
  },
  DaemonSet: { always: checkDaemonSet, update: checkSelectorImmutable },
  Deployment: { always: checkDeployment, update: checkSelectorImmutable },
  ReplicaSet: { always: checkController, update: checkSelectorImmutable },
  StatefulSet: { always: checkStatefulSet, create: checkNewStatefulSet, update: checkStatefulSetUpdate },
};
