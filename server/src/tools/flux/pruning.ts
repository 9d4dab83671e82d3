import { appliedBy } from "../../analysis/pruned.ts";
import type { Pruning } from "../../deploy/deletion.ts";
import type { DeployedState } from "../../deploy/deployed-state.ts";
import { identityOf } from "../../model/identity.ts";
import { isOpaque, mapAt, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { recordedResources } from "../../state/helm-release-record.ts";
import { HELM_UNINSTALL, HELM_UPGRADE } from "../helm/release/resource-policy.ts";
import { FLUX_TRACKING } from "./apply-and-prune.ts";
import { releaseNameOf } from "./helm-release/release-name.ts";

/** Follows kustomize-controller's `finalizerShouldDeleteResources`. */
export function pruningOfKustomization(kustomization: ValueMap): Pruning {
  const { prune, suspend, deletionPolicy = "MirrorPrune" } = mapAt(kustomization, "spec") ?? {};
  const cascades =
    suspend !== true && (deletionPolicy === "MirrorPrune" ? prune === true : deletionPolicy !== "Orphan");
  const keep = "kustomize.toolkit.fluxcd.io/prune: disabled";
  return {
    onDrop: {
      deletes: (object) => prune === true && !FLUX_TRACKING.spares(object),
      cause: "Flux prunes what the Kustomization no longer has",
      keep,
    },
    onDelete: {
      deletes: (object) => cascades && !FLUX_TRACKING.spares(object),
      cause: "Flux deletes what it deployed",
      keep,
    },
    deployedIn: (state) => appliedBy({ ...identityOf(kustomization), tracking: FLUX_TRACKING }, state),
  };
}

export function pruningOfHelmRelease(helmRelease: ValueMap): Pruning {
  const isSuspended = valueAt(helmRelease, ["spec", "suspend"]) === true;
  return {
    onDrop: HELM_UPGRADE,
    onDelete: {
      ...HELM_UNINSTALL,
      deletes: (object) => !isSuspended && HELM_UNINSTALL.deletes(object),
      cause: "Flux uninstalls its release",
    },
    ignoresNewOwners: true,
    deployedIn: (state) => installedBy(helmRelease, state),
    reinstallsFor: (next) => changedTarget(helmRelease, next),
  };
}

/** What tells helm-controller one release from another. Only a HelmRepository's chart is named in the spec. */
function releaseOf(helmRelease: ValueMap) {
  const { spec } = helmRelease;
  const { namespace } = identityOf(helmRelease);
  const isNamed = stringAt(spec, "chart", "spec", "sourceRef", "kind") === "HelmRepository";
  return {
    name: releaseNameOf(helmRelease),
    namespace: stringAt(spec, "targetNamespace") ?? namespace,
    storage: stringAt(spec, "storageNamespace") ?? namespace,
    chart: isNamed ? stringAt(spec, "chart", "spec", "chart") : undefined,
  };
}

/** Follows helm-controller's `ReleaseTargetChanged`. */
function changedTarget(deployed: ValueMap, next: ValueMap): string | undefined {
  const fields = ["releaseName", "targetNamespace", "storageNamespace"];
  if ([deployed, next].some((side) => fields.some((field) => isOpaque(valueAt(side, ["spec", field])))))
    return undefined;
  const [before, after] = [releaseOf(deployed), releaseOf(next)];
  if (before.namespace !== after.namespace) return "targetNamespace";
  if (before.storage !== after.storage) return "storageNamespace";
  if (before.name !== after.name) return "releaseName";
  const isInPlace = stringAt(next, "spec", "upgrade", "chartNameChangeStrategy") === "InPlaceUpdate";
  return before.chart && after.chart && before.chart !== after.chart && !isInPlace ? "chart" : undefined;
}

function installedBy(helmRelease: ValueMap, state: DeployedState): ValueMap[] {
  const { name, namespace, storage } = releaseOf(helmRelease);
  const releases = name === undefined ? undefined : state.releases({ name, namespace: storage });
  if (releases?.kind !== "found") return [];
  const release = releases.found.find((each) => each.name === name && each.namespace === storage);
  // An uninstall goes by the newest revision, whether or not that succeeded.
  const records = (release?.revisions ?? []).filter(({ status }) => status !== "uninstalled").slice(0, 1);
  return records.flatMap((revision) => {
    const record = revision.read();
    return (record.kind === "found" ? recordedResources(record.found) : []).map(({ object }) => ({
      ...object,
      metadata: { ...mapAt(object, "metadata"), namespace: identityOf(object).namespace || namespace },
    }));
  });
}
