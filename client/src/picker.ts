import {
  ConfigurationTarget,
  type QuickPickItem,
  QuickPickItemKind,
  type WorkspaceFolder,
  window,
  workspace,
} from "vscode";
import { CHOICES, type Choices } from "../../server/src/lsp/extension-protocol.ts";
import { chooseFolder } from "./folders.ts";
import type { Server } from "./server.ts";

/** The settings that say what is deployed, as they are when they say nothing. */
const UNSET = { state: [] as string[], context: "", environment: "" };

type Baseline = Partial<typeof UNSET>;

interface Item extends QuickPickItem {
  /** Undefined where the user backs out. */
  readonly choose?: () => Baseline | Promise<Baseline | undefined>;
}

/** Asks what to compare with, and writes it to the folder's settings. */
export async function chooseBaseline(server: Server): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) return;
  const items = server.ask<Choices>(CHOICES, folder.uri).then((choices) => itemsFor(folder, choices));
  const picked = await window.showQuickPick(items, { placeHolder: `What is ${folder.name} compared with?` });
  const baseline = await picked?.choose?.();
  if (baseline) await write(folder, baseline);
}

function itemsFor(folder: WorkspaceFolder, choices: Choices | undefined): Item[] {
  const settings = workspace.getConfiguration("driftlens", folder);
  const heading = (label: string): Item => ({ label, kind: QuickPickItemKind.Separator });
  const named = (setting: "context" | "environment", icon: string, names: readonly string[] = []) =>
    names.map((name) => ({
      label: `$(${icon}) ${name}`,
      description: settings.get(setting) === name ? "current" : undefined,
      choose: () => ({ [setting]: name }),
    }));
  return [
    heading("environments"),
    ...named("environment", "layers", choices?.environments),
    heading("clusters, only read"),
    ...named("context", "cloud", choices?.contexts),
    heading("without a cluster"),
    { label: "$(file) Snapshot or state file…", choose: () => askForFiles(folder) },
    ...(workspace.isTrusted ? [{ label: "$(git-commit) Git revision…", choose: askForRevision }] : []),
    { label: "$(circle-slash) None", description: "or what .driftlens.yaml names", choose: () => ({}) },
  ];
}

async function askForFiles(folder: WorkspaceFolder): Promise<Baseline | undefined> {
  const uris = await window.showOpenDialog({ defaultUri: folder.uri, canSelectMany: true, openLabel: "Compare" });
  const state = uris?.map((uri) =>
    workspace.getWorkspaceFolder(uri)?.index === folder.index ? workspace.asRelativePath(uri, false) : uri.fsPath,
  );
  return state && { state };
}

async function askForRevision(): Promise<Baseline | undefined> {
  const typed = await window.showInputBox({ prompt: "A branch, tag or commit, such as origin/main", value: "HEAD" });
  return typed?.trim() ? { state: [`git:${typed.trim()}`] } : undefined;
}

async function write(folder: WorkspaceFolder, baseline: Baseline): Promise<void> {
  const settings = workspace.getConfiguration("driftlens", folder);
  const target = ConfigurationTarget.WorkspaceFolder;
  // The others go first, since a cluster and a state file together are an error.
  for (const [name, empty] of Object.entries(UNSET)) {
    if (name in baseline) continue;
    const { globalValue, workspaceValue, workspaceFolderValue } = settings.inspect(name) ?? {};
    const isInherited = (globalValue ?? (workspace.workspaceFile && workspaceValue)) !== undefined;
    if (isInherited) await settings.update(name, empty, target);
    else if ((workspaceFolderValue ?? workspaceValue) !== undefined) await settings.update(name, undefined, target);
  }
  for (const [name, value] of Object.entries(baseline)) await settings.update(name, value, target);
}
