import { GIT_PREFIX } from "../../deploy/config.ts";
import type { AnalysisContext } from "../../deploy/context.ts";
import type { Files } from "../../deploy/files.ts";
import { type Scope, withOwnSlots } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { FileStore } from "../../engine/file-store.ts";
import { findCommit, GitError } from "../../io/git/git.ts";
import { GitTree } from "../../io/git/tree.ts";
import { once, perObject } from "../../runtime/memoize.ts";
import { UserError } from "../../runtime/user-error.ts";
import { formerTargetOf } from "../../state/git/former-target.ts";
import { objectsOf, underPresentNames } from "../../state/git/renamed-targets.ts";
import { RevisionState } from "../../state/git/revision-state.ts";
import { environmentsOf } from "../config/environments.ts";
import { type TargetsInScope, undeployedTargets } from "./undeployed.ts";

/** The workspace as it was at the commit that `--state git:REF` names. */
export interface Revision {
  readonly name: string;
  readonly time: Date;
  readonly scope: Scope;
}

export function revisionOf(scope: Scope): Revision | undefined {
  const { state = [] } = scope.settings;
  const name = state.find((source) => source.startsWith(GIT_PREFIX));
  if (name === undefined) return undefined;
  if (state.length > 1) throw new UserError(`${name} cannot be combined with other deployed state. Name only one.`);
  if (!scope.isTrusted) throw new UserError(`Cannot read ${name}: git is not run in an untrusted workspace.`);
  const { files, time } = scope.files.ask(checkout, JSON.stringify([scope.root, name]));
  return { name, time, scope: { ...withOwnSlots(scope, name), files, isRevision: true, isForEditor: false } };
}

function checkout(files: Files, key: string): { readonly files: Files; readonly time: Date } {
  const [root = "", name = ""] = JSON.parse(key) as string[];
  try {
    const commit = findCommit(root, name.slice(GIT_PREFIX.length));
    // Reading the ref files makes this query run again when they change.
    for (const refFile of commit.refFiles) files.readBytes(refFile, 0);
    return { files: new FileStore(new GitTree(commit)).files, time: commit.time };
  } catch (error) {
    throw error instanceof GitError ? new UserError(`Cannot read ${name}. ${error.message}`) : error;
  }
}

/** What some targets of a revision deployed, and those targets under the names that they have now. */
export interface Past {
  readonly state: RevisionState;
  readonly targets: readonly Target[];
  readonly hasRenamed: boolean;
}

export function stateAt(
  { name, time, scope }: Revision,
  allFormer: readonly Target[],
  current: TargetsInScope,
  context: AnalysisContext,
): Past {
  const { leftOver, waiting, adopted } = undeployedTargets({ scope, targets: allFormer }, current, context);
  const present = current.targets.filter(({ name }) => !leftOver.has(name));
  const former = allFormer
    .filter(({ name }) => !waiting.has(name))
    .map((target) => (adopted.has(target.name) ? { ...target, focus: () => false } : target));
  const targets = underPresentNames(former, present, context, (old, now) => {
    const [before, after] = [environmentsOf(old, scope), environmentsOf(now, scope)];
    return before.length === 0 || after.length === 0 || before.some((each) => after.includes(each));
  });
  const byName = once(() => new Map(present.map((target) => [target.name, target])));
  const objectsIn = perObject((target: Target) => objectsOf(target, context));
  const stillHas = (target: string, key: string) => {
    const now = byName().get(target);
    return now !== undefined && (!!now.package || objectsIn(now).has(key));
  };
  const hasRenamed = targets.some((target, i) => target !== former[i]);
  const deployed = targets.map((target) => formerTargetOf(target, context));
  return { state: RevisionState.of(name, time, deployed, { stillHas, leftOver }), targets, hasRenamed };
}
