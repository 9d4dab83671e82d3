import { createHash } from "node:crypto";
import type { PublishedKind } from "../kubernetes/schema/published.ts";
import type { KindSchema } from "../kubernetes/schema/schema.ts";
import { storedForm } from "../kubernetes/stored/index.ts";
import type { Identity } from "../model/identity.ts";
import type { SecretTest } from "../model/secrets/places.ts";
import { stringAt, type ValueMap } from "../model/value.ts";
import { perObject } from "../runtime/memoize.ts";

/** "Could not ask" is a different answer from "not there". */
export type Lookup<Found> =
  { readonly kind: "found"; readonly found: Found } | { readonly kind: "notDeployed" } | Unavailable;

/** The lookup failed, unless it `isUnknowable`: then no retry, program or permission would help. */
export interface Unavailable {
  readonly kind: "unavailable";
  readonly reason: string;
  readonly isUnknowable?: true;
}

export function unavailable(reason: string): Unavailable {
  return { kind: "unavailable", reason };
}

/** One revision of a Helm release, as Helm recorded it. */
export interface Revision {
  readonly number: number;
  /** Helm's word: `deployed`, `superseded`, `failed`, `pending-upgrade`… */
  readonly status: string;
  /** Unpacks the record, once. */
  read(): Lookup<RevisionRecord>;
}

export interface RecordedResource {
  readonly object: ValueMap;
  /** Without the root chart's name. */
  readonly template: string;
}

export interface RevisionRecord {
  readonly chartName: string;
  readonly chartVersion: string;
  /** The chart's defaults, with those of its enabled subcharts baked in. */
  readonly chartValues: ValueMap;
  /** The keys under which enabled subcharts took their values. */
  readonly subcharts: readonly string[];
  /** The user's layers, merged. */
  readonly config: ValueMap;
  readonly manifest: string;
  /** In place of `manifest`, where that is kept parsed. */
  readonly resources?: readonly RecordedResource[];
  /** The CRDs in crds/ folders. A cluster's record gives only the root chart's, and of those only their names. */
  readonly crds?: () => readonly ValueMap[];
  /** Why its values and manifest are missing. Only the chart and the outcome are known then. */
  readonly gap?: string;
  /** Only `config` was kept, as in Pulumi's state: the chart's defaults and the manifest are not known. */
  readonly valuesOnly?: {
    readonly caveats: readonly string[];
    /** Takes a path within the values. */
    readonly isSecretAt: SecretTest;
    readonly isCopyOfSecret: SecretTest;
  };
  /** The major version of Helm that made this revision. */
  readonly helm: 3 | 4;
  readonly applyMode: "client" | "server";
  readonly description: string;
  readonly deployedAt?: string;
  /** For a revision made from a chart's files: its resolved values, and its resources if it could be rendered. */
  readonly exactly?: {
    readonly values: ValueMap;
    readonly resources: readonly RecordedResource[] | undefined;
    /** For a tool that keeps a packaged chart: its settings, and a digest of what it packaged. */
    readonly package?: { readonly settings: string; readonly digest: string } | undefined;
  };
  /** The `digestOfTemplates` of the root chart, where the record has its templates. */
  readonly templatesDigest?: string | undefined;
  /** The root chart's files by name, where the record has its templates. A record never has the subcharts. */
  readonly chartFiles?: (() => ReadonlyMap<string, Uint8Array>) | undefined;
  /** For a revision made from files, the target that it was made from. Only the tool that made it can read it. */
  readonly formerTarget?: object;
}

export interface Release {
  readonly name: string;
  readonly namespace: string;
  /** Newest first. */
  readonly revisions: readonly Revision[];
}

/** What the tool that deployed an object knows of it, and the object does not say. */
export interface Provenance {
  /** Who applied it, if that was server-side. */
  readonly serverSideManager: string | undefined;
  readonly caveats: readonly string[];
  readonly isSecretAt: SecretTest;
}

export interface ListQuery {
  readonly group: string;
  readonly kind: string;
  /** By default, all. */
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

export interface ReleaseQuery {
  readonly name?: string;
  readonly namespace?: string;
}

/**
 * What is deployed. No method waits: a cluster answers `unavailable` until its request has ended (see `Jobs`).
 * Every source has the methods. The members after them are abilities, which only some sources have.
 */
export interface DeployedState {
  readonly name: string;
  readonly takenAt?: Date;
  /** The server is Kubernetes 1.`minor`. Used where the user names no version. */
  readonly minor?: number;
  /** The names and the URL by which its cluster is known. Absent for a source that names no cluster. */
  readonly clusterNames?: readonly string[] | undefined;
  /** The context's namespace, which is the default for manifests that name none. */
  readonly namespace?: string;
  /** An object that the source lacks is not deployed. Without this, a file may just not list that kind. */
  readonly isComplete?: boolean;

  /** A cluster converts the object to `version` (`v1`, without the group), if it serves that. */
  lookup(identity: Identity, version?: string): Lookup<ValueMap>;
  list(query: ListQuery): Lookup<readonly ValueMap[]>;
  /** The objects of a kind that are already in memory, in any namespace. No request is sent to a cluster. */
  objectsOf(group: string, kind: string): Iterable<ValueMap>;
  crdOf(group: string, kind: string): ValueMap | undefined;
  /** `wanted` narrows the request to a cluster. The result may hold other releases too. */
  releases(wanted: ReleaseQuery): Lookup<readonly Release[]>;

  readonly cluster?: LiveCluster;
  readonly server?: ServedApis;
  readonly git?: GitRevision;
  readonly stored?: StoredFiles;
  readonly applied?: AppliedManifests;
}

/** The state is a running cluster, so health is judged by the real clock. */
export interface LiveCluster {
  /** Why a request has failed, if one has. A forbidden request is no failure. */
  outage(): string | undefined;
}

/** What the API server says of itself. A cluster knows it, and so does a snapshot of one. */
export interface ServedApis {
  readonly version: ServerVersion | undefined;
  /** Whether discovery lists the object's kind in no version. */
  lacksKindOf(identity: Identity, version: string): boolean;
  /** Each `group/version` and `group/version/Kind`, as Helm lists them. Undefined until the cluster has answered. */
  apiVersions(): Lookup<readonly string[]> | undefined;
  /** The kind in the server's OpenAPI document. A cluster is not asked for one whose CRD it can give. */
  publishedKind(apiVersion: string, kind: string): Lookup<PublishedKind>;
}

/** Two fields of `/version`, as they are there: `v1.31.4-eks-2d5f260` and `31+`. */
export interface ServerVersion {
  readonly gitVersion: string;
  readonly minor: string;
}

/** The state is what the files declared at a commit. No server stored it, so it has no status and no drift. */
export interface GitRevision {
  /** The state for one target, which is compared with its own earlier version first. */
  forTarget(name: string): DeployedState;
  /** Whether the target has lost what deployed it at the revision, so that there is nothing to compare. */
  isLeftOver(name: string): boolean;
  /** The object as the target had it, if the target was in doubt then for the same reason. */
  inDoubt(identity: Identity, uncertainty: string): Lookup<ValueMap> | undefined;
  /** The objects that the target had. A revision cannot answer `list`. */
  identities(): Iterable<Identity>;
}

/** The state was read from files, and is all in memory. */
export interface StoredFiles {
  everything(): Iterable<ValueMap>;
  /** The time that the file itself states, as a snapshot does. Unlike an mtime, it can be the clock for health. */
  readonly savedAt?: Date;
  /** What deploy tools keep in formats of their own, such as Pulumi's stacks. */
  readonly toolRecords?: readonly ToolRecord[];
}

/** The source knows how its objects were applied, where the objects do not record it. */
export interface AppliedManifests {
  manifestOf(identity: Identity): ValueMap | undefined;
  provenanceOf?(identity: Identity): Provenance | undefined;
}

/** A deploy tool's own state, which only that tool can read. Of two with the same `id`, the later counts. */
export interface ToolRecord {
  readonly id: string;
  /** What to call such records: "Pulumi state". */
  readonly title: string;
}

const storedFormsIn = perObject((schema: KindSchema) =>
  perObject((object: ValueMap) => storedForm(object, schema, object)),
);

/** An object without a uid may lack the server's defaults, as the output of `kubectl neat` or `helm get manifest` does. */
export function asStored(object: ValueMap, schema: KindSchema | undefined): ValueMap {
  return schema && !stringAt(object, "metadata", "uid") ? storedFormsIn(schema)(object) : object;
}

/** Takes each template's name and text. Line endings do not count, since a checkout may convert them. */
export function digestOfTemplates(templates: readonly (readonly [string, string])[]): string {
  const texts = templates.map(([name, text]) => `${name}\0${text.replace(/^\ufeff|\r/g, "")}`);
  return createHash("sha256").update(texts.sort().join("\0")).digest("hex");
}
