import { MarkupKind } from "vscode-languageserver/node";
import { hoverAt } from "../features/hover.ts";
import { answer, type Session } from "./session.ts";

export function serveHover(session: Session): void {
  session.editor.connection.onHover(({ textDocument: { uri }, position }, token) =>
    answer(session, uri, token, (report, file) => {
      const value = hoverAt(report, file, position.line);
      return value === undefined ? null : { contents: { kind: MarkupKind.Markdown, value } };
    }),
  );
}
