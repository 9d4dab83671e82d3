import type { Comparison, ResourceReport } from "../deploy/analysis.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import { withoutBookkeeping } from "../diff/changes.ts";
import { ignoresAll, rulesFor } from "../diff/ignore.ts";
import type { Identity } from "../model/identity.ts";
import type { Location } from "../model/location.ts";
import type { SecretTest } from "../model/secrets/places.ts";
import { stringAt, type ValueMap } from "../model/value.ts";
import { unknownState } from "./comparison.ts";

interface Removal {
  readonly target: string;
  readonly location: Location;
  readonly identity: Identity;
  readonly deployed: ValueMap;
  readonly isSecretAt?: SecretTest;
  /** Why the object may not be deleted after all. */
  readonly doubt?: string | undefined;
}

/** A deployed object that the deploy would delete. */
export function removedResource(removal: Removal, { ignore }: AnalysisContext): ResourceReport {
  const { target, location, identity, deployed, doubt, isSecretAt } = removal;
  const sides = () => ({ deployed: withoutBookkeeping(deployed) });
  const comparison: Comparison = doubt
    ? unknownState(doubt)
    : { state: "removed", changes: [], ignored: 0, caveats: [], sides, isSecretAt };
  return {
    target,
    start: () => location,
    apiVersion: stringAt(deployed, "apiVersion") ?? "",
    kind: identity.kind,
    namespace: identity.namespace || undefined,
    name: identity.name,
    isUnchecked: false,
    comparison: ignoresAll(rulesFor(ignore, identity)) ? undefined : comparison,
  };
}
