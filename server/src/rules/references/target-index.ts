import type { AnalysisContext } from "../../deploy/context.ts";
import type { ListQuery } from "../../deploy/deployed-state.ts";
import { stemOf } from "../../deploy/hashed-names.ts";
import { identityIn, type Resource } from "../../deploy/resource.ts";
import type { Target } from "../../deploy/target.ts";
import { type Identity, identityKey } from "../../model/identity.ts";
import { isMap, isOpaque, type ValueMap } from "../../model/value.ts";
import { groupBy } from "../../runtime/collections.ts";
import { perObject, remember } from "../../runtime/memoize.ts";
import { CreatedNames } from "./created-names.ts";
import { NearNames } from "./near-names.ts";
import { type Pods, podsAmong } from "./pods.ts";

const createdNamesOf = perObject((objects: readonly ValueMap[]) => new CreatedNames(objects));

export interface ReferenceOptions {
  /** Resources with an error of their own, which may be the real cause of a broken reference. */
  readonly faulty: Pick<ReadonlySet<Resource>, "has">;
  /** The resources were rendered by a chart. */
  readonly isRendered?: boolean;
  /** More values may be added, so only a near match is evidence. */
  readonly isOpenEnded?: boolean;
}

/** Indexes of a target's resources, the workspace and the deployed state, each built on first use. */
export class TargetIndex {
  private byIdentity: Map<string, Resource[]> | undefined;
  private byNamespace: Map<string, Resource[]> | undefined;
  private kinds: ReadonlySet<unknown> | undefined;
  private ownCreatedNames: CreatedNames | undefined;
  private doubtful: Pods | undefined;
  private affixes: ReturnType<typeof sharedAffixes> | undefined;
  private readonly identities = new Map<Resource, Identity>();
  private readonly pods = new Map<string, Pods>();
  private readonly deployed = new Map<string, Pods | null>();
  private readonly spellings = new Map<string, NearNames>();

  constructor(
    readonly target: Target,
    readonly context: AnalysisContext,
    readonly options: ReferenceOptions,
  ) {}

  /** Only namespaced kinds refer or are referred to, so no schema is needed. */
  identify(resource: Resource): Identity {
    return remember(this.identities, resource, () => identityIn(this.target, resource.object, undefined));
  }

  /** Whether the resource is as it will be deployed, unlike a file that Kustomize has yet to build. */
  isWhole(resource: Resource): boolean {
    const { isPartial, uncertainty, files, object } = resource;
    if (isPartial || (uncertainty && !files) || this.options.faulty.has(resource)) return false;
    return !isMap(object.metadata) || !isOpaque(object.metadata.namespace);
  }

  /** Whether an object's absence from the cluster proves this resource's reference broken. */
  canAskCluster({ uncertainty }: Resource): boolean {
    return this.context.state?.cluster !== undefined && !uncertainty && !this.options.isOpenEnded;
  }

  hasKind(kind: string): boolean {
    this.kinds ??= new Set(this.target.resources.map(({ object }) => object.kind));
    return this.kinds.has(kind);
  }

  resourcesNamed(identity: Identity): readonly Resource[] {
    this.byIdentity ??= this.groupedBy(identityKey);
    return this.byIdentity.get(identityKey(identity)) ?? [];
  }

  podsIn(namespace: string): Pods {
    return remember(this.pods, namespace, () => podsAmong(this.in(namespace).map(({ object }) => object)));
  }

  /** Null where there is no deployed state, or the list is unavailable. */
  deployedPods(query: ListQuery): Pods | null {
    return remember(this.deployed, JSON.stringify(query), () => {
      const list = this.context.state?.list(query);
      return !list || list.kind === "unavailable" ? null : podsAmong(list.kind === "found" ? list.found : []);
    });
  }

  /** The pods of workloads that may have more ports than they show. */
  get doubtfulPods(): Pods {
    const { resources } = this.target;
    return (this.doubtful ??= podsAmong(resources.filter((each) => !this.isWhole(each)).map(({ object }) => object)));
  }

  /** Those of `names` that `name` may be a typo of. `topic` is the cache key of the names, which are read once. */
  nearAmong(topic: string, names: () => Iterable<string>, name: string): string[] {
    return remember(this.spellings, topic, () => new NearNames(names())).to(name);
  }

  nearObject({ group, kind, namespace, name }: Identity): string | undefined {
    const names = () =>
      this.in(namespace).flatMap((resource) => {
        if (resource.object.kind !== kind) return [];
        const found = this.identify(resource);
        if (found.group !== group || found.name === "") return [];
        return resource.files ? this.asWritten(found.name) : [found.name];
      });
    return this.nearAmong(`${group}/${kind}/${namespace}`, names, name)[0];
  }

  /** Tests the names that the target creates, and only then those of the workspace, whose files have to be read. */
  someCreator(test: (names: CreatedNames) => boolean): boolean {
    this.ownCreatedNames ??= new CreatedNames(this.target.resources.map(({ object }) => object));
    if (test(this.ownCreatedNames)) return true;
    return this.context.otherObjects?.().some((batch) => test(createdNamesOf(batch))) ?? false;
  }

  private in(namespace: string): readonly Resource[] {
    this.byNamespace ??= this.groupedBy((identity) => identity.namespace);
    return this.byNamespace.get(namespace) ?? [];
  }

  private groupedBy(keyOf: (identity: Identity) => string): Map<string, Resource[]> {
    return groupBy(this.target.resources, (each) => keyOf(this.identify(each)));
  }

  /** Kustomize leaves a reference that it cannot resolve as it is, without prefix, suffix or hash. */
  private asWritten(built: string): string[] {
    this.affixes ??= sharedAffixes(
      this.target.resources
        .map((resource) => this.identify(resource))
        .filter(({ kind }) => !/^(?:Namespace|CustomResourceDefinition|APIService)$/.test(kind))
        .map(({ name }) => wordsOf(name)),
    );
    const words = wordsOf(built);
    const names: string[] = [];
    for (let from = 0; from <= this.affixes.before; from++) {
      for (let cut = 0; cut <= this.affixes.after && from + cut < words.length; cut++) {
        names.push(words.slice(from, words.length - cut).join("-"));
      }
    }
    return names;
  }
}

function wordsOf(built: string): string[] {
  return (stemOf(built) ?? built).split("-");
}

const LONGEST_AFFIX = 3;

/** How many words all names begin and end with, while each keeps one of its own. */
function sharedAffixes(names: readonly (readonly string[])[]): { before: number; after: number } {
  const [first = []] = names;
  const shared = (indexOf: (nth: number) => number) => {
    let amount = 0;
    const isShared = (words: readonly string[]) =>
      words.length > amount + 1 && words.at(indexOf(amount)) === first.at(indexOf(amount));
    while (amount < LONGEST_AFFIX && names.every(isShared)) amount++;
    return amount;
  };
  return { before: shared((nth) => nth), after: shared((nth) => -1 - nth) };
}
