import type { AnalysedRun } from "../../analysis/deletions.ts";
import { deployFindings } from "../../analysis/deploy.ts";
import type { Analysis } from "../../deploy/analysis.ts";
import type { Scope } from "../../deploy/scope.ts";
import { displayPath } from "../../model/file-paths.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { withFailedDownloads } from "../../report/failed-downloads.ts";
import { inOrder, type Report, reportOf, stateInfoOf } from "../../report/report.ts";
import { withSchemaFindings, withSeverities } from "../../report/severities.ts";
import { MARK } from "../../report/suppression-comments.ts";
import { withSuppressions } from "../../report/suppression.ts";
import type { ParsedFile } from "../../syntax/document.ts";
import { pruningOf } from "../../tools/all-tools.ts";
import { onTheirPolicies, reachOfPolicies } from "../admission/policy-impact.ts";
import { environmentNameOf } from "../config/environments.ts";
import { checkOtherYaml } from "../schemas/modelines.ts";
import { withoutAccepted } from "./accepted-findings.ts";
import { predict, type Prediction, type RunInputs, withMovesFollowed } from "./predict.ts";
import type { Request } from "./request.ts";
import { withEnvironmentsNamed } from "./shared-findings.ts";

/** Makes a report: predicts the deploy, and applies the user's policy. */
export async function reportOn(request: Request, inputs: RunInputs, followsPolicies = true): Promise<Report> {
  const { files } = request;
  const { scope, scheduler } = inputs;
  const { shard, changedSince, requireSchemas: requiresSchemas = false } = scope.settings;
  const { misses } = scheduler.jobs;
  const isSettled = () => request.waits || scheduler.jobs.misses === misses;
  const first = await predict(request, inputs);
  const prediction = isSettled() ? await withMovesFollowed(first, request, inputs) : first;
  const { targets, context, placedByName, overall, shardOfRun, own, removed, failures } = prediction;
  const environmentOf = (name: string) => {
    const target = placedByName().get(name)?.[0] ?? prediction.revised?.targets.find((each) => each.name === name);
    return target && environmentNameOf(target, scope);
  };
  const stateOf = (name: string) => {
    const state = placedByName().get(name)?.[1].state;
    return state && stateInfoOf(state);
  };
  const analyses = withEnvironmentsNamed(targets, prediction.analyses, environmentOf);
  const [ofDeploy = []] = overall.state
    ? await scheduler.settled([() => deployFindings(analysedRunOf(prediction), analyses)], request)
    : [];
  const rest: Analysis = {
    findings: [...scope.config.problems, ...checkOtherYaml(scope, files), ...ofDeploy],
    resources: removed,
  };
  const policy = { rules: scope.config.severities, requiresSchemas };
  const found = reportOf(files, [...analyses, rest], { state: overall.state, showSecrets: scope.settings.showSecrets });
  // A changed policy selects all targets anyway, and shards share the whole repository between them.
  const isPart = followsPolicies && changedSince === undefined && !shard;
  const elsewhere = isPart ? await findingsOfPolicies(request, inputs, prediction) : [];
  const all = elsewhere.length > 0 ? { ...found, diagnostics: inOrder([...found.diagnostics, ...elsewhere]) } : found;
  const report = withFailedDownloads(withSchemaFindings(all, policy), scope.failedDownloads);
  const isComplete = isSettled() && scope.settings.environment === undefined && changedSince === undefined;
  const run = { targets, analyses, isComplete };
  const about = { failures, sources: { targets, context }, environmentOf, stateOf, isPending: !isSettled() };
  const unsuppressed = withSuppressions({ ...report, ...about }, run, (file) => markedFile(scope, file));
  const rated = withSeverities(unsuppressed, policy, (file) => displayPath(scope.root, file));
  const shown = withoutAccepted(
    shardOfRun?.of(rated, own) ?? rated,
    scope,
    (file) => shardOfRun?.hasFile(file) ?? true,
  );
  if (shown.resources.length > 0 || shown.diagnostics.length > 0) return shown;
  if (shard && targets.length > 0)
    return { ...shown, idle: `Shard ${shard.index}/${shard.total} has nothing to check.` };
  return changedSince === undefined ? shown : { ...shown, idle: `Nothing to check has changed since ${changedSince}.` };
}

function analysedRunOf({ targets, revised, reported, removed, placedByName, context, wider }: Prediction): AnalysedRun {
  return {
    targets,
    formerTargets: revised?.targets ?? [],
    resources: [...reported, ...removed],
    contextOf: (target) => placedByName().get(target)?.[1] ?? context,
    pruningOf,
    wider: wider && analysedRunOf(wider),
  };
}

/** What the policies in the checked files refuse in the files that are not checked. */
async function findingsOfPolicies(
  request: Request,
  inputs: RunInputs,
  { targets, isAsked, defaultNamespaces }: Prediction,
): Promise<Diagnostic[]> {
  const { scope, scheduler } = inputs;
  const [reach] = await scheduler.settled([() => reachOfPolicies(scope, targets, isAsked, defaultNamespaces)], request);
  if (!reach) return [];
  const subject = { files: reach.files, targetsIn: () => reach.targets, formerTargetsIn: () => [], widened: undefined };
  // The user did not name these resources, so they are not sent to the cluster.
  const { diagnostics } = await reportOn({ ...request, ...subject }, { ...inputs, serverDryRun: undefined }, false);
  return [...reach.notices, ...onTheirPolicies(diagnostics, isAsked, scope.root)];
}

function markedFile({ files }: Scope, file: string): ParsedFile | undefined {
  const read = files.parse(file);
  return read.kind === "read" && files.searchable(file, read.content.text).includes(MARK) ? read.content : undefined;
}
