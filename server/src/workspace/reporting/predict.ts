import { analyseTarget } from "../../analysis/analyse.ts";
import { prunedResources, pruningFailures } from "../../analysis/pruned.ts";
import type { Analysis, ResourceReport } from "../../deploy/analysis.ts";
import type { AnalysisContext } from "../../deploy/context.ts";
import type { DeployedState } from "../../deploy/deployed-state.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { ServerDryRun } from "../../deploy/server-dry-run.ts";
import type { Target } from "../../deploy/target.ts";
import type { Scheduler } from "../../engine/scheduler.ts";
import { toJson } from "../../model/json.ts";
import { extended, groupBy } from "../../runtime/collections.ts";
import { once } from "../../runtime/memoize.ts";
import { RepositoryPolicies } from "../admission/repository-policies.ts";
import { isChosen } from "../config/environments.ts";
import { type Past, type Revision, revisionOf, stateAt } from "../deployed/git-revision.ts";
import type { ContextBuilder } from "./context.ts";
import { atTheirDeclarations, FetchedFiles } from "./fetched-files.ts";
import type { Request } from "./request.ts";
import { hasSharedNotice, Shard } from "./shards.ts";

/** What a request is answered from. */
export interface RunInputs {
  readonly scope: Scope;
  readonly contexts: ContextBuilder;
  readonly scheduler: Scheduler;
  readonly live?: DeployedState;
  readonly serverDryRun?: ServerDryRun | undefined;
}

const SKIPPED: Analysis = { findings: [], resources: [] };

/** Finds the targets, gathers their context and analyses each. `known` is the git revision, if it was read before. */
export async function predict(request: Request, inputs: RunInputs, known?: Past) {
  const { scope, contexts, scheduler, live, serverDryRun } = inputs;
  const { files } = request;
  const { jobs } = scheduler;
  const settle = <Result>(works: readonly (() => Result)[]) => scheduler.settled(works, request);
  const [targets = []] = await settle([() => request.targetsIn(scope)]);
  const present = contexts.contextFor(targets, scope, live);
  const revision = revisionOf(scope);
  const read = (from: Revision) => {
    const former = request.formerTargetsIn(from.scope).filter((target) => isChosen(target, scope));
    return stateAt(from, former, { scope, targets }, present);
  };
  const [revised] = revision && !known ? await settle([() => read(revision)]) : [known];
  const { state: past, targets: formerTargets = [] } = revised ?? {};
  const context = past ? { ...present, state: past } : present;
  const { placed, overall } = contexts.inEnvironments(targets, context, scope);
  const { shard, changedSince } = scope.settings;
  const shardOfRun = shard && new Shard(targets, shard, scope.root);
  const isOwn = ({ name }: Target) => shardOfRun?.hasTarget(name) ?? true;
  const asked = once(() => new Set(files));
  const isAsked = (file: string) => asked().has(file);
  const covered = changedSince === undefined ? asked() : new Set<string>();
  const defaultNamespaces = new Set(
    placed.map(([, { state }]) => scope.settings.namespace ?? state?.namespace ?? "default"),
  );
  const [policies] = await settle([() => new RepositoryPolicies(scope, targets, covered, defaultNamespaces)]);
  const analyseOne = (target: Target, known: AnalysisContext) => {
    const { misses: before } = jobs;
    let analysis = analyseTarget(
      target,
      extended(known, { isAsked, serverDryRun, repository: policies?.beside(target) }),
    );
    // What the cluster has not answered yet is not unreadable.
    if (jobs.misses > before)
      analysis = {
        ...analysis,
        findings: analysis.findings.filter(({ unreadKind, code }) => !unreadKind && code !== "unchecked-webhook"),
      };
    return FetchedFiles.of(target, scope.root)?.analysis(analysis) ?? analysis;
  };
  const analyse = (isWanted: typeof isOwn, done: readonly Analysis[] = []) =>
    settle(
      placed.map(
        ([target, known], i) =>
          () =>
            isWanted(target) ? analyseOne(target, known) : (done[i] ?? SKIPPED),
      ),
    );
  const own = await analyse(isOwn);
  // Removals, and the place of a notice that is given once, depend on the other shards' targets too.
  const mayRemove = !!past || (!!context.state && targets.some((target) => target.prunes && isOwn(target)));
  const needsAll = shardOfRun && (mayRemove || own.some(hasSharedNotice));
  const analyses = needsAll ? await analyse((target) => !isOwn(target), own) : own;
  const reported = analyses.flatMap(({ resources }) => resources);
  const [pruned = []] = await settle([() => prunedResources(placed, analyses)]);
  const compared = placed.map(([target]) => target).filter(isOwn);
  const [unpruned = []] = await settle([() => past?.failuresBeside(targets) ?? pruningFailures(compared, context)]);
  const failures = [...compared.flatMap(({ failure }) => failure ?? []), ...unpruned];
  const removed = atTheirDeclarations(
    past?.removals(targets, reported, context) ?? pruned,
    [...formerTargets, ...targets],
    scope.root,
  );
  return {
    targets,
    revised,
    context,
    placedByName: once(() => new Map(placed.map((each) => [each[0].name, each]))),
    overall,
    shardOfRun,
    own,
    isAsked,
    defaultNamespaces,
    analyses,
    reported,
    removed,
    failures,
  };
}

export type Prediction = Awaited<ReturnType<typeof predict>> & { readonly wider?: Prediction };

/**
 * A resource that is new to the asked files, or gone from them, may only have moved. The files that it may have moved
 * from or to are then analysed too, so that the answer is that of a run over the whole folder.
 */
export async function withMovesFollowed(narrow: Prediction, request: Request, inputs: RunInputs): Promise<Prediction> {
  const past = narrow.revised?.state;
  const newOrRemoved = [
    ...narrow.removed,
    ...narrow.reported.filter((each) => each.comparison && past?.had(each) === false),
  ];
  if (newOrRemoved.length === 0 && !narrow.revised?.hasRenamed) return narrow;
  const [subject] = await inputs.scheduler.settled([() => request.widened?.(newOrRemoved)], request);
  if (!subject) return narrow;
  const wide = await predict({ ...request, ...subject }, { ...inputs, serverDryRun: undefined });
  const stillNamed = new Set(wide.revised?.targets.map(({ name }) => name));
  const keyOf = ({ start, kind, namespace, name }: ResourceReport) =>
    toJson([start().file, kind, namespace ?? "", name]);
  const candidates = groupBy(narrow.removed, keyOf);
  const removed = wide.removed.filter((each) =>
    candidates.get(keyOf(each))?.some(({ target }) => target === each.target || (past && !stillNamed.has(target))),
  );
  if (!past) return { ...narrow, removed };
  return { ...(await predict(request, inputs, wide.revised)), removed, failures: narrow.failures, wider: wide };
}
