import { isAbsolute } from "node:path";
import type { CancellationToken } from "vscode-languageserver/node";
import type { Vicinity } from "../features/navigation/vicinity.ts";
import type { Sight } from "../features/sight.ts";
import { objectsIn, repositoryAt } from "../workspace/repository.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { answerInSight, type Session } from "./session.ts";

function vicinityOf(workspace: Workspace): Vicinity {
  const { files, root } = workspace.scope;
  return {
    nameOf: (file) => workspace.nameOf(file),
    kindOf: (path) => (isAbsolute(path) ? files.kindOf(path) : undefined),
    parsed: (file) => workspace.parsed(file),
    objectsIn: (file) => files.ask(objectsIn, file),
    written: (kind, name) => repositoryAt(files, root).written(kind, name),
    folderOf: (url, path) => repositoryAt(files, root).folderOf(url, path),
  };
}

/** As `answerInSight`, for a feature that looks at other files too. */
export function answerInVicinity<Result>(
  session: Session,
  uri: string,
  token: CancellationToken,
  feature: (sight: Sight, vicinity: Vicinity) => Result,
): Promise<Result | null> {
  return answerInSight(session, uri, token, (sight, workspace) => feature(sight, vicinityOf(workspace)));
}
