import { statSync, writeFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Target } from "../../deploy/target.ts";
import { cacheFolder } from "../../io/cache.ts";
import { writeAtomically } from "../../io/disk.ts";
import { displayPath, isWithin } from "../../model/file-paths.ts";
import { startOf } from "../../model/location.ts";
import type { Report } from "../../report/report.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { CheckOptions } from "../options.ts";
import { stdout } from "../streams.ts";
import { escapeCiCommands } from "../terminal.ts";
import { refuseOverwritingInput, writing } from "../write-file.ts";
import { type CommandRun, type OutputContext, outputContext } from "./context.ts";
import { githubFormat } from "./github.ts";
import { gitlabFormat } from "./gitlab.ts";
import { jsonFormat } from "./json.ts";
import { junitFormat } from "./junit.ts";
import { markdownFormat } from "./markdown.ts";
import { sarifFormat } from "./sarif.ts";
import { statusFormat, withHealthFindings } from "./status.ts";
import { textFormat } from "./text.ts";
import { printVerbose } from "./verbose.ts";

const CI_FORMATS = {
  sarif: sarifFormat,
  junit: junitFormat,
  github: githubFormat,
  gitlab: gitlabFormat,
  markdown: markdownFormat,
};

/** Prints the chosen format; or writes it to `--output`, and prints text. */
export function printReport(report: Report, workspace: Workspace, options: CheckOptions, command: CommandRun): void {
  const run = { ...command, isFull: options.full, failOn: workspace.scope.settings.failOn };
  const { format, output = "-" } = options;
  const asText = run.name === "status" ? statusFormat : textFormat;
  const render = (name: CheckOptions["format"], context: OutputContext) => {
    if (name === "text") return escapeCiCommands(asText(report, context, run));
    if (name === "json") return jsonFormat(report, context, run);
    const shown = run.name === "status" ? withHealthFindings(report, run) : report;
    return CI_FORMATS[name](withoutLocalPaths(outOfTheCache(shown), workspace.root), outputContext(workspace), run);
  };
  if (options.verbose) printVerbose(report, workspace);
  // The files are written first, so that a closed pipe cannot prevent that.
  for (const also of options.report ?? []) save(also.file, render(also.format, outputContext(workspace)), "--report");
  if (output !== "-") save(output, render(format, outputContext(workspace)));
  stdout.write(render(output === "-" ? format : "text", outputContext(workspace, stdout)));
}

/** Patterns that recognise an earlier report, in each format. */
const REPORT_MARKS = [
  /^\{\s*"diagnostics": \[/,
  /^\{[^[]*"runs": \[\s*\{\s*"tool": \{\s*"driver": \{\s*"name": "driftlens"/,
  /^<\?xml .*\s*<testsuites name="driftlens /,
  /^\[(?:\]\n$|\s*\{\s*"description": .*\s*"check_name": )/,
  /^<!-- driftlens /,
  // The text and github formats have a summary among their last lines.
  /^(?:[\d,]+ resources? in [\d,]+ files?: [\d,]+ error|Checked [\d,]+ of |Nothing (?:was checked:|to check has)|Shard \d+\/\d+ has|In \S.*: (?:\d+ \w|nothing to)).*\.\n(?:[A-Z].*\.\n){0,3}(?![^])/m,
];

function save(output: string, text: string, flag = "--output"): void {
  refuseOverwritingInput(flag, output, (old) => REPORT_MARKS.some((mark) => mark.test(old)));
  const path = resolve(output);
  writing(output, () => {
    // A pipe or a device is written to, not replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
    else writeAtomically(path, text);
  });
}

/** Moves each finding in a downloaded chart to the release that uses it, since CI can annotate only the repository. */
function outOfTheCache(report: Report): Report {
  const cache = cacheFolder();
  const diagnostics = report.diagnostics.map((diagnostic) => {
    const { file, range } = diagnostic.location;
    if (!isWithin(cache, file)) return diagnostic;
    const holds = (target: Target) => target.package && isWithin(target.package().folder, file);
    const starts = [
      ...(report.sources?.targets.filter(holds) ?? []).map(({ start }) => start),
      report.resources[0]?.start(),
    ];
    const location = starts.find((start) => start && !isWithin(cache, start.file)) ?? startOf(report.files[0] ?? ".");
    const name = relative(cache, file)
      .replaceAll(sep, "/")
      .replace(/^.*?\.tgz\//, "");
    return {
      ...diagnostic,
      location,
      message: `${diagnostic.message} (In the download, at ${name}:${range.start.line + 1}.)`,
    };
  });
  return { ...report, diagnostics };
}

/** Strips this machine's folders, which other programs' errors and our own stack frames may name. */
function withoutLocalPaths(report: Report, root: string): Report {
  const folders = [__dirname, root].map((folder) => (folder + sep).replace(/[^\w/]/g, "\\$&"));
  // What follows a double quote is one of the user's values, such as a mount path.
  const pattern = new RegExp(`(?<![\\w"./-])(?:${folders.join("|")})`, "g");
  const shorten = (text: string) => text.replace(pattern, "");
  const { diagnostics, resources, state } = report;
  return {
    ...report,
    diagnostics: diagnostics.map((each) => ({ ...each, message: shorten(each.message) })),
    resources: resources.map((resource) => {
      const { comparison } = resource;
      return { ...resource, comparison: comparison && { ...comparison, caveats: comparison.caveats.map(shorten) } };
    }),
    state: state && { ...state, name: displayPath(root, shorten(state.name)) },
  };
}
