import { basename, join, relative, sep } from "node:path";
import { foldersAbove } from "../sources/walk.ts";
import type { Files } from "./files.ts";

/**
 * - `defaults`: the chart's own values.yaml. `layer`: another values file, such as values-prod.yaml.
 * - `test`: a layer in ci/, which is deployed nowhere. `definition`: Chart.yaml or the values schema.
 */
export type ChartRole = "template" | "defaults" | "layer" | "test" | "definition" | "crd" | "other";

export interface PlaceInChart {
  readonly chart: string;
  readonly role: ChartRole;
}

const LAYER_NAME = /(?:^|[-_.])values(?:[-_.].*)?\.ya?ml$/i;
const LAYER_FOLDER = /^(?:values|env|envs|environments)$/;

/** The nearest chart that holds `file`, and what the file is to it, going by Helm's conventions. */
export function placeInChart(files: Files, file: string): PlaceInChart | undefined {
  for (const chart of foldersAbove(file)) {
    if (files.ask(isChartFolder, chart)) return { chart, role: roleOf(relative(chart, file).split(sep)) };
  }
  return undefined;
}

function isChartFolder(files: Files, folder: string): boolean {
  return files.kindOf(join(folder, "Chart.yaml")) === "file";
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
