import type { Schema } from "../kubernetes/schema/schema.ts";
import type { Identity } from "../model/identity.ts";
import type { ValueMap } from "../model/value.ts";

export type HealthState = "healthy" | "progressing" | "stalled" | "failed" | "suspended" | "unknown";

export interface Health {
  readonly state: HealthState;
  /** One or more sentences. */
  readonly reason: string;
  /** The time, in milliseconds, after which the object counts as stalled unless it makes progress. */
  readonly deadline?: number;
}

/** How long a resource may go without progress. */
export interface Limit {
  readonly milliseconds: number;
  /** The setting that gave it. */
  readonly source: string;
}

export type RelatedLookup<Found> = { readonly found: Found } | { readonly unavailable: string };

/** Looks up other deployed objects. Each call may be a request to a cluster, so a check makes it only when it must. */
export interface RelatedObjects {
  get(identity: Identity): RelatedLookup<ValueMap | undefined>;
  /** In any namespace. */
  named(group: string, kind: string, name: string): RelatedLookup<readonly ValueMap[]>;
  podsLabelled(namespace: string, label: string, value: string): RelatedLookup<readonly ValueMap[]>;
  eventsOfPod(namespace: string, name: string): RelatedLookup<readonly ValueMap[]>;
}

export interface HealthContext {
  /** In milliseconds. */
  readonly now: () => number;
  readonly related: RelatedObjects;
  /** The user's limit, for a kind whose controller has none. */
  limitOf(identity: Identity): Limit | undefined;
  /** The top of the kind's schema, where its CRD is known. */
  schemaOf(apiVersion: string, kind: string): Schema | undefined;
}

export type HealthCheck = (object: ValueMap, healthContext: HealthContext) => Health;

/** The health checks of one project's kinds, by `group/Kind` or `group/*`. */
export type HealthChecks = Readonly<Record<string, HealthCheck>>;

export const healthy = (reason: string): Health => ({ state: "healthy", reason });
export const progressing = (reason: string): Health => ({ state: "progressing", reason });
export const stalled = (reason: string): Health => ({ state: "stalled", reason });
export const failed = (reason: string): Health => ({ state: "failed", reason });
export const suspended = (reason: string): Health => ({ state: "suspended", reason });
export const unknown = (reason: string): Health => ({ state: "unknown", reason });

export const STATUSLESS = healthy("Its kind has no status to judge.");
export const UNREPORTED = progressing("Its controller has not reported on it yet.");

const WORST_FIRST: readonly HealthState[] = ["stalled", "failed", "suspended", "progressing", "unknown", "healthy"];

/** The worst of several verdicts on one object. Of equally bad ones, the first wins. */
export function worstOf(verdicts: readonly (Health | undefined)[]): Health | undefined {
  const state = WORST_FIRST.find((each) => verdicts.some((verdict) => verdict?.state === each));
  return state && verdicts.find((verdict) => verdict?.state === state);
}

export function isStuck(health: Health | undefined): boolean {
  return health?.state === "stalled" || health?.state === "failed";
}
