import { accessSync, constants } from "node:fs";
import type { Command } from "commander";
import { cacheFolder } from "../io/cache.ts";
import { isConfinedTo, realPath } from "../io/confined.ts";
import { disk, writeAtomically } from "../io/disk.ts";
import { isWithin } from "../model/file-paths.ts";
import { contentOf } from "../model/file-tree.ts";
import { formatPath } from "../model/path.ts";
import { count } from "../model/wording.ts";
import { summarise } from "../report/summary.ts";
import { groupBy } from "../runtime/collections.ts";
import { remember } from "../runtime/memoize.ts";
import { UserError } from "../runtime/user-error.ts";
import { encodeLike } from "../syntax/encoding.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { valuesFiles } from "./chart-inputs.ts";
import { openWorkspace, subjectOf } from "./open-workspace.ts";
import { addCheckOptions, type CheckOptions } from "./options.ts";
import { printReport } from "./output/print.ts";
import { printVerbose } from "./output/verbose.ts";
import { hasFailingFindings } from "./policy.ts";
import { withProgress } from "./progress.ts";
import { printNote, stderr, STDIN, stdout } from "./streams.ts";
import { escapeCiCommands, escapeControls } from "./terminal.ts";
import { writing } from "./write-file.ts";

interface FixOptions extends CheckOptions {
  readonly dryRun?: boolean;
}

export function addFixCommand(root: Command): void {
  const command = root
    .command("fix")
    .summary("apply the safe quick fixes; with deployed state, also move the settings that a new chart has moved")
    .description(
      "Apply the safe quick fixes; with deployed state, also move the settings that a new chart has moved. It " +
        "mends quotes, and a misspelt or misplaced key with one candidate. A fix is kept only if a new check " +
        "confirms it. Comments, layout and encoding stay. Files that are encrypted or outside the working " +
        "directory are left alone. The exit status is that of check afterwards.",
    )
    .option("--dry-run", "print the fixes, and write no file");
  addCheckOptions(command)
    .argument("[paths...]", "files or folders (default: .)")
    .action(async (paths: string[], options: FixOptions) => {
      if ([...paths, ...valuesFiles(options)].includes(STDIN))
        throw new UserError("fix edits files, so it cannot read standard input.");
      const workspace = await openWorkspace(paths, options, { isForOneRun: false });
      try {
        process.exitCode = await runFix(workspace, paths, options);
      } finally {
        workspace.dispose();
      }
    });
}

/** The file's bytes, or why it must not be rewritten. */
function editableBytes(workspace: Workspace, file: string): Uint8Array | string {
  if (!isConfinedTo(workspace.root, file)) return "it is outside this folder";
  if (isWithin(realPath(cacheFolder()), realPath(file))) return "it is in the cache";
  const bytes = contentOf(disk.readBytes(file));
  if (!bytes || !encodeLike(bytes, workspace.parsed(file)?.text ?? "").equals(bytes))
    return "it is not valid UTF-8 or UTF-16";
  try {
    accessSync(file, constants.W_OK);
    return bytes;
  } catch {
    return "it is read-only";
  }
}

async function runFix(workspace: Workspace, paths: string[], options: FixOptions): Promise<number> {
  const { fixInMemory } = await import("../workspace/fix.ts");
  const subject = subjectOf(workspace, paths, options);
  const asked = new Set(subject.files);
  const originals = new Map<string, Uint8Array | string>();
  const mayEdit = (file: string) =>
    asked.has(file) && typeof remember(originals, file, () => editableBytes(workspace, file)) !== "string";
  const { applied, report } = await fixInMemory(workspace, () => withProgress(workspace.jobs, subject.check), mayEdit);

  const byFile = groupBy(applied, ({ diagnostic }) => diagnostic.location.file);
  const log = options.format === "text" ? stdout : stderr;
  for (const [file, original] of originals) {
    const [name, fixes] = [workspace.nameOf(file), byFile.get(file)];
    if (typeof original === "string") printNote(`Left ${name} as it is: ${original}.`);
    else if (fixes && !options.dryRun) save(file, name, original, workspace.parsed(file)?.text ?? "");
    for (const { diagnostic, title } of fixes ?? []) {
      const { location, path, code } = diagnostic;
      const line = `${name}:${location.range.start.line + 1}: ${formatPath(path)}: ${title} [${code}]`;
      log.write(escapeCiCommands(`${escapeControls(line)}\n`));
    }
  }
  const { errors, warnings } = summarise(report);
  const done =
    applied.length === 0
      ? "No safe fix to make"
      : `${options.dryRun ? "Would make" : "Made"} ${count(applied.length, "fix", "fixes")} in ${count(byFile.size, "file")}`;
  const advice =
    errors + warnings > 0 && options.format === "text" ? ' Run "check" with the same arguments to see them.' : "";
  log.write(`${done}. Left: ${count(errors, "error")}, ${count(warnings, "warning")}.${advice}\n`);
  if (options.format !== "text") printReport(report, workspace, options, { name: "check" });
  else if (options.verbose) printVerbose(report, workspace);
  return hasFailingFindings(report, workspace.scope) ? 1 : 0;
}

function save(file: string, name: string, original: Uint8Array, text: string): void {
  const current = contentOf(disk.readBytes(file));
  if (!current || Buffer.compare(current, original) !== 0)
    throw new UserError(`${name} changed while it was checked. Run fix again.`);
  writing(name, () => writeAtomically(file, encodeLike(original, text)));
}
