import { countDownloads } from "../../model/download.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { count, enumerate } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import { summarise } from "../../report/summary.ts";
import { escapeControls } from "../terminal.ts";

/** The first closing line. Where anything was left out, it leads with how much was checked. */
export function checkedLine(report: Report): string {
  const { files, resources, unchecked, errors, warnings } = summarise(report);
  if (report.idle) return escapeControls(report.idle);
  const skipped = report.resources.filter(({ isSkipped }) => isSkipped).length;
  const sources = report.diagnostics.filter(
    ({ code }) => code === "unchecked-source" || code === "not-rendered",
  ).length;
  const [inFiles, found] = [`in ${count(files, "file")}`, `${count(errors, "error")}, ${count(warnings, "warning")}`];
  const reasons = [
    unchecked > 0 && `${count(unchecked, "resource has", "resources have")} no schema`,
    skipped > 0 && `${count(skipped, "resource was", "resources were")} skipped`,
    sources > 0 && `${count(sources, "source was", "sources were")} not read in full`,
  ].filter((reason) => reason !== false);
  const checked = resources - unchecked - skipped;
  if (reasons.length === 0) {
    const isEmpty = resources + errors + warnings === 0;
    return isEmpty
      ? `Nothing was checked: no Kubernetes resources or Helm values ${inFiles}.`
      : `${count(resources, "resource")} ${inFiles}: ${found}.`;
  }
  const share = `Checked ${count(checked, "", "").trim()} of ${count(resources, "resource")} ${inFiles}`;
  const why = enumerate(reasons, "and");
  return checked + errors + warnings === 0 ? `${share}, because ${why}.` : `${share}: ${found}. ${why}.`;
}

/** Advises to fetch if anything can be downloaded, or else says how to supply the missing schemas. */
export function fetchLine({ diagnostics, resources }: Report): string[] {
  const needs = diagnostics.flatMap((diagnostic) => diagnostic.needs ?? []);
  if (needs.length > 0)
    return [
      `Not downloaded: ${countDownloads(needs)}. Run "driftlens fetch", or add --fetch, to have what needs them checked.`,
    ];
  const isLacking = resources.some(({ isUnchecked }) => isUnchecked);
  return isLacking ? ["Name the missing CRDs with --schema PATH, or a cluster that has them with --context NAME."] : [];
}

/** Up to this many notices about missing downloads are printed one by one. */
const MOST_SHOWN = 3;

function isFetchable({ severity, needs }: Diagnostic): boolean {
  return severity === "info" && needs !== undefined && needs.length > 0;
}

/** A repository that was never fetched has a notice for each release and kind. `fetchLine` replaces them all. */
export function withoutFetchNotices(diagnostics: readonly Diagnostic[]): readonly Diagnostic[] {
  return diagnostics.filter(isFetchable).length > MOST_SHOWN
    ? diagnostics.filter((each) => !isFetchable(each))
    : diagnostics;
}
