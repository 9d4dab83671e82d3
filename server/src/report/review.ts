// Orders a report for a reviewer: worst first, with repeats said once and routine changes counted.
import { type Comparison, isRelease, type PlacedChange, type ResourceReport } from "../deploy/analysis.ts";
import { DROPS_HOST, SELECTS_LESS } from "../diff/reach.ts";
import type { Change } from "../model/change.ts";
import type { Diagnostic } from "../model/finding.ts";
import { CRD } from "../model/identity.ts";
import { canonicalJson, toJson } from "../model/json.ts";
import { groupBy } from "../runtime/collections.ts";
import type { Report } from "./report.ts";

export interface Pending {
  readonly resource: ResourceReport;
  readonly comparison: Comparison;
}

/** What happens to one resource, or alike to several. */
export interface Entry extends Pick<Comparison, "state" | "effect" | "caveats"> {
  readonly resources: readonly ResourceReport[];
  readonly changes: readonly Change[];
  /** A version label or checksum that is left out restarts its pods, and no other change does. */
  readonly restartsByRoutine?: boolean;
}

export interface Review {
  readonly entries: readonly Entry[];
  /** The resources that change only in version labels or checksums. */
  readonly routine: readonly Pending[];
  /** Some change is in neither list. */
  readonly isFolded: boolean;
}

/** The resources that have a change, an effect or a caveat. */
export function pendingIn({ resources }: Report): Pending[] {
  return resources.flatMap((resource) => {
    const { comparison } = resource;
    const isQuiet =
      !comparison || (comparison.state === "unchanged" && comparison.caveats.length === 0 && !comparison.effect);
    return isQuiet ? [] : [{ resource, comparison }];
  });
}

/** These warnings say what a deploy destroys or breaks, and which settings it loses. */
const LEADING_CODES: readonly string[] = ["destructive-change", "crd-change", "lost-setting"];

export function isLeading({ severity, code }: Diagnostic): boolean {
  return severity === "error" || (severity === "warning" && LEADING_CODES.includes(code));
}

/** Errors, what is destroyed, lost settings, other warnings, notices. Each group stays in reading order. */
export function worstFirst(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const rankOf = ({ severity, code }: Diagnostic) => {
    if (severity !== "warning") return severity === "error" ? -1 : LEADING_CODES.length + 1;
    return LEADING_CODES.includes(code) ? LEADING_CODES.indexOf(code) : LEADING_CODES.length;
  };
  return diagnostics.toSorted((a, b) => rankOf(a) - rankOf(b));
}

const leadsTo = (changes: readonly Change[], consequence: string) =>
  changes.some(({ consequences }) => consequences?.includes(consequence));

export const restartsPods = (changes: readonly Change[]) => leadsTo(changes, "restarts pods");

const RESTART_RANK = 3;

/** A release heads its resources. Then come what is deleted or re-created, what reaches less, what restarts, and the rest. */
export function rankOf(resource: ResourceReport, { state, changes }: Pick<Entry, "state" | "changes">): number {
  if (isRelease(resource)) return 0;
  if (state === "removed" || leadsTo(changes, "needs a re-create")) return 1;
  if (leadsTo(changes, DROPS_HOST) || leadsTo(changes, SELECTS_LESS)) return 2;
  if (restartsPods(changes)) return RESTART_RANK;
  return RESTART_RANK + 1 + ["changed", "new", "unknown", "unchanged"].indexOf(state);
}

const VERSION_LABEL = /^(?:helm\.sh\/chart|chart|app\.kubernetes\.io\/version)$/;
const ROUTINE_ANNOTATION = /checksum|^controller-gen\.kubebuilder\.io\/version$/i;

function isRoutineChange({ op, path, consequences = [] }: Change): boolean {
  const [parent, field, key] = path.slice(-3);
  if (op !== "replace" || parent !== "metadata" || consequences.some((each) => each !== "restarts pods")) return false;
  return (
    (field === "labels" && VERSION_LABEL.test(String(key))) ||
    (field === "annotations" && ROUTINE_ANNOTATION.test(String(key)))
  );
}

/** Whether it changes only in version labels or checksums. */
export function isRoutine({ resource, comparison: { state, changes, caveats } }: Pending): boolean {
  return (
    !isRelease(resource) &&
    state === "changed" &&
    caveats.length === 0 &&
    changes.length > 0 &&
    changes.every(isRoutineChange)
  );
}

/** With `isFull`, each resource is an entry with all its changes. */
export function reviewOf(pending: readonly Pending[], isFull = false): Review {
  if (isFull) {
    const entries = pending.map(({ resource, comparison }) => ({ ...comparison, resources: [resource] }));
    return { entries: inRankOrder(entries), routine: [], isFolded: false };
  }
  const causes = new Set(
    pending.flatMap(({ resource, comparison }) =>
      resource.template === undefined ? [] : comparison.changes.filter((each) => !isRoutineChange(each)).map(placeOf),
    ),
  );
  const told = pending.filter((each) => !isRoutine(each));
  const entries = told.map((each) => entryOf(each, causes));
  const routine = pending.filter(isRoutine);
  const isFolded =
    routine.length > 0 || entries.some(({ changes }, i) => changes.length < (told[i]?.comparison.changes.length ?? 0));
  return { entries: inRankOrder(withSharedChanges(mergeAlike(entries))), routine, isFolded };
}

const placeOf = ({ location }: PlacedChange) => toJson([location.file, location.range.start.line]);

/** `causes` are the places in the values that a rendered resource's change was traced to. */
function entryOf({ resource, comparison }: Pending, causes: ReadonlySet<string>): Entry {
  const { state, effect, caveats, changes: all } = comparison;
  const entry = { resources: [resource], state, effect, caveats };
  if (isRelease(resource)) {
    // Without an effect the resources were not compared, and the defaults are all that shows what may change.
    const isFolded = (change: PlacedChange) =>
      effect !== undefined && change.isNewDefault && !(change.isWritten && causes.has(placeOf(change)));
    // A release's state is that of its values. To a reviewer, it changes when its resources do.
    const shown = state === "unchanged" && effect ? "changed" : state;
    return { ...entry, state: shown, changes: all.filter((change) => !isFolded(change)) };
  }
  // A CRD's effect says what the changes to its schemas mean.
  const isSummed = ({ path }: Change) =>
    resource.kind === CRD && effect !== undefined && path[0] === "spec" && path[1] === "versions";
  const changes = all.filter((change) => !isRoutineChange(change) && !isSummed(change));
  return { ...entry, changes, restartsByRoutine: restartsPods(all) && !restartsPods(changes) };
}

/** The same change to containers of different names has one label. */
const sharedLabel = ({ label }: Change) =>
  label.replace(/\b(?:initContainers|containers)\[name=[^\]]*\]/, "containers[*]");

/** Two hidden values may differ, so a masked change is like no other. */
function keyOf(change: Change, label = change.label): string | undefined {
  const { op, before = null, after = null, reorder = false, consequences = [] } = change;
  return change.masked ? undefined : canonicalJson([op, label, before, after, reorder, [...consequences]]);
}

/** Fewer resources than this are each shown in full, unless all their changes are alike. */
const MANY = 3;

/** Entries that say the same become one. A few that are only new, removed or unknown keep a line each. */
function mergeAlike(entries: readonly Entry[]): Entry[] {
  const signatureOf = (entry: Entry) => {
    const { resources, state, changes, effect = "", caveats, restartsByRoutine } = entry;
    const keys = changes.map((change) => keyOf(change));
    return keys.includes(undefined)
      ? entry
      : JSON.stringify([resources.some(isRelease), state, keys, effect, caveats, restartsByRoutine]);
  };
  return [...groupBy(entries, signatureOf).values()].flatMap((group) => {
    const [first] = group;
    if (!first || (first.state !== "changed" && group.length <= MANY)) return group;
    return { ...first, resources: group.flatMap(({ resources }) => resources) };
  });
}

/** Takes each change that many resources have out of their entries, and says it once for all of them. */
function withSharedChanges(entries: readonly Entry[]): Entry[] {
  const uses = entries.flatMap((entry, index) =>
    entry.resources.some(isRelease) ? [] : entry.changes.map((change) => ({ index, entry, change })),
  );
  const shared = [...groupBy(uses, (use) => keyOf(use.change, sharedLabel(use.change)) ?? use).values()]
    .map((group) => ({ group, owners: [...new Set(group.map(({ entry }) => entry))] }))
    .filter(({ owners }) => owners.length > 1 && owners.flatMap(({ resources }) => resources).length >= MANY);
  const taken = new Set(shared.flatMap(({ group }) => group.map(({ change }) => change)));
  const byOwners = groupBy(shared, ({ group }) => [...new Set(group.map(({ index }) => index))].join());
  const common = [...byOwners.values()].map((alike): Entry => {
    const changes = alike.flatMap(({ group: [first, ...others] }) => {
      if (!first) return [];
      const isOneLabel = others.every(({ change }) => change.label === first.change.label);
      return isOneLabel ? first.change : { ...first.change, label: sharedLabel(first.change) };
    });
    return {
      resources: alike[0]?.owners.flatMap(({ resources }) => resources) ?? [],
      state: "changed",
      changes,
      caveats: [],
    };
  });
  const rest = entries.flatMap((entry) => {
    const changes = entry.changes.filter((change) => !taken.has(change));
    const isSaid = changes.length === 0 && entry.changes.length > 0 && entry.caveats.length === 0;
    return isSaid && !entry.effect && !entry.restartsByRoutine ? [] : { ...entry, changes };
  });
  return [...common, ...rest];
}

function inRankOrder(entries: readonly Entry[]): Entry[] {
  const ranked = entries.map((entry) => {
    const rank = entry.resources[0] ? rankOf(entry.resources[0], entry) : 0;
    return { entry, rank: entry.restartsByRoutine ? Math.min(rank, RESTART_RANK) : rank };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}
