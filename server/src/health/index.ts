import { identityOf } from "../model/identity.ts";
import { childOf, listAt, numberAt, stringAt, type ValueMap } from "../model/value.ts";
import { enumerate } from "../model/wording.ts";
import { ARGO_CD } from "./argo-cd.ts";
import { ARGO_ROLLOUTS } from "./argo-rollouts.ts";
import { ARGO_WORKFLOWS } from "./argo-workflows.ts";
import { CERT_MANAGER } from "./cert-manager.ts";
import { unobserved } from "./conditions.ts";
import { conventionalHealth } from "./conventions.ts";
import { devWorkspaceHealth } from "./devworkspace.ts";
import { EXTERNAL_SECRETS } from "./external-secrets.ts";
import { FLUX } from "./flux.ts";
import { GATEWAY_API } from "./gateway-api.ts";
import { type Health, type HealthCheck, type HealthContext, progressing, unknown } from "./health.ts";
import {
  apiServiceHealth,
  autoscalerHealth,
  claimHealth,
  definitionHealth,
  disruptionBudgetHealth,
  ingressHealth,
  serviceHealth,
  volumeHealth,
} from "./other-built-ins.ts";
import { podHealth } from "./pod.ts";
import { TEKTON } from "./tekton.ts";
import { againstLimit, lastTransition, newest, timeAt } from "./time.ts";
import {
  cronJobHealth,
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from "./workloads.ts";

/** Kinds whose controller has a limit of its own, which the user's does not replace. */
export const SELF_TIMED = new Map<string, HealthCheck>([
  ["apps/Deployment", deploymentHealth],
  ["workspace.devfile.io/DevWorkspace", devWorkspaceHealth],
]);

/** By `group/Kind`, or `group/*` for the other kinds of a group. */
export const UNTIMED = new Map<string, HealthCheck>([
  ["apps/StatefulSet", statefulSetHealth],
  ["apps/DaemonSet", daemonSetHealth],
  ["apps/ReplicaSet", replicaSetHealth],
  ["/ReplicationController", replicaSetHealth],
  ["batch/Job", jobHealth],
  ["batch/CronJob", cronJobHealth],
  ["/Pod", podHealth],
  ["/PersistentVolumeClaim", claimHealth],
  ["/PersistentVolume", volumeHealth],
  ["/Service", serviceHealth],
  ["apiextensions.k8s.io/CustomResourceDefinition", definitionHealth],
  ["apiregistration.k8s.io/APIService", apiServiceHealth],
  ["networking.k8s.io/Ingress", ingressHealth],
  ["autoscaling/HorizontalPodAutoscaler", autoscalerHealth],
  ["policy/PodDisruptionBudget", disruptionBudgetHealth],
  ...[ARGO_CD, ARGO_ROLLOUTS, ARGO_WORKFLOWS, CERT_MANAGER, EXTERNAL_SECRETS, FLUX, GATEWAY_API, TEKTON].flatMap(
    (family) => Object.entries(family),
  ),
]);

/** The health of a deployed object, as its controller would report it. */
export function healthOf(object: ValueMap, healthContext: HealthContext): Health {
  const health = reportedHealth(object, healthContext);
  return health.state === "progressing" && isStripped(object)
    ? unknown('It was saved without its status. Save it with "kubectl get -o yaml".')
    : health;
}

/** Whether the object lacks all that a server adds, as the output of `kubectl neat` or `helm get manifest` does. */
function isStripped({ status, metadata }: ValueMap): boolean {
  return !status && !["uid", "generation", "creationTimestamp"].some((key) => childOf(metadata, key));
}

function reportedHealth(object: ValueMap, healthContext: HealthContext): Health {
  const identity = identityOf(object);
  const kind = `${identity.group}/${identity.kind}`;
  const deletedAt = timeAt(object, "metadata", "deletionTimestamp");
  const selfTimed = SELF_TIMED.get(kind);
  if (selfTimed && deletedAt === undefined) return selfTimed(object, healthContext);

  const untimed = UNTIMED.get(kind) ?? UNTIMED.get(`${identity.group}/*`) ?? conventionalHealth;
  const check = deletedAt === undefined ? untimed : deletionHealth;
  const health = check(object, healthContext);
  const limit = health.state === "progressing" && healthContext.limitOf(identity);
  return limit ? againstLimit(health.reason, deletedAt ?? lastProgress(object), limit, healthContext.now) : health;
}

const deletionHealth: HealthCheck = (object) => {
  const finalizers = listAt(object, "metadata", "finalizers").flatMap((name) => stringAt(name) ?? []);
  return progressing(
    `Being deleted${finalizers.length > 0 ? `, and held by ${enumerate(finalizers, "and", 3)}` : ""}.`,
  );
};

/** When the object last made progress, if it says so: an old StatefulSet may have just begun to roll. */
function lastProgress(object: ValueMap): number | undefined {
  const transition = unobserved(object) ? undefined : lastTransition(object);
  // A controller that retries keeps writing its status, so such writes count only where no condition has a time.
  const writes = listAt(object, "metadata", "managedFields")
    .filter((entry) => transition === undefined || stringAt(entry, "subresource") !== "status")
    .map((entry) => timeAt(entry, "time"));
  const isFirstSpec = (numberAt(object, "metadata", "generation") ?? 1) === 1;
  const created = isFirstSpec ? timeAt(object, "metadata", "creationTimestamp") : undefined;
  return newest([transition, ...writes, created, timeAt(object, "status", "startTime")]);
}
