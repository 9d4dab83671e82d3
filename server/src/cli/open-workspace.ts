import { CONFIG_FILE } from "../deploy/config.ts";
import { runLog } from "../io/program.ts";
import { tuneCompilerFor } from "../io/v8-flags.ts";
import { UserError } from "../runtime/user-error.ts";
import { subjectOfChart } from "../workspace/reporting/request.ts";
import { type FetchSubject, subjectForFetch } from "../workspace/fetch/subject.ts";
import { Workspace, type WorkspaceOptions } from "../workspace/workspace.ts";
import { chartInputs, refuseReleaseWithoutChart, refuseValuesFlags, valuesFiles } from "./chart-inputs.ts";
import { kubeconformSettings, withoutIgnored } from "./kubeconform.ts";
import type { CheckOptions } from "./options.ts";
import { policySettings } from "./policy.ts";
import { printNote, readStdin, STDIN } from "./streams.ts";

export async function openWorkspace(
  paths: string[],
  options: CheckOptions,
  { isForOneRun = true, intercept }: Pick<WorkspaceOptions, "isForOneRun" | "intercept"> = {},
): Promise<Workspace> {
  if (options.chart === undefined) refuseValuesFlags(options);
  const { schema: schemas, state, namespace, apply, fieldManager, release, helm, showSecrets } = options;
  const { context, kubeconfig, environment, now, kubernetesVersion: kubernetesMinor } = options;
  const settings = { schemas, state, namespace, apply, fieldManager, release, helm, showSecrets, kubernetesMinor };
  if (options.verbose) runLog.write = printNote;
  const workspace = new Workspace({
    root: process.cwd(),
    settings: {
      ...settings,
      ...kubeconformSettings(options),
      ...policySettings(options),
      context,
      kubeconfig,
      environment,
      now,
      allowRemoteBases: options.allowRemoteBases,
      runHelmfile: options.runHelmfile,
      serverDryRun: options.serverDryRun,
      cache: options.cache,
    },
    isForOneRun,
    waits: true,
    intercept,
  });
  if ([...paths, ...valuesFiles(options)].includes(STDIN)) workspace.setOpenText(STDIN, await readStdin());

  const suggested = workspace.suggestedContext;
  if (suggested !== undefined) {
    printNote(
      `${CONFIG_FILE} suggests comparing with a cluster. To do so, add --context ${JSON.stringify(suggested)}.`,
    );
  }
  return workspace;
}

/** Throws if the config is broken, for the commands that print no findings. */
export function requireReadableConfig({ scope }: Workspace): void {
  const [problem] = scope.config.problems;
  if (problem)
    throw new UserError(`${CONFIG_FILE}:${problem.location.range.start.line + 1}: ${String(problem.message)}`);
}

/** Finds the files once. They are checked on each call of `check`. */
export function subjectOf(workspace: Workspace, paths: string[], options: Partial<CheckOptions>): FetchSubject {
  if (options.chart !== undefined) {
    const inputs = chartInputs(workspace.scope, options.chart, paths, options);
    return {
      files: inputs.files,
      targetsIn: subjectOfChart(inputs).formerTargetsIn,
      check: () => workspace.checkChart(inputs),
    };
  }
  const { files: found, skipped } = workspace.expand(paths.length > 0 ? paths : ["."]);
  const files = withoutIgnored(found, workspace.root, paths, options);
  for (const { path, reason } of skipped) printNote(`Skipped ${workspace.nameOf(path)}: ${reason}.`);
  if (files.length === 0) throw new UserError(`No YAML or JSON file in ${paths.join(", ") || "this folder"}.`);
  refuseReleaseWithoutChart(options.release, workspace.scope, files);
  tuneCompilerFor(files.length);
  return subjectForFetch(workspace, files);
}
