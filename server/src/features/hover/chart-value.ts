import { isAbsolute, relative } from "node:path";
import type { Location } from "../../model/location.ts";
import { HIDDEN } from "../../model/message.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { isMap, type Value, valueAt } from "../../model/value.ts";
import { count, enumerate } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import type { Chart } from "../../tools/helm/chart/chart.ts";
import type { Setter } from "../../tools/helm/values/setters.ts";
import { markdownCode, markdownText } from "../escape.ts";
import { chartsOf, readersOf } from "../navigation/value-at-cursor.ts";
import { type OpenFile, resolutionOf, secretValuesIn, type ValueInTarget, type WorkspaceFiles } from "../open-file.ts";
import { commentOn } from "../values-comments.ts";
import { byEnvironment, plainTextAsMarkdown, valueText } from "./markdown.ts";

const MAX_VALUES = 6;
const MAX_TEMPLATES = 6;

/** Describes a chart value: its effective value, the layer that sets it, its comment and the templates that read it. */
export function describeValue(
  { report, chart }: OpenFile,
  workspace: WorkspaceFiles,
  uses: readonly ValueInTarget[],
): string | undefined {
  const [first] = uses;
  if (!first) return undefined;
  const outcomes = byEnvironment(
    uses.map((use) => [use.target.name, describeEffectiveValue(use, workspace, report)]),
    report,
  );
  // A template's hover does not know the releases that override its values.
  const title = chart ? "Default" : "Effective value";
  const templates = new Set(
    uses.flatMap((use) => readersOf(use).map((reader) => placeName(reader, use.target.chart, workspace))),
  );
  return [
    `**${markdownText(formatPath(first.path))}**`,
    plainTextAsMarkdown(commentFor(first)),
    ...outcomes.slice(0, MAX_VALUES).map(([where, text]) => `${title}${where}: ${text}`),
    outcomes.length > MAX_VALUES ? `… and ${count(outcomes.length - MAX_VALUES, "more outcome")}` : "",
    templates.size > 0 ? `Read by ${enumerate([...templates].map(markdownCode), "and", MAX_TEMPLATES)}` : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeEffectiveValue({ target, path }: ValueInTarget, workspace: WorkspaceFiles, report: Report): string {
  const isCopied = secretValuesIn(report, target);
  const { values, settersOf } = resolutionOf(target);
  const show = (value: Value | undefined, root: Value = values, own: Path = path) => {
    if (isMap(value)) return `a map of ${count(Object.keys(value).length, "key")}`;
    const { mask } = report;
    const isSecret = value !== undefined && (mask.hides(values, path, value, isCopied) || mask.hides(root, own, value));
    return isSecret ? HIDDEN : valueText(value);
  };
  const source = ({ location }: Setter) =>
    markdownCode(`${placeName(location, target.chart, workspace, true)}:${location.range.start.line + 1}`);
  const outcome = valueAt(values, path);
  const setters = settersOf(path);
  const winner = setters.find(({ won }) => won);
  const others = setters
    .filter((setter) => setter !== winner)
    .reverse()
    .map((setter) => {
      const verb = isMap(outcome) && isMap(setter.value) ? "merged with" : "overrides";
      return `\n- ${verb} ${show(setter.value, setter.layer.values, setter.path)} from ${source(setter)}`;
    });
  const from = winner ? `, ${outcome === undefined ? "removed by" : "from"} ${source(winner)}` : "";
  return `${show(outcome, winner?.layer.values, winner?.path)}${from}${others.join("")}`;
}

/** A template, or a layer inside an archive, is named by its path in the chart. */
function placeName({ file }: Location, chart: Chart, workspace: WorkspaceFiles, isLayer = false): string {
  const inChart = isAbsolute(file) ? relative(chart.folder, file).replaceAll("\\", "/") : "..";
  if (inChart.startsWith("..") || (isLayer && !chart.isPacked)) return workspace.nameOf(file);
  return isLayer ? `${chart.name}-${chart.version}/${inChart}` : inChart;
}

/** The value's comment in values.yaml. A parent chart's comment is preferred to its subchart's. */
function commentFor({ target, path }: ValueInTarget): string {
  const { root, settersOf } = resolutionOf(target);
  const setters = settersOf(path).filter(({ isAbove }) => !isAbove);
  for (const { chart } of chartsOf(root)) {
    const setter = setters.find(({ layer }) => layer === chart.defaults);
    const comment = setter && commentOn(chart, setter.path);
    if (comment) return comment;
  }
  return "";
}
