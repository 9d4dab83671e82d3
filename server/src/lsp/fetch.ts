import { type Command, MessageType } from "vscode-languageserver/node";
import { offerPath, store } from "../io/cache.ts";
import { modifiedAt } from "../io/disk.ts";
import { countDownloads, describeDownload } from "../model/download.ts";
import { isWithin } from "../model/file-paths.ts";
import type { Range } from "../model/location.ts";
import { count } from "../model/wording.ts";
import type { Report } from "../report/report.ts";
import { summarise } from "../report/summary.ts";
import { UserError } from "../runtime/user-error.ts";
import { subjectForFetch } from "../workspace/fetch/subject.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Editor } from "./editor.ts";
import { FETCH } from "./extension-protocol.ts";
import type { Projects } from "./projects.ts";
import type { View } from "./session.ts";
import { fileOf, uriOf } from "./uri.ts";

/** Offers to fetch on a notice that a download may resolve. Any missing CRD may come with another file's chart. */
export function fetchCommands({ diagnostics }: Report, uri: string, { start, end }: Range): Command[] {
  const file = fileOf(uri);
  const isOffered = diagnostics.some(({ code, needs, location }) => {
    const { line } = location.range.start;
    return (needs?.length || code === "no-schema") && location.file === file && start.line <= line && line <= end.line;
  });
  const title = "Download the charts and schemas that this workspace names";
  return isOffered ? [{ title, command: FETCH, arguments: [{ uri }] }] : [];
}

/** Runs `fetch` for the folder that holds a document, and then has everything checked again. */
export class FetchCommand implements View {
  private readonly offeredRoots = new Set<string>();
  private readonly busyRoots = new Set<string>();

  constructor(
    private readonly editor: Editor,
    private readonly projects: Projects,
    private readonly refresh: () => void,
  ) {}

  update(file: string, { diagnostics }: Report): void {
    if (diagnostics.some(({ needs }) => needs?.length))
      this.offer(file).catch((error: unknown) => this.editor.logBug(error));
  }

  flush(): void {}

  /** Asks once for a folder, ever. After that the quick fix and the command remain. */
  private async offer(file: string): Promise<void> {
    const { workspace } = await this.projects.projectOf(file);
    const { root, scope } = workspace;
    if (!scope.isTrusted || !isWithin(root, file) || this.offeredRoots.has(root)) return;
    this.offeredRoots.add(root);
    if (modifiedAt(offerPath(root))) return;
    // The counts need no cluster, and must not start a watch for every resource of the folder.
    const whole = new Workspace({
      root,
      settings: { schemas: scope.settings.schemas, helm: scope.settings.helm },
      waits: true,
    });
    const report = await whole
      .check(whole.expand(["."]).files)
      .catch(() => undefined)
      .finally(() => whole.dispose());
    const needs = report?.diagnostics.flatMap((diagnostic) => diagnostic.needs ?? []) ?? [];
    if (!report || needs.length === 0) return;
    const { unchecked } = summarise(report);
    const lead =
      unchecked > 0
        ? `${count(unchecked, "resource has", "resources have")} no schema.`
        : "Some sources are not checked.";
    const isAccepted = await this.editor.confirm(`${lead} Download ${countDownloads(needs)}?`, "Download");
    if (isAccepted === undefined) return;
    // The download comes first, since it tells the user if the cache cannot be written.
    if (isAccepted) await this.run(uriOf(file));
    store(offerPath(root), "");
  }

  async run(uri: string): Promise<void> {
    const { editor } = this;
    const { workspace } = await this.projects.projectOf(fileOf(uri));
    if (this.busyRoots.has(workspace.root)) return editor.showMessage("The downloads are under way.", MessageType.Info);
    this.busyRoots.add(workspace.root);
    const progress = await editor.trySend(editor.connection.window.createWorkDoneProgress());
    const cancel = new AbortController();
    progress?.token.onCancellationRequested(() => cancel.abort());
    progress?.begin("Fetching charts and schemas", 0, undefined, true);
    try {
      const { fetchAll, summariseFetch } = await import("../workspace/fetch/fetch.ts");
      const results = await fetchAll(workspace, subjectForFetch(workspace, workspace.expand(["."]).files), {
        signal: cancel.signal,
        onProgress: (_, done, total) => progress?.report(Math.floor((100 * done) / total), `${done} of ${total}`),
      });
      const failures = results
        .filter(({ outcome }) => outcome === "failed")
        .map(({ download, detail }) => `${describeDownload(download)}: ${detail}`);
      for (const failure of failures) editor.connection.console.warn(failure);
      const text = [summariseFetch(results), ...failures.slice(0, 1)].join(" ");
      if (!cancel.signal.aborted)
        editor.showMessage(text, failures.length > 0 ? MessageType.Warning : MessageType.Info);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      editor.showMessage(error.message);
    } finally {
      progress?.done();
      this.busyRoots.delete(workspace.root);
      for (const each of this.projects.workspaces()) each.pollDisk();
      this.refresh();
    }
  }
}
