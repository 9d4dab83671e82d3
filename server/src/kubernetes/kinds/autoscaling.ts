import type { Field, GroupRules } from "./field.ts";
import { containerResource } from "./pod/resources.ts";
import { checkNotNegative, checkPositive } from "./quantities.ts";
import { dnsLabel, pathSegment } from "./text-formats.ts";

/** Each type of metric: the field that describes it, and the targets of which it needs one. */
const SOURCES = new Map([
  ["Resource", { key: "resource", targets: ["averageUtilization", "averageValue"] }],
  ["ContainerResource", { key: "containerResource", targets: ["averageUtilization", "averageValue"] }],
  ["Pods", { key: "pods", targets: ["averageValue"] }],
  ["Object", { key: "object", targets: ["value", "averageValue"] }],
  ["External", { key: "external", targets: ["value", "averageValue"] }],
]);

function checkReference(reference: Field, needsGroup: boolean): void {
  for (const key of ["kind", "name"]) reference.at(key).require().is(pathSegment);
  if (reference.validation.minor < 34) return;
  reference.unlessDeployedFails((field) => {
    const version = field.at("apiVersion");
    const kind = field.at("kind").text;
    const isGrouped = needsGroup && kind && kind !== "ReplicationController";
    if (isGrouped) version.require();
    version.is((text) =>
      (isGrouped ? /^[^/]+\/[^/]*$/ : /^[^/]*\/?[^/]*$/).test(text.slice(0, 400))
        ? undefined
        : 'a group and a version, such as "apps/v1"',
    );
  });
}

function checkSource(source: Field, targets: readonly string[]): void {
  const { key } = source;
  const target = source.at("target");
  if (key === "resource" || key === "containerResource") source.at("name").require();
  else source.at("metric").at("name").require().is(pathSegment);
  if (key === "object") checkReference(source.at("describedObject"), false);
  if (key === "containerResource") {
    source.at("name").is(containerResource);
    source.at("container").require().is(dnsLabel);
  }
  target.at("type").require().oneOf(["Utilization", "Value", "AverageValue"]);
  target.at("averageUtilization").inRange(1);
  checkPositive(target.at("value"));
  checkPositive(target.at("averageValue"));
  if (key === "pods") target.at("averageValue").require("for a Pods metric");
  else checkOneTarget(target, targets, key === "object");
}

/** Of two targets, the one that "type" does not name is blamed. */
function checkOneTarget(target: Field, keys: readonly string[], takesBoth: boolean): void {
  const named = keys.find((key) => key.toLowerCase().endsWith(target.at("type").text?.toLowerCase() ?? ""));
  const [kept, extra] = keys
    .map((key) => target.at(key))
    .filter(({ isSet }) => isSet)
    .toSorted((a, b) => Number(b.key === named) - Number(a.key === named));
  if (!kept) target.exactlyOne(keys);
  else if (!takesBoth) extra?.forbid(`together with ${kept.label}`);
}

function checkMetric(metric: Field): void {
  const type = metric.at("type");
  type.require().oneOf([...SOURCES.keys()]);
  const wanted = SOURCES.get(type.text ?? "");
  if (!wanted) return;
  const source = metric.at(wanted.key).require(`when "type" is ${type.text}`);
  if (!source.isSet) return;
  checkSource(source, wanted.targets);
  for (const { key } of SOURCES.values()) if (key !== wanted.key) metric.at(key).forbid(`when "type" is ${type.text}`);
}

function checkScaling(rules: Field): void {
  rules.at("stabilizationWindowSeconds").inRange(0, 3600);
  checkNotNegative(rules.at("tolerance"));
  rules.at("selectPolicy").notBlank().oneOf(["Max", "Min", "Disabled"]);
  if (rules.isSet) rules.at("policies").require();
  for (const policy of rules.at("policies").items()) {
    policy.at("type").require().oneOf(["Pods", "Percent"]);
    policy.at("value").inRange(1);
    policy.at("periodSeconds").inRange(1, 1800);
  }
}

/** This checks both v1 and v2, since each has only its own fields. */
function checkAutoscaler(autoscaler: Field): void {
  const spec = autoscaler.at("spec");
  const least = spec.at("minReplicas");
  const most = spec.at("maxReplicas");
  // Before 1.37 zero is behind a feature gate, which a deployed zero shows to be on.
  const metrics = spec.at("metrics");
  const types = metrics.items().map((metric) => metric.at("type"));
  const canWake =
    metrics.isUnknown || types.some(({ isUnknown, text }) => isUnknown || text === "Object" || text === "External");
  if (least.number !== 0 || !canWake) least.inRange(least.old === 0 ? 0 : 1);
  else if (least.old !== 0 && spec.validation.minor < 37) least.needsGate('A "minReplicas" of 0', "HPAScaleToZero");
  if ((most.number ?? Infinity) < 1) most.inRange(1);
  else if ((most.number ?? Infinity) < (least.number ?? 1)) most.mustBe(`at least "minReplicas" (${least.number})`);
  checkReference(spec.at("scaleTargetRef"), true);
  spec.at("targetCPUUtilizationPercentage").inRange(1);
  for (const metric of spec.at("metrics").items()) checkMetric(metric);
  for (const key of ["scaleUp", "scaleDown"]) checkScaling(spec.at("behavior").at(key));
}

export const AUTOSCALING: GroupRules = { HorizontalPodAutoscaler: { always: checkAutoscaler } };
