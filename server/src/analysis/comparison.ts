import type { Comparison, PlacedChange } from "../deploy/analysis.ts";
import type { Unavailable } from "../deploy/deployed-state.ts";
import { CrdChanges } from "../diff/crd-changes.ts";
import { type IgnoreRule, withoutIgnored } from "../diff/ignore.ts";
import type { Schema } from "../kubernetes/schema/schema.ts";
import type { Change } from "../model/change.ts";
import { formatPath, type Path, startsWith, type Step } from "../model/path.ts";
import type { SecretTest } from "../model/secrets/places.ts";
import { isMap, Unknown, type Value, type ValueMap } from "../model/value.ts";
import { enumerate } from "../model/wording.ts";
import { addToGroup } from "../runtime/collections.ts";
import { checkHeap } from "../runtime/heap.ts";

export function unknownState(reason: string): Comparison {
  return { state: "unknown", changes: [], ignored: 0, caveats: [reason], sides: () => ({}) };
}

interface Compared {
  readonly deployed: ValueMap | undefined;
  readonly predicted: Value;
  readonly changes: readonly Change[];
  /** The ignore rules that select this resource. The schema tells how they name list items. */
  readonly ignore: readonly IgnoreRule[];
  readonly schema?: Schema;
  readonly caveats: readonly string[];
  readonly placeOf: (change: Change) => Pick<PlacedChange, "location" | "isWritten" | "unwritten" | "isNewDefault">;
  readonly isSecretAt?: SecretTest | undefined;
  /** Strips from a side what a diff view should not show. */
  readonly forShow?: (side: Value) => Value;
}

export function comparisonOf(compared: Compared): Comparison {
  const { deployed, predicted, placeOf, ignore, schema, isSecretAt } = compared;
  const kept = deployed ? withoutIgnored(compared.changes, ignore, { deployed, predicted, schema }) : [];
  const changes = kept.map((change) => {
    checkHeap();
    return { ...change, ...placeOf(change) };
  });
  return {
    state: deployed === undefined ? "new" : changes.length > 0 ? "changed" : "unchanged",
    changes,
    ignored: compared.changes.length - kept.length,
    caveats: compared.caveats,
    sides: sidesOf(deployed, predicted, compared.forShow),
    isSecretAt,
  };
}

/** This closure is made here so that it keeps only the two sides alive. */
function sidesOf(
  deployed: ValueMap | undefined,
  predicted: Value,
  forShow: Compared["forShow"] = (side) => side,
): Comparison["sides"] {
  return () => ({ deployed: deployed && forShow(deployed), predicted: forShow(predicted) });
}

/** Names the unknown leaves, which were not compared. With `bySource`, those that have source text were compared. */
export function unknownLeafCaveats(root: Value, bySource = false): string[] {
  const byReason = new Map<string, Path[]>();
  const path: Step[] = [];
  const visit = (value: Value | undefined, step: Step): void => {
    if (typeof value !== "object" || (bySource && value instanceof Unknown && value.source !== "")) return;
    path.push(step);
    if (value instanceof Unknown) {
      addToGroup(byReason, value.reason, path.slice(1));
    } else if (Array.isArray(value)) {
      value.forEach(visit);
    } else if (isMap(value)) {
      for (const key in value) visit(value[key], key);
    }
    path.pop();
  };
  visit(root, "");
  return [...byReason].map(
    ([reason, paths]) => `Not compared (${reason}): ${enumerate(paths.map(formatPath), "and", 3)}.`,
  );
}

/** The comparison of a resource that could not be looked up or rendered. */
export function unavailableState(gap: Unavailable): Comparison {
  return withGap(unknownState(gap.reason), gap);
}

/** Marks a comparison as incomplete. Its changes stand, but "unchanged" becomes "unknown". */
export function withGap(comparison: Comparison, { reason, isUnknowable }: Omit<Unavailable, "kind">): Comparison {
  const { state, caveats, failure } = comparison;
  return {
    ...comparison,
    state: state === "unchanged" ? "unknown" : state,
    caveats: [...new Set(state === "unchanged" ? [reason, ...caveats] : [...caveats, reason])],
    failure: failure ?? (isUnknowable ? undefined : reason),
  };
}

/** A CRD's comparison, with what the changes to its versions mean. */
export function withCrdEffect(comparison: Comparison): Comparison {
  if (!comparison.changes.some(({ path }) => startsWith(path, ["spec", "versions"]))) return comparison;
  const { deployed, predicted } = comparison.sides();
  const effect = isMap(deployed) && isMap(predicted) ? new CrdChanges(deployed, predicted).summary() : undefined;
  return effect ? { ...comparison, effect } : comparison;
}
