import type { Baseline, Lookup, Release } from "../analysis/baseline.ts";
import type { Identity } from "../model/identity.ts";
import type { ValueMap } from "../model/value.ts";
import type { ObjectStore } from "./object-store.ts";
import { releasesIn } from "./release-record.ts";

/** A baseline that is wholly in memory: what it does not hold is not deployed. */
export class StoredBaseline implements Baseline {
  private known: Release[] | undefined;

  constructor(
    readonly name: string,
    private readonly store: ObjectStore,
    readonly takenAt?: Date,
  ) {}

  lookup(identity: Identity): Lookup<ValueMap> {
    const found = this.store.get(identity);
    return found ? { kind: "found", found } : { kind: "notDeployed" };
  }

  objectsOf(group: string, kind: string): Iterable<ValueMap> {
    return this.store.objectsOf(group, kind);
  }

  releases(): Lookup<readonly Release[]> {
    this.known ??= releasesIn([...this.objectsOf("", "Secret"), ...this.objectsOf("", "ConfigMap")]);
    return { kind: "found", found: this.known };
  }
}
