import { resolve } from "node:path";
import type { ResourceReport } from "../../deploy/analysis.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import type { WaitOptions } from "../../engine/scheduler.ts";
import { filesAt, type Walk } from "../../io/walk.ts";
import { displayPath, isWithin } from "../../model/file-paths.ts";
import { type ChartInputs, chartTarget } from "../../tools/helm/create-target.ts";
import { revisionOf } from "../deployed/git-revision.ts";
import { targetsOf } from "../graph/targets.ts";
import { filesOfMoves, withLayers } from "./related-files.ts";

type Producer = (scope: Scope) => readonly Target[];

/** What a report is to be about. */
export interface ReportSubject {
  readonly files: readonly string[];
  readonly targetsIn: Producer;
  /** The same targets at a git revision, which may lack some of their files. */
  readonly formerTargetsIn: Producer;
  /** The subject with the files that these resources may have moved from or to. Undefined where there are none. */
  readonly widened?: ((newOrRemoved: readonly ResourceReport[]) => ReportSubject | undefined) | undefined;
}

export interface Request extends ReportSubject, WaitOptions {
  /** The round in which it may send dry runs to the cluster. Without one, it has only earlier answers. */
  readonly dryRunRound?: number | undefined;
}

/**
 * The targets that these files feed. An editor's files are seen as in a run over the whole folder: a state file is not
 * deployed, and a chart's defaults go under each of the values files that lie by it.
 */
export function subjectOfFiles(now: Scope, files: readonly string[], isForEditor = now.isForEditor): ReportSubject {
  const state = statePaths(now);
  const isApplied = (file: string) => !state.some((source) => isWithin(source, file));
  const applied = isForEditor ? withLayers(now, files).filter(isApplied) : files;
  const formerTargetsIn: Producer = (scope) => targetsOf(scope, existing(scope, applied));
  // Against a revision, a file that was deleted since is among the files.
  const targetsIn: Producer = revisionOf(now) ? formerTargetsIn : (scope) => targetsOf(scope, applied);
  const widened = (newOrRemoved: readonly ResourceReport[]) => {
    const others = filesOfMoves(now, applied, newOrRemoved).filter(isApplied);
    return others.length > 0 ? subjectOfFiles(now, [...applied, ...others], false) : undefined;
  };
  return { files, targetsIn, formerTargetsIn, widened };
}

export function subjectOfChart(inputs: ChartInputs): ReportSubject {
  return {
    files: inputs.files,
    targetsIn: (scope) => [chartTarget(scope, inputs, "whole")],
    formerTargetsIn(scope) {
      if (!scope.files.kindOf(inputs.chart)) return [];
      const target = chartTarget(scope, { ...inputs, files: existing(scope, inputs.files) }, "whole");
      return [{ ...target, name: displayPath(scope.root, inputs.files.at(-1) ?? inputs.chart) }];
    },
  };
}

function existing({ files }: Scope, paths: readonly string[]): string[] {
  return paths.filter((path) => files.kindOf(path));
}

/** The files that a path stands for. Deployed state that lies in its folder is left out. */
export function expansionOf(scope: Scope, path: string): Walk {
  const { files, skipped } = filesNowOrThen(scope, path);
  const inside = statePaths(scope).filter((source) => !isWithin(source, resolve(scope.root, path)));
  return { files: files.filter((file) => !inside.some((source) => isWithin(source, file))), skipped };
}

export function statePaths({ root, settings, config }: Scope): string[] {
  const sources = [...(settings.state ?? []), ...config.environments.flatMap((each) => each.state)];
  return sources.map((source) => resolve(root, source));
}

/** Against a git revision, a file that was deleted since counts too. */
function filesNowOrThen(scope: Scope, path: string): Walk {
  const { root, files } = scope;
  const trees = [files, revisionOf(scope)?.scope.files].filter((tree) => tree !== undefined);
  const holding = trees.filter((tree) => tree.kindOf(resolve(root, path)));
  const walks = (holding.length > 0 ? holding : [files]).map((tree) => filesAt(tree, root, path));
  return { files: walks.flatMap((walk) => walk.files), skipped: walks[0]?.skipped ?? [] };
}
