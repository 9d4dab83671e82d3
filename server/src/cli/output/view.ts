import type { Report } from "../../analysis/report.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Paint, paintFor } from "../terminal.ts";

/** What an output format needs besides the report. */
export interface View {
  /** A file as the user names it. */
  nameOf(file: string): string;
  /** One line of a file, or undefined where it must not or cannot be shown. */
  lineOf(file: string, line: number): string | undefined;
  readonly paint: Paint;
}

export type Format = (report: Report, view: View) => string;

export function viewOf(workspace: Workspace, stream: { readonly isTTY?: boolean }): View {
  return {
    nameOf: (file) => workspace.nameOf(file),
    lineOf: (file, line) => workspace.quotableLine(file, line),
    paint: paintFor(stream),
  };
}
