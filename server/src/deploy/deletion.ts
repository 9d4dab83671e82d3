import type { Identity } from "../model/identity.ts";
import type { Location } from "../model/location.ts";
import type { ValueMap } from "../model/value.ts";
import type { DeployedState } from "./deployed-state.ts";

/** Which objects a tool deletes on one event, such as an upgrade or an uninstall. */
export interface DeletionPolicy {
  deletes(object: ValueMap): boolean;
  /** A clause that says who deletes: "Flux prunes what its Kustomization no longer has". */
  readonly cause: string;
  /** The annotation that spares an object. */
  readonly keep?: string;
}

/** What a tool deletes of the objects that one declaration deployed. */
export interface Pruning {
  /** For an object that the declaration no longer has. */
  readonly onDrop: DeletionPolicy;
  /** For each of its objects, once the declaration itself is deleted. */
  readonly onDelete: DeletionPolicy;
  /** `onDelete` deletes an object even if another declaration deploys it now. */
  readonly ignoresNewOwners?: boolean;
  /** It makes other declarations, which are no resources of its target. */
  readonly isGenerator?: boolean;
  /** What the deployed declaration has deployed. Each object names its namespace. */
  deployedIn(state: DeployedState): readonly ValueMap[];
  /** The field whose change to `next` makes the tool delete everything and start again. */
  reinstallsFor?(next: ValueMap): string | undefined;
}

/** A deployed object that the deploy would delete. */
export interface Deletion {
  readonly identity: Identity;
  readonly object: ValueMap;
  readonly target: string;
  readonly location: Location;
  /** Absent where it is not known what applies the files, and so whether that prunes. */
  readonly policy?: Omit<DeletionPolicy, "deletes"> | undefined;
  /** The object that is then created in its place. */
  readonly successor?: ValueMap | undefined;
}

/** A CRD in a chart's crds/ folder that the chart adds, changes or drops, while the cluster keeps what it has. */
export interface UnappliedCrd {
  readonly before: ValueMap | undefined;
  readonly after: ValueMap | undefined;
}

export interface CrdsFolder {
  readonly location: Location;
  readonly crds: readonly UnappliedCrd[];
  /** How to get them applied, as a sentence. */
  readonly advice: string;
}
