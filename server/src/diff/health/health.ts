import type { Identity } from "../../model/identity.ts";
import type { ValueMap } from "../../model/value.ts";

export type HealthState = "healthy" | "progressing" | "stalled" | "failed" | "suspended";

export interface Health {
  readonly state: HealthState;
  /** One or more sentences. */
  readonly reason: string;
  /** The last moment, in milliseconds, before it counts as stalled, unless something moves. */
  readonly deadline?: number;
}

/** How long a resource may go without progress. */
export interface Limit {
  readonly milliseconds: number;
  /** The setting that gave it. */
  readonly source: string;
}

export type Answer<Found> = { readonly found: Found } | { readonly unavailable: string };

/** Other deployed objects. A cluster may be behind each question, so none is asked before it is needed. */
export interface Related {
  get(identity: Identity): Answer<ValueMap | undefined>;
  /** In any namespace. */
  named(group: string, kind: string, name: string): Answer<readonly ValueMap[]>;
  podsLabelled(namespace: string, label: string, value: string): Answer<readonly ValueMap[]>;
  eventsOfPod(namespace: string, name: string): Answer<readonly ValueMap[]>;
}

export interface Surroundings {
  /** In milliseconds. */
  now(): number;
  readonly related: Related;
  /** The user's limit, for a kind whose controller has none. */
  limitOf(identity: Identity): Limit | undefined;
}

export type Judge = (object: ValueMap, surroundings: Surroundings) => Health;

export const healthy = (reason: string): Health => ({ state: "healthy", reason });
export const progressing = (reason: string): Health => ({ state: "progressing", reason });
export const stalled = (reason: string): Health => ({ state: "stalled", reason });
export const failed = (reason: string): Health => ({ state: "failed", reason });
export const suspended = (reason: string): Health => ({ state: "suspended", reason });

export function isStuck(health: Health | undefined): boolean {
  return health?.state === "stalled" || health?.state === "failed";
}
