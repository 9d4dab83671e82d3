import { resolve } from "node:path";
import type { Command } from "commander";
import type { DeployedState } from "../deploy/deployed-state.ts";
import { writeAtomically } from "../io/disk.ts";
import { filesAt } from "../io/walk.ts";
import { count } from "../model/wording.ts";
import { UserError } from "../runtime/user-error.ts";
import type { SnapshotContents } from "../state/snapshot/contents.ts";
import { AlreadyHashed } from "../state/snapshot/hash-secrets.ts";
import { Recorder } from "../state/snapshot/recorder.ts";
import { saltFor, snapshotText } from "../state/snapshot/write.ts";
import { statePaths } from "../workspace/reporting/request.ts";
import { openWorkspace, requireReadableConfig, subjectOf } from "./open-workspace.ts";
import { addCheckOptions, type CheckOptions } from "./options.ts";
import { printVerbose } from "./output/verbose.ts";
import { printNote, stdout } from "./streams.ts";
import { isAmong, refuseOverwritingInput, writing } from "./write-file.ts";

interface SnapshotOptions extends CheckOptions {
  readonly output: string;
}

export function addSnapshotCommand(root: Command): void {
  const command = root
    .command("snapshot")
    .summary("save the deployed state that these files need, without its secrets, for use with --state")
    .description(
      "Save the deployed state that these files need, without its secrets, for use with --state. Only an " +
        "earlier snapshot is overwritten. If a request to the cluster fails, or all are forbidden, the old file " +
        "stays and the exit status is 2. If only some are forbidden, each reason is printed and saved.",
    )
    .argument("[paths...]", "files, folders, or - for standard input (default: .)")
    .requiredOption("-o, --output <file>", "the file to write, or - for standard output");
  addCheckOptions(command).action((paths: string[], options: SnapshotOptions) => {
    for (const note of ignoredFlagWarnings(command, options)) printNote(note);
    return runSnapshot(paths, { ...options, showSecrets: false });
  });
  // These flags are accepted so that one list of flags serves `check` and `snapshot`, but are hidden from the help.
  for (const option of command.options)
    if (["--format", "--show-secrets"].includes(option.long ?? "")) option.hideHelp();
}

function ignoredFlagWarnings(command: Command, { format, showSecrets }: SnapshotOptions): string[] {
  const asksOtherFormat = command.getOptionValueSource("format") === "cli" && format !== "json";
  return [
    ...(asksOtherFormat ? [`--format ${format} has no effect: a snapshot is always JSON.`] : []),
    ...(showSecrets ? ["--show-secrets has no effect: a snapshot keeps only digests of secrets."] : []),
  ];
}

async function runSnapshot(paths: string[], options: SnapshotOptions): Promise<void> {
  const { output } = options;
  const file = output === "-" ? undefined : resolve(output);
  const salt = writing(output, () => saltFor(file));
  const contents = await record(paths, options);
  // `saltFor` has refused any text but a snapshot's.
  if (file) refuseOverwritingInput("--output", output, () => true);
  const refusals = refusalsIn(contents);
  const text = textOf(contents, salt);
  if (file) writing(output, () => writeAtomically(file, text));
  else stdout.write(text);

  const saved = `${count(contents.objects.length, "object")} and ${count(contents.releases.length, "release")}`;
  for (const reason of refusals) printNote(`Saved as unknown: ${reason}`);
  printNote(`Saved ${saved} of ${contents.name}.`);
}

async function record(paths: string[], options: SnapshotOptions): Promise<SnapshotContents> {
  const recorder = new Recorder();
  const intercept = (state: DeployedState) => {
    // A snapshot would forget which values the tool calls secret, and save them in the clear.
    const [own] = state.stored?.toolRecords ?? [];
    if (own) throw new UserError(`${own.title} cannot be saved as a snapshot. Use the export itself with --state.`);
    return recorder.watching(state);
  };
  const workspace = await openWorkspace(paths, options, { intercept });
  try {
    requireReadableConfig(workspace);
    const report = await subjectOf(workspace, paths, options).check();
    if (options.verbose) printVerbose(report, workspace);
    const [contents] = await workspace.settled([() => recorder.contents(new Date())]);
    const { failure } = recorder;
    if (failure) throw new UserError(`Nothing was saved. ${failure}`);
    const { files, root } = workspace.scope;
    const sources = statePaths(workspace.scope).filter((source) => files.kindOf(source));
    const stateFiles = () => sources.flatMap((source) => filesAt(files, root, source).files);
    if (options.output !== "-" && isAmong(options.output, stateFiles()))
      throw new UserError(`--output would overwrite ${options.output}, which is the state to save. Name another file.`);
    if (contents) return contents;
    throw new UserError("There is nothing to save. Name a cluster with --context NAME, or files with --state FILE.");
  } finally {
    workspace.dispose();
  }
}

/** The reasons why some reads failed. If all failed it throws, so that the old snapshot is kept. */
function refusalsIn({ objects, missing, lists, releaseLists }: SnapshotContents): string[] {
  const asked = [...missing, ...lists, ...releaseLists];
  const reasons = asked.flatMap(({ unavailable }) => unavailable ?? []);
  if (objects.length > 0 || reasons.length < asked.length) return [...new Set(reasons)];
  throw new UserError(`Nothing was saved. ${reasons[0] ?? "The files hold no Kubernetes resources or Helm values."}`);
}

function textOf(contents: SnapshotContents, salt: string): string {
  try {
    return snapshotText(contents, salt);
  } catch (error) {
    if (!(error instanceof AlreadyHashed)) throw error;
    throw new UserError("The state is a snapshot already. Take the new one from the cluster, with --context NAME.");
  }
}
