import { listAt, stringAt } from "../../model/value.ts";
import { conditionOf, explained } from "./conditions.ts";
import { failed, healthy, type Judge, progressing } from "./health.ts";

export const claimHealth: Judge = (object) => {
  const phase = stringAt(object, "status", "phase");
  if (phase === "Lost") return failed("Its volume is gone.");
  return phase === "Bound" ? healthy("Bound.") : progressing("Not bound to a volume yet.");
};

export const volumeHealth: Judge = (object) => {
  const phase = stringAt(object, "status", "phase") ?? "Pending";
  if (phase === "Failed") return failed(explained("It could not be reclaimed", object.status));
  return phase === "Pending" ? progressing("Not available yet.") : healthy(`${phase}.`);
};

export const serviceHealth: Judge = (object) => {
  if (stringAt(object, "spec", "type") !== "LoadBalancer") return healthy("It exists.");
  return listAt(object, "status", "loadBalancer", "ingress").length > 0
    ? healthy("Its load balancer has an address.")
    : progressing("Its load balancer has no address yet.");
};

export const definitionHealth: Judge = (object) => {
  const conflict = conditionOf(object, "NamesAccepted", "False");
  if (conflict) return failed(explained("Its names were refused", conflict));
  if (conditionOf(object, "Established", "True")) return healthy("Established.");
  return progressing(explained("Not established yet", conditionOf(object, "Established")));
};

export const apiServiceHealth: Judge = (object) =>
  conditionOf(object, "Available", "True")
    ? healthy("Available.")
    : progressing(explained("Not available", conditionOf(object, "Available")));
