import { type Analysis, identityOfReport, type ResourceReport } from "../deploy/analysis.ts";
import { type AnalysisContext, schemaOf } from "../deploy/context.ts";
import type { DeployedState } from "../deploy/deployed-state.ts";
import { stemOf } from "../deploy/hashed-names.ts";
import { identityIn } from "../deploy/resource.ts";
import type { Pruner, Target, Tracking } from "../deploy/target.ts";
import { isScopeKnown } from "../kubernetes/schema/schema.ts";
import { isWithin } from "../model/file-paths.ts";
import { type Identity, identityKey, identityOf } from "../model/identity.ts";
import { listAt, type ValueMap } from "../model/value.ts";
import { addToGroup, groupBy } from "../runtime/collections.ts";
import { perObject } from "../runtime/memoize.ts";
import { hasError } from "./diagnostics.ts";
import { removedResource } from "./removed.ts";

/** The deployed objects that Flux or Argo CD would delete, since no target for the same state has them any more. */
export function prunedResources(
  placed: readonly (readonly [Target, AnalysisContext])[],
  analyses: readonly Analysis[],
): ResourceReport[] {
  const all = placed.flatMap(([target, context], i) => (analyses[i] ? { target, context, analysis: analyses[i] } : []));
  return [...groupBy(all, ({ context }) => context.state).values()].flatMap((group) => {
    const [targets, own] = [group.map(({ target }) => target), group.map(({ analysis }) => analysis)];
    return group[0] ? prunedIn(targets, own, group[0].context) : [];
  });
}

function prunedIn(
  targets: readonly Target[],
  analyses: readonly Analysis[],
  context: AnalysisContext,
): ResourceReport[] {
  const { state } = context;
  // A git revision reports its removals itself.
  if (!state || state.git || !targets.some(({ prunes }) => prunes)) return [];
  const accounted = accountedFor(targets, analyses, context);
  const marked = new MarkedObjects(state);
  return targets.flatMap((target, i) => {
    const { prunes, start, name } = target;
    if (!prunes || !start || !isComplete(target, analyses[i])) return [];
    const { tracking } = prunes;
    return marked.appliedBy(prunes).flatMap((deployed) => {
      const identity = identityOf(deployed);
      if (accounted.has(keyOf(identity)) || tracking.spares(deployed) || target.spares?.(deployed)) return [];
      return [removedResource({ target: name, location: start, identity, deployed }, context)];
    });
  });
}

/** The deployed objects that a Kustomization or an Application applied, and that nothing else owns. */
export function appliedBy(pruner: Pruner, state: DeployedState): ValueMap[] {
  return new MarkedObjects(state).appliedBy(pruner);
}

/** The failures that kept a cluster from saying what Flux or Argo CD applied, and so what they would delete. */
export function pruningFailures(targets: readonly Target[], { state }: AnalysisContext): string[] {
  if (!state?.cluster) return [];
  return targets.flatMap(({ prunes }) => {
    if (!prunes) return [];
    const { tracking } = prunes;
    const owner = state.lookup(identityOfPruner(prunes));
    const listed = (owner.kind === "found" && tracking.listedBy(owner.found)) || [];
    const lookups = [owner, ...listed.map((identity) => state.lookup(identity))];
    return lookups.flatMap((lookup) => (lookup.kind === "unavailable" ? lookup.reason : []));
  });
}

const identityOfPruner = ({ tracking: { group, kind }, namespace, name }: Pruner) => ({ group, kind, namespace, name });

/** Leaves the hash out of a generated name, so that an object whose hash changes is not seen as removed. */
function keyOf(identity: Identity): string {
  const isGenerated = identity.group === "" && (identity.kind === "ConfigMap" || identity.kind === "Secret");
  const stem = isGenerated && stemOf(identity.name);
  const name = stem ? `${stem}-#` : identity.name;
  return identityKey({ ...identity, name });
}

function accountedFor(targets: readonly Target[], analyses: readonly Analysis[], context: AnalysisContext) {
  const keys = new Set<string>();
  const add = (identity: Identity, hasKnownScope: boolean) => {
    keys.add(keyOf(identity));
    // A resource without a schema was assumed to be namespaced, but may be cluster-scoped.
    if (!hasKnownScope) keys.add(keyOf({ ...identity, namespace: "" }));
  };
  // A file that its kustomization no longer lists is checked on its own, but its objects are still pruned.
  const pruned = targets.flatMap(({ prunes, folder }) => (prunes && folder) || []);
  const isUnlisted = ({ start }: ResourceReport) => pruned.some((folder) => isWithin(folder, start().file));
  const declared = analyses.flatMap(({ resources: [first], resources }, i) =>
    first && !targets[i]?.declaration && isUnlisted(first) ? [] : resources,
  );
  for (const each of declared) add(identityOfReport(each), !each.isUnchecked && !each.schemaSource);
  for (const target of targets) {
    if (!target.focus) continue;
    for (const { object } of target.resources) {
      const schema = schemaOf(object, context);
      add(identityIn(target, object, schema), isScopeKnown(schema));
    }
  }
  return keys;
}

/** Whether the names of all the target's resources are known, and all were analysed. */
function isComplete(target: Target, analysis: Analysis | undefined): boolean {
  if (!analysis || analysis.resources.some(({ comparison }) => comparison?.state === "unknown")) return false;
  if (target.package) return analysis.resources.some(({ template }) => template !== undefined);
  const { isPending, problems, resources, focus = () => true } = target;
  const hasGap = isPending === true || hasError(problems) || problems.some(({ code }) => code === "unchecked-source");
  return !hasGap && resources.every((resource) => focus(resource) && !resource.uncertainty);
}

class MarkedObjects {
  constructor(private readonly state: DeployedState) {}

  appliedBy(pruner: Pruner): ValueMap[] {
    return this.markedBy(pruner).filter((object) => listAt(object, "metadata", "ownerReferences").length === 0);
  }

  /** Uses the inventory of the deployed Kustomization or Application. Without one, stored state is searched for its mark. */
  private markedBy(pruner: Pruner): ValueMap[] {
    const { tracking } = pruner;
    const marks = tracking.marksOf(pruner);
    const owner = this.state.lookup(identityOfPruner(pruner));
    const listed = owner.kind === "found" ? tracking.listedBy(owner.found) : undefined;
    if (!listed) return marks.flatMap((mark) => this.indexFor(tracking).get(mark) ?? []);
    return listed.flatMap((identity) => {
      const lookup = this.state.lookup(identity);
      // An object with another owner's mark has been taken over.
      return lookup.kind === "found" && marks.includes(tracking.markOn(lookup.found) ?? "") ? [lookup.found] : [];
    });
  }

  private readonly indexFor = perObject((tracking: Tracking) => {
    const index = new Map<string, ValueMap[]>();
    for (const object of this.state.stored?.everything() ?? []) {
      const mark = tracking.markOn(object);
      if (mark !== undefined && tracking.hasApplied(object)) addToGroup(index, mark, object);
    }
    return index;
  });
}
