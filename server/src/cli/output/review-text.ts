import type { ResourceReport } from "../../deploy/analysis.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { count, enumerate } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import { type Entry, pendingIn, restartsPods, reviewOf } from "../../report/review.ts";
import { groupBy } from "../../runtime/collections.ts";
import { detailLines, sourceOf, titleOf } from "./change-text.ts";
import type { CommandRun, OutputContext } from "./context.ts";

/** An entry of the review, in words. */
export interface EntryText {
  readonly entry: Entry;
  /** One resource's title, or a count of several. */
  readonly title: string;
  /** One resource's file or template, or the titles of several. */
  readonly source: string;
  readonly lines: readonly string[];
}

interface ReviewText {
  readonly entries: readonly EntryText[];
  /** The report is long, so values are cut short. */
  readonly isBrief: boolean;
  /** A line that says what was left out, if anything was. */
  readonly folded: string | undefined;
}

/**
 * Changes that take more lines than this are printed briefly.
 * @limit Lines of changes before long blocks are folded, without `--full`.
 */
const MOST_LINES = 50;

/** The changes that text, Markdown and annotations show. `status` shows none, as it reports only health. */
export function reviewText(report: Report, context: OutputContext, run: CommandRun): ReviewText {
  const { entries, routine, isFolded } = reviewOf(run.name === "status" ? [] : pendingIn(report), run.isFull);
  const textsOf = (isBrief: boolean) =>
    entries.map((entry) => ({ entry, ...namesOf(entry, context), lines: detailLines(entry, context.paint, isBrief) }));
  const long = textsOf(false);
  const isBrief = !run.isFull && long.reduce((sum, { lines }) => sum + lines.length + 2, 0) > MOST_LINES;
  const restarted = routine
    .filter(({ comparison }) => restartsPods(comparison.changes))
    .map(({ resource }) => resource);
  const counted = `${count(routine.length, "resource changes", "resources change")} only in version labels or checksums`;
  const restarts = restarted.length > 0 ? `, which restarts the pods of ${listOf(restarted, 4)}` : "";
  const what = routine.length > 0 ? counted + restarts : "Some details are left out";
  const isCut = isFolded || isBrief || entries.some(({ resources }) => resources.length > 4);
  return {
    entries: isBrief ? textsOf(true) : long,
    isBrief,
    folded: isCut ? `${what}. --full prints all.` : undefined,
  };
}

/** In a review, more notices than this of one code in one file are only counted. */
const MOST_NOTICES = 2;

/** A review's notices, with a line in place of those that are only counted. */
export function foldedNotices(
  notices: readonly Diagnostic[],
  context: OutputContext,
  run: CommandRun,
): (Diagnostic | string)[] {
  const groups = [...groupBy(notices, ({ code, location }) => `${code} ${location.file}`).values()];
  return groups.flatMap((alike): (Diagnostic | string)[] => {
    const [first] = alike;
    if (!first || run.isFull || alike.length <= MOST_NOTICES) return alike;
    return [
      `${context.nameOf(first.location.file)}: ${count(alike.length, "notice")} [${first.code}]. --full prints them.`,
    ];
  });
}

function namesOf({ resources, state }: Entry, context: OutputContext): Pick<EntryText, "title" | "source"> {
  const [only, another] = resources;
  if (only && !another) return { title: titleOf(only), source: sourceOf(only, context) };
  return { title: count(resources.length, "resource"), source: listOf(resources, state === "removed" ? 50 : 4) };
}

/** A kind is named once for a row of its resources, and a resource of several environments once with its targets. */
function listOf(resources: readonly ResourceReport[], most: number): string {
  const groups = [...groupBy(resources, titleOf)];
  const names = groups.map(([title, same], i) => {
    const kind = same[0]?.kind ?? "";
    const name = kind === groups[i - 1]?.[1][0]?.kind ? title.slice(kind.length + 1) : title;
    return same.length > 1
      ? `${name} in ${enumerate(
          same.map(({ target }) => target),
          "and",
          most,
        )}`
      : name;
  });
  return enumerate(names, "and", most);
}
