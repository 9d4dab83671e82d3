import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Scope } from "../deploy/scope.ts";
import type { Settings } from "../deploy/settings.ts";
import { writeAtomically } from "../io/disk.ts";
import type { Report } from "../report/report.ts";
import { failuresIn, summarise } from "../report/summary.ts";
import { UserError } from "../runtime/user-error.ts";
import { acceptAll } from "../workspace/reporting/accepted-findings.ts";
import type { CheckOptions } from "./options.ts";
import { refuseOverwritingInput, writing } from "./write-file.ts";

function shard(text: string): Settings["shard"] {
  const [index = 0, total = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > total) throw new InvalidArgumentError("Write I/N with I from 1 to N, such as 2/4.");
  return { index, total };
}

export function addPolicyOptions(command: Command): Command {
  const writing = new Option("--write-baseline", "accept every present error and warning, in the baseline file");
  command.optionsGroup("Policy:");
  if (command.name() === "diff")
    command.option("--allow-unknown", "do not exit with 2 for what a failure kept from being compared");
  return command
    .addOption(
      new Option("--fail-on <severity>", "the least that fails (default: error)").choices(["error", "warning"]),
    )
    .option("--require-schemas", "a resource without a schema is an error")
    .option("--baseline <file>", "leave out the findings that this file accepts")
    .addOption(writing.conflicts(["shard", "changedSince"]))
    .optionsGroup("Large repositories:")
    .addOption(
      new Option("--changed-since <ref>", "only the targets that changes since this git ref feed").conflicts("chart"),
    )
    .option("--shard <i/n>", "only this part of the targets, for a CI matrix", shard);
}

export function policySettings(options: CheckOptions): Settings {
  const { failOn, requireSchemas, baseline, changedSince, shard, writeBaseline } = options;
  return { failOn, requireSchemas, baseline, changedSince, shard, writesBaseline: writeBaseline };
}

/** Under `--write-baseline`, writes the baseline file and returns the report without the accepted findings. */
export function applyWriteBaseline(report: Report, scope: Scope): Report {
  const { baseline, writesBaseline } = scope.settings;
  if (!writesBaseline || scope.config.problems.length > 0) return report;
  if (baseline === undefined)
    throw new UserError("--write-baseline needs a file. Name it with --baseline FILE, or as baseline in the config.");
  const path = resolve(scope.root, baseline);
  const accepted = acceptAll(report, scope, path);
  refuseOverwritingInput("--write-baseline", baseline, (old) => old.includes("driftlensBaseline"));
  writing(baseline, () => writeAtomically(path, accepted.text));
  return accepted.report;
}

export function hasFailingFindings(report: Report, { settings }: Scope): boolean {
  const { errors, warnings } = summarise(report);
  return errors > 0 || (settings.failOn === "warning" && warnings > 0);
}

const MAX_FAILURES_NAMED = 5;

/** Ends `diff` with status 2 if a failure kept it from comparing anything. */
export function requireCompared(report: Report, { allowUnknown }: CheckOptions): void {
  const failures = allowUnknown ? [] : failuresIn(report);
  if (failures.length === 0) return;
  const others = failures.length - MAX_FAILURES_NAMED;
  const named = [...failures.slice(0, MAX_FAILURES_NAMED), ...(others > 0 ? [`(And ${others} more.)`] : [])];
  throw new UserError(`The diff is incomplete. ${named.join(" ")} To accept an incomplete diff, add --allow-unknown.`);
}
