import { baselineTitle } from "../../analysis/baseline-title.ts";
import type { Report, ResourceReport } from "../../analysis/report.ts";
import type { HealthState } from "../../diff/health/health.ts";
import { count } from "../../model/wording.ts";
import type { Paint, Style } from "../terminal.ts";
import type { Format } from "./view.ts";

export type Standing = HealthState | "not deployed" | "unknown";

/** The worst comes last, where the eye lands. */
const STYLES = new Map<Standing, Style>([
  ["healthy", "green"],
  ["suspended", "dim"],
  ["not deployed", "blue"],
  ["unknown", "blue"],
  ["progressing", "yellow"],
  ["stalled", "red"],
  ["failed", "red"],
]);

export interface StatusRow {
  readonly standing: Standing;
  readonly title: string;
  readonly reason: string;
}

export function statusRows({ resources }: Report): StatusRow[] {
  return resources.flatMap((resource: ResourceReport) => {
    const { kind, namespace, name, health, comparison } = resource;
    if (!comparison || comparison.state === "removed") return [];
    const title = `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
    if (health) return { standing: health.state, title, reason: health.reason };
    const { state, caveats } = comparison;
    if (state === "new") return { standing: "not deployed", title, reason: caveats[0] ?? "" };
    const reason = state === "unknown" ? (caveats[0] ?? "") : "The state holds only Helm's record of it.";
    return { standing: "unknown", title, reason };
  });
}

export function rowText({ standing, title, reason }: StatusRow, paint: Paint): string {
  return `${paint(standing.padEnd(12), STYLES.get(standing))} ${paint(title, "bold")}  ${paint(reason)}`.trimEnd();
}

export const statusFormat: Format = (report, { paint }) => {
  const rows = statusRows(report);
  const groups = [...STYLES.keys()].map((standing) => rows.filter((row) => row.standing === standing));
  const counts = groups.flatMap((group) => (group[0] ? [`${group.length} ${group[0].standing}`] : []));
  const lines = groups.flat().map((row) => rowText(row, paint));
  if (lines.length > 0) lines.push("");
  lines.push(
    paint(
      `In ${report.baseline && baselineTitle(report.baseline)}: ${counts.join(", ") || "nothing to judge"}.`,
      "bold",
    ),
  );
  const errors = report.diagnostics.filter(({ severity }) => severity === "error").length;
  if (errors > 0)
    lines.push(`The files have ${count(errors, "error")}, which may hide resources. Run "driftlens check".`);
  return `${lines.join("\n")}\n`;
};
