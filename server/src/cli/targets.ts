import { relative } from "node:path";
import { type Command, Option } from "commander";
import { identityOfReport, isRelease, type ResourceReport } from "../deploy/analysis.ts";
import { cacheFolder } from "../io/cache.ts";
import { isWithin } from "../model/file-paths.ts";
import { titleOfIdentity } from "../model/identity.ts";
import { toJson } from "../model/json.ts";
import { count } from "../model/wording.ts";
import type { Report } from "../report/report.ts";
import { groupBy } from "../runtime/collections.ts";
import { deploysAnything } from "../workspace/file-roles.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkAfterFetching } from "./fetch.ts";
import { openWorkspace, requireReadableConfig, subjectOf } from "./open-workspace.ts";
import { addCheckOptions, type CheckOptions } from "./options.ts";
import { printVerbose } from "./output/verbose.ts";
import { stdout } from "./streams.ts";
import { escapeCiCommands, escapeControlsInJson, type Paint, paintFor } from "./terminal.ts";

export function addTargetsCommand(root: Command): void {
  const command = root
    .command("targets")
    .description("list what deploys these files, each target under the one that deploys it")
    .argument("[paths...]", "files or folders (default: .)")
    .option("--full", "also list each target's resources")
    .option("--fetch", "first download the charts and sources that are missing");
  addCheckOptions(command, new Option("--format <format>", "what to print").choices(["text", "json"])).action(
    runTargets,
  );
}

async function runTargets(paths: string[], options: CheckOptions): Promise<void> {
  const workspace = await openWorkspace(paths, options);
  requireReadableConfig(workspace);
  const report = await checkAfterFetching(workspace, subjectOf(workspace, paths, options), options);
  if (options.verbose) printVerbose(report, workspace);
  const targets = listingOf(report, workspace);
  if (options.format === "json") stdout.write(`${escapeControlsInJson(toJson({ targets }, 2))}\n`);
  else stdout.write(escapeCiCommands(treeOf(targets, options.full === true, paintFor(stdout))));
}

type Listed = ReturnType<typeof listingOf>[number];

export function listingOf({ sources, resources, diagnostics }: Report, workspace: Workspace) {
  const isDeployed = (resource: ResourceReport) => !isRelease(resource) && resource.comparison?.state !== "removed";
  const byTarget = groupBy(resources.filter(isDeployed), ({ target }) => target);
  // The report's messages are masked, unlike the targets' own.
  const notices = groupBy(
    diagnostics.filter(({ code }) => NOT_FOLLOWED.has(code)),
    ({ location }) => toJson(location),
  );
  const nameOf = (path: string) =>
    isWithin(cacheFolder(), path) ? `(fetched) ${relative(cacheFolder(), path)}` : workspace.nameOf(path);
  return (sources?.targets ?? []).filter(deploysAnything).map((target) => {
    const { name, holder, start, namespace, folder, destinations } = target;
    const chart = target.package?.();
    const declared = target.declaration ? start : undefined;
    const places = [...target.problems.map(({ location }) => location), ...(chart && start ? [start] : [])];
    const [notice] = places.flatMap((place) => notices.get(toJson(place)) ?? []);
    return {
      name,
      deployedBy: holder?.name,
      declaredAt: declared && `${nameOf(declared.file)}:${declared.range.start.line + 1}`,
      namespace,
      clusters: destinations,
      folder: folder === undefined ? undefined : nameOf(folder),
      chart: chart && nameOf(chart.folder),
      values: chart && [...new Set(chart.valuesFiles.map(nameOf))],
      resources: (byTarget.get(name) ?? []).map(({ apiVersion, kind, namespace, name }) => ({
        apiVersion,
        kind,
        namespace,
        name,
      })),
      isPartial: target.resources.some((each) => target.focus?.(each) === false) || undefined,
      unknown: notice?.message ?? target.uncertainty,
    };
  });
}

const NOT_FOLLOWED: ReadonlySet<string> = new Set(["unchecked-source", "not-rendered", "build-failure"]);

/** Each target stands under the one that deploys its declaration. */
export function treeOf(targets: readonly Listed[], isFull: boolean, paint: Paint): string {
  const names = new Set(targets.map(({ name }) => name));
  const children = groupBy(targets, ({ name, deployedBy = "" }) =>
    deployedBy !== name && names.has(deployedBy) ? deployedBy : "",
  );
  const lines: string[] = [];
  const left = new Set(targets);
  const write = (target: Listed, indent: string): void => {
    if (!left.delete(target)) return;
    const { name, deployedBy, declaredAt, folder, chart, values = [], resources, unknown } = target;
    const facts = [
      declaredAt && !name.includes(declaredAt.replace(/:\d+$/, "")) && `declared at ${declaredAt}`,
      target.isPartial && "only those from these files",
      indent === "" && deployedBy && `deployed by ${deployedBy}`,
      chart ? `chart ${chart}` : folder !== undefined && folder !== name && `folder ${folder}`,
      values.length > 0 && `values from ${values.join(", ")}`,
    ].filter(Boolean);
    const amount = unknown && resources.length === 0 ? "unknown" : count(resources.length, "resource");
    lines.push(
      `${indent}${paint(name, "bold")}: ${amount}${facts.length > 0 ? paint(` (${facts.join("; ")})`, "dim") : ""}`,
    );
    if (unknown) lines.push(`${indent}  ${paint(`? ${unknown}`, "yellow")}`);
    for (const each of isFull ? resources : [])
      lines.push(`${indent}  ${paint(`- ${titleOfIdentity(identityOfReport(each))}`)}`);
    for (const child of children.get(name) ?? []) write(child, `${indent}  `);
  };
  // Targets that deploy each other in a circle have no root, and come last.
  for (const target of [...(children.get("") ?? []), ...targets]) write(target, "");
  return `${[...lines, ...(lines.length > 0 ? [""] : []), `${count(targets.length, "target")}.`].join("\n")}\n`;
}
