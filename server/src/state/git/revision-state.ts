import { hasError } from "../../analysis/diagnostics.ts";
import { removedResource } from "../../analysis/removed.ts";
import { identityOfReport, isRelease, type ResourceReport } from "../../deploy/analysis.ts";
import type { AnalysisContext } from "../../deploy/context.ts";
import type { AppliedManifests, DeployedState, GitRevision, Lookup, Release } from "../../deploy/deployed-state.ts";
import type { Target } from "../../deploy/target.ts";
import { type Identity, identityKey } from "../../model/identity.ts";
import type { ValueMap } from "../../model/value.ts";
import { addToGroup } from "../../runtime/collections.ts";
import { type FormerResource, type FormerTarget, sharedUncertainty } from "./former-target.ts";
import { likeness, objectsOf } from "./renamed-targets.ts";

interface FormerTargets {
  readonly byTarget: ReadonlyMap<string, FormerTarget>;
  /** By `identityKey`, the targets that had an object, to find one that has moved to another file. */
  readonly holders: ReadonlyMap<string, readonly FormerTarget[]>;
  readonly stillHas: (target: string, key: string) => boolean;
  /** The names of the present targets that nothing deploys any more. */
  readonly leftOver: ReadonlySet<string>;
}

/**
 * The files at a git revision, treated as the deployed state. Two environments may name the same object, so each target
 * is compared with its own earlier version first.
 */
export class RevisionState implements DeployedState, GitRevision, AppliedManifests {
  readonly git: GitRevision = this;
  readonly applied: AppliedManifests = this;
  readonly isComplete = true;

  private constructor(
    readonly name: string,
    readonly takenAt: Date,
    private readonly all: FormerTargets,
    private readonly target = "",
  ) {}

  private get own(): FormerTarget | undefined {
    return this.all.byTarget.get(this.target);
  }

  static of(
    name: string,
    takenAt: Date,
    targets: readonly FormerTarget[],
    present: Pick<FormerTargets, "stillHas" | "leftOver">,
  ): RevisionState {
    const byTarget = new Map(targets.map((each) => [each.target, each]));
    const holders = new Map<string, FormerTarget[]>();
    for (const each of targets) for (const key of each.objects.keys()) addToGroup(holders, key, each);
    return new RevisionState(name, takenAt, { byTarget, holders, ...present });
  }

  forTarget(target: string): DeployedState {
    return new RevisionState(this.name, this.takenAt, this.all, target);
  }

  isLeftOver(target: string): boolean {
    return this.all.leftOver.has(target);
  }

  lookup(identity: Identity): Lookup<ValueMap> {
    const found = this.find(identity)?.stored;
    if (found) return { kind: "found", found };
    return this.own?.doubt ? { kind: "unavailable", reason: this.own.doubt } : { kind: "notDeployed" };
  }

  manifestOf(identity: Identity): ValueMap | undefined {
    return (this.own?.inDoubt?.get(identityKey(identity)) ?? this.find(identity))?.manifest;
  }

  inDoubt(identity: Identity, uncertainty: string): Lookup<ValueMap> | undefined {
    const former = this.own?.inDoubt?.get(identityKey(identity));
    if (former?.uncertainty === uncertainty) return { kind: "found", found: former.stored };
    return this.own?.uncertainty === uncertainty ? { kind: "notDeployed" } : undefined;
  }

  list(): Lookup<readonly ValueMap[]> {
    return { kind: "unavailable", reason: "A git revision does not say what else is in the cluster." };
  }

  identities(): Iterable<Identity> {
    return Array.from(this.own?.objects.values() ?? [], ({ identity }) => identity);
  }

  objectsOf(): Iterable<ValueMap> {
    return [];
  }

  crdOf(): undefined {
    return undefined;
  }

  releases(): Lookup<readonly Release[]> {
    if (this.own?.doubt && !this.own.release) return { kind: "unavailable", reason: this.own.doubt };
    return { kind: "found", found: this.own?.release ? [this.own.release] : [] };
  }

  /** Whether the resource's own target had it. If not, it is new or has come from elsewhere. */
  had(resource: ResourceReport): boolean {
    const former = this.all.byTarget.get(resource.target);
    const key = formerKeyOf(resource);
    return !!former && (isRelease(resource) || former.objects.has(key) || former.inDoubt?.has(key) === true);
  }

  /** The failures of targets that no longer exist, which hide what those targets had deployed. */
  failuresBeside(targets: readonly Target[]): string[] {
    const current = new Set(targets.map(({ name }) => name));
    return [...this.all.byTarget.values()].flatMap(({ target, failure }) =>
      current.has(target) ? [] : (failure ?? []),
    );
  }

  /** The objects that the revision had and the files no longer have, except those already reported. */
  removals(present: readonly Target[], all: readonly ResourceReport[], context: AnalysisContext): ResourceReport[] {
    const { byTarget, leftOver } = this.all;
    const targets = present.filter(({ name }) => !leftOver.has(name));
    const reports = all.filter(({ target }) => !leftOver.has(target));
    const current = new Map(targets.map((target) => [target.name, target]));
    const reinstalled = new Set(
      reports.flatMap((each) => (isRelease(each) && each.comparison?.state === "new" ? each.target : [])),
    );
    const kept = new Set<string>();
    /** The objects that are new to their target, each with whether a declaration deploys it there. */
    const moved = new Map<string, boolean>();
    const unreported = targets.flatMap((target) => {
      const resources = target.resources.filter((resource) => target.focus?.(resource) === false);
      const keys = resources.length > 0 ? objectsOf({ ...target, resources }, context).keys() : [];
      return Array.from(keys, (key) => [target.name, key] as const);
    });
    for (const [target, key] of [...reports.map((each) => [each.target, formerKeyOf(each)] as const), ...unreported]) {
      const former = byTarget.get(target);
      if (former?.objects.has(key) || former?.inDoubt?.has(key)) kept.add(`${target} ${key}`);
      else moved.set(key, moved.get(key) === true || current.get(target)?.declaration !== undefined);
    }
    return [...byTarget.values()].flatMap(({ target, objects, inDoubt, uncertainty }) => {
      const now = current.get(target);
      // A release that still exists reports its own removals. One that moved leaves them to the tool that prunes.
      if (now?.package && !(now.prunes && reinstalled.has(target))) return [];
      const lack = now?.downloads?.some(({ kind }) => kind === "chart")
        ? `The chart of ${target} is not downloaded. Run "driftlens fetch".`
        : (now?.failure ?? now?.uncertainty);
      const doubt = now && hasError(now.problems) ? `${target} has an error, which may hide it.` : lack;
      const isInSameDoubt = now && uncertainty !== undefined && sharedUncertainty(now) === uncertainty;
      // A file that its kustomization no longer lists is checked on its own, but its objects are still pruned.
      const isMoved = (key: string) => (now?.prunes ? moved.get(key) : moved.has(key));
      return [...objects, ...((!now || isInSameDoubt) && inDoubt ? inDoubt : [])]
        .filter(([, { isOutOfFocus }]) => !isOutOfFocus)
        .filter(([key, { manifest }]) => !kept.has(`${target} ${key}`) && !isMoved(key) && !now?.spares?.(manifest))
        .map(([key, { identity, location, stored }]) => {
          const reason = now ? doubt : inDoubt?.get(key)?.uncertainty;
          return removedResource({ target, location, identity, deployed: stored, doubt: reason }, context);
        });
    });
  }

  private find(identity: Identity): FormerResource | undefined {
    const key = identityKey(identity);
    const own = this.own?.objects.get(key);
    if (own) return own;
    // Several environments may have had it. It came from one that has lost it, and likely from a file nearby.
    const { holders, stillHas } = this.all;
    const [source] = (holders.get(key) ?? []).toSorted(
      ({ target: a }, { target: b }) =>
        Number(stillHas(a, key)) - Number(stillHas(b, key)) ||
        likeness(b, this.target) - likeness(a, this.target) ||
        (a < b ? -1 : 1),
    );
    return source?.objects.get(key);
  }
}

function formerKeyOf(resource: ResourceReport): string {
  return identityKey({ ...identityOfReport(resource), name: resource.formerName ?? resource.name });
}
