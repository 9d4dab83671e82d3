import { type WorkspaceFolder, window, workspace } from "vscode";

/** The folder of the active document, else the only one, else the one that the user picks. */
export async function chooseFolder(): Promise<WorkspaceFolder | undefined> {
  const folders = workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void window.showInformationMessage("driftlens: Open a folder first.");
    return undefined;
  }
  const active = window.activeTextEditor?.document.uri;
  const own = active && workspace.getWorkspaceFolder(active);
  return own ?? (folders.length === 1 ? folders[0] : window.showWorkspaceFolderPick());
}
