import type { IgnoreRule } from "../diff/ignore.ts";
import type { Download, GitSource } from "../model/download.ts";
import { findingAt, type PlacedFinding } from "../model/finding.ts";
import type { Identity } from "../model/identity.ts";
import type { Location } from "../model/location.ts";
import type { SecretTest } from "../model/secrets/places.ts";
import type { Value, ValueMap } from "../model/value.ts";
import type { Analysis, ReleaseSecrets } from "./analysis.ts";
import type { AnalysisContext } from "./context.ts";
import type { DeletionPolicy } from "./deletion.ts";
import type { Release } from "./deployed-state.ts";
import type { Files } from "./files.ts";
import type { Resource } from "./resource.ts";

/** A Flux Kustomization or an Argo CD Application that deletes what it once applied and no longer has. */
export interface Pruner {
  readonly tracking: Tracking;
  readonly name: string;
  /** Its own namespace, not that of what it deploys. */
  readonly namespace: string;
}

/** How a tool applies one object. The object's annotations may change it. */
export interface Handling {
  readonly applyMode: "client" | "server";
  /** It is run and thrown away, so it is not compared. */
  readonly isHook: boolean;
  /** It is sent whole, as by `kubectl replace`. */
  readonly isReplaced: boolean;
  /** Where an update is refused, it is deleted and created anew. */
  readonly isForced: boolean;
  /** Why it is not applied at all. */
  readonly skipped?: string;
}

/** Fields whose drift starts no deploy. A deploy that starts for another reason writes them like any other. */
export interface ToleratedDrift {
  readonly rules: readonly IgnoreRule[];
  /** What writes them: any sync of the target, only a sync of their own resource, or an upgrade of the release. */
  readonly until: "sync" | "resourceSync" | "upgrade";
}

/** Where and how a tool applies a target's resources, and what it deletes. */
interface Applying {
  /** The namespace of resources that name none. */
  readonly namespace?: string;
  /** The namespace that its tool may create, if that is missing. It is empty for the default one, and may be unknown. */
  readonly createdNamespace?: Value | undefined;
  /** The clusters that its declaration names, each by a name or by its API server's URL. Empty if they are not known. */
  readonly destinations?: readonly string[] | undefined;
  /** For a tool that has no default namespace: the message for a namespaced resource that names none. */
  readonly withoutNamespace?: string;
  readonly applyMode?: "client" | "server";
  readonly fieldManager?: string;
  readonly handlingOf?: (object: ValueMap, deployed?: ValueMap) => Handling;
  /** Ignore rules that apply in addition to the config's. */
  readonly ignore?: readonly IgnoreRule[];
  readonly toleratedDrift?: ToleratedDrift;
  /** Set only where `resources` is all that the tool applies. `start` is where a removal is reported. */
  readonly prunes?: Pruner;
  /** What is deleted of the objects that it no longer has, unless its declaration has a `Pruning`. */
  readonly onDrop?: DeletionPolicy;
  /** Whether its tool leaves this object in the cluster once the target no longer has it. */
  readonly spares?: (object: ValueMap) => boolean;
}

/** What the workspace adds to a target that a tool has made of a declaration. */
interface Declared {
  /** The object that declares it. */
  readonly declaration?: ValueMap;
  /** The file of its declaration, where that is a manifest and so is applied to a cluster itself. */
  readonly declaredIn?: string | undefined;
  /** The target that deploys this one's declaration. */
  readonly holder?: Target;
  /** The objects that its declaration generates. */
  readonly generated?: () => readonly Resource[];
  /** The other repositories that its declaration reads, each with its checkout if it was fetched. */
  readonly gitSources?: readonly { readonly source: GitSource; readonly top: string | undefined }[];
  /** Finds the secrets that a template copied into its declaration, where their keys no longer give them away. */
  readonly isInheritedSecret?: SecretTest | undefined;
}

/** What a run needs in order to choose its targets, by their files or their environment. */
interface Selectable {
  /** The folder that it is built or read from. */
  readonly folder?: string;
  /** Those of its declaration's inputs that it is made from. By default, all. */
  readonly madeFrom?: ReadonlySet<string>;
  /** Files of patches that its declaration names. They are never judged as whole objects. */
  readonly patchFiles?: ReadonlySet<string>;
  /** Under `--changed-since`, the changes that were read to make it. */
  readonly changesRead?: ReadonlySet<string>;
  /** The environment of its own tool that `--environment` picked for it. */
  readonly environment?: string;
  /** It is of an environment that its tool deploys only when asked to, so it is compared only with git. */
  readonly isOtherEnvironment?: boolean;
}

/** One thing that gets deployed. A plain manifest is the trivial target. */
export interface Target extends Applying, Declared, Selectable {
  readonly name: string;
  /** Where its declaration is written. */
  readonly start?: Location;
  readonly resources: readonly Resource[];
  /** What went wrong in producing the resources. */
  readonly problems: readonly PlacedFinding[];
  /** Why its resources could not be produced, though the files may be right: a program or a chart is missing. */
  readonly failure?: string;
  /** Its build has not ended, and the resources are only as they are written. */
  readonly isPending?: boolean;
  /** The resources that the user asked about. By default, all; the others are their context. */
  readonly focus?: (resource: Resource) => boolean;
  /** The missing charts and sources that `fetch` can download. */
  readonly downloads?: readonly Download[];
  /** The values of the charts that it renders which are copied into Secrets. */
  readonly secrets?: ReleaseSecrets;
  /** It is only validated, since another target of the run says what the deploy does with its resources. */
  readonly isComparedElsewhere?: boolean;
  /** Why it cannot be compared with what is deployed. */
  readonly uncertainty?: string;
  /** More values may be added when it is deployed, and bring more resources. */
  readonly isOpenEnded?: boolean;
  /** What it is rendered from. Such a target has no `resources` until it is analysed. */
  readonly package?: () => Package;
  /** For a tool that reports on more than resources. It passes what it would apply to `analyseResources`. */
  analyse?(context: AnalysisContext): Analysis;
}

/** Templates and their values. What they render depends on what is deployed, so this is what is known before. */
export interface Package {
  readonly folder: string;
  /** The file of its default values. */
  readonly defaults: string;
  /** The files of the values that go over the defaults, weakest first. */
  readonly valuesFiles: readonly string[];
  /** Only its values are checked in this run. */
  readonly skipsRendering: boolean;
  readonly mayInstallCrds: boolean;
  /** An object that stands for what it renders when other targets' references are checked. */
  readonly standIn: ValueMap;
  /** Whether the file is one of its values files. A declaration with inline values is not. */
  hasValuesFile(file: string): boolean;
  /** Its target, for a deploy that may add more values. */
  withOpenValues(): Target;
  /** Its remote dependencies. */
  downloads(): readonly Download[];
  /** Whether its values, or the words of its templates, pass the test. */
  holds(test: (value: Value) => boolean): boolean;
  /** Whether a file that rendering would read is among the changes. */
  isChanged(
    files: Files,
    changes: { changesTo(path: string): readonly string[]; isUnder(path: string): boolean },
  ): boolean;
  /** What it renders for a first install, if the text of some template passes the test. Empty until Helm has ended. */
  render(test: (template: string) => boolean, minor: number | undefined): readonly Resource[];
  /** What it deployed, taken as a target of a git revision. */
  asDeployed(context: AnalysisContext): DeployedPackage;
}

export interface DeployedPackage {
  readonly release?: Release;
  /** Undefined where it could not be rendered. */
  readonly objects?: readonly ValueMap[];
  readonly namespace: string;
  /** The context with the CRDs that it brings. */
  readonly context: AnalysisContext;
  /** The program or chart that it lacked. */
  readonly failure?: string;
}

/** How a tool tracks the objects that it applied. */
export interface Tracking {
  /** The group and kind of the Kustomization or Application itself. */
  readonly group: string;
  readonly kind: string;
  /** The inventory in the status of the deployed Kustomization or Application. Undefined where it has none. */
  listedBy(owner: ValueMap): Identity[] | undefined;
  /** The owner that an object's labels or annotations name, in the form that `marksOf` gives. */
  markOn(object: ValueMap): string | undefined;
  marksOf(pruner: Pruner): string[];
  /** Whether the tool applied an object that bears its mark. Controllers copy labels to what they make. */
  hasApplied(object: ValueMap): boolean;
  spares(object: ValueMap): boolean;
}

/** A target that only reports that a declaration went unchecked. `message` says why, and how to get it checked. */
export function uncheckedTarget(name: string, start: Location, message: string): Target {
  return { name, resources: [], problems: [findingAt(start, "unchecked-source", message)] };
}

/** The target that deploys a declaration, the one that deploys that one's, and so on. */
export function holdersOf({ holder }: Pick<Target, "holder">): Target[] {
  return holder ? [holder, ...holdersOf(holder)] : [];
}

export function withUncertainty(target: Target, uncertainty: string): Target {
  const resources = target.resources.map((resource) => ({ ...resource, uncertainty }));
  return { ...target, resources, uncertainty, prunes: undefined, failure: undefined };
}

/** Why a source cannot be followed. */
export interface Unfollowed {
  /** It completes "…, because ". */
  readonly reason: string;
  /** The download that is missing. */
  readonly needs?: Download;
  /** `unknown`: it deploys what cannot be known here. `failed`: it could be known, if the source were at hand. */
  readonly outcome?: "unknown" | "failed";
}

/** An `uncheckedTarget` whose resources are not taken for new or removed ones. `what` went unchecked. */
export function unfollowedTarget(name: string, start: Location, what: string, source: Unfollowed): Target {
  const { reason, needs, outcome } = source;
  const doubt = outcome && `${name} was not compared, because ${reason}.`;
  return {
    ...uncheckedTarget(name, start, `${what} went unchecked, because ${reason}.`),
    downloads: needs && [needs],
    uncertainty: doubt,
    failure: outcome === "failed" ? doubt : undefined,
  };
}
