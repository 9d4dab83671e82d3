import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Settings } from "../deploy/settings.ts";
import { dnsLabel, dnsSubdomain } from "../kubernetes/kinds/text-formats.ts";
import { isGoTime } from "../kubernetes/schema/formats/time.ts";
import { NEWEST_MINOR, parseKubernetesVersion, USABLE_VERSION } from "../kubernetes/versions/supported.ts";
import { UserError } from "../runtime/user-error.ts";
import type { KubeconformOptions } from "./kubeconform.ts";

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export interface ValuesOptions {
  readonly values?: string[];
  readonly set?: string[];
  readonly setString?: string[];
  readonly setJson?: string[];
  readonly setLiteral?: string[];
  readonly setFile?: string[];
  readonly skipSchemaValidation?: boolean;
  readonly helm?: 3 | 4;
}

function helmMajor(version: string): 3 | 4 {
  const major = /^v?([34])(?:\.\d+){0,2}$/.exec(version)?.[1];
  if (!major) throw new InvalidArgumentError("Use 3 or 4.");
  return major === "3" ? 3 : 4;
}

function kubernetesMinor(version: string): number {
  const minor = parseKubernetesVersion(version);
  if (minor === undefined) throw new InvalidArgumentError(`It must be ${USABLE_VERSION}.`);
  return minor;
}

function time(text: string): Date {
  const date = new Date(text);
  if (isGoTime(text) && !Number.isNaN(date.getTime())) return date;
  throw new InvalidArgumentError("Write it as RFC 3339 does: 2026-03-04T12:00:00Z.");
}

function namespace(name: string): string {
  if (dnsLabel(name) === undefined) return name;
  throw new InvalidArgumentError(
    'A namespace has up to 63 lower-case letters, digits and "-", and no "-" at its ends.',
  );
}

function releaseName(name: string): string {
  if (name.length <= 53 && dnsSubdomain(name) === undefined) return name;
  throw new InvalidArgumentError('Helm takes up to 53 lower-case letters, digits, "-" and "." for a release\'s name.');
}

function fieldManager(name: string): string {
  if (Buffer.byteLength(name) <= 128 && !/\p{C}/u.test(name)) return name;
  throw new InvalidArgumentError("The API server takes up to 128 bytes of printable characters.");
}

function valuesList(list: string, earlier?: readonly string[]): string[] {
  if (list.includes(",") && list.split(",").includes("")) throw new InvalidArgumentError("One of its names is empty.");
  return collect(list, earlier);
}

/** An unset shell variable leaves an empty value, which must not quietly mean the default or the working directory. */
export function refuseEmptyValues(command: Command): void {
  // Helm takes an empty `--set` for no assignment, so it means the same here.
  for (const option of command.options.filter(({ required, long }) => required && !long?.startsWith("--set"))) {
    command.on(`option:${option.name()}`, (value: string) => {
      if (value.trim() === "") throw new UserError(`${option.long} is empty. Give it a value, or leave it out.`);
    });
  }
  command.hook("preAction", () => {
    if (command.args.includes("")) throw new UserError("An argument is empty. Give it a value, or leave it out.");
  });
}

/** Helm's own flags for values. */
export function addValuesOptions(command: Command): Command {
  return command
    .optionsGroup("Helm values:")
    .option("-f, --values <file>", "a values file, several with commas, or -; later ones win (repeatable)", valuesList)
    .option("--set <key=value>", "as Helm's (repeatable)", collect)
    .option("--set-string <key=value>", "as Helm's (repeatable)", collect)
    .option("--set-json <key=json>", "as Helm's (repeatable)", collect)
    .option("--set-literal <key=value>", "as Helm's (repeatable)", collect)
    .option("--set-file <key=file>", "as Helm's (repeatable)", collect)
    .option("--skip-schema-validation", "do not check values.schema.json")
    .option("--helm <version>", "whose merge rules, 3 or 4 (default: the installed Helm's, else 4)", helmMajor);
}

const FORMATS = ["text", "json", "sarif", "junit", "github", "gitlab", "markdown"] as const;

/** Refuses a format's name, because in kubeconform and kubectl `--output` is the format. */
function outputFile(file: string): string {
  if (!FORMATS.some((format) => format === file)) return file;
  throw new InvalidArgumentError(`It names a file. Use --format ${file}, or ./${file} for a file of that name.`);
}

interface ReportFile {
  readonly format: (typeof FORMATS)[number];
  readonly file: string;
}

function reportFile(text: string, earlier: readonly ReportFile[] = []): ReportFile[] {
  const format = FORMATS.find((each) => text.startsWith(`${each}=`) && text !== `${each}=`);
  if (!format) throw new InvalidArgumentError(`Write FORMAT=FILE, with one of ${FORMATS.join(", ")}.`);
  const file = text.slice(format.length + 1);
  if (file === "-") throw new InvalidArgumentError(`It names a file. To print the report, use --format ${format}.`);
  return [...earlier, { format, file }];
}

export function addOutputOption(command: Command): Command {
  return command
    .option(
      "-o, --output <file>",
      "write --format to this file, and print text; a file that the run read is refused",
      outputFile,
    )
    .option("--report <format=file>", "also write this format to this file (repeatable)", reportFile)
    .hook("preAction", () => {
      const { output = [], report = [] } = command.opts<CheckOptions>();
      const files = [output, report.map(({ file }) => file)].flat();
      const twice = files.find((file, i) => files.slice(0, i).some((other) => resolve(other) === resolve(file)));
      if (twice) throw new UserError(`Two reports would be written to ${twice}. Give each a file of its own.`);
    });
}

/** The flags that are settings of the same name. */
type SettingFlags = Omit<Settings, "schemas" | "kubernetesMinor" | "schemaLocations" | "kinds" | "writesBaseline">;

export interface CheckOptions extends ValuesOptions, KubeconformOptions, SettingFlags {
  readonly schema?: string[];
  /** The minor version. */
  readonly kubernetesVersion?: number;
  readonly writeBaseline?: boolean;
  readonly allowUnknown?: boolean;
  readonly fetch?: boolean;
  readonly fetchHostsFrom?: string;
  readonly chart?: string;
  readonly format: (typeof FORMATS)[number];
  readonly output?: string;
  readonly report?: readonly ReportFile[];
  readonly full?: boolean;
  readonly verbose?: boolean;
}

export function addCheckOptions(
  command: Command,
  format = new Option("--format <format>", "what to print").choices(FORMATS),
): Command {
  command
    .option("--schema <path>", "CRDs, as a file or folder (repeatable)", collect)
    .option("--state <source>", "deployed state: a file, a folder or git:REF (repeatable)", collect)
    .option("--context <name>", "deployed state and schemas from this kubeconfig context's cluster")
    .option("--kubeconfig <file>", "the same, from this file (default context: its current one)")
    .option("--environment <name>", "compare only this environment, of .driftlens.yaml or of a helmfile")
    .option(
      "--kubernetes-version <version>",
      `the server to check against (default: the cluster's, else 1.${NEWEST_MINOR})`,
      kubernetesMinor,
    )
    .option("-n, --namespace <name>", "for manifests that name none (default: the context's, else default)", namespace)
    .addOption(
      new Option("--apply <mode>", "how manifests are applied (default: inferred)").choices(["client", "server"]),
    )
    .option("--field-manager <name>", "as whom they are applied (default: inferred)", fieldManager)
    .option("--now <time>", "the clock for health, RFC 3339 (default: a cluster's is real, a file's its own)", time)
    .option("--allow-remote-bases", "let Kustomize download the bases that kustomizations name by URL")
    .option("--run-helmfile", "render templated helmfiles with helmfile, which can run any program")
    .option("--no-cache", "run Helm and Kustomize even where their output is kept, and keep none")
    .option("--verbose", "say on standard error what each file is, its target and schema, and what is run")
    .option("--show-secrets", "print secret values in the clear")
    .addOption(format.default("text"))
    .optionsGroup("Helm values:")
    .option("--chart <folder>", "the paths are values files, in order, for this chart")
    .option("--release <name>", "the deployed release (default: the only one with this chart)", releaseName);
  return addValuesOptions(command);
}
