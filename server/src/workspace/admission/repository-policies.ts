import { join } from "node:path";
import { holdsPolicy } from "../../deploy/cluster/after-deploy.ts";
import type { RepositoryObjects } from "../../deploy/context.ts";
import type { Scope } from "../../deploy/scope.ts";
import { holdersOf, type Target } from "../../deploy/target.ts";
import { POLICY_KINDS } from "../../kubernetes/admission/cluster-objects.ts";
import { type Identity, identityOf } from "../../model/identity.ts";
import { childOf, isOpaque, stringAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";
import { once, remember } from "../../runtime/memoize.ts";
import { placeInChart } from "../../tools/helm/chart/file-roles.ts";
import { manifestTarget } from "../../tools/kubectl/targets.ts";
import { objectsIn } from "../../tools/repository-files.ts";
import { Declarations } from "../graph/declarations.ts";
import { readersOf } from "../graph/graph.ts";
import { continuedWalk, targetsOf } from "../graph/targets.ts";
import { isSameCluster, type Placement, placementOf } from "./clusters.ts";
import { filesMatching, foldersToSearch, kindLine } from "./files-by-kind.ts";

const POLICY_LINE = kindLine(POLICY_KINDS);
/** A chart with more releases in the checked clusters is an application's, and is not rendered for others' sake. */
const MOST_RELEASES = 20;

interface Source {
  readonly target: Target;
  readonly placement: Placement;
}

/** The policies, namespaces and classes that the repository deploys beside the checked targets. */
export class RepositoryPolicies {
  private readonly placements = new Map<Target, Placement>();
  private readonly sources = new Map<string, Source>();
  private readonly byCluster = new Map<string, RepositoryObjects>();
  private readonly names = new Map<string, ReadonlySet<string>>();
  private readonly createdNamespaces = new Map<string, boolean>();
  private readonly none: RepositoryObjects = { targets: [], mayDeploy: (identity) => this.mayDeploy(identity) };
  private readonly declarations = once(() => continuedWalk(this.scope));

  /** It starts the builds that it needs, so it has to be made again when they have ended. */
  constructor(
    private readonly scope: Scope,
    private readonly checked: readonly Target[],
    /** The files whose targets are all among `checked`. */
    private readonly covered: ReadonlySet<string>,
    /** Where a target that names no namespace may be deployed. Each environment's state has its own. */
    private readonly defaultNamespaces: ReadonlySet<string>,
  ) {
    const near = withHolders(checked);
    for (const target of near) if (holdsPolicy(target)) this.add(target);
    const policyFiles = this.filesToRead(POLICY_LINE);
    if (policyFiles.length > 0) this.addFiles(policyFiles, relevanceTo(near, defaultNamespaces));
    const paramKinds = new Set([...this.sources.values()].flatMap(({ target }) => paramKindsIn(target)));
    if (paramKinds.size === 0) return;
    const isParams = (object: ValueMap) => paramKinds.has(identityOf(object).kind) && this.mayBeParams(object);
    for (const target of near) if (target.resources.some(({ object }) => isParams(object))) this.add(target);
    this.addFiles(
      this.filesToRead(kindLine(paramKinds)).filter((file) => !placeInChart(scope.files, file)),
      isParams,
    );
  }

  /** What is deployed to the same cluster as one of the checked targets. */
  beside(target: Target): RepositoryObjects {
    if (this.sources.size === 0) return this.none;
    const placement = this.placementOf(target);
    return remember(this.byCluster, JSON.stringify([placement.key, placement.environments]), () => {
      const targets = [...this.sources.values()].flatMap((each) =>
        isSameCluster(placement, each.placement) ? each.target : [],
      );
      return targets.length > 0 ? { ...this.none, targets } : this.none;
    });
  }

  private placementOf(target: Target): Placement {
    return remember(this.placements, target, () => placementOf(target, this.scope));
  }

  private add(target: Target, placed = target): void {
    if (!this.sources.has(target.name)) this.sources.set(target.name, { target, placement: this.placementOf(placed) });
  }

  /** The matching files that may go to the cluster of a checked target. */
  private filesToRead(pattern: string): string[] {
    const { scope, covered } = this;
    const folders = foldersToSearch(this.checked.map((target) => this.placementOf(target)));
    const found = folders.flatMap((folder) => filesMatching(scope, pattern, folder));
    return found.filter((file) => !covered.has(file) || placeInChart(scope.files, file)?.role === "template");
  }

  private addFiles(paths: readonly string[], isWanted: (object: ValueMap, file: string) => boolean): void {
    const { files, root, config } = this.scope;
    const charts = new Set<string>();
    for (const file of paths) {
      const place = placeInChart(files, file);
      if (place?.role === "template") charts.add(place.chart);
      if (place?.role === "template" || !files.ask(objectsIn, file).some(({ object }) => isWanted(object, file)))
        continue;
      // An overlay that nothing deploys is a cluster of its own, unless the config says otherwise.
      const { declarers, overlays } = readersOf(files, root, file);
      if (overlays.length > 0 && declarers.length + config.environments.length === 0) continue;
      for (const target of targetsOfFile(this.scope, this.declarations(), file)) this.add(target);
    }
    for (const chart of charts) this.addReleasesOf(chart);
  }

  private addReleasesOf(chart: string): void {
    const clusters = [
      ...new Map(this.checked.map((each) => this.placementOf(each)).map((each) => [each.key, each])).values(),
    ];
    const releases = this.declarations()
      .fedBy(join(chart, "Chart.yaml"))
      .filter((release) => clusters.some((cluster) => isSameCluster(cluster, this.placementOf(release))));
    const line = new RegExp(POLICY_LINE);
    for (const release of releases.length > MOST_RELEASES ? [] : releases) {
      const resources =
        release.package?.().render((text) => line.test(text), this.scope.settings.kubernetesMinor) ?? [];
      if (resources.length > 0) this.add({ ...release, resources }, release);
    }
  }

  private readonly paramNames = once(() => {
    const objects = [...this.sources.values()].flatMap(({ target }) => target.resources.map(({ object }) => object));
    return objects.flatMap((object) =>
      isBindingWithParams(object) ? [stringAt(object, "spec", "paramRef", "name")] : [],
    );
  });

  /** Kustomize may put a prefix or a suffix around a name. A binding without a name selects by labels. */
  private mayBeParams(object: ValueMap): boolean {
    const { name } = identityOf(object);
    return this.paramNames().some((wanted) => wanted === undefined || wanted.includes(name));
  }

  /** Whether anything in the repository, for whichever cluster, may create the object. It errs towards yes. */
  private mayDeploy({ kind, name }: Identity): boolean {
    const names = this.names.get(kind) ?? this.namesOf(kind);
    return names.has(name) || names.has("") || (kind === "Namespace" && this.mayCreateNamespace(name));
  }

  /** The names of a kind's objects after their builds. The empty name stands for any. */
  private namesOf(kind: string): ReadonlySet<string> {
    const { scope } = this;
    const paths = filesMatching(scope, kindLine([kind]));
    const declarations = new Declarations(scope);
    const isTemplate = (file: string) => placeInChart(scope.files, file)?.role === "template";
    const built = paths.some(isTemplate)
      ? undefined
      : paths.flatMap((file) => targetsOfFile(scope, declarations, file));
    if (built?.some(({ isPending }) => isPending)) return new Set([""]);
    const resources = [...withHolders(this.checked), ...(built ?? [])].flatMap((target) => target.resources);
    const written = built ? paths.flatMap((file) => scope.files.ask(objectsIn, file)) : [];
    const identities = [...resources, ...written]
      .map(({ object }) => identityOf(object))
      .filter((each) => each.kind === kind);
    const names = new Set(built ? identities.map(({ name }) => name) : [""]);
    this.names.set(kind, names);
    return names;
  }

  /** Whether a tool may create the namespace as it deploys to it. Only the files that may name it are followed. */
  private mayCreateNamespace(name: string): boolean {
    const known = this.createdNamespaces.get(name);
    if (known !== undefined) return known;
    const isNamed = (created: Value | undefined) =>
      isOpaque(created) || created === name || (created === "" && this.defaultNamespaces.has(name));
    // The controller of a resource that is no declaration may do the same, as that of k3s's HelmChart does.
    const mayCreate = ({ createdNamespace, resources }: Target) =>
      isNamed(createdNamespace) ||
      resources.some(
        ({ object: { spec } }) => childOf(spec, "createNamespace") && isNamed(childOf(spec, "targetNamespace")),
      );
    if (this.checked.some(mayCreate)) return true;

    let isPending = false;
    const ask: Scope["jobs"]["ask"] = (job) => {
      const result = this.scope.jobs.ask(job);
      isPending ||= result === undefined;
      return result;
    };
    // The name has only these characters, unless validation refuses it anyway.
    const word = name.replace(/[^a-z0-9-]/g, "");
    const naming = filesMatching(this.scope, `[nN]amespace"?: *["']?(?:${word}\\b|[\\w-]*(?:\\{\\{|\\$\\{))`);
    // Where and how a chart is installed is known only from a declaration.
    const targets = targetsOf({ ...this.scope, jobs: { ask } }, naming).filter(
      (each) => each.declaration || !each.package,
    );
    const isCreated = targets.some(mayCreate);
    if (isCreated || !isPending) this.createdNamespaces.set(name, isCreated);
    return isCreated || isPending;
  }
}

function withHolders(targets: readonly Target[]): Target[] {
  return [...new Set([...targets, ...targets.flatMap(holdersOf)])];
}

function targetsOfFile(scope: Scope, declarations: Declarations, file: string): Target[] {
  if (declarations.isReferred(file)) return declarations.fedBy(file);
  const parsed = scope.files.parse(file);
  return parsed.kind === "read" ? [manifestTarget(scope, parsed.content)] : [];
}

/** Whether a policy, as it is written, may bear on these targets. It spares the builds of other namespaces' files. */
function relevanceTo(
  targets: readonly Target[],
  defaultNamespaces: ReadonlySet<string>,
): (object: ValueMap, file: string) => boolean {
  const resources = targets.flatMap((target) => target.resources);
  const held = new Set(resources.flatMap(({ files = [] }) => files));
  const namespaces = new Set([
    ...targets.flatMap(({ namespace }) => namespace ?? [...defaultNamespaces]),
    ...resources.map(({ object }) => identityOf(object).namespace),
  ]);
  return (object, file) => {
    const { kind, name, namespace } = identityOf(object);
    if (kind !== "Namespace" && kind !== "LimitRange" && kind !== "ResourceQuota") return POLICY_KINDS.has(kind);
    const written = kind === "Namespace" ? name : namespace;
    // A build gives it its namespace. If a checked target builds it too, that copy is the one that matters.
    return /^[a-z0-9-]+$/.test(written) ? namespaces.has(written) : !held.has(file);
  };
}

function paramKindsIn({ resources }: Target): string[] {
  return resources.flatMap(
    ({ object }) => (POLICY_KINDS.has(object.kind) && stringAt(object, "spec", "paramKind", "kind")) || [],
  );
}

function isBindingWithParams(object: ValueMap): boolean {
  return POLICY_KINDS.has(object.kind) && valueAt(object, ["spec", "paramRef"]) !== undefined;
}

/** Whether a change to this file may change how any other resource is admitted. */
export function bearsOnAdmission(scope: Scope, files: readonly string[]): boolean {
  const objectsOf = (paths: readonly string[]) =>
    paths.flatMap((file) => scope.files.ask(objectsIn, file)).map(({ object }) => object);
  const [policyFiles, edited] = [filesMatching(scope, POLICY_LINE), new Set(files)];
  const changed = objectsOf(files.filter((file) => scope.files.kindOf(file) === "file"));
  const isPolicy = (object: ValueMap) =>
    POLICY_KINDS.has(object.kind) &&
    (object.kind !== "Namespace" || valueAt(object, ["metadata", "labels"]) !== undefined);
  const isTemplate = (file: string) => placeInChart(scope.files, file)?.role === "template";
  if (changed.some(isPolicy) || policyFiles.some((file) => edited.has(file) && isTemplate(file))) return true;
  const policies = objectsOf(policyFiles);
  const kinds = new Set(policies.map((policy) => stringAt(policy, "spec", "paramKind", "kind")));
  const names = policies.filter(isBindingWithParams).map((binding) => stringAt(binding, "spec", "paramRef", "name"));
  return changed
    .map(identityOf)
    .some(({ kind, name }) => kinds.has(kind) && names.some((each) => (each ?? name) === name));
}
