import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import type { Report } from "../../report/report.ts";
import { targetsOf } from "../graph/targets.ts";
import type { Workspace } from "../workspace.ts";

/** What to fetch for. */
export interface FetchSubject {
  readonly files: readonly string[];
  /** The targets of the files, in the work tree or at a revision. */
  readonly targetsIn: (scope: Scope) => readonly Target[];
  /** Analyses the targets, which tells the kinds that have no schema. */
  readonly check: () => Promise<Report>;
}

export function subjectForFetch(workspace: Workspace, files: readonly string[]): FetchSubject {
  const existing = (scope: Scope) => files.filter((file) => scope.files.kindOf(file));
  return {
    files,
    targetsIn: (scope) => targetsOf(scope, existing(scope)),
    check: () => workspace.check(files, { waits: true }),
  };
}
