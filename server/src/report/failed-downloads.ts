import { describeDownload, type Download, downloadKey, type FailedDownload } from "../model/download.ts";
import { type Diagnostic, findingAt } from "../model/finding.ts";
import { startOf } from "../model/location.ts";
import { count } from "../model/wording.ts";
import { inOrder, type Report } from "./report.ts";

/**
 * The report with one finding for each failed download, at the first place that needs it. That finding replaces the
 * notices that advise to fetch it.
 */
export function withFailedDownloads(report: Report, failures: readonly FailedDownload[] = []): Report {
  if (failures.length === 0) return report;
  const findings = failures.map(({ download, detail }) => {
    const isNeededBy = ({ needs }: Pick<Diagnostic, "needs">) => needs?.some((need) => isAlike(need, download));
    const notices = report.diagnostics.filter(isNeededBy);
    // A download has no notice if another schema was used, or if only the git revision needed it.
    const resource = report.resources.find(isNeededBy) ?? report.resources[0];
    const location = notices[0]?.location ?? resource?.start() ?? startOf(report.files[0] ?? ".");
    const others = notices.length > 1 ? ` and ${count(notices.length - 1, "other place")}` : "";
    const result = notices.length > 0 ? `, so this${others} went unchecked` : "";
    const message = `The ${describeDownload(download)} was not downloaded${result}. ${detail}`;
    return report.mask.diagnostic(findingAt(location, "unchecked-source", message));
  });
  const hasFailed = (need: Download) => failures.some(({ download }) => isAlike(need, download));
  const rest = report.diagnostics.flatMap((diagnostic) => {
    if (!diagnostic.needs?.some(hasFailed)) return [diagnostic];
    if (diagnostic.code === "unchecked-source") return [];
    return [{ ...diagnostic, message: diagnostic.message.replace(FETCH_ADVICE, ""), needs: undefined }];
  });
  return { ...report, diagnostics: inOrder([...rest, ...findings]) };
}

const FETCH_ADVICE = / Run "driftlens fetch"[^.]*\./g;

/** Environments that ask for different versions of one chart share a notice. */
function isAlike(a: Download, b: Download): boolean {
  const keyOf = (download: Download) =>
    downloadKey(download.kind === "chart" ? { ...download, version: "" } : download);
  return keyOf(a) === keyOf(b);
}
