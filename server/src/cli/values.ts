import { type Command, InvalidArgumentError, Option } from "commander";
import { parseOrFail } from "../deploy/scope.ts";
import type { PlacedFinding } from "../model/finding.ts";
import { toJson } from "../model/json.ts";
import { formatPath, parsePath, type Path } from "../model/path.ts";
import { valueAt, type ValueMap } from "../model/value.ts";
import { reportOf } from "../report/report.ts";
import { UserError } from "../runtime/user-error.ts";
import { toYaml } from "../syntax/print.ts";
import { invalidChart } from "../tools/helm/chart/chart.ts";
import { chartAt } from "../tools/helm/create-target.ts";
import { fileLayer } from "../tools/helm/values/file-layer.ts";
import type { Resolution } from "../tools/helm/values/resolution.ts";
import { resolveValues } from "../tools/helm/values/resolve.ts";
import type { Setter } from "../tools/helm/values/setters.ts";
import { Workspace } from "../workspace/workspace.ts";
import { chartInputs, valuesFiles } from "./chart-inputs.ts";
import { addValuesOptions, type ValuesOptions } from "./options.ts";
import { type OutputContext, outputContext } from "./output/context.ts";
import { diagnosticText } from "./output/diagnostic-text.ts";
import { readStdin, stderr, STDIN, stdout } from "./streams.ts";

interface Options extends ValuesOptions {
  readonly format: "yaml" | "text" | "json";
  readonly explain?: Path;
}

function pathArgument(text: string): Path {
  const path = parsePath(text);
  if (!path?.length) throw new InvalidArgumentError('Write it like image.tag, ports[0] or labels["a.b/c"].');
  return path;
}

/** As `toJson`, but with the sign of -0, which Helm keeps. */
function valuesJson(values: ValueMap): string {
  const mark = `number-${Math.random()}:`;
  const marked = (_key: string, value: unknown) => {
    return Object.is(value, -0) ? `${mark}-0` : typeof value === "bigint" ? `${mark}${value}` : value;
  };
  return JSON.stringify(values, marked, 2).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

function setterText({ path, value, location, isAbove, won }: Setter, asked: Path, context: OutputContext): string {
  const place = `${context.nameOf(location.file)}:${location.range.start.line + 1}`;
  const written = isAbove || formatPath(path) !== formatPath(asked) ? `${formatPath(path)}: ` : "";
  const line = `${won ? "*" : " "} ${place}  ${written}${toJson(value)}`;
  return context.paint(line, won ? "bold" : undefined);
}

function explanation(
  { values, settersOf }: Resolution,
  path: Path,
  format: Options["format"],
  context: OutputContext,
): string {
  const value = valueAt(values, path);
  const setters = settersOf(path);
  if (format === "json") {
    const layers = setters.map(({ location: { file, range }, path: written, value: given, won }) => {
      return { file: context.nameOf(file), range, path: formatPath(written), value: given, won };
    });
    return `${toJson({ path: formatPath(path), value, layers }, 2)}\n`;
  }
  const outcome = value === undefined ? `${formatPath(path)} is not set.` : `${formatPath(path)}: ${toJson(value)}`;
  const lines = setters.map((setter) => setterText(setter, path, context));
  const legend = setters.length === 0 ? "No layer sets it." : "Set by, weakest first (* decides):";
  return `${[context.paint(outcome), context.paint(legend, "dim"), ...lines].join("\n")}\n`;
}

/** Prints the problems, and says whether Helm would refuse for any of them. */
function printProblems(problems: readonly PlacedFinding[], workspace: Workspace): boolean {
  const { diagnostics, mask } = reportOf([], [{ findings: problems, resources: [] }], { showSecrets: true });
  const context = outputContext(workspace, stderr);
  stderr.write(diagnostics.map((diagnostic) => `${diagnosticText(diagnostic, context, mask).join("\n")}\n`).join("\n"));
  return diagnostics.some(({ severity }) => severity === "error");
}

async function runValues(chartPath: string, options: Options): Promise<number> {
  const { helm, explain, format } = options;
  // `values` reads only the user's own files, and prints them in the clear as `helm template` would.
  const workspace = new Workspace({ root: process.cwd(), settings: { helm, showSecrets: true }, isForOneRun: true });
  if (valuesFiles(options).includes(STDIN)) workspace.setOpenText(STDIN, await readStdin());
  const { scope } = workspace;
  const inputs = chartInputs(scope, chartPath, [], options);
  const load = chartAt(scope.files, inputs.chart, scope.helm());
  if (load.kind === "refused") return Number(printProblems(load.problems, workspace));

  const { chart } = load;
  const files = inputs.files.map((file) => fileLayer(parseOrFail(scope, file), scope.helm()));
  const resolution = resolveValues(chart, { ...inputs, files }, scope.helm());
  const ofLibrary = "Helm does not install a library chart. Name a chart that uses it.";
  const notInstallable = chart.isLibrary ? [invalidChart(ofLibrary, chart.origin(["type"], "value"))] : [];
  const isRefused = printProblems([...notInstallable, ...resolution.problems], workspace);
  // `--explain` prints even for refused values, since it shows where they came from.
  if (explain) stdout.write(explanation(resolution, explain, format, outputContext(workspace, stdout)));
  else if (!isRefused && format === "json") stdout.write(`${valuesJson(resolution.values)}\n`);
  else if (!isRefused) stdout.write(toYaml(resolution.values, { sortKeys: true }));
  return Number(isRefused);
}

export function addValuesCommand(root: Command): void {
  const command = root
    .command("values")
    .summary("print the values that a chart's templates would see")
    .description(
      "Print the values that a chart's templates would see. Secrets are printed in the clear. The exit status " +
        "is 1 where Helm would refuse the chart or the values.",
    )
    .argument("<chart>", "a chart's folder or .tgz")
    .allowExcessArguments()
    .option(
      "--explain <path>",
      "list the layers that set a path such as ports[0].name, and which won; in JSON, {path, value, layers}",
      pathArgument,
    )
    .addOption(new Option("--format <format>", "what to print").choices(["yaml", "text", "json"]).default("yaml"));
  addValuesOptions(command).action(async (chart: string, options: Options) => {
    // Beside `--chart`, `check` takes values files as paths, so users try that here too.
    const [, another] = command.args;
    if (another !== undefined) throw new UserError(`"values" takes one chart. For a values file, write -f ${another}.`);
    process.exitCode = await runValues(chart, options);
  });
}
