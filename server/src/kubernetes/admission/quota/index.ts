import { identityOf } from "../../../model/identity.ts";
import { type Message, quote, say } from "../../../model/message.ts";
import type { Path } from "../../../model/path.ts";
import {
  asString,
  getKey,
  hasKeys,
  isOpaque,
  mapAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { count, enumerate, showValue } from "../../../model/wording.ts";
import type { ClusterView, Refusal } from "../../stage.ts";
import { asReadBack } from "../../stored/index.ts";
import { amountOf, showAmount } from "../amounts.ts";
import { QUOTAS } from "../cluster-objects.ts";
import { type AdmissionRequest, isCore, NO_FINDINGS, type Plugin } from "../plugin.ts";
import { containersOf } from "../pods.ts";
import { rolloutOf } from "./rollout.ts";
import { isInScope } from "./scopes.ts";
import { computeResource, usageOf } from "./usage.ts";

/** Refuses what would take a namespace past one of its quotas, and warns of a rollout that would. */
export const resourceQuota: Plugin = {
  mayActOnPods: ({ namespace }, cluster) => quotasIn(namespace, cluster).length > 0,
  validate(request, cluster) {
    const quotas = quotasIn(request.namespace, cluster);
    if (quotas.length === 0 || !isCharged(request)) return NO_FINDINGS;
    return quotas
      .filter((quota) => isInScope(quota, request.kind, request.object))
      .flatMap((quota) => new QuotaCheck(quota, cluster.isDeclared(quota), request).findings());
  },
};

function quotasIn(namespace: string | undefined, cluster: ClusterView): readonly ValueMap[] {
  return namespace ? cluster.list({ group: QUOTAS.group, kind: QUOTAS.kind, namespace }).objects : [];
}

/** Only these updates can use more. A pod's new deadline moves it to another scope. */
function isCharged(request: AdmissionRequest): boolean {
  const { kind, object, oldObject } = request;
  if (!oldObject || /^(?:Service|PersistentVolumeClaim|ResourceClaim)$/.test(kind)) return true;
  const hasDeadline = (pod: ValueMap) => valueAt(pod, ["spec", "activeDeadlineSeconds"]) !== undefined;
  return isCore(request, "Pod") && hasDeadline(object) !== hasDeadline(oldObject);
}

/** One resource of a quota, and what an object uses of it. */
interface Charge {
  readonly resource: string;
  readonly hard: bigint;
  readonly used: bigint;
  readonly amount: bigint;
  /** What the object that it replaces uses. */
  readonly former: bigint;
  readonly path: Path;
  readonly show: (amount: bigint) => Message;
}

class QuotaCheck {
  private readonly hard: ValueMap;
  private readonly title: string;

  /** The server enforces a quota's status. The controller copies a quota's new `spec.hard` there within moments. */
  constructor(
    private readonly quota: ValueMap,
    private readonly isDeclared: boolean,
    private readonly request: AdmissionRequest,
  ) {
    this.hard = mapAt(quota, isDeclared ? "spec" : "status", "hard") ?? {};
    this.title = `ResourceQuota ${showValue(identityOf(quota).name)}`;
  }

  findings(): readonly Refusal[] {
    const { request, quota } = this;
    const { object, kind, isFromTemplate } = request;
    if (kind === "ResourceQuota" && identityOf(object).name === identityOf(quota).name) return NO_FINDINGS;
    const unset = isCore(request, "Pod") ? this.unsetAmounts() : NO_FINDINGS;
    if (unset.length > 0) return unset;
    const replaced = isFromTemplate ? request.formerPod?.() : request.oldObject;
    const former = replaced && isInScope(quota, kind, replaced) ? replaced : undefined;
    const findings = Object.entries(this.hard).flatMap(
      ([resource, written]) => this.check(resource, written, former) ?? [],
    );
    // One rollout that does not fit is one mistake, however many resources it runs out of.
    return isFromTemplate ? findings.slice(0, 1) : findings;
  }

  private check(resource: string, written: Value, replaced: ValueMap | undefined): Refusal | undefined {
    const { request, quota } = this;
    const usage = usageOf(resource, request.object, request);
    if (!usage) return undefined;
    const counted = getKey(mapAt(quota, "status", "used") ?? {}, resource);
    if (counted === undefined && !this.isDeclared) {
      const message = `The ${this.title} has not counted its ${resource} yet, so the server refuses whatever uses that. Try again once it has.`;
      return this.refusal(message, usage.path, resource);
    }
    const { amount, path } = usage;
    const hard = amountOf(written);
    // An object that may exist already may be among what is used, so only its own size is held against it.
    const used = amountOf(request.write.mayExist ? 0 : (counted ?? 0));
    const former = replaced ? usageOf(resource, replaced, request)?.amount : 0n;
    if (hard === undefined || used === undefined || amount === undefined || former === undefined) return undefined;
    const show = (each: bigint) => quote(showAmount(each, written));
    const charge = { resource, hard, used, amount, former, path, show };
    return request.isFromTemplate ? this.rolloutOver(charge) : this.objectOver(charge);
  }

  private objectOver(charge: Charge): Refusal | undefined {
    const { hard, used, amount, former, path, show, resource } = charge;
    if (amount <= former || max(used - former, 0n) + amount <= hard) return undefined;
    return this.refusal(say`This needs ${show(amount - former)} more. ${this.allowance(charge)}`, path, resource);
  }

  private rolloutOver(charge: Charge): Refusal | undefined {
    const { hard, used, amount, former, path, show, resource } = charge;
    const { object: workload, deployed, schema } = this.request.write;
    const kind = asString(workload.kind) ?? "";
    const rollout =
      amount > 0n ? rolloutOf(kind, workload, deployed && schema && asReadBack(deployed, schema)) : undefined;
    if (!rollout) return undefined;
    const [before, after] = [BigInt(rollout.before), BigInt(rollout.after)];
    const others = max(used - before * former, 0n);
    const warning = (text: Message, at: Path): Refusal => ({
      ...this.refusal(say`This ${kind}'s rollout cannot finish. ${text}`, at, resource),
      severity: "warning",
    });
    const allowance = say`The ${this.title} allows ${show(hard)} of ${resource}${others > 0n ? say`, and others use ${show(others)}` : ""}.`;
    if (after * amount > before * former && others + after * amount > hard) {
      const needs = rollout.after === 1 ? say`Its pod needs` : say`Its ${rollout.after} pods need`;
      const isByReplicas = others + amount <= hard && amount === (former || amount) && kind !== "DaemonSet";
      const finding = warning(say`${needs} ${show(after * amount)}. ${allowance}`, path);
      return isByReplicas ? { ...finding, workloadPath: ["spec", "replicas"] } : finding;
    }
    // The peak is at the first step, beside all the old pods that are kept, or at the last, beside one of them.
    const peak = max(-max(-before, -after) * former + amount, after * amount + former);
    if (!rollout.needsSurge || others + peak <= hard) return undefined;
    const pods = `${count(rollout.after, "pod")} and the extra one of a rolling update need`;
    const advice = "Raise the quota, or let a pod stop first with maxUnavailable: 1.";
    const workloadPath = ["spec", kind === "Deployment" ? "strategy" : "updateStrategy"];
    return { ...warning(say`Its ${pods} ${show(peak)}. ${allowance} ${advice}`, path), workloadPath, side: "key" };
  }

  private allowance({ resource, hard, used, show }: Charge): Message {
    return say`The ${this.title} allows ${show(hard)} of ${resource}${used > 0n ? say`, and ${show(used)} is used` : ""}.`;
  }

  /** Every container must set the CPU and memory amounts that a quota names, unless the pod sets its own. */
  private unsetAmounts(): Refusal[] {
    const { object: pod } = this.request;
    const own = valueAt(pod, ["spec", "resources"]);
    if (isOpaque(own) || ["requests", "limits"].some((amounts) => hasKeys(mapAt(own, amounts) ?? {}))) return [];
    const required = Object.keys(this.hard)
      .flatMap((resource) => computeResource(resource) ?? [])
      .filter(({ name }) => name === "cpu" || name === "memory");
    return containersOf(pod).flatMap(({ container: { resources }, path, title }) => {
      if (isOpaque(resources) || ["requests", "limits"].some((amounts) => isOpaque(valueAt(resources, [amounts]))))
        return [];
      const unset = required.filter(({ amounts, name }) => valueAt(resources, [amounts, name]) === undefined);
      const names = [...new Set(unset.map(({ amounts, name }) => `${amounts}.${name}`))];
      if (names.length === 0) return [];
      const message = `The ${this.title} needs ${enumerate(names, "and")} in the resources of ${title}.`;
      return { ...this.refusal(message, [...path, "resources"]), side: "key" };
    });
  }

  private refusal(message: Message, path: Path, resource?: string): Refusal {
    const policyPath = resource === undefined ? undefined : ["spec", "hard", resource];
    return { code: "resource-quota", message, path, side: "value", policy: this.quota, policyPath };
  }
}

const max = (a: bigint, b: bigint) => (a > b ? a : b);
