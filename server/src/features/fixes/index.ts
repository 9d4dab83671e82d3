import type { Diagnostic } from "../../analysis/report.ts";
import type { Range } from "../../model/location.ts";
import { showValue } from "../../model/wording.ts";
import { lensTitle } from "../escape.ts";
import type { Sight } from "../sight.ts";
import type { Draft } from "./draft.ts";
import { quoted, renamed, replacedInline } from "./scalars.ts";
import { siteOf } from "./site.ts";

export interface QuickFix {
  readonly title: string;
  readonly edits: readonly { readonly range: Range; readonly newText: string }[];
  /** The findings that it clears. */
  readonly diagnostics: readonly Diagnostic[];
  readonly isPreferred: boolean;
}

export function quickFixes({ parsed, report }: Sight, { start, end }: Range): QuickFix[] {
  return report.diagnostics.flatMap((diagnostic) => {
    const { location, path, side, fix } = diagnostic;
    const { line } = location.range.start;
    if (!fix || location.file !== parsed.file || line < start.line || end.line < line) return [];
    const site = siteOf(parsed, location, path, side);
    if (!site || site.missing.length > 0) return [];
    const offer = (title: string, draft: Draft | undefined): QuickFix[] => {
      const edits = draft?.edits.map((edit) => ({ range: parsed.rangeOf(edit), newText: edit.text }));
      return edits ? [{ title: lensTitle(title), edits, diagnostics: [diagnostic], isPreferred: true }] : [];
    };
    const { draft, written } = site;
    if (fix.kind === "rename") return offer(`Rename to "${fix.to}"`, renamed(draft, written, fix.to));
    if (fix.kind === "quote") return offer("Put the value in quotes", quoted(draft, written));
    if (fix.kind !== "replace") return [];
    return offer(`Change to ${showValue(fix.with)}`, replacedInline(draft, written, fix.with));
  });
}
