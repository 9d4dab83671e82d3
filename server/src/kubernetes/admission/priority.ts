import { identityOf } from "../../model/identity.ts";
import { quote, say } from "../../model/message.ts";
import { isOpaque, mapAt, numberAt, type ValueMap } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { SYSTEM_CLASSES } from "../kinds/other-groups.ts";
import type { ClusterView, Refusal } from "../stage.ts";
import { classNamed, missingClass } from "./classes.ts";
import { PRIORITY_CLASSES } from "./cluster-objects.ts";
import { isCore, type Mutation, NO_FINDINGS, type Plugin } from "./plugin.ts";

const PREEMPTS = "PreemptLowerPriority";

/** Gives a new pod its class's priority, and allows one default class. */
export const priority: Plugin = {
  mayActOnPods: ({ template }) =>
    ["priorityClassName", "priority", "preemptionPolicy"].some((key) => mapAt(template, "spec")?.[key] !== undefined),
  mutate(request, cluster) {
    const { object, oldObject } = request;
    const spec = isCore(request, "Pod") && !oldObject ? mapAt(object, "spec") : undefined;
    if (!spec) return undefined;
    const name = spec.priorityClassName;
    if (name === undefined) {
      const fallback = defaultClasses(cluster)[0];
      if (fallback) return withPriority(object, { ...spec, priorityClassName: identityOf(fallback).name }, fallback);
      return cluster.list(PRIORITY_CLASSES).isComplete ? withPriority(object, spec, { value: 0 }) : undefined;
    }
    if (typeof name !== "string") return undefined;
    const value = SYSTEM_CLASSES.get(name);
    if (value) return withPriority(object, spec, { metadata: { name }, value });
    const result = classNamed(PRIORITY_CLASSES, name, cluster);
    if (result.kind === "found") return withPriority(object, spec, result.found);
    if (result.kind === "unavailable") return undefined;
    return { object, findings: [missingClass(PRIORITY_CLASSES, name, ["spec", "priorityClassName"], cluster)] };
  },
  validate({ group, kind, object }, cluster) {
    if (kind !== PRIORITY_CLASSES.kind || group !== PRIORITY_CLASSES.group || object.globalDefault !== true)
      return NO_FINDINGS;
    const other = defaultClasses(cluster).find((each) => identityOf(each).name !== identityOf(object).name);
    if (!other) return NO_FINDINGS;
    const message = `The PriorityClass ${showValue(identityOf(other).name)} is the default already, and there can be only one. Remove "globalDefault" from one of them.`;
    return [{ code: "class-refusal", message, path: ["globalDefault"], side: "value", policy: other }];
  },
};

/** The lowest first, which is the one that the server takes. */
function defaultClasses(cluster: ClusterView): ValueMap[] {
  const defaults = cluster.list(PRIORITY_CLASSES).objects.filter((each) => each.globalDefault === true);
  return defaults.sort((a, b) => (numberAt(a, "value") ?? 0) - (numberAt(b, "value") ?? 0));
}

function withPriority(pod: ValueMap, spec: ValueMap, priorityClass: ValueMap): Mutation {
  const given = { priority: priorityClass.value ?? 0, preemptionPolicy: priorityClass.preemptionPolicy ?? PREEMPTS };
  const { name } = identityOf(priorityClass);
  const source = name ? `The PriorityClass ${showValue(name)} gives a pod` : "A pod without a PriorityClass has";
  const findings = Object.entries(given).flatMap(([key, value]): Refusal[] => {
    const written = spec[key];
    if (written === undefined || written === value || isOpaque(written) || isOpaque(value)) return [];
    const message = say`${source} the ${key} ${showValue(value)}, not ${quote(written)}. Remove this field.`;
    return [{ code: "class-refusal", message, path: ["spec", key], side: "value", policy: priorityClass }];
  });
  return { object: { ...pod, spec: { ...spec, ...given } }, findings };
}
