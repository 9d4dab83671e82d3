import { isAbsolute } from "node:path";
import { type Resource, withUnknownLeaves } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import type { Repository } from "../../deploy/tool.ts";
import { checkoutOf } from "../../io/cache.ts";
import { addToGroup } from "../../runtime/collections.ts";
import { perObject, remember } from "../../runtime/memoize.ts";
import { overlayTarget } from "../../tools/kubectl/targets.ts";
import { kustomizationIn, SETS_NOTHING } from "../../tools/kustomize/read-kustomization.ts";
import { standaloneTargets } from "../../tools/standalone-targets.ts";
import { declaringCharts } from "./declaring-charts.ts";
import { Descendants, type Instance } from "./descendants.ts";
import { asDeclaration, declarationsIn, namesOf, readersOf, type ToolDeclaration } from "./graph.ts";
import { repositoryAt } from "./repository.ts";

const byInput = perObject((instances: readonly Instance[]) => {
  const index = new Map<string, Instance[]>();
  for (const instance of instances) for (const input of instance.inputs) addToGroup(index, input, instance);
  return index;
});

/** Finds, among one declaration's targets, those that are made from a path. */
const madeFrom = perObject((targets: readonly Target[]) => {
  const index = new Map<string, Target[]>();
  for (const target of targets) for (const path of target.madeFrom ?? []) addToGroup(index, path, target);
  const always = targets.filter((target) => !target.madeFrom);
  return (path: string) => [...always, ...(index.get(path) ?? [])];
});

/**
 * Walks the graph from a file up to what deploys it, and builds only that. A declaration may itself be patched or
 * given a namespace by another, so it is taken from the built resources of its own file.
 */
export class Declarations {
  private readonly repository: Repository;
  private readonly byFile = new Map<string, readonly Instance[]>();
  private readonly byResource = new Map<Resource, Instance>();
  private readonly overlays = new Map<string, Target>();
  private readonly descendants: Descendants;
  /** For a file or a chart's folder, the targets of the rendered declarations that read it. */
  private readonly rendered = new Map<string, Set<Instance["targets"]>>();

  constructor(private readonly scope: Scope) {
    this.repository = repositoryAt(scope.files, scope.root);
    this.descendants = new Descendants(scope, this.repository);
    this.indexRendered();
  }

  /** Whether a declaration or an overlay reads the file, even if no target could be made of it. */
  isReferred(file: string): boolean {
    if (!isAbsolute(file)) return false;
    const { declarers, overlays } = readersOf(this.scope.files, this.scope.root, file);
    return declarers.length + overlays.length > 0 || this.rendered.has(file);
  }

  /** Whether a declaration may read the file once its path is known, though none is seen to. */
  isPossiblyDeclared(file: string): boolean {
    return readersOf(this.scope.files, this.scope.root, file).declarers.length > 0 && this.fedBy(file).length === 0;
  }

  /** The targets that are made from a file. */
  fedBy(file: string): Target[] {
    const { files, root } = this.scope;
    return (isAbsolute(file) ? namesOf(files, file) : []).flatMap((name) => {
      const isAlone = (folder: string) => this.instancesReading(kustomizationIn(files, folder) ?? folder).length === 0;
      const overlays = readersOf(files, root, name).overlays.filter(isAlone);
      const declared = this.instancesReading(name).flatMap((instance) => madeFrom(instance.targets())(name));
      if (this.rendered.size === 0) return [...declared, ...overlays.map((folder) => this.overlay(folder))];
      const rendered = [...(this.rendered.get(name) ?? [])].flatMap((targets) => targets());
      const lone = overlays.filter((folder) => !this.rendered.has(kustomizationIn(files, folder) ?? folder));
      return [...declared, ...rendered, ...lone.map((folder) => this.overlay(folder))];
    });
  }

  /** The targets of the declarations that are written in a file. */
  declaredIn(file: string): Target[] {
    return this.instancesIn(file).flatMap((instance) => instance.targets());
  }

  /** The targets of a built resource, if it is a declaration. */
  deployedBy(resource: Resource): readonly Target[] {
    const source = resource.files?.[0];
    if (source === undefined || !asDeclaration(resource) || checkoutOf(source)) return [];
    this.instancesIn(source);
    return this.byResource.get(resource)?.targets() ?? [];
  }

  /** The targets of the declarations that a target renders, generates or takes from another repository. */
  below(target: Target): Target[] {
    const instances = this.descendants.below(target);
    // A fetched or packed chart was not known to print declarations until now.
    if (target.package) this.index(instances);
    return instances.flatMap((instance) => instance.targets());
  }

  /** Grows when `below` finds that a rendered declaration reads a file which seemed to stand alone. */
  get renderedInputs(): number {
    return this.rendered.size;
  }

  /** The objects that a built resource reads, if it is a declaration. */
  consultedBy(resource: Resource, holder: Target): readonly Resource[] {
    return asDeclaration(resource)?.tool.consults?.({ resource, holder }, this.repository) ?? [];
  }

  private instancesReading(path: string): Instance[] {
    const { declarers } = readersOf(this.scope.files, this.scope.root, path);
    return declarers.flatMap((declarer) => byInput(this.instancesIn(declarer)).get(path) ?? []);
  }

  private instancesIn(file: string): readonly Instance[] {
    const known = this.byFile.get(file);
    if (known) return known;
    const written = this.scope.files.ask(declarationsIn, file);
    if (written.length === 0) return written as readonly never[];
    // The empty entry ends the recursion for a declaration that deploys its own file.
    this.byFile.set(file, []);
    const holders = this.fedBy(file);
    const held = holders.flatMap((holder) =>
      holder.resources.flatMap((resource) => {
        const declaration = resource.files?.[0] === file && !holder.isPending ? asDeclaration(resource) : undefined;
        return declaration ? [{ ...declaration, holder }] : [];
      }),
    );
    const isBuilt = holders.some(
      (holder) => holder.isPending || holder.resources.some(({ files }) => files?.includes(file)),
    );
    const asWritten = written
      .filter(({ tool }) => !isBuilt || !tool.matches)
      .map((declaration) =>
        declaration.tool.matches ? { ...declaration, resource: withUnknownLeaves(declaration.resource) } : declaration,
      );
    const instances = [...held, ...asWritten]
      .map((declaration) => this.instanceOf(declaration))
      .flatMap((instance) => [instance, ...instance.generated()]);
    this.byFile.set(file, instances);
    return instances;
  }

  private instanceOf(declaration: ToolDeclaration): Instance {
    return remember(this.byResource, declaration.resource, () => this.descendants.instanceOf(declaration));
  }

  /** Only Helm can tell what a chart's declarations read, so the charts that print any are rendered before all else. */
  private indexRendered(): void {
    const { scope } = this;
    const charts = declaringCharts(scope.files, scope.root);
    const isDeclaring = ({ inputs }: Instance) => [...charts.keys()].some((chart) => inputs.has(chart));
    const treeOf = (target: Target): Instance[] =>
      this.descendants
        .renderedBy(target)
        .flatMap((instance) => [instance, ...(isDeclaring(instance) ? instance.targets().flatMap(treeOf) : [])]);
    const files = [...charts.values()].flat();
    this.index([...new Set(files.flatMap((file) => this.fedBy(file)))].flatMap(treeOf));
    const lone = files.filter((file) => this.fedBy(file).length === 0 && scope.files.parse(file).kind === "read");
    const trees = standaloneTargets(scope, lone, () => false).map((target) => ({ target, tree: treeOf(target) }));
    // A chart does not stand alone if another chart's declaration deploys it.
    for (const { target, tree } of trees) {
      const { folder = "", valuesFiles: [input = folder] = [] } = target.package?.() ?? {};
      if (!trees.some((other) => other.tree !== tree && byInput(other.tree).has(input))) this.index(tree);
    }
  }

  private index(instances: readonly Instance[]): void {
    for (const { inputs, targets } of instances) {
      for (const input of inputs) remember(this.rendered, input, () => new Set()).add(targets);
    }
  }

  private makeOverlay(folder: string): Target {
    const { files } = this.scope;
    const kustomization = kustomizationIn(files, folder) ?? folder;
    const [target] = files.making(() => {
      files.note("readers", kustomization);
      const overlay = overlayTarget(this.scope, folder);
      // A folder that holds its own declaration is how a cluster is bootstrapped, and is applied as it stands.
      const { declarers } = readersOf(files, this.scope.root, kustomization);
      const holds = (file: string) => overlay.resources.some((resource) => resource.files?.includes(file));
      const isAlone = declarers.length === 0 || declarers.some(holds);
      const problems = overlay.problems.flatMap((problem) => {
        if (problem.message !== SETS_NOTHING || problem.location.file !== kustomization) return problem;
        // An empty one that nothing deploys fails no deploy. A tool that may deploy it may add to it, as Flux always does.
        return isAlone ? { ...problem, severity: "warning" as const } : [];
      });
      return [isAlone ? { ...overlay, problems } : asPossiblyDeclared({ ...overlay, problems })];
    });
    return target as Target;
  }

  private overlay(folder: string): Target {
    return remember(this.overlays, folder, () => this.makeOverlay(folder));
  }
}

/** The declaration that would deploy these resources may patch them, so they need not be whole. */
export function asPossiblyDeclared(target: Target): Target {
  const doubt = "A declaration whose path is not fixed may deploy it, with patches of its own.";
  const resources = target.resources.map((each) => ({
    ...each,
    isPartial: true,
    uncertainty: each.uncertainty ?? doubt,
  }));
  return { ...target, resources };
}
