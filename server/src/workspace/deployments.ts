import { isAbsolute } from "node:path";
import type { ChartTarget, Resource, Target } from "../analysis/target.ts";
import { asRoot, type Graph, graphOf, type KindedRoot, namesOf, pathsOf, rootsIn } from "./graph.ts";
import { overlayTarget, withUnknownLeaves } from "./manifest-target.ts";
import { repositoryAt } from "./repository.ts";
import type { Repository } from "./roots/root.ts";
import type { Scope } from "./scope.ts";

type AnyTarget = Target | ChartTarget;

/** A root in one environment. Its targets are made when they are first asked for. */
interface Instance {
  readonly inputs: ReadonlySet<string>;
  targets(): readonly AnyTarget[];
}

/**
 * Walks the graph from a file up to what deploys it, and builds only that. A root is itself deployed by another, which
 * may patch it or give it its namespace, so it is taken from the targets of its own file.
 */
export class Deployments {
  private readonly graph: Graph;
  private readonly repository: Repository;
  private readonly byFile = new Map<string, readonly Instance[]>();
  private readonly byResource = new Map<Resource, Instance>();
  private readonly overlays = new Map<string, Target>();

  constructor(private readonly scope: Scope) {
    this.graph = scope.files.ask(graphOf, scope.root);
    this.repository = repositoryAt(scope.files, scope.root);
  }

  /** Whether a root or an overlay reads the file, even if no target could be made of it. */
  isReferred(file: string): boolean {
    return this.graph.declarers.has(file) || this.graph.overlays.has(file);
  }

  /** The targets that are made from a file. */
  fedBy(file: string): AnyTarget[] {
    const { declarers, overlays } = this.graph;
    if (!isAbsolute(file) || declarers.size + overlays.size === 0) return [];
    const names = namesOf(this.scope.files, file);
    const instances = names.flatMap((name) =>
      [...(declarers.get(name) ?? [])]
        .flatMap((declarer) => this.instancesIn(declarer))
        .filter(({ inputs }) => inputs.has(name)),
    );
    const ofRoots = instances.flatMap((instance) => instance.targets());
    return [...ofRoots, ...[...(overlays.get(file) ?? [])].map((folder) => this.overlay(folder))];
  }

  /** The targets of the roots that are written in a file. */
  declaredIn(file: string): AnyTarget[] {
    return this.instancesIn(file).flatMap((instance) => instance.targets());
  }

  /** The targets of a built resource, if it is a root. */
  deployedBy(resource: Resource): readonly AnyTarget[] {
    const source = resource.files?.[0];
    if (source === undefined || !asRoot(resource)) return [];
    this.instancesIn(source);
    return this.byResource.get(resource)?.targets() ?? [];
  }

  private instancesIn(file: string): readonly Instance[] {
    const known = this.byFile.get(file);
    if (known) return known;
    const written = this.scope.files.ask(rootsIn, file);
    if (written.length === 0) return written as readonly never[];
    // A root that deploys its own file is not its own holder.
    this.byFile.set(file, []);
    const holders = this.fedBy(file).filter((target): target is Target => !("chart" in target));
    const held = holders.flatMap((holder) =>
      holder.resources.flatMap((resource) => {
        const root = resource.files?.[0] === file && !holder.isPending ? asRoot(resource) : undefined;
        return root ? [{ ...root, holder }] : [];
      }),
    );
    const isBuilt = holders.some(
      (holder) => holder.isPending || holder.resources.some(({ files }) => files?.includes(file)),
    );
    const asWritten = written
      .filter(({ kind }) => !isBuilt || !kind.matches)
      .map((root) => (root.kind.matches ? { ...root, resource: withUnknownLeaves(root.resource) } : root));
    const instances = [...held, ...asWritten].map((root) => this.instanceOf(root));
    this.byFile.set(file, instances);
    return instances;
  }

  private instanceOf(root: KindedRoot): Instance {
    const { kind, resource } = root;
    let targets: readonly AnyTarget[] | undefined;
    const instance = this.byResource.get(resource) ?? {
      inputs: new Set(pathsOf(kind.inputsOf(root, this.repository))),
      targets: () => (targets ??= kind.targetsOf(root, this.repository, this.scope)),
    };
    this.byResource.set(resource, instance);
    return instance;
  }

  private overlay(folder: string): Target {
    const target = this.overlays.get(folder) ?? overlayTarget(this.scope, folder);
    this.overlays.set(folder, target);
    return target;
  }
}
