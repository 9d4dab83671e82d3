import { isPendingChange } from "../../deploy/analysis.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { formatPath, type Path, startsWith } from "../../model/path.ts";
import { valueAt } from "../../model/value.ts";
import type { Report } from "../../report/report.ts";
import { groupBy } from "../../runtime/collections.ts";
import type { ParsedFile } from "../../syntax/document.ts";
import { parseFile } from "../../syntax/parse.ts";
import { isEncrypted } from "../../syntax/unknowns.ts";
import { resourceKey } from "../compared-resources.ts";
import { withBlockOpened } from "../patches.ts";
import { Draft, type Edit } from "./draft.ts";
import { applyFix } from "./finding-fixes.ts";
import { findEditSite } from "./locate.ts";

/** A fix that may be applied without review. It is located by its path, so it survives other edits of its file. */
export interface SafeFix {
  readonly diagnostic: Diagnostic;
  /** The index of its document in the file. */
  readonly document: number;
  readonly written: Path;
}

/** Undefined unless the finding has a fix that is sure, or is the only candidate. */
export function safeFixOf(parsed: ParsedFile, diagnostic: Diagnostic): SafeFix | undefined {
  const { location, path, writtenPath = path, side, fix } = diagnostic;
  const site = fix?.certainty && findEditSite(parsed, location, writtenPath, side);
  // Any edit of a file that SOPS wrote breaks its MAC.
  if (!site || site.missing.length > 0 || isEncrypted(site.draft.at([]) ?? null)) return undefined;
  return { diagnostic, document: site.draft.parsed.documents.indexOf(site.draft.document), written: site.written };
}

/** The file with the fix made, and the fix's title. Undefined where the text does not allow it. */
export function withSafeFix(parsed: ParsedFile, { diagnostic, document: index, written }: SafeFix) {
  const holder = written.findIndex(
    (_, i) => typeof valueAt(parsed.documents[index]?.value, written.slice(0, i)) === "string",
  );
  const block = holder > 0 ? parsed.documents[index]?.entryAt(written.slice(0, holder)) : undefined;
  const opened = (block && withBlockOpened(parsed, parsed.text.slice(0, block.value.end).trimEnd().length)) ?? parsed;
  const document = opened.documents[index];
  if (!document || valueAt(document.value, written) === undefined) return undefined;
  const { title = "", draft } = applyFix(new Draft(opened, document), written, diagnostic) ?? {};
  if (!draft || draft.text === opened.text) return undefined;
  const edit = (text: string, each: Edit) => text.slice(0, each.start) + each.text + text.slice(each.end);
  return { title, parsed: parseFile(parsed.file, draft.edits.reduceRight(edit, parsed.text), draft.parsed) };
}

const keyOf = ({ location, code, path }: Diagnostic) => `${location.file}\0${code}\0${formatPath(path)}`;

/** Whether the report after some fixes shows that they worked, and broke nothing. */
export function areConfirmed(fixes: readonly SafeFix[], before: Report, after: Report): boolean {
  const fixed = new Set(fixes.map(({ diagnostic }) => diagnostic));
  const expected = groupBy(before.diagnostics, keyOf);
  for (const diagnostic of fixed) expected.get(keyOf(diagnostic))?.pop();
  const unexpected = after.diagnostics.filter((each) => !expected.get(keyOf(each))?.pop());
  const remaining = new Set(unexpected.map(keyOf));
  const unchanged = new Set(
    before.resources.filter(({ comparison }) => comparison?.state === "unchanged").map(resourceKey),
  );
  const harmsOther = after.resources.some(
    (each) => each.template && isPendingChange(each) && unchanged.has(resourceKey(each)),
  );
  return [...fixed].every((diagnostic) => {
    const { fix, location } = diagnostic;
    // A sure fix may uncover findings that its error hid. A guess may not.
    if (fix?.certainty !== "sure") return unexpected.length === 0;
    if (fix.kind !== "relocate") return !remaining.has(keyOf(diagnostic));
    // The file may also feed a release that keeps the old version of the chart.
    const isAtNewKey = (each: Diagnostic) =>
      each.location.file === location.file &&
      ["unread-value", "values-schema"].includes(each.code) &&
      startsWith(fix.to, each.path) &&
      each.path.length > 0;
    return !remaining.has(keyOf(diagnostic)) && !unexpected.some(isAtNewKey) && !harmsOther;
  });
}
