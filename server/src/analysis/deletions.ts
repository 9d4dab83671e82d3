import { identityOfReport, type ResourceReport } from "../deploy/analysis.ts";
import { type AnalysisContext, schemaOf } from "../deploy/context.ts";
import type { Deletion, DeletionPolicy, Pruning } from "../deploy/deletion.ts";
import { identityIn } from "../deploy/resource.ts";
import type { Target } from "../deploy/target.ts";
import { type Identity, identityKey, identityOf, titleOfIdentity } from "../model/identity.ts";
import { isMap, type ValueMap } from "../model/value.ts";
import { groupBy } from "../runtime/collections.ts";
import { once } from "../runtime/memoize.ts";

/** A run, once all its targets are analysed. */
export interface AnalysedRun {
  readonly targets: readonly Target[];
  /** The targets of the git revision, if that is the deployed state. */
  readonly formerTargets: readonly Target[];
  readonly resources: readonly ResourceReport[];
  readonly contextOf: (target: string) => AnalysisContext;
  /** Undefined for an object that is no declaration of a tool that deletes. */
  readonly pruningOf: (declaration: ValueMap) => Pruning | undefined;
  /** The run with the other changed files too, which may hold the reason why a resource of this one is removed. */
  readonly wider?: AnalysedRun | undefined;
}

type Child = Pick<Deletion, "identity" | "object" | "target">;

const FORCED = { cause: "the apply is forced" };

const keyOf = ({ target, identity }: Pick<Deletion, "target" | "identity">) => `${target} ${identityKey(identity)}`;

const kindAndName = ({ kind, name }: Identity) => `${kind}/${name}`;

/** A file may leave its namespace to whatever deploys it. */
const mayBeSame = (a: Identity, b: Identity) =>
  kindAndName(a) === kindAndName(b) && (a.namespace === b.namespace || !a.namespace || !b.namespace);

/** What the deploy would delete: what its tools prune or re-create, and what the deleted declarations had deployed. */
export function deletionsIn(run: AnalysedRun): Deletion[] {
  const isDeployed = (target: string) => !run.contextOf(target).state?.git?.isLeftOver(target);
  const targets = run.targets.filter(({ name }) => isDeployed(name));
  const own = new Deletions({ ...run, targets }).all();
  if (!run.wider) return own;
  const removed = run.resources.filter(({ comparison }) => comparison?.state === "removed");
  const keys = new Set(removed.map((each) => keyOf({ target: each.target, identity: identityOfReport(each) })));
  const explained = deletionsIn(run.wider).filter((each) => keys.has(keyOf(each)));
  return [...new Map([...own, ...explained].map((each) => [keyOf(each), each])).values()];
}

class Deletions {
  private readonly found = new Map<string, Deletion>();
  /** The declarations whose objects were visited. A Kustomization often deploys itself. */
  private readonly visited = new Set<string>();
  private readonly current = once(() => indexOf(this.run.targets));
  private readonly former = once(() => indexOf(this.run.formerTargets));
  private readonly inFiles = once(() => {
    const objects = this.run.contextOf("").otherObjects?.().flat() ?? [];
    return groupBy(objects.map(identityOf), kindAndName);
  });
  /** What declarations deploy now, by `identityKey`. */
  private readonly declared = once(() => {
    const { byName } = this.current();
    const kept = this.run.resources.filter(
      ({ target, comparison }) => comparison?.state !== "removed" && byName.get(target)?.declaration,
    );
    return new Map(kept.map((report) => [identityKey(identityOfReport(report)), report]));
  });

  constructor(private readonly run: AnalysedRun) {}

  all(): Deletion[] {
    const inState = (state: string) => this.run.resources.filter(({ comparison }) => comparison?.state === state);
    // The cause that is added last is kept. Changes come last, since a reinstall explains more than its removals do.
    for (const report of inState("removed")) this.addRemoved(report);
    for (const report of inState("changed")) this.addChanged(report);
    for (const target of this.run.targets) this.addUngenerated(target);
    return [...this.found.values()];
  }

  private addRemoved(report: ResourceReport): void {
    const { target } = report;
    const identity = identityOfReport(report);
    const object = report.comparison?.sides().deployed;
    if (!isMap(object)) return;
    const former = this.former().byName.get(target);
    const named = this.current().byName.get(target);
    // A declaration that moves to another file gives its targets other names.
    const present = named ? [named] : former ? this.sameDeclaration(this.current(), former) : [];
    if (!present.every(isFollowed) || (former && this.stillHas(present, identity))) return;
    const [now] = present;
    const declaration = (now ?? former)?.declaration;
    const removal = { identity, object, target, location: now?.start ?? report.start() };
    const policy = (declaration && this.run.pruningOf(declaration)?.onDrop) ?? now?.onDrop;
    if (now && policy) return policy.deletes(object) ? this.add({ ...removal, policy }) : undefined;
    // Without a present target, the object may have moved to a file that was not checked.
    if (!now && this.isInFiles(identity)) return;
    if (!declaration) return this.add(removal);
    const isStillDeclared = !former?.package && this.isInFiles(identityOf(declaration));
    if (isStillDeclared && policy?.deletes(object)) this.add({ ...removal, policy });
  }

  private addChanged(report: ResourceReport): void {
    const { comparison, target, apiVersion, kind } = report;
    if (!comparison?.isRecreated && !this.run.pruningOf({ apiVersion, kind })?.reinstallsFor) return;
    const { deployed: object, predicted } = comparison?.sides() ?? {};
    if (!isMap(object) || !isMap(predicted)) return;
    const change = { identity: identityOfReport(report), object, target, location: report.start() };
    if (comparison?.isRecreated) return this.add({ ...change, policy: FORCED, successor: predicted });
    const field = this.run.pruningOf(object)?.reinstallsFor?.(predicted);
    if (field) this.addDeployedBy({ ...change, policy: FORCED }, `has a new ${field}`);
  }

  /** The declarations that a generator made, and makes no longer. */
  private addUngenerated(target: Target): void {
    const { declaration, start, name } = target;
    const pruning = declaration && this.run.contextOf(name).state && this.run.pruningOf(declaration);
    if (!pruning?.isGenerator || !declaration || !start) return;
    if (target.problems.length > 0 || target.uncertainty) return;
    const made = new Set(target.generated?.().map(({ object }) => identityOf(object).name));
    const generator = { identity: identityOf(declaration), object: declaration, target: name };
    for (const child of this.childrenOf(generator)) {
      if (!made.has(child.identity.name) && pruning.onDrop.deletes(child.object))
        this.add({ ...child, location: start, policy: pruning.onDrop });
    }
  }

  private add(deletion: Deletion): void {
    this.found.set(keyOf(deletion), deletion);
    this.addDeployedBy(deletion, "is removed");
  }

  private addDeployedBy(parent: Deletion, event: string): void {
    const pruning = this.run.pruningOf(parent.object);
    const key = keyOf(parent);
    if (!pruning || this.visited.has(key)) return;
    this.visited.add(key);
    const { onDelete } = pruning;
    const cause = `${titleOfIdentity(parent.identity)} ${event}, and ${onDelete.cause}`;
    const policy: DeletionPolicy = { ...onDelete, cause };
    for (const child of this.childrenOf(parent)) {
      const adopted = this.declared().get(identityKey(child.identity));
      if (!onDelete.deletes(child.object) || (adopted && !pruning.ignoresNewOwners)) continue;
      const successor = adopted?.manifest?.();
      const { location } = parent;
      this.add({
        ...child,
        location,
        policy: parent.policy && policy,
        successor: isMap(successor) ? successor : undefined,
      });
    }
  }

  /** What a declaration had deployed: by its targets at the git revision, or by its own record in the cluster. */
  private childrenOf({ identity, object, target }: Child): Child[] {
    const context = this.run.contextOf(target);
    const { state } = context;
    if (!state) return [];
    if (!state.git) {
      const live = state.lookup(identity);
      const deployed = this.run.pruningOf(live.kind === "found" ? live.found : object)?.deployedIn(state) ?? [];
      return deployed.map((each) => ({
        identity: identityIn({}, each, schemaOf(each, context)),
        object: each,
        target,
      }));
    }
    const { git } = state;
    const isItsOwn = ({ declaration = {}, holder, name }: Target) =>
      mayBeSame(identityOf(declaration), identity) && (!holder || holder.name === target || name === target);
    return (this.former().byDeclaration.get(kindAndName(identity)) ?? [])
      .filter(isItsOwn)
      .flatMap(({ name, generated }) => {
        const own = git.forTarget(name);
        const objects = Array.from(own.git?.identities() ?? []).flatMap((each) => {
          const lookup = own.lookup(each);
          return lookup.kind === "found" ? { identity: each, object: lookup.found, target: name } : [];
        });
        const made = this.run.pruningOf(object)?.isGenerator ? (generated?.() ?? []) : [];
        return [
          ...objects,
          ...made.map((each) => ({ identity: identityOf(each.object), object: each.object, target: name })),
        ];
      });
  }

  private sameDeclaration({ byDeclaration }: TargetIndex, { declaration = {}, holder }: Target): Target[] {
    const identity = identityOf(declaration);
    return (byDeclaration.get(kindAndName(identity)) ?? []).filter(
      (each) =>
        identity.name && mayBeSame(identityOf(each.declaration ?? {}), identity) && each.holder?.name === holder?.name,
    );
  }

  /** Against git, a resource of a file that was not checked has no report, and so looks removed. */
  private stillHas(targets: readonly Target[], identity: Identity): boolean {
    return targets.some(
      ({ focus, resources }) => focus && resources.some(({ object }) => mayBeSame(identityOf(object), identity)),
    );
  }

  private isInFiles(identity: Identity): boolean {
    return (this.inFiles().get(kindAndName(identity)) ?? []).some((each) => mayBeSame(each, identity));
  }
}

type TargetIndex = ReturnType<typeof indexOf>;

function indexOf(targets: readonly Target[]) {
  const declared = targets.filter(({ declaration }) => declaration);
  return {
    byName: new Map(targets.map((target) => [target.name, target])),
    byDeclaration: groupBy(declared, ({ declaration = {} }) => kindAndName(identityOf(declaration))),
  };
}

/** What a target lacks is deleted only if all that it has is known. */
function isFollowed({ isPending, problems }: Target): boolean {
  return !isPending && !problems.some(({ code }) => code === "unchecked-source");
}
