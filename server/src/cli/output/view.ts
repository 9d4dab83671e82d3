import type { Report } from "../../analysis/report.ts";
import type { Paint } from "../terminal.ts";

/** What an output format needs besides the report. */
export interface View {
  /** A file as the user names it. */
  nameOf(file: string): string;
  /** One line of a file, or undefined where it must not or cannot be shown. */
  lineOf(file: string, line: number): string | undefined;
  readonly paint: Paint;
}

export type Format = (report: Report, view: View) => string;
