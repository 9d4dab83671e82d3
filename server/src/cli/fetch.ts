import type { Command } from "commander";
import type { Report } from "../report/report.ts";
import type { Fetched, FetchOptions } from "../workspace/fetch/fetch.ts";
import type { FetchSubject } from "../workspace/fetch/subject.ts";
import { Workspace } from "../workspace/workspace.ts";
import { requireReadableConfig, subjectOf } from "./open-workspace.ts";
import type { CheckOptions } from "./options.ts";
import { withProgress } from "./progress.ts";
import { stderr, stdout } from "./streams.ts";
import { escapeControls } from "./terminal.ts";

export function addFetchCommand(root: Command): void {
  root
    .command("fetch")
    .summary("download the charts, sources and schemas that the files need, into your cache")
    .description(
      "Download the charts, sources and schemas that the files need, into your cache. What can change is " +
        "refreshed. The exit status is 2 if any download fails.",
    )
    .argument("[paths...]", "files or folders (default: .)")
    .action(async (paths: string[]) => {
      process.exitCode = await runFetch(paths);
    });
}

async function runFetch(paths: string[]): Promise<number> {
  const { summariseFetch } = await import("../workspace/fetch/fetch.ts");
  const workspace = new Workspace({ root: process.cwd(), settings: {}, isForOneRun: true });
  requireReadableConfig(workspace);
  const results = await fetchWithProgress(workspace, subjectOf(workspace, paths, {}), {});
  stdout.write(`${summariseFetch(results)}\n`);
  return results.some(({ outcome }) => outcome === "failed") ? 2 : 0;
}

/** Checks the subject, after the downloads that `--fetch` or `--fetch-hosts-from` asks for. */
export async function checkAfterFetching(
  workspace: Workspace,
  subject: FetchSubject,
  options: CheckOptions,
): Promise<Report> {
  const check = () => withProgress(workspace.jobs, subject.check);
  if (!options.fetch && options.fetchHostsFrom === undefined) return check();
  const results = await fetchWithProgress(
    workspace,
    { ...subject, check },
    { keepsRecent: true, trustedRef: options.fetchHostsFrom },
  );
  workspace.failedDownloads = results.filter(({ outcome }) => outcome === "failed");
  return check();
}

/** Names each download on standard error as it ends. */
async function fetchWithProgress(
  workspace: Workspace,
  subject: FetchSubject,
  options: Pick<FetchOptions, "keepsRecent" | "trustedRef">,
): Promise<Fetched[]> {
  const { fetchAll, progressLine } = await import("../workspace/fetch/fetch.ts");
  return fetchAll(workspace, subject, {
    ...options,
    // Nothing cancels a download here, since an interrupt ends the process.
    signal: new AbortController().signal,
    onProgress(latest, done, total) {
      if (latest.outcome !== "cached" || !options.keepsRecent)
        stderr.write(`${escapeControls(progressLine(latest, done, total))}\n`);
    },
  });
}
