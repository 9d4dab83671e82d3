import { appliedBy } from "../../analysis/pruned.ts";
import type { Pruning } from "../../deploy/deletion.ts";
import { CRD, identityOf } from "../../model/identity.ts";
import { asString, listAt, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { HELM_UPGRADE } from "../helm/release/resource-policy.ts";
import { ARGO_TRACKING, isNeverPruned, isTurnedOff } from "./sync-and-prune.ts";

export const RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io";

export function pruningOfApplication(application: ValueMap): Pruning {
  const prunes = valueAt(application, ["spec", "syncPolicy", "automated", "prune"]) === true;
  const cascades = listAt(application, "metadata", "finalizers").some(
    (finalizer) => asString(finalizer)?.replace(/\/(?:fore|back)ground$/, "") === RESOURCES_FINALIZER,
  );
  return {
    onDrop: {
      deletes: (object) => prunes && !isNeverPruned(application, object) && !ARGO_TRACKING.spares(object),
      cause: "Argo CD prunes what the Application no longer has",
      keep: "argocd.argoproj.io/sync-options: Prune=false",
    },
    onDelete: {
      deletes: (object) => cascades && shouldBeDeleted(application, object),
      cause: "its finalizer deletes what it deployed",
      keep: "argocd.argoproj.io/sync-options: Delete=false",
    },
    deployedIn: (state) => appliedBy({ ...identityOf(application), tracking: ARGO_TRACKING }, state),
  };
}

/** Follows the application controller's function of this name. */
function shouldBeDeleted(application: ValueMap, object: ValueMap): boolean {
  return object.kind !== CRD && !isTurnedOff("Delete", application, object) && HELM_UPGRADE.deletes(object);
}

export function pruningOfApplicationSet(set: ValueMap): Pruning {
  const policy = stringAt(set, "spec", "syncPolicy", "applicationsSync");
  return {
    onDrop: {
      deletes: () => policy !== "create-only" && policy !== "create-update",
      cause: "the ApplicationSet no longer generates it",
    },
    onDelete: { deletes: () => true, cause: "its Applications go with it" },
    isGenerator: true,
    deployedIn: (state) =>
      (ARGO_TRACKING.listedBy(set) ?? []).flatMap(({ name, namespace }) => {
        const lookup = state.lookup({ group: "argoproj.io", kind: "Application", namespace, name });
        return lookup.kind === "found" ? [lookup.found] : [];
      }),
  };
}
