import type { RemoteChart } from "../../../model/download.ts";
import type { PlacedFinding } from "../../../model/finding.ts";
import type { Location, Origin } from "../../../model/location.ts";
import { count } from "../../../model/wording.ts";
import { groupBy } from "../../../runtime/collections.ts";
import { LIMITS } from "../../../runtime/limits.ts";
import type { Layer } from "../values/layer.ts";
import { isInRange } from "./version-range.ts";

/** Whose rules apply: 3 is Helm 3.19, 4 is Helm 4.2. */
export type HelmMajor = 3 | 4;

export interface ChartFile {
  /** Within its chart, with forward slashes: `templates/service.yaml`. */
  readonly name: string;
  /** An absolute path. An archive counts as a folder: `/app/charts/db-1.0.0.tgz/values.yaml`. */
  readonly file: string;
  /** Read on first use. Undefined where it can no longer be read. */
  text(): string | undefined;
}

/** One `import-values` entry, as dotted paths. The short form `x` is `exports.x` into `.`. */
export interface ValueImport {
  readonly child: string;
  readonly parent: string;
}

export interface Dependency {
  readonly name: string;
  /** A range. Like the other strings, empty where it is not written. */
  readonly version: string;
  readonly repository: string;
  readonly alias: string;
  readonly condition: string;
  readonly tags: readonly string[];
  readonly imports: readonly ValueImport[];
  readonly location: Location;
}

/** What Chart.yaml says, with requirements.yaml laid over it. */
export interface ChartMetadata {
  readonly apiVersion: string;
  readonly name: string;
  readonly version: string;
  readonly appVersion: string;
  /** The range of Kubernetes versions that it may be installed on. */
  readonly kubeVersion?: string;
  readonly isLibrary: boolean;
  /** Helm treats an absent list differently from an empty one. */
  readonly dependencies: readonly Dependency[] | undefined;
  /** Locates a path in Chart.yaml. */
  readonly origin: Origin;
  /** Warnings about Chart.yaml, like `Layer.warnings`. */
  readonly warnings?: readonly PlacedFinding[];
}

export interface Chart extends ChartMetadata {
  /** The folder that holds Chart.yaml, or the archive. */
  readonly folder: string;
  /** Its files are inside an archive, so no editor can open them. */
  readonly isPacked: boolean;
  /** values.yaml; an empty layer where there is none. */
  readonly defaults: Layer;
  readonly schema: ChartFile | undefined;
  readonly templates: readonly ChartFile[];
  readonly crds: readonly ChartFile[];
  /** What templates can read through `.Files`. */
  readonly files: readonly ChartFile[];
  /** Every file that Helm would load, those in `charts/` included. Absent where only a record of the chart is left. */
  readonly contents?: readonly { readonly name: string; readonly bytes: () => Uint8Array | undefined }[];
  /** All that is in `charts/`, whether or not `dependencies` lists it. */
  readonly subcharts: readonly Chart[];
  /** The downloadable dependencies that are not in `charts/`. Those already fetched are also in `subcharts`. */
  readonly remoteDependencies?: readonly RemoteChart[];
  /** What Helm would refuse in this chart or any below it, whatever the values. */
  readonly problems: readonly PlacedFinding[];
  /** The chart without its values.yaml. It outlasts edits to values files, so work on templates is cached under it. */
  readonly withoutValues?: Chart;
}

export function invalidChart(message: string, location: Location): PlacedFinding {
  return { code: "invalid-chart", message, path: [], side: "value", location };
}

export function pastChartLimit(what: string, location: Location): PlacedFinding {
  return { ...invalidChart(`${what}, which is the limit. It was not checked.`, location), code: "limit-exceeded" };
}

export function tooManySubcharts(location: Location): PlacedFinding {
  return pastChartLimit(`The chart has more than ${count(LIMITS.subcharts, "subchart")} in all`, location);
}

/** The subcharts at every depth. One that several dependencies name counts for each, with all below it. */
export function subchartCount({ subcharts, dependencies = [] }: Chart): number {
  const uses = new Map<string, number>();
  for (const { name } of dependencies) uses.set(name, (uses.get(name) ?? 0) + 1);
  return subcharts.reduce((sum, each) => sum + (uses.get(each.name) ?? 1) * (1 + subchartCount(each)), 0);
}

/** The dependencies that `helm dependency build` has yet to put into `charts/`. */
export function missingDependencies(chart: Chart): Dependency[] {
  const present = new Set(chart.subcharts.map(({ name }) => name));
  return (chart.dependencies ?? []).filter(({ name }) => !present.has(name));
}

/** Each subchart under each name that it has in the values, whether or not it is switched on. */
export function subchartsOf(parent: Chart): { chart: Chart; name: string }[] {
  const listed = groupBy(parent.dependencies ?? [], ({ name }) => name);
  return parent.subcharts.flatMap((chart) => {
    const names = (listed.get(chart.name) ?? [])
      .filter(({ version }) => isInRange(chart.version, version))
      .map(({ alias, name }) => alias || name);
    return (names.length > 0 ? names : [chart.name]).map((name) => ({ chart, name }));
  });
}

export function notInCharts({ name }: Dependency): string {
  return `The dependency "${name}" is not in charts/. Run "helm dependency build".`;
}
