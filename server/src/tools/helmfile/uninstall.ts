import { unavailableState, unknownState } from "../../analysis/comparison.ts";
import { removedResource } from "../../analysis/removed.ts";
import { identityOfRelease, RELEASE_TYPE, type ResourceReport } from "../../deploy/analysis.ts";
import { type AnalysisContext, schemaOf } from "../../deploy/context.ts";
import { identityIn } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { ignoresAll, rulesFor } from "../../diff/ignore.ts";
import type { Location } from "../../model/location.ts";
import { isOpaque, stringAt } from "../../model/value.ts";
import { deployedObjectsOf } from "../helm/release/rendered-changes.ts";
import { HELM_UNINSTALL } from "../helm/release/resource-policy.ts";
import { nodeAt } from "./node.ts";
import { kubeContextOf, type Release } from "./releases.ts";

/** helmfile uninstalls a deployed release that has `installed: false`. There is no target if its name is templated. */
export function uninstallTargets(release: Release, title: string, scope: Scope): Target[] {
  const { node } = release;
  const [name, context] = [stringAt(node.value, "name"), kubeContextOf(release)];
  if (name === undefined || isOpaque(nodeAt(node, "namespace").value) || isOpaque(context)) return [];
  const location = node.origin(["installed"], "key");
  return [
    {
      name: title,
      namespace: stringAt(node.value, "namespace") || scope.settings.namespace,
      destinations: typeof context === "string" ? [context] : undefined,
      start: release.start,
      resources: [],
      problems: [],
      onDrop: HELM_UNINSTALL,
      analyse(this: Target, known) {
        return { findings: [], resources: removals(this, name, location, known) };
      },
    },
  ];
}

function removals(target: Target, name: string, location: Location, context: AnalysisContext): ResourceReport[] {
  const { state } = context;
  const { namespace = "default", uncertainty: doubt } = target;
  // A git revision reports by itself what its targets no longer have.
  const lookup = state && !state.git ? state.releases({ name, namespace }) : undefined;
  const release = (lookup?.kind === "found" ? lookup.found : []).find(
    (each) => each.name === name && each.namespace === namespace,
  );
  const revision = release?.revisions.find(({ status }) => status === "deployed");
  const read = revision?.read();
  const gap = [lookup, read].find((each) => each?.kind === "unavailable");
  if (gap) {
    const comparison = doubt ? unknownState(doubt) : unavailableState(gap);
    const isIgnored = ignoresAll(rulesFor(context.ignore, identityOfRelease(namespace, name)));
    const report = { ...RELEASE_TYPE, namespace, name, target: target.name, start: () => location, isUnchecked: false };
    return [{ ...report, comparison: isIgnored ? undefined : comparison }];
  }
  if (!release || !revision || read?.kind !== "found") return [];
  // Without the chart, it is not known which fields hold copies of secrets.
  const removal = { target: target.name, location, doubt, isSecretAt: () => true };
  const objects = deployedObjectsOf({ release, revision, record: read.found })
    .filter((object) => HELM_UNINSTALL.deletes(object))
    .map((deployed) => ({ identity: identityIn(target, deployed, schemaOf(deployed, context)), deployed }));
  const own = { identity: identityOfRelease(namespace, name), deployed: { apiVersion: RELEASE_TYPE.apiVersion } };
  return [own, ...objects].map((each) => removedResource({ ...removal, ...each }, context));
}
