import { listAt, numberAt, stringAt } from "../model/value.ts";
import { conditionOf, explained, reasonOf, stated, truthOf, unobserved } from "./conditions.ts";
import { failed, type HealthCheck, healthy, progressing, suspended, unknown, UNREPORTED } from "./health.ts";

export const claimHealth: HealthCheck = (object) => {
  const phase = stringAt(object, "status", "phase");
  if (phase === "Lost") return failed("Its volume is gone.");
  return phase === "Bound" ? healthy("Bound.") : progressing("Not bound to a volume yet.");
};

export const volumeHealth: HealthCheck = (object) => {
  const phase = stringAt(object, "status", "phase") ?? "Pending";
  if (phase === "Failed") return failed(explained("It could not be reclaimed", object.status));
  return phase === "Pending" ? progressing("Not available yet.") : healthy(`${phase}.`);
};

export const serviceHealth: HealthCheck = (object) => {
  if (stringAt(object, "spec", "type") !== "LoadBalancer") return healthy("It needs no load balancer.");
  return listAt(object, "status", "loadBalancer", "ingress").length > 0
    ? healthy("Its load balancer has an address.")
    : progressing("Its load balancer has no address yet.");
};

export const definitionHealth: HealthCheck = (object) => {
  const conflict = conditionOf(object, "NamesAccepted", "False");
  if (conflict) return failed(explained("Its names were refused", conflict));
  const violation = conditionOf(object, "NonStructuralSchema", "True");
  if (violation) return failed(explained("Its schema is not structural", violation));
  if (conditionOf(object, "Established", "True")) return healthy("Established.");
  return progressing(explained("Not established yet", conditionOf(object, "Established")));
};

export const apiServiceHealth: HealthCheck = (object) =>
  conditionOf(object, "Available", "True")
    ? healthy("Available.")
    : progressing(explained("Not available", conditionOf(object, "Available")));

export const ingressHealth: HealthCheck = (object) =>
  listAt(object, "status", "loadBalancer", "ingress").length > 0
    ? healthy("It has an address.")
    : unknown("It has no address. Some ingress controllers never publish one.");

export const autoscalerHealth: HealthCheck = (object) => {
  const active = conditionOf(object, "ScalingActive");
  const blocked = conditionOf(object, "AbleToScale", "False") ?? conditionOf(object, "ScalingActive", "False");
  const behind = unobserved(object);
  if (behind) return behind;
  if (reasonOf(blocked) === "ScalingDisabled") return suspended("Its target is scaled to zero.");
  // A new target has no metrics for a minute or so, so FailedGetResourceMetric and its like are no failures.
  if (blocked) return (/^(?:Invalid|Ambiguous)/.test(reasonOf(blocked)) ? failed : progressing)(stated(blocked));
  // autoscaling/v1 has no conditions.
  return truthOf(active) || numberAt(object, "status", "desiredReplicas") ? healthy("Scaling is active.") : UNREPORTED;
};

/** A budget that is met but allows no disruption is healthy. */
export const disruptionBudgetHealth: HealthCheck = (object) => {
  if (!object.status) return UNREPORTED;
  const blocked = conditionOf(object, "DisruptionAllowed", "False");
  if (reasonOf(blocked) === "SyncFailed") return unobserved(object, blocked) ?? failed(stated(blocked));
  const current = numberAt(object, "status", "currentHealthy") ?? 0;
  const desired = numberAt(object, "status", "desiredHealthy") ?? 0;
  return (
    unobserved(object) ?? (current < desired ? progressing : healthy)(`Healthy pods: ${current}, of ${desired} needed.`)
  );
};
