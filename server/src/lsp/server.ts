import { setTimeout as sleep } from "node:timers/promises";
import {
  type Connection,
  createConnection,
  DidChangeConfigurationNotification,
  type InitializeParams,
  type InitializeResult,
  TextDocumentSyncKind,
} from "vscode-languageserver/node";
import { version } from "../../../package.json";
import { PAUSE_IN_TYPING_MS } from "../engine/jobs.ts";
import { tuneCompilerForEditing } from "../io/v8-flags.ts";
import { listAt, stringAt, type Value } from "../model/value.ts";
import { serveCodeActions } from "./code-actions.ts";
import { COMPLETION_OPTIONS, CompletionView } from "./completion.ts";
import { DiagnosticsView } from "./diagnostics.ts";
import { DiffsView } from "./diffs.ts";
import { watchDisk } from "./disk-changes.ts";
import { Editor } from "./editor.ts";
import { FETCH, RUN_HELMFILE, SERVER_DRY_RUN, SHOW_DIFF, SIDE_SCHEME } from "./extension-protocol.ts";
import { FetchCommand } from "./fetch.ts";
import { LensesAndHintsView } from "./lenses-and-hints.ts";
import { NAVIGATION, serveNavigation } from "./navigation.ts";
import { OpenFiles } from "./open-files.ts";
import { serveOverview } from "./overview.ts";
import { servePreviews } from "./previews.ts";
import { ProgressView } from "./progress.ts";
import { Projects } from "./projects.ts";
import { ReportCache } from "./report-cache.ts";
import { runHelmfile } from "./run-helmfile.ts";
import { runServerDryRun } from "./server-dry-run.ts";
import type { Session, View } from "./session.ts";
import { StatusView } from "./status.ts";

/** Speaks LSP on standard input and output until the client leaves. */
export function serve(): void {
  // A write error means that the editor has exited.
  process.stdout.on("error", () => process.exit());
  const connection = createConnection(process.stdin, process.stdout);
  connection.onInitialize((params) => start(connection, params));
  connection.listen();
  // Being killed by a signal would skip the exit handlers, which remove temporary files.
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.once(signal, () => process.exit(1));
}

function start(connection: Connection, params: InitializeParams): InitializeResult {
  const editor = new Editor(connection, params);
  const projects = new Projects(editor, params, refresh);
  const reports = new ReportCache(editor, projects);
  let lastEdit = 0;
  const open = new OpenFiles(connection, (file, text) => {
    if (text) tuneCompilerForEditing(text);
    projects.setOpenText(file, text);
    lastEdit = performance.now();
    refresh();
  });
  const session = { editor, open, reports, projects };
  const diagnostics = new DiagnosticsView(session);
  const diffs = new DiffsView(session);
  const fetchCommand = new FetchCommand(editor, projects, refresh);
  const progress = new ProgressView(session);
  const views = [
    new CompletionView(session),
    diagnostics,
    new LensesAndHintsView(session),
    diffs,
    new StatusView(session),
    progress,
    fetchCommand,
  ];
  serveOverview(session, () => progress.flush());
  servePreviews(session);
  serveCodeActions(session);
  serveNavigation(session);

  function refresh(): void {
    reports.invalidate();
    updateViews(session, views, lastEdit + PAUSE_IN_TYPING_MS).catch((error: unknown) => editor.logBug(error));
  }

  process.on("unhandledRejection", (error) => editor.logBug(error));
  connection.onDidChangeConfiguration(({ settings }) => projects.changeSettings(settings));
  connection.onExecuteCommand(async ({ command, arguments: given }) => {
    const argument = given?.[0] as Value | undefined;
    const uri = stringAt(argument, "uri") ?? "";
    const others = listAt(argument, "others").filter((id) => typeof id === "string");
    if (command === SHOW_DIFF) await diffs.show({ uri, resource: stringAt(argument, "resource") ?? "", others });
    if (command === FETCH && uri) await fetchCommand.run(uri);
    if (command === RUN_HELMFILE && uri) await runHelmfile(session, uri, "command");
    if (command === SERVER_DRY_RUN && uri) await runServerDryRun(session, uri, "command");
    return null;
  });
  connection.onDidSaveTextDocument(({ textDocument }) => {
    runHelmfile(session, textDocument.uri, "save")
      .then(() => runServerDryRun(session, textDocument.uri, "save"))
      .catch((error: unknown) => editor.logBug(error));
  });

  connection.onInitialized(() => {
    const { workspace } = editor.capabilities;
    if (workspace?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders((event) => projects.changeFolders(event));
    }
    if (workspace?.didChangeConfiguration?.dynamicRegistration) {
      void editor.trySend(connection.client.register(DidChangeConfigurationNotification.type));
    }
    watchDisk(editor, projects, refresh);
  });
  connection.onShutdown(() => {
    for (const workspace of projects.workspaces()) workspace.dispose();
  });

  return {
    serverInfo: { name: "driftlens", version },
    capabilities: {
      textDocumentSync: { openClose: true, save: true, change: TextDocumentSyncKind.Incremental },
      ...(diagnostics.isPulled && { diagnosticProvider: { interFileDependencies: true, workspaceDiagnostics: false } }),
      codeLensProvider: { resolveProvider: false },
      inlayHintProvider: true,
      completionProvider: COMPLETION_OPTIONS,
      ...NAVIGATION,
      codeActionProvider: true,
      executeCommandProvider: { commands: [SHOW_DIFF, FETCH, RUN_HELMFILE, SERVER_DRY_RUN] },
      workspace: {
        workspaceFolders: { supported: true, changeNotifications: true },
        ...(editor.options.sideBySide && { textDocumentContent: { schemes: [SIDE_SCHEME] } }),
      },
    },
  };
}

/** Updates the views for each open file, and stops as soon as a newer update has begun. */
async function updateViews({ open, reports }: Session, views: readonly View[], othersFrom: number): Promise<void> {
  const { signal } = reports;
  for (const [i, file] of open.files().entries()) {
    // A check cannot be interrupted, so while the user types, only the file that they type in is checked.
    if (i === 1) await sleep(Math.max(0, othersFrom - performance.now()));
    if (signal.aborted) return;
    const report = await reports.of(file);
    for (const view of views) {
      if (signal.aborted) return;
      await view.update?.(file, report);
    }
  }
  if (signal.aborted) return;
  for (const view of views) view.flush();
}
