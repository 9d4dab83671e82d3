import { isOpaque, numberAt, type Value, valueAt, type ValueMap } from "../../../model/value.ts";
import { isUnchanged } from "../../schema/correlation.ts";

/** How a workload's pods are replaced by a deploy. */
interface Rollout {
  /** The pods that run before it, and after it. */
  readonly before: number;
  readonly after: number;
  /** No old pod may stop until a new one runs beside it. */
  readonly needsSurge: boolean;
}

/** Undefined where the deploy makes no pod, or the number of pods is not known. */
export function rolloutOf(kind: string, workload: ValueMap, deployed: ValueMap | undefined): Rollout | undefined {
  const isNew = !isUnchanged(templateOf(workload), templateOf(deployed));
  // A Job gets by with one pod at a time, and a CronJob's earlier pods have ended.
  if (kind === "Job" || kind === "CronJob") return isNew ? { before: 0, after: 1, needsSurge: false } : undefined;
  const replicas = valueAt(workload, ["spec", "replicas"]);
  if (isOpaque(replicas)) return undefined;
  const running = numberAt(deployed, "status", kind === "DaemonSet" ? "currentNumberScheduled" : "replicas");
  const planned = numberAt(deployed, "spec", "replicas") ?? 1;
  const before = deployed ? (running ?? planned) : 0;
  const after = kind === "DaemonSet" ? (deployed ? before : 1) : Number(replicas ?? 1);
  if (!Number.isInteger(before) || !(after > 0) || (!isNew && after <= Math.min(before, planned))) return undefined;
  return { before, after, needsSurge: isNew && before > 0 && keepsAllRunning(kind, workload, after) };
}

function templateOf(workload: ValueMap | undefined): Value | undefined {
  return valueAt(valueAt(workload, ["spec", "jobTemplate"]) ?? workload, ["spec", "template"]);
}

/** A Deployment rounds its `maxUnavailable` down, so the default 25% of up to three replicas is none. */
function keepsAllRunning(kind: string, workload: ValueMap, replicas: number): boolean {
  const strategy = valueAt(workload, ["spec", kind === "Deployment" ? "strategy" : "updateStrategy", "rollingUpdate"]);
  const [unavailable, surge] = ["maxUnavailable", "maxSurge"].map((key) => valueAt(strategy, [key]));
  const podsOf = (value: Value | undefined) =>
    typeof value === "string"
      ? (Number.parseFloat(value) * replicas) / 100
      : typeof value === "number"
        ? value
        : Number.NaN;
  if (kind === "DaemonSet") return podsOf(surge) > 0;
  return kind === "Deployment" && podsOf(unavailable) < 1 && podsOf(surge) > 0;
}
