import { commands, type ExtensionContext, Uri, ViewColumn, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { type ClientOptions, OPEN_SIDES, type OpenSidesParams } from "../../server/src/lsp/extension-protocol.ts";

/** Keep in step with `activationEvents`. Other extensions give a chart's files the last two. */
const LANGUAGES = ["yaml", "json", "helm", "helm-template"];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const started = new LanguageClient(
    "driftlens",
    {
      // VS Code's own Node, so that the user needs none.
      command: process.execPath,
      args: [context.asAbsolutePath("dist/driftlens.js"), "lsp", "--stdio"],
      options: { env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" } },
    },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: (): ClientOptions => ({ isTrusted: workspace.isTrusted, sideBySide: true }),
    },
  );
  client = started;
  context.subscriptions.push(
    started.onNotification(OPEN_SIDES, openSides),
    commands.registerCommand("driftlens.restart", () => started.restart()),
    workspace.onDidGrantWorkspaceTrust(() => started.restart()),
  );
  await started.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}

/** Beside the source, which stays in view: the diff follows what is typed there. */
function openSides({ deployed, predicted, title }: OpenSidesParams): void {
  const options = { viewColumn: ViewColumn.Beside, preserveFocus: true };
  void commands.executeCommand("vscode.diff", Uri.parse(deployed), Uri.parse(predicted), title, options);
}
