import { isMap, isOpaque, mapAt, type Value, valueAt } from "../../../model/value.ts";
import {
  addQuantities,
  compareQuantities,
  formatQuantity,
  parseQuantity,
  type Quantity,
} from "../../schema/quantity.ts";
import { derivedFrom, type Draft, ensureMap, fill, mapsAt } from "../draft.ts";

export type Amounts = "requests" | "limits";

/** Undefined where a term is opaque or is no quantity. */
function sum(terms: readonly Value[]): Quantity | undefined {
  let total = parseQuantity(0);
  for (const term of terms) {
    const quantity = typeof term === "string" ? parseQuantity(term) : undefined;
    total = total && quantity && addQuantities(total, quantity);
  }
  return total;
}

/** The most that a pod's containers need at any one time. Sidecars run beside everything that starts after them. */
export function peakOf(spec: Draft, amounts: Amounts, resource: string): Value | undefined {
  const amountOf = (container: Draft) => valueAt(container, ["resources", amounts, resource]) ?? [];
  const initContainers = mapsAt(spec, "initContainers");
  const containers = mapsAt(spec, "containers");
  const written = [...initContainers, ...containers].flatMap(amountOf);
  if (written.length === 0) return undefined;

  let sidecars: Value[] = [];
  const phases: (Quantity | undefined)[] = [];
  for (const container of initContainers) {
    const phase = sum(sidecars.concat(amountOf(container)));
    if (container.restartPolicy === "Always" && phase) sidecars = [formatQuantity(phase)];
    phases.push(phase);
  }
  let peak = sum([...containers.flatMap(amountOf), ...sidecars]);
  for (const phase of phases) peak = peak && phase && (compareQuantities(phase, peak) > 0 ? phase : peak);
  return derivedFrom(written.find(isOpaque), peak && formatQuantity(peak));
}

function defaultPodResources(spec: Draft, resources: Draft, containers: readonly Draft[]): void {
  if (resources.limits === undefined && resources.requests === undefined) return;
  const limited = new Set(
    containers.flatMap((container) => Object.keys(mapAt(container, "resources", "limits") ?? {})),
  );
  for (const name of limited) {
    if (!name.startsWith("hugepages-") || valueAt(resources, ["requests", name]) !== undefined) continue;
    fill(ensureMap(resources, "limits"), { [name]: peakOf(spec, "limits", name) });
  }
  if (!isMap(resources.limits)) return;
  const requests = ensureMap(resources, "requests");
  fill(requests, { cpu: peakOf(spec, "requests", "cpu"), memory: peakOf(spec, "requests", "memory") });
  fill(requests, resources.limits);
}

/** The defaults that a Pod gets and a pod template doesn't. */
export function defaultPod(pod: Draft): void {
  const spec = mapAt(pod, "spec");
  if (!spec) return;
  spec.enableServiceLinks ??= true;
  const grace = spec.terminationGracePeriodSeconds;
  if (typeof grace === "number" && grace < 0) spec.terminationGracePeriodSeconds = 1;

  const containers = [...mapsAt(spec, "containers"), ...mapsAt(spec, "initContainers")];
  for (const container of containers) {
    const resources = mapAt(container, "resources");
    if (isMap(resources?.limits)) fill(ensureMap(resources, "requests"), resources.limits);
    if (spec.hostNetwork !== true && !isOpaque(spec.hostNetwork)) continue;
    for (const port of mapsAt(container, "ports"))
      fill(port, { hostPort: derivedFrom(spec.hostNetwork, port.containerPort) });
  }
  if (isMap(spec.resources)) defaultPodResources(spec, spec.resources, containers);
}
