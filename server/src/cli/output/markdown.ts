import { fenceFor } from "../../features/escape.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { count, enumerate, shortened } from "../../model/wording.ts";
import { worstFirst } from "../../report/review.ts";
import { escapeControls } from "../terminal.ts";
import type { Format, OutputContext } from "./context.ts";
import { withoutFetchNotices } from "./coverage.ts";
import { messageOf, placeOf } from "./diagnostic-text.ts";
import { xmlText } from "./junit.ts";
import { type EntryText, foldedNotices, reviewText } from "./review-text.ts";
import { summaryLines } from "./text.ts";

/**
 * GitHub refuses a longer comment.
 * @limit Characters of a Markdown report. Findings and diffs are each sure of half.
 */
const MAX_CHARACTERS = 65_536;
/** Characters kept free for the headings and the note of what was left out. */
const RESERVE = 500;
/** @limit Characters of one line in Markdown. */
const MAX_LINE_LENGTH = 1000;
/** @limit Lines of changes that Markdown shows as one open diff. */
const MAX_OPEN_LINES = 60;
/** @limit Characters of one diff in Markdown. */
const MAX_DIFF_LENGTH = 12_000;

/** A pull request comment. Users' text is always in code spans, where GitHub makes no mention, link or HTML of it. */
export const markdownFormat: Format = (report, context, run) => {
  const summary = summaryLines(report, run, code).join("\n\n");
  const head = `<!-- driftlens ${run.name} -->\n## driftlens ${run.name}\n\n${summary}\n`;
  const { entries, folded } = reviewText(report, context, run);
  const all = worstFirst(run.isFull ? report.diagnostics : withoutFetchNotices(report.diagnostics));
  // Notices would push the changes out of sight.
  const isReview = entries.length > 0 || folded !== undefined;
  const cut = isReview ? all.filter(({ severity }) => severity !== "info").length : all.length;
  const findings = [...all.slice(0, cut), ...foldedNotices(all.slice(cut), context, run)].map((each) =>
    typeof each === "string" ? `- ${code(each)}\n` : findingItem(each, context),
  );
  const whole = openDiff(entries);
  const diffs = whole ? [whole] : entries.map(foldedDiff);
  const note = folded ? `\n${code(folded)}\n` : "";

  // Findings and diffs each get half the room, plus what the other does not need.
  const room = MAX_CHARACTERS - RESERVE - head.length - note.length;
  const shownFindings = fitting(findings, Math.max(room / 2, room - lengthOf(diffs)));
  const shownDiffs = fitting(diffs, room - lengthOf(shownFindings));
  const leftOut = [
    ...(shownFindings.length < findings.length ? [count(findings.length - shownFindings.length, "finding")] : []),
    ...(shownDiffs.length < diffs.length
      ? [count(new Set(entries.slice(shownDiffs.length).flatMap(({ entry }) => entry.resources)).size, "resource")]
      : []),
  ];
  const [leading, notices] = [shownFindings.slice(0, cut), shownFindings.slice(cut)];
  return [
    head,
    leading.length > 0 ? `\n### Findings\n\n${leading.join("")}` : "",
    shownDiffs.length > 0 ? `\n### Changes\n${shownDiffs.join("")}` : "",
    note,
    notices.length > 0
      ? `\n<details><summary>${count(all.length - cut, "notice")}</summary>\n\n${notices.join("")}\n</details>\n`
      : "",
    leftOut.length > 0
      ? `\n**Left out to fit a comment: ${enumerate(leftOut, "and")}.** \`--format text --full\` has them all.\n`
      : "",
  ].join("");
};

function findingItem(diagnostic: Diagnostic, context: OutputContext): string {
  const heading = `**${diagnostic.severity}** ${diagnostic.code} at ${code(placeOf(diagnostic, context))}`;
  return `- ${heading}\\\n  ${code(messageOf(diagnostic, context))}\n`;
}

/** A short review is one open diff. Undefined for a longer one, whose resources are folded one by one. */
function openDiff(entries: readonly EntryText[]): string | undefined {
  const length = entries.reduce((sum, { lines }) => sum + lines.length + 1, 0);
  if (length === 0 || length > MAX_OPEN_LINES) return undefined;
  const lines = entries.flatMap(({ entry, title, source, lines: details }) => [
    `@@ ${clip(escapeControls(`${title} ${entry.state} (${source})`))} @@`,
    ...details.map((line) => clip(asDiffLine(line))),
  ]);
  const body = `${lines.join("\n")}\n`;
  const fence = fenceFor(body, 3);
  return body.length > MAX_DIFF_LENGTH ? undefined : `\n${fence}diff\n${body}${fence}\n`;
}

function foldedDiff({ entry, lines: details, ...names }: EntryText): string {
  const [title, source] = [names.title, names.source].map((text) => xmlText(clip(text)));
  const heading = `<b>${entry.state}</b> <code>${title}</code>${entry.resources.length > 1 ? ":" : " in"} <code>${source}</code>`;
  const lines = details.map((line) => `${clip(asDiffLine(line))}\n`);
  if (lines.length === 0) return `\n<p>${heading}</p>\n`;
  const shown = fitting(lines, MAX_DIFF_LENGTH);
  const body = shown.join("");
  const fence = fenceFor(body, 3);
  const rest = shown.length < lines.length ? `\nLeft out: ${count(lines.length - shown.length, "more line")}.\n` : "";
  return `\n<details><summary>${heading}</summary>\n\n${fence}diff\n${body}${fence}\n${rest}\n</details>\n`;
}

/** Moves the sign to the first column, for highlighting. A mark there also keeps a CI runner from obeying the line. */
function asDiffLine(line: string): string {
  return line
    .replace(/^ {4}([-+]) /, "$1     ")
    .replace(/^~ /, "! ")
    .replace(/^\s(?=\s*::)/, "·");
}

function code(text: string): string {
  const content = clip(escapeControls(text));
  const ticks = fenceFor(content, 1);
  return /^`|`$/.test(content) ? `${ticks} ${content} ${ticks}` : `${ticks}${content}${ticks}`;
}

function clip(text: string): string {
  return shortened(text, MAX_LINE_LENGTH, "… (cut)");
}

function lengthOf(parts: readonly string[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

function fitting(parts: readonly string[], room: number): readonly string[] {
  let used = 0;
  const end = parts.findIndex((part) => (used += part.length) > room);
  return end < 0 ? parts : parts.slice(0, end);
}
