import { stringAt, type ValueMap } from "../model/value.ts";
import type { Target } from "./target.ts";

/** One of kustomize-controller's switches, such as `prune`. Each may be a label or an annotation, in any case. */
export function fluxSetting(object: ValueMap | undefined, name: string): string | undefined {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return (
    stringAt(object, "metadata", "annotations", key) ?? stringAt(object, "metadata", "labels", key)
  )?.toLowerCase();
}

/** Why Flux would not apply the manifest. */
export function whySkipped({ flux }: Target, manifest: ValueMap, deployed: ValueMap | undefined): string | undefined {
  if (!flux) return undefined;
  for (const object of [manifest, deployed]) {
    if (fluxSetting(object, "reconcile") === "disabled") return 'Flux leaves it alone: it has "reconcile: disabled".';
    if (fluxSetting(object, "ssa") === "ignore") return 'Flux leaves it alone: it has "ssa: Ignore".';
  }
  const isOnlyCreated = deployed && fluxSetting(manifest, "ssa") === "ifnotpresent";
  return isOnlyCreated ? 'Flux never updates it: it has "ssa: IfNotPresent".' : undefined;
}

/** Whether Flux deletes the object and creates it anew where the server refuses the update. */
export function isForced({ flux }: Target, manifest: ValueMap, deployed: ValueMap): boolean {
  return !!flux && (flux.forces || [manifest, deployed].some((object) => fluxSetting(object, "force") === "enabled"));
}
