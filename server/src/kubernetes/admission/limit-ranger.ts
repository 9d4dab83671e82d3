import { identityOf } from "../../model/identity.ts";
import { type Message, quote, say } from "../../model/message.ts";
import type { Path } from "../../model/path.ts";
import {
  getKey,
  holdsOpaque,
  isEqual,
  isMap,
  isOpaque,
  listAt,
  mapAt,
  Unknown,
  type Value,
  valueAt,
  type ValueMap,
  withValueAt,
} from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import type { ClusterView, Refusal } from "../stage.ts";
import type { Amounts } from "../stored/defaults/pod.ts";
import { amountOf, ONE, roundedUp } from "./amounts.ts";
import { LIMIT_RANGES } from "./cluster-objects.ts";
import { type AdmissionRequest, isCore, NO_FINDINGS, type Plugin } from "./plugin.ts";
import { containersOf, pathOfAmount, podAmount, RUNNING_LISTS } from "./pods.ts";

const ANNOTATION = ["metadata", "annotations", "kubernetes.io/limit-ranger"];
const DEFAULTS = { requests: "defaultRequest", limits: "default" } as const;
const IN_DOUBT = new Unknown("LimitRanges give different defaults, in no fixed order");

/** Gives containers their default requests and limits, and holds pods and claims within a namespace's bounds. */
export const limitRanger: Plugin = {
  mayActOnPods: ({ namespace }, cluster) => rangesIn(namespace, cluster).length > 0,
  mutate(request, cluster) {
    const ranges = isNewPod(request) ? rangesIn(request.namespace, cluster) : [];
    return ranges.length > 0 ? { object: withDefaults(request.object, ranges), findings: NO_FINDINGS } : undefined;
  },
  validate(request, cluster) {
    const { object, oldObject } = request;
    const isClaim = isCore(request, "PersistentVolumeClaim") && !valueAt(oldObject, ["metadata", "deletionTimestamp"]);
    if (!isClaim && !isNewPod(request)) return NO_FINDINGS;
    return rangesIn(request.namespace, cluster).flatMap((range) =>
      listAt(range, "spec", "limits").flatMap((item, i) =>
        boundedBy(valueAt(item, ["type"]), object, isClaim).flatMap((each) =>
          refusalsOf(each, range, ["spec", "limits", i]),
        ),
      ),
    );
  },
};

const isNewPod = (request: AdmissionRequest) => isCore(request, "Pod") && !request.oldObject;

function rangesIn(namespace: string | undefined, cluster: ClusterView): readonly ValueMap[] {
  return namespace ? cluster.list({ group: LIMIT_RANGES.group, kind: LIMIT_RANGES.kind, namespace }).objects : [];
}

/** Within one range the last item wins. */
function defaultsOf(ranges: readonly ValueMap[], amounts: Amounts): Map<string, Value> {
  const defaults = new Map<string, Value>();
  for (const range of ranges) {
    const items = listAt(range, "spec", "limits").filter((item) => valueAt(item, ["type"]) === "Container");
    for (const [name, value] of new Map(
      items.flatMap((item) => Object.entries(mapAt(item, DEFAULTS[amounts]) ?? {})),
    )) {
      defaults.set(name, isEqual(defaults.get(name) ?? value, value) ? value : IN_DOUBT);
    }
  }
  return defaults;
}

function withDefaults(pod: ValueMap, ranges: readonly ValueMap[]): ValueMap {
  let result = pod;
  const notes: string[] = [];
  const defaults = { requests: defaultsOf(ranges, "requests"), limits: defaultsOf(ranges, "limits") };
  for (const { container, path } of containersOf(pod)) {
    for (const amounts of ["requests", "limits"] as const) {
      const written = valueAt(container, ["resources", amounts]) ?? {};
      if (isOpaque(container.resources) || !isMap(written)) continue;
      const added = [...defaults[amounts]].filter(([name]) => getKey(written, name) === undefined);
      if (added.length === 0) continue;
      result = withValueAt(result, [...path, "resources", amounts], { ...written, ...Object.fromEntries(added) });
      const owner = `${path[1] === "containers" ? "" : "init "}container ${typeof container.name === "string" ? container.name : ""}`;
      notes.push(
        `${added
          .map(([name]) => name)
          .sort()
          .join(", ")} ${amounts.slice(0, -1)} for ${owner}`,
      );
    }
  }
  if (notes.length === 0) return pod;
  return withValueAt(result, ANNOTATION, ranges.length > 1 ? IN_DOUBT : `LimitRanger plugin set: ${notes.join("; ")}`);
}

/** A container, a pod or a claim, as one item of a LimitRange sees it. */
interface Bounded {
  readonly title: string;
  /** A claim has only requests, so its maximum bounds those. */
  readonly isClaim?: boolean;
  valueOf(amounts: Amounts, resource: string): Value | undefined;
  pathOf(amounts: Amounts, resource: string): Path;
}

function boundedBy(type: Value | undefined, object: ValueMap, isClaim: boolean): Bounded[] {
  const at = (path: Path, title: string): Bounded[] => {
    const resources = valueAt(object, [...path, "resources"]);
    if (isOpaque(resources) || Object.values(isMap(resources) ? resources : {}).some(isOpaque)) return [];
    const pathOf = (amounts: Amounts, resource: string) => [...path, "resources", amounts, resource];
    const valueOf = (amounts: Amounts, resource: string) =>
      isClaim && amounts === "limits" ? undefined : valueAt(object, pathOf(amounts, resource));
    return [{ title, isClaim, pathOf, valueOf }];
  };
  if (isClaim) return type === "PersistentVolumeClaim" ? at(["spec"], "this claim") : [];
  if (type === "Container") return containersOf(object).flatMap(({ path, title }) => at(path, title));
  if (type !== "Pod" || !hasKnownAmounts(object)) return [];
  return [
    {
      title: "the whole pod",
      valueOf: (...what) => podAmount(object, ...what),
      pathOf: (...what) => pathOfAmount(object, ...what),
    },
  ];
}

function hasKnownAmounts(pod: ValueMap): boolean {
  const isKnown = (container: Value) => isMap(container) && !holdsOpaque(container.resources);
  const lists = RUNNING_LISTS.map((list) => valueAt(pod, ["spec", list]) ?? []);
  return isMap(pod.spec) && lists.every((list) => Array.isArray(list) && list.every(isKnown));
}

/** The server compares in thousandths, rounded up. */
function thousandths(value: Value | undefined): bigint | undefined {
  const amount = amountOf(value);
  return amount === undefined ? undefined : roundedUp(amount, ONE / 1000n) / (ONE / 1000n);
}

function refusalsOf(bounded: Bounded, range: ValueMap, item: Path): Refusal[] {
  return (["min", "max", "maxLimitRequestRatio"] as const).flatMap((bound) =>
    Object.entries(mapAt(range, ...item, bound) ?? {}).flatMap(([resource, written]): Refusal[] => {
      const fault = (bound === "maxLimitRequestRatio" ? ratioFault : boundFault)(
        bounded,
        resource,
        written,
        bound === "min",
      );
      if (!fault) return [];
      const path = bounded.pathOf(fault.amounts, resource);
      const message = say`The LimitRange ${showValue(identityOf(range).name)} ${fault.text}`;
      return [
        { code: "limit-range", message, path, side: "value", policy: range, policyPath: [...item, bound, resource] },
      ];
    }),
  );
}

interface Fault {
  readonly amounts: Amounts;
  readonly text: Message;
}

function boundFault(bounded: Bounded, resource: string, written: Value, isMin: boolean): Fault | undefined {
  const bound = thousandths(written);
  if (bound === undefined) return undefined;
  const rule = `${isMin ? "needs at least" : "allows at most"} ${showValue(written)} of ${resource}, but ${bounded.title}`;
  const order: Amounts[] = isMin || bounded.isClaim ? ["requests", "limits"] : ["limits", "requests"];
  for (const amounts of order) {
    const value = bounded.valueOf(amounts, resource);
    const noun = amounts.slice(0, -1);
    if (value === undefined && amounts === order[0])
      return { amounts, text: `${rule} has no ${noun} for it. Set one.` };
    const amount = thousandths(value) ?? bound;
    if (isMin ? amount < bound : amount > bound)
      return { amounts, text: say`${rule} has a ${noun} of ${quote(value ?? "")}.` };
  }
  return undefined;
}

function ratioFault(bounded: Bounded, resource: string, written: Value): Fault | undefined {
  const most = thousandths(written);
  if (most === undefined) return undefined;
  const rule = `allows a ${resource} limit of at most ${Number(most) / 1000} times the request, but ${bounded.title}`;
  for (const amounts of ["requests", "limits"] as const) {
    if (thousandths(bounded.valueOf(amounts, resource) ?? 0) !== 0n) continue;
    return { amounts, text: `${rule} has no ${amounts.slice(0, -1)} for it. Set one.` };
  }
  const [request = "", limit = ""] = [bounded.valueOf("requests", resource), bounded.valueOf("limits", resource)];
  // The server divides in floating point too. An unknown amount makes the ratio NaN, which passes.
  const isOver = (Number(thousandths(limit)) / Number(thousandths(request))) * 1000 > Number(most);
  return isOver
    ? { amounts: "limits", text: say`${rule} has a limit of ${quote(limit)} and a request of ${quote(request)}.` }
    : undefined;
}
