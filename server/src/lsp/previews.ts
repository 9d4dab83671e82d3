import type { CancellationToken } from "vscode-languageserver/node";
import { manifestsPreview, valuesPreview } from "../features/previews.ts";
import { PREVIEW, type PreviewParams } from "./extension-protocol.ts";
import { cancellable, type Session } from "./session.ts";
import { fileOf } from "./uri.ts";

/** A build can reveal a chart to render, and that a deployed object to ask for. */
const MOST_STAGES = 4;

export function servePreviews(session: Session): void {
  session.editor.connection.onRequest(PREVIEW, (params: PreviewParams, token: CancellationToken) =>
    cancellable(token, previewOf(session, params)),
  );
}

async function previewOf({ open, projects, reports }: Session, { uri, kind }: PreviewParams): Promise<string> {
  const file = fileOf(uri);
  if (file === uri && !open.get(file)) return "# The document was closed.\n";
  let report = await reports.of(file);
  if (kind === "values") return valuesPreview(report);
  // The editor keeps the older text meanwhile, where an early answer would blank it at each keystroke.
  for (let stage = 0; stage < MOST_STAGES; stage++) {
    const project = await projects.projectOf(file);
    await Promise.all(project.all().map(({ jobs }) => jobs.idle()));
    const earlier = report;
    report = await reports.of(file);
    if (report === earlier) break;
  }
  return manifestsPreview(report);
}
