import type { Path } from "../../../model/path.ts";
import {
  holdsOpaque,
  isOpaque,
  listAt,
  mapAt,
  numberAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { isExtended, isHugePages } from "../../kinds/pod/resources.ts";
import type { Amounts } from "../../stored/defaults/pod.ts";
import { amountOf, ONE, roundedUp } from "../amounts.ts";
import type { AdmissionRequest } from "../plugin.ts";
import { pathOfAmount, podAmount } from "../pods.ts";
import { storageClassOf } from "../storage-classes.ts";

/** What one object uses of a resource that a quota names. `amount` is undefined where it is not known. */
interface Usage {
  readonly amount: bigint | undefined;
  readonly path: Path;
}

const COUNTED: Usage = { amount: ONE, path: ["kind"] };
/** These kinds are also counted under their bare plural. */
const BARE_COUNTS =
  /^(?:configmaps|persistentvolumeclaims|pods|replicationcontrollers|resourcequotas|secrets|services)$/;
const ALL_DEVICES = 32;

/** Undefined for a resource that objects of this kind do not use. */
export function usageOf(
  resource: string,
  object: ValueMap,
  { group, kind, schema }: AdmissionRequest,
): Usage | undefined {
  const plural = schema && !schema.source ? schema.plural : undefined;
  if (plural === undefined || kind === "Event") return undefined;
  if (resource === `count/${plural}${group && `.${group}`}`) return COUNTED;
  if (group === "resource.k8s.io" && kind === "ResourceClaim") return deviceUsage(resource, object);
  if (group !== "") return undefined;
  if (resource === plural) return BARE_COUNTS.test(plural) ? COUNTED : undefined;
  if (kind === "Pod") return podUsage(resource, object);
  if (kind === "Service") return serviceUsage(resource, object);
  return kind === "PersistentVolumeClaim" ? claimUsage(resource, object) : undefined;
}

/** The requests or limits of a pod that a quota's resource stands for. */
export function computeResource(resource: string): { readonly amounts: Amounts; readonly name: string } | undefined {
  const [, prefix, name = ""] = /^(?:(requests|limits)\.)?(.*)$/s.exec(resource) ?? [];
  const amounts = prefix === "limits" ? "limits" : "requests";
  const isRequestOnly = (prefix === "requests" && isExtended(name)) || (amounts === "requests" && isHugePages(name));
  return isRequestOnly || /^(?:cpu|memory|ephemeral-storage)$/.test(name) ? { amounts, name } : undefined;
}

function podUsage(resource: string, pod: ValueMap): Usage | undefined {
  const compute = computeResource(resource);
  if (!compute) return undefined;
  const { amounts, name } = compute;
  const own = amountOf(podAmount(pod, amounts, name) ?? 0);
  // Overhead is not added to a limit that is not set.
  const overhead = amounts === "limits" && own === 0n ? 0n : amountOf(valueAt(pod, ["spec", "overhead", name]) ?? 0);
  return { amount: own === undefined ? undefined : own + (overhead ?? 0n), path: pathOfAmount(pod, amounts, name) };
}

function serviceUsage(resource: string, { spec }: ValueMap): Usage | undefined {
  if (resource !== "services.loadbalancers" && resource !== "services.nodeports") return undefined;
  const path = ["spec", "type"];
  const [type, allocates] = ["type", "allocateLoadBalancerNodePorts"].map((key) => valueAt(spec, [key]));
  if (isOpaque(type) || isOpaque(allocates)) return { amount: undefined, path };
  if (resource === "services.loadbalancers") return { amount: type === "LoadBalancer" ? ONE : 0n, path };
  const ports = type === "NodePort" || type === "LoadBalancer" ? listAt(spec, "ports") : [];
  const taken =
    type === "LoadBalancer" && allocates === false ? ports.filter((port) => numberAt(port, "nodePort")) : ports;
  return { amount: BigInt(taken.length) * ONE, path };
}

function claimUsage(resource: string, claim: ValueMap): Usage | undefined {
  const [, className, name] =
    /^(?:(.+)\.storageclass\.storage\.k8s\.io\/)?(requests\.storage|persistentvolumeclaims)$/.exec(resource) ?? [];
  if (name === undefined) return undefined;
  const path =
    name === "requests.storage" ? ["spec", "resources", "requests", "storage"] : ["spec", "storageClassName"];
  if (className !== undefined && className !== storageClassOf(claim)) return { amount: 0n, path };
  if (name !== "requests.storage") return { amount: ONE, path };
  const asked = amountOf(valueAt(claim, path));
  const allocated = amountOf(valueAt(claim, ["status", "allocatedResources", "storage"])) ?? 0n;
  return { amount: asked === undefined ? undefined : roundedUp(asked > allocated ? asked : allocated, ONE), path };
}

function deviceUsage(resource: string, claim: ValueMap): Usage | undefined {
  const [, className] = /^(.+)\.deviceclass\.resource\.k8s\.io\/devices$/.exec(resource) ?? [];
  if (className === undefined) return undefined;
  const path = ["spec", "devices", "requests"];
  const countOf = (request: Value) => {
    if (stringAt(request, "deviceClassName") !== className) return 0;
    return stringAt(request, "allocationMode") === "All" ? ALL_DEVICES : (numberAt(request, "count") ?? 1);
  };
  // Any one of a request's alternatives may be chosen, so the largest counts.
  const counts = listAt(claim, ...path).map((request) =>
    Math.max(...[mapAt(request, "exactly") ?? request, ...listAt(request, "firstAvailable")].map(countOf)),
  );
  const total = counts.reduce((sum, count) => sum + count, 0);
  return { amount: holdsOpaque(valueAt(claim, path)) ? undefined : BigInt(total) * ONE, path };
}
