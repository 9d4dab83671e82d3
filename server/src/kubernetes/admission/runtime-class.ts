import { quote, say } from "../../model/message.ts";
import {
  getKey,
  holdsOpaque,
  isEqual,
  isMap,
  isOpaque,
  listAt,
  mapAt,
  numberAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import type { Refusal } from "../stage.ts";
import { amountOf } from "./amounts.ts";
import { classNamed, missingClass } from "./classes.ts";
import { RUNTIME_CLASSES } from "./cluster-objects.ts";
import { isCore, type Plugin } from "./plugin.ts";

/** Gives a new pod its class's overhead, node selector and tolerations. */
export const runtimeClass: Plugin = {
  mayActOnPods: ({ template }) =>
    ["runtimeClassName", "overhead"].some((key) => mapAt(template, "spec")?.[key] !== undefined),
  mutate(request, cluster) {
    const { object, oldObject } = request;
    const name = isCore(request, "Pod") && !oldObject ? stringAt(object, "spec", "runtimeClassName") : undefined;
    // A Pod's own validation reports this, and a template's does not.
    if (request.isFromTemplate && mapAt(object, "spec", "overhead") && !valueAt(object, ["spec", "runtimeClassName"])) {
      const message = "Only a RuntimeClass may give a pod its overhead. Remove this field.";
      return { object, findings: [{ code: "class-refusal", message, path: ["spec", "overhead"], side: "key" }] };
    }
    const result = name ? classNamed(RUNTIME_CLASSES, name, cluster) : undefined;
    if (!name || !result || result.kind === "unavailable") return undefined;
    if (result.kind === "notDeployed") {
      return { object, findings: [missingClass(RUNTIME_CLASSES, name, ["spec", "runtimeClassName"], cluster)] };
    }
    const { found: policy } = result;
    const title = `The RuntimeClass ${showValue(name)}`;
    const spec = { ...mapAt(object, "spec") };
    const findings: Refusal[] = [];

    const overhead = mapAt(policy, "overhead", "podFixed");
    if (isMap(spec.overhead) && !isSameOverhead(spec.overhead, overhead ?? {})) {
      const message = `${title} defines ${overhead ? "another" : "no"} overhead. Remove this field.`;
      findings.push({ code: "class-refusal", message, path: ["spec", "overhead"], side: "key", policy });
    } else if (overhead) spec.overhead = overhead;

    const selector = mapAt(policy, "scheduling", "nodeSelector");
    const own = spec.nodeSelector ?? {};
    if (selector && isMap(own)) {
      for (const [key, value] of Object.entries(selector)) {
        const written = getKey(own, key) ?? value;
        if (written === value || isOpaque(written) || isOpaque(value)) continue;
        const message = say`${title} selects nodes on which this label is ${showValue(value)}, not ${quote(written)}. Remove the label.`;
        findings.push({ code: "class-refusal", message, path: ["spec", "nodeSelector", key], side: "value", policy });
      }
      spec.nodeSelector = { ...own, ...selector };
    }
    if (policy.scheduling && !isOpaque(spec.tolerations)) {
      spec.tolerations = withoutRedundant([
        ...listAt(spec, "tolerations"),
        ...listAt(policy, "scheduling", "tolerations"),
      ]);
    }
    return { object: { ...object, spec }, findings };
  },
};

function isSameOverhead(a: ValueMap, b: ValueMap): boolean {
  const names = Object.keys({ ...a, ...b });
  return holdsOpaque([a, b]) || names.every((name) => amountOf(getKey(a, name)) === amountOf(getKey(b, name)));
}

function withoutRedundant(tolerations: readonly Value[]): Value[] {
  const kept: Value[] = [];
  tolerations.forEach((each, i) => {
    const later = tolerations.slice(i + 1).filter((other) => !isEqual(other, each));
    if (![...kept, ...later].some((other) => covers(other, each))) kept.push(each);
  });
  return kept;
}

/** Whether `wide` tolerates all that `narrow` does. */
function covers(wide: Value, narrow: Value): boolean {
  if (isEqual(wide, narrow)) return true;
  const [key, effect, operator] = ["key", "effect", "operator"].map((field) => stringAt(wide, field));
  if (key !== stringAt(narrow, "key") && (key !== undefined || operator !== "Exists")) return false;
  if (effect !== undefined && effect !== stringAt(narrow, "effect")) return false;
  const secondsOf = (each: Value) => numberAt(each, "tolerationSeconds") ?? Infinity;
  if (effect === "NoExecute" && secondsOf(narrow) > secondsOf(wide)) return false;
  return (
    operator === "Exists" ||
    (stringAt(narrow, "operator") === "Equal" && stringAt(narrow, "value") === stringAt(wide, "value"))
  );
}
