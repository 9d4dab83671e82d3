import { type Analysis, analyseTarget, reportOf } from "../analysis/analyse.ts";
import type { Baseline } from "../analysis/baseline.ts";
import { prunedResources } from "../analysis/pruned.ts";
import type { Report } from "../analysis/report.ts";
import { withSuppressions } from "../analysis/suppression.ts";
import { MARK } from "../analysis/suppression-comments.ts";
import type { ChartTarget, Target } from "../analysis/target.ts";
import type { ParsedFile } from "../syntax/document.ts";
import { isChosen, requireKnownEnvironment } from "./environments.ts";
import { checkOtherYaml } from "./remote/modelines.ts";
import { baselineAt, revisionOf } from "./revision.ts";
import type { Scope } from "./scope.ts";
import type { KnowledgeBase } from "./knowledge-base.ts";

export interface Check {
  readonly scope: Scope;
  readonly files: readonly string[];
  /** The targets, in the workspace as it is or as it was at a git revision. */
  readonly produce: (scope: Scope) => readonly (Target | ChartTarget)[];
  readonly base: KnowledgeBase;
  readonly live?: Baseline;
  /** Does pieces of work that may ask for jobs. */
  readonly settled: <Result>(works: readonly (() => Result)[]) => Promise<Result[]>;
  /** Whether every job that was asked for so far gave its result. */
  readonly isSettled: () => boolean;
  readonly signal?: AbortSignal;
}

/** From files to their report: targets, then what is known, then each target's analysis. */
export async function reportOn({
  scope,
  files,
  produce,
  base,
  live,
  settled,
  isSettled,
  signal,
}: Check): Promise<Report> {
  requireKnownEnvironment(scope);
  const [targets = []] = await settled([() => produce(scope)]);
  const present = base.about(targets, scope, live);
  const revision = revisionOf(scope);
  const [past] = revision
    ? await settled([
        () =>
          baselineAt(
            revision,
            produce(revision.scope).filter((target) => isChosen(target, scope)),
            present,
          ),
      ])
    : [];
  const knowledge = past ? { ...present, baseline: past } : present;
  const { placed, overall } = base.inEnvironments(targets, knowledge, scope);
  const analyses = await settled(
    placed.map(([target, known]) => () => {
      signal?.throwIfAborted();
      return analyseTarget(inNamespaceOf(known.baseline, target), known);
    }),
  );
  const reported = analyses.flatMap(({ resources }) => resources);
  const [pruned = []] = await settled([() => prunedResources(targets, analyses, knowledge)]);
  const rest: Analysis = {
    findings: [...scope.config.problems, ...checkOtherYaml(scope, files)],
    resources: past?.removals(targets, reported, knowledge) ?? pruned,
  };
  const report = reportOf(files, [...analyses, rest], overall);
  const isComplete = isSettled() && scope.settings.environment === undefined;
  const run = { targets, analyses, isComplete };
  return withSuppressions({ ...report, sources: { targets, knowledge } }, run, (file) => markedFile(scope, file));
}

function markedFile({ files }: Scope, file: string): ParsedFile | undefined {
  const read = files.parse(file);
  return read.kind === "read" && read.content.text.includes(MARK) ? read.content : undefined;
}

/** A chart keeps its namespace open, since its release is looked for in all of them. */
function inNamespaceOf(baseline: Baseline | undefined, target: Target | ChartTarget): Target | ChartTarget {
  if ("chart" in target || target.namespace || !baseline?.namespace) return target;
  return { ...target, namespace: baseline.namespace };
}
