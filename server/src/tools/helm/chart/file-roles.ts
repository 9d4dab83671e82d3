import { basename, dirname, join, relative, sep } from "node:path";
import { type Files, NOTHING } from "../../../deploy/files.ts";
import { contentOf, entriesIn } from "../../../model/file-tree.ts";
import { matchesGlob } from "../../../model/glob.ts";
import { forEachNode } from "../../../model/nodes.ts";
import { actionsIn, stringsIn } from "../templates/actions.ts";

/**
 * - `defaults`: the chart's own values.yaml. `layer`: another values file, such as values-prod.yaml.
 * - `test`: a layer in ci/, which is deployed nowhere. `definition`: Chart.yaml or the values schema.
 */
type ChartRole = "template" | "defaults" | "layer" | "test" | "definition" | "crd" | "other";

interface PlaceInChart {
  readonly chart: string;
  readonly role: ChartRole;
}

const LAYER_NAME = /(?:^|[-_.])values(?:[-_.].*)?\.ya?ml$/i;
const LAYER_FOLDER = /^(?:values|env|envs|environments)$/;

/** The nearest chart that holds `file`, and what the file is to it, going by Helm's conventions. */
export function placeInChart(files: Files, file: string): PlaceInChart | undefined {
  const chart = files.ask(nearestChart, dirname(file));
  if (chart === undefined) return undefined;
  const steps = relative(chart, file).split(sep);
  const role = roleOf(steps);
  if (role === "layer" && files.ask(filesReadBy, chart).some((glob) => matchesGlob(glob, steps.join("/"))))
    return { chart, role: "other" };
  return { chart: role === "defaults" || role === "definition" ? outermost(files, chart) : chart, role };
}

function nearestChart(files: Files, folder: string): string | undefined {
  if (files.kindOf(join(folder, "Chart.yaml")) === "file") return folder;
  return dirname(folder) === folder ? undefined : files.ask(nearestChart, dirname(folder));
}

/** A subchart is deployed as a part of the chart in whose charts/ it lies. */
function outermost(files: Files, chart: string): string {
  const parent = files.ask(nearestChart, dirname(chart));
  return parent !== undefined && join(parent, "charts") === dirname(chart) ? outermost(files, parent) : chart;
}

function roleOf([top = "", ...rest]: readonly string[]): ChartRole {
  if (rest.length === 0) {
    if (top === "values.yaml") return "defaults";
    if (["Chart.yaml", "requirements.yaml", "values.schema.json"].includes(top)) return "definition";
    return LAYER_NAME.test(top) ? "layer" : "other";
  }
  if (top === "templates") return "template";
  if (top === "crds") return "crd";
  if (top === "ci" && LAYER_NAME.test(basename(rest.join("/")))) return "test";
  return LAYER_FOLDER.test(top) ? "layer" : "other";
}

/** The strings in those of a chart's templates that use `.Files`. Undefined if none does. */
function stringsBesideFiles(files: Files, chart: string): readonly string[] | undefined {
  const textsUnder = (folder: string): string[] =>
    entriesIn(files, folder).flatMap(({ name, kind, isLink }) => {
      const path = join(folder, name);
      return kind === "folder" ? (isLink ? [] : textsUnder(path)) : (contentOf(files.readText(path)) ?? []);
    });
  const readers = textsUnder(join(chart, "templates")).filter((text) => text.includes(".Files"));
  return readers.length === 0 ? undefined : readers.flatMap(actionsIn).flatMap(({ code }) => stringsIn(code));
}

/** The names and patterns of the files that a chart's templates may read through `.Files`. */
function filesReadBy(files: Files, chart: string): readonly string[] {
  const names = files.ask(stringsBesideFiles, chart)?.slice();
  if (!names) return NOTHING;
  // A template may also take the name from the defaults.
  forEachNode(contentOf(files.parse(join(chart, "values.yaml")))?.documents[0]?.value ?? null, (node) => {
    if (typeof node === "string" && /^[\w./-]+\.ya?ml$/.test(node)) names.push(node);
  });
  // A pattern with nothing but an extension says too little to take a layer away.
  return names
    .map((name) => name.replace(/%[svd]|\*+/g, "*"))
    .filter((glob) => /\w/.test(glob.replace(/\.ya?ml$/, "")));
}
