import { type Command, InvalidArgumentError } from "commander";
import { namesCluster } from "../deploy/settings.ts";
import { isStuck } from "../health/health.ts";
import { millisecondsOf, showDuration } from "../health/time.ts";
import { UserError } from "../runtime/user-error.ts";
import { revisionOf } from "../workspace/deployed/git-revision.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { refuseReleaseWithoutChart } from "./chart-inputs.ts";
import { openWorkspace, requireReadableConfig, subjectOf } from "./open-workspace.ts";
import { addCheckOptions, addOutputOption, type CheckOptions } from "./options.ts";
import { printReport } from "./output/print.ts";
import { withProgress } from "./progress.ts";
import { waitForRollout } from "./status-wait.ts";
import { printNote } from "./streams.ts";

interface StatusOptions extends CheckOptions {
  readonly wait?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
}

/** A longer timeout would overflow Node's timers. */
const MAX_TIMEOUT_MS = 500 * 3_600_000;

function timeout(text: string): number {
  const milliseconds = millisecondsOf(text) ?? 0;
  if (milliseconds > 0 && milliseconds <= MAX_TIMEOUT_MS) return milliseconds;
  throw new InvalidArgumentError("Use a duration such as 90s or 10m, above zero and up to 500h.");
}

export function addStatusCommand(root: Command): void {
  const command = root
    .command("status")
    .summary("report the health of what is deployed")
    .description(
      "Report the health of what is deployed. With no path, a cluster is asked for the namespace's Deployments, " +
        "StatefulSets, DaemonSets, Jobs, CronJobs, DevWorkspaces and Helm releases. Start --wait after the apply. " +
        "It waits for what is not deployed yet, and not for what is unknown.",
    )
    .argument("[paths...]", "files, folders, or - for standard input (default: everything in the state)")
    .option("--wait", "follow a cluster until all is healthy, or something stalls or fails")
    .option("--timeout <duration>", "how long --wait waits, such as 10m (default: no limit)", timeout);
  addCheckOptions(addOutputOption(command)).action(async (paths: string[], options: StatusOptions) => {
    const workspace = await openWorkspace(paths, options, { isForOneRun: !options.wait });
    try {
      process.exitCode = await runStatus(workspace, paths, options);
    } finally {
      workspace.dispose();
    }
  });
}

async function runStatus(workspace: Workspace, paths: string[], options: StatusOptions): Promise<number> {
  requireReadableConfig(workspace);
  validateOptions(workspace, options);
  const namesFiles = paths.length > 0 || options.chart !== undefined;
  if (!namesFiles) refuseReleaseWithoutChart(options.release, workspace.scope, []);
  const check = namesFiles ? subjectOf(workspace, paths, options).check : () => workspace.inventory();
  const { report, hasTimedOut } = options.wait
    ? await waitForRollout(workspace, check, options.timeout)
    : { report: await withProgress(workspace.jobs, check), hasTimedOut: false };

  printReport(report, workspace, options, { name: "status", hasTimedOut });
  if (hasTimedOut) printNote(`Still not healthy after ${showDuration(options.timeout ?? 0)}.`);
  return hasTimedOut || report.resources.some(({ health }) => isStuck(health)) ? 1 : 0;
}

function validateOptions({ scope }: Workspace, { wait, timeout, now }: StatusOptions): void {
  if (timeout !== undefined && !wait) throw new UserError("--timeout limits --wait. Add that, or leave both out.");
  if (wait && now) throw new UserError("--wait goes by the real clock. Leave out --now.");
  if (namesCluster(scope.settings)) return;
  if (wait) throw new UserError("--wait follows a cluster. Name one with --context NAME.");
  if (scope.settings.state?.length && !revisionOf(scope)) return;
  const cause = scope.settings.state?.length ? "A git revision has no health" : "There is nothing to judge";
  throw new UserError(`${cause}. Name the deployed state with --state FILE or --context NAME.`);
}
