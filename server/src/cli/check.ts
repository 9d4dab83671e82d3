import { resolve } from "node:path";
import type { Command } from "commander";
import { namesCluster } from "../deploy/settings.ts";
import type { Report } from "../report/report.ts";
import { hasPendingChanges } from "../report/summary.ts";
import { UserError } from "../runtime/user-error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkAfterFetching } from "./fetch.ts";
import { addKubeconformOptions, warnOfUnreadStdin } from "./kubeconform.ts";
import { openWorkspace, subjectOf } from "./open-workspace.ts";
import { addCheckOptions, addOutputOption, type CheckOptions } from "./options.ts";
import { printReport } from "./output/print.ts";
import { addPolicyOptions, applyWriteBaseline, hasFailingFindings, requireCompared } from "./policy.ts";
import { STDIN } from "./streams.ts";

/** Adds `check` and `diff`, which differ in what fails them. */
export function addCheckCommands(root: Command): void {
  const descriptions = {
    check: "report what the API server or Helm would refuse; with deployed state, changes too",
    diff: "report what a deploy would change",
  };
  for (const name of ["check", "diff"] as const) {
    const command = root
      .command(name)
      .description(descriptions[name])
      .option("--full", "print every change; by default routine and repeated ones are folded")
      .option("--server-dry-run", "also ask the cluster and its webhooks, by requests with dryRun=All")
      .option("--fetch", "first download the charts, sources and schemas that are missing")
      .option(
        "--fetch-hosts-from <ref>",
        "the same, but only from the catalogues and hosts that this git revision names; with none, only the catalogues",
      );
    addKubeconformOptions(addPolicyOptions(addCheckOptions(addOutputOption(command))))
      .argument("[paths...]", "files, folders, or - for standard input (default: .)")
      .action(async (paths: string[], options: CheckOptions) => {
        process.exitCode = await runCheck(name, paths, options);
      });
  }
}

async function runCheck(command: "check" | "diff", paths: string[], options: CheckOptions): Promise<number> {
  if (options.serverDryRun && !namesCluster(options))
    throw new UserError("--server-dry-run asks a cluster. Name it with --context NAME or --kubeconfig FILE.");
  if (paths.length === 0 && options.chart === undefined) warnOfUnreadStdin(options);
  const workspace = await openWorkspace(paths, options);
  const report = applyWriteBaseline(
    (command === "diff" ? compareStateFiles(workspace, paths) : undefined) ??
      (await checkAfterFetching(workspace, subjectOf(workspace, paths, options), options)),
    workspace.scope,
  );
  if (command === "diff" && !report.state && workspace.scope.config.problems.length === 0) {
    throw new UserError(
      "There is nothing to compare with. Name the deployed state with --state FILE or --context NAME.",
    );
  }
  printReport(report, workspace, options, { name: command });
  if (command === "diff") requireCompared(report, options);
  return hasFailingFindings(report, workspace.scope) || (command === "diff" && hasPendingChanges(report)) ? 1 : 0;
}

/** `diff --state OLD.json NEW.json`, for two states of a Pulumi stack. */
function compareStateFiles(workspace: Workspace, [path, another]: string[]): Report | undefined {
  // The ordinary run reports a broken config.
  if (path === undefined || another !== undefined || workspace.scope.config.problems.length > 0) return undefined;
  return workspace.compareStates(path === STDIN ? path : resolve(path));
}
