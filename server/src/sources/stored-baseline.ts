import type { Baseline, Lookup, Query, Release, ReleaseQuery } from "../analysis/baseline.ts";
import type { Identity } from "../model/identity.ts";
import { stringAt, type ValueMap } from "../model/value.ts";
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

  list({ group, kind, namespace, labels = {} }: Query): Lookup<readonly ValueMap[]> {
    const wanted = Object.entries(labels);
    const found = [...this.store.objectsOf(group, kind, namespace)].filter((object) =>
      wanted.every(([key, value]) => stringAt(object, "metadata", "labels", key) === value),
    );
    return { kind: "found", found };
  }

  everything(): Iterable<ValueMap> {
    return this.store.everything();
  }

  crdOf(group: string, kind: string): ValueMap | undefined {
    return [...this.objectsOf("apiextensions.k8s.io", "CustomResourceDefinition")].find(
      (crd) => stringAt(crd, "spec", "group") === group && stringAt(crd, "spec", "names", "kind") === kind,
    );
  }

  objectsOf(group: string, kind: string): Iterable<ValueMap> {
    return this.store.objectsOf(group, kind);
  }

  releases(_wanted: ReleaseQuery): Lookup<readonly Release[]> {
    this.known ??= releasesIn([...this.objectsOf("", "Secret"), ...this.objectsOf("", "ConfigMap")]);
    return { kind: "found", found: this.known };
  }
}
