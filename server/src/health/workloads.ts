import { numberAt, stringAt, valueAt, type ValueMap } from "../model/value.ts";
import { conditionOf, explained, unobserved } from "./conditions.ts";
import {
  failed,
  type Health,
  type HealthCheck,
  healthy,
  progressing,
  stalled,
  suspended,
  UNREPORTED,
} from "./health.ts";
import { againstLimit, showDuration, showTime, timeAt } from "./time.ts";

const DEFAULT_DEADLINE_SECONDS = 600;
/** The controller reads the largest int32 as "no deadline". */
const NO_DEADLINE = 2 ** 31 - 1;

const counted = (object: ValueMap, field: string) => numberAt(object, "status", field) ?? 0;
const wantedOf = (object: ValueMap) => numberAt(object, "spec", "replicas") ?? 1;

function shortOf(object: ValueMap, field: string, wanted: number, what: string): string | undefined {
  const amount = counted(object, field);
  return amount < wanted ? `${amount} of ${wanted} ${what}.` : undefined;
}

function surplus(object: ValueMap): string | undefined {
  const extra = counted(object, "replicas") - wantedOf(object);
  return extra > 0 ? `${extra} old ${extra === 1 ? "replica has" : "replicas have"} yet to stop.` : undefined;
}

/** These controllers always write `observedGeneration`, so without one they have not run. */
function unseen(object: ValueMap): Health | undefined {
  const isUnseen = numberAt(object, "metadata", "generation") && !counted(object, "observedGeneration");
  return isUnseen ? progressing("Its controller has not seen it yet.") : unobserved(object);
}

function withReplicaFailure(object: ValueMap, waiting: string): string {
  const failure = conditionOf(object, "ReplicaFailure", "True");
  return failure ? `${waiting} ${explained("Pods are refused", failure)}` : waiting;
}

function complete(wanted: number): Health {
  return healthy(wanted === 0 ? "Scaled to zero." : `${wanted} of ${wanted} replicas are ready.`);
}

export const deploymentHealth: HealthCheck = (object, healthContext) => {
  if (valueAt(object, ["spec", "paused"]) === true) return suspended("Its rollout is paused.");
  const behind = unseen(object);
  if (behind) return behind;

  const wanted = wantedOf(object);
  const lacking =
    shortOf(object, "updatedReplicas", wanted, "replicas are updated") ??
    surplus(object) ??
    shortOf(object, "availableReplicas", wanted, "replicas are available");
  const waiting = withReplicaFailure(object, lacking ?? "");
  const progress = conditionOf(object, "Progressing");
  const reason = stringAt(progress, "reason");
  const since = timeAt(progress, "lastUpdateTime");
  const seconds = numberAt(object, "spec", "progressDeadlineSeconds") ?? DEFAULT_DEADLINE_SECONDS;
  const limit = { milliseconds: seconds * 1000, source: "spec.progressDeadlineSeconds" };
  if (reason === "ProgressDeadlineExceeded") {
    const when = since === undefined ? "" : ` at ${showTime(since)}`;
    const lead = `Its rollout exceeded the limit of ${showDuration(limit.milliseconds)} (${limit.source})${when}.`;
    return stalled(`${lead} ${waiting}`.trim());
  }
  if (!lacking) return complete(wanted);
  // Once a rollout has finished, a lost pod or a change of scale starts no clock.
  const isTimed = seconds !== NO_DEADLINE && reason !== "NewReplicaSetAvailable" && reason !== "DeploymentPaused";
  return isTimed ? againstLimit(waiting, since, limit, healthContext.now) : progressing(waiting);
};

export const statefulSetHealth: HealthCheck = (object) => {
  const wanted = wantedOf(object);
  const mustAge = numberAt(object, "spec", "minReadySeconds");
  const lacking =
    shortOf(object, "readyReplicas", wanted, "replicas are ready") ??
    (mustAge ? shortOf(object, "availableReplicas", wanted, "replicas are available") : undefined) ??
    surplus(object) ??
    outdatedReplicas(object, wanted);
  return unseen(object) ?? (lacking ? progressing(lacking) : complete(wanted));
};

function isOnDelete(object: ValueMap): boolean {
  return stringAt(object, "spec", "updateStrategy", "type") === "OnDelete";
}

function outdatedReplicas(object: ValueMap, wanted: number): string | undefined {
  if (isOnDelete(object)) return undefined;
  const partition = numberAt(object, "spec", "updateStrategy", "rollingUpdate", "partition");
  if (partition !== undefined) return shortOf(object, "updatedReplicas", wanted - partition, "replicas are updated");
  const [current, update] = ["currentRevision", "updateRevision"].map((key) => stringAt(object, "status", key));
  if (current === update) return undefined;
  return `${counted(object, "updatedReplicas")} of ${wanted} replicas are at revision ${update}.`;
}

export const daemonSetHealth: HealthCheck = (object) => {
  if (!object.status) return UNREPORTED;
  const wanted = counted(object, "desiredNumberScheduled");
  const lacking =
    (isOnDelete(object) ? undefined : shortOf(object, "updatedNumberScheduled", wanted, "pods are updated")) ??
    shortOf(object, "numberAvailable", wanted, "pods are available");
  return unseen(object) ?? (lacking ? progressing(lacking) : healthy(`${wanted} of ${wanted} pods are available.`));
};

/** This also checks a ReplicationController. */
export const replicaSetHealth: HealthCheck = (object) => {
  const wanted = wantedOf(object);
  const lacking = shortOf(object, "availableReplicas", wanted, "replicas are available") ?? surplus(object);
  return unseen(object) ?? (lacking ? progressing(withReplicaFailure(object, lacking)) : complete(wanted));
};

export const jobHealth: HealthCheck = (object) => {
  // FailureTarget is final: Failed follows once the last pod has stopped.
  const failure = conditionOf(object, "Failed", "True") ?? conditionOf(object, "FailureTarget", "True");
  if (failure) return failed(explained("The Job gave up", failure));
  if (conditionOf(object, "Complete", "True")) return healthy("Complete.");
  if (valueAt(object, ["spec", "suspend"]) === true) return suspended("spec.suspend is true.");
  const counts = ["active", "succeeded", "failed"].map((key) => `${numberAt(object, "status", key) ?? 0} ${key}`);
  return progressing(`Not complete; pods: ${counts.join(", ")}.`);
};

/** A CronJob's runs are Jobs, which have their own health. */
export const cronJobHealth: HealthCheck = (object) =>
  valueAt(object, ["spec", "suspend"]) === true ? suspended("spec.suspend is true.") : healthy("Scheduled.");
