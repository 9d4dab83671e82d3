import { isPendingChange } from "../deploy/analysis.ts";
import { count } from "../model/wording.ts";
import type { Report, StateInfo } from "./report.ts";

interface Summary {
  readonly files: number;
  readonly resources: number;
  /** Resources that had no schema. */
  readonly unchecked: number;
  readonly errors: number;
  readonly warnings: number;
  readonly changes: number;
  /** These two are present only with a baseline file. */
  readonly accepted?: number;
  readonly stale?: number;
}

export function summarise({ files, resources, diagnostics, accepted }: Report): Summary {
  return {
    files: files.length,
    resources: resources.length,
    unchecked: resources.filter(({ isUnchecked }) => isUnchecked).length,
    errors: diagnostics.filter(({ severity }) => severity === "error").length,
    warnings: diagnostics.filter(({ severity }) => severity === "warning").length,
    changes: resources.reduce((sum, { comparison }) => sum + (comparison?.changes.length ?? 0), 0),
    ...(accepted && { accepted: accepted.findings, stale: accepted.stale }),
  };
}

/** Whether a deploy would create, change or remove anything. */
export function hasPendingChanges({ resources }: Report): boolean {
  return resources.some(isPendingChange);
}

/** The distinct failures that kept something from being compared. */
export function failuresIn({ failures = [], resources }: Report): string[] {
  return [...new Set([...failures, ...resources.flatMap(({ comparison }) => comparison?.failure ?? [])])];
}

const NOTICES = new Set([
  "no-schema",
  "not-rendered",
  "unchecked-policy",
  "unchecked-rule",
  "unchecked-source",
  "unchecked-webhook",
  "limit-exceeded",
  "internal-error",
]);

/** The distinct reasons why something in a report was not checked or not compared. */
export function uncheckedIn({ diagnostics, resources }: Report): string[] {
  const notices = diagnostics.filter(({ code, needs }) => NOTICES.has(code) || needs?.length);
  const reasons = resources.flatMap(({ comparison }) => (comparison?.state === "unknown" ? comparison.caveats : []));
  return [...new Set([...notices.map(({ message }) => message), ...reasons])];
}

/** "prod, 3 h old", or "prod, live". */
export function stateTitle(state: StateInfo): string {
  const age = state.isDown ? "unavailable" : ageOf(state);
  return age ? `${state.name}, ${age}` : state.name;
}

export function ageOf({ takenAt, isLive }: StateInfo, now = new Date()): string | undefined {
  if (isLive) return "live";
  if (!takenAt) return undefined;
  const minutes = Math.floor((now.getTime() - takenAt.getTime()) / 60_000);
  // Clocks differ a little between machines.
  if (minutes < -5) return "dated in the future";
  if (minutes < 1) return "under 1 min old";
  if (minutes < 60) return `${minutes} min old`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h old` : `${count(Math.floor(hours / 24), "day")} old`;
}
