import { isAbsolute, join } from "node:path";
import type { Files, Query } from "../../deploy/files.ts";
import { parseOrFail, type Scope } from "../../deploy/scope.ts";
import { type Target, type Unfollowed, unfollowedTarget } from "../../deploy/target.ts";
import type { RemoteChart } from "../../model/download.ts";
import { displayPath } from "../../model/file-paths.ts";
import { findingAt } from "../../model/finding.ts";
import { startOf } from "../../model/location.ts";
import { type ChartTarget, isChartTarget } from "./chart-target.ts";
import type { Chart, HelmMajor } from "./chart/chart.ts";
import { placeInChart } from "./chart/file-roles.ts";
import { type ChartLoad, type LoadOptions, loadWithoutValues, withValuesFiles } from "./chart/load.ts";
import { fetchedChart } from "./chart/remote-charts.ts";
import { CHART_ABILITIES } from "./package.ts";
import { fileLayer } from "./values/file-layer.ts";
import type { ValuesInputs } from "./values/resolution.ts";

/** Two queries, so that an edit to a values file in the chart's folder does not load the templates again. */
function loadingAs(helm: HelmMajor): Query<ChartLoad> {
  const optionsFor = (files: Files): LoadOptions => ({
    helm,
    parse: (file) => files.parse(file),
    fetched: (each) => fetchedChart(files, each),
  });
  const withoutValues: Query<ChartLoad> = (files, path) => loadWithoutValues(path, files, optionsFor(files));
  return (files, path) => withValuesFiles(files.ask(withoutValues, path), files, optionsFor(files));
}

const CHART_LOADS = { 3: loadingAs(3), 4: loadingAs(4) };

export function chartAt(files: Files, path: string, helm: HelmMajor): ChartLoad {
  return files.ask(CHART_LOADS[helm], path);
}

/** Undefined where `file` is no template, or its chart cannot be loaded. */
export function chartOfTemplate(scope: Scope, file: string): Chart | undefined {
  const place = isAbsolute(file) ? placeInChart(scope.files, file) : undefined;
  const load = place?.role === "template" ? chartAt(scope.files, place.chart, scope.helm()) : undefined;
  return load && load.kind !== "refused" ? load.chart : undefined;
}

/** A chart, with the values files and flags that override its defaults. */
export interface ChartInputs extends Omit<ValuesInputs, "files"> {
  readonly chart: string;
  /** Values files, weakest first. */
  readonly files: readonly string[];
}

/** A target for the chart with these values. If the chart cannot be loaded, the target holds only the problems. */
export function chartTarget(scope: Scope, inputs: ChartInputs, layers: ChartTarget["layers"]): Target {
  const { files, root, settings } = scope;
  const helm = scope.helm();
  const last = inputs.files.at(-1);
  const name = displayPath(root, last ?? inputs.chart);
  const load = chartAt(files, inputs.chart, helm);
  if (load.kind === "refused") return { name, resources: [], problems: load.problems };
  const { chart } = load;
  const target: ChartTarget = {
    ...CHART_ABILITIES,
    scope,
    name,
    chart,
    inputs: { ...inputs, files: inputs.files.map((file) => fileLayer(parseOrFail(scope, file), helm)) },
    helm,
    release: settings.release,
    namespace: settings.namespace,
    // The user may pass --create-namespace.
    createdNamespace: settings.namespace ?? "",
    applyMode: settings.apply,
    fieldManager: settings.fieldManager,
    start: startOf(last ?? (chart.isPacked ? chart.folder : join(chart.folder, "values.yaml"))),
    layers,
  };
  return target;
}

/**
 * Each ci/ values file costs a run of Helm, and a repository of charts can have hundreds.
 * @limit Values files in charts' `ci/` folders that one run renders.
 */
const MOST_TESTS_RENDERED = 40;

export function withoutMassRendering(targets: Target[]): Target[] {
  const isTest = (target: Target): target is ChartTarget => isChartTarget(target) && target.layers === "test";
  const tests = targets.filter(isTest);
  const [first] = tests;
  if (!first || tests.length <= MOST_TESTS_RENDERED) return targets;
  const message = `The ${tests.length} values files in ci/ folders were checked but not rendered. Check up to ${MOST_TESTS_RENDERED} at a time to have them rendered.`;
  const notice = { name: first.name, resources: [], problems: [findingAt(first.start, "not-rendered", message)] };
  return [...targets.map((target) => (isTest(target) ? { ...target, skipsRendering: true } : target)), notice];
}

/** The target with nothing left out of its analysis: neither resources nor, for test values, the rendering. */
export function inFull(target: Target): Target {
  return { ...target, focus: undefined, ...(isChartTarget(target) && { skipsRendering: false }) };
}

export type ChartSource =
  | { readonly kind: "local"; readonly path: string }
  | RemoteChart
  | ({ readonly kind: "unknown" } & Unfollowed)
  /** The chart is named by a path in this repository, but nothing is there. */
  | { readonly kind: "missing"; readonly reason: string };

/** A release that a declaration asks for. Omitted fields come from the settings. */
interface ReleaseSpec extends Omit<ChartTarget, "chart" | "helm" | "scope" | keyof typeof CHART_ABILITIES> {
  readonly source: ChartSource;
}

export function releaseTarget(scope: Scope, { source, ...spec }: ReleaseSpec): Target {
  const { name, start } = spec;
  const missing = (reason: string): Target => ({
    ...unfollowedTarget(name, start, "These values", { reason }),
    failure: `The values of ${name} were not compared, because ${reason}.`,
  });
  if (source.kind === "unknown") return unfollowedTarget(name, start, "These values", source);
  if (source.kind === "missing") return missing(source.reason);
  const path = source.kind === "local" ? source.path : scope.hidesCache ? undefined : fetchedChart(scope.files, source);
  if (path === undefined && source.kind === "chart") {
    return { ...missing(`the chart ${source.name} is not downloaded. Run "driftlens fetch"`), downloads: [source] };
  }
  if (path === undefined || !scope.files.kindOf(path)) return missing("their chart's path leads nowhere");
  const helm = scope.helm();
  const load = chartAt(scope.files, path, helm);
  if (load.kind === "refused") return { name, resources: [], problems: load.problems };
  const { apply, fieldManager } = scope.settings;
  const target: ChartTarget = {
    ...CHART_ABILITIES,
    ...spec,
    scope,
    chart: load.chart,
    helm,
    applyMode: apply ?? spec.applyMode,
    fieldManager: fieldManager ?? spec.fieldManager,
  };
  return target;
}
