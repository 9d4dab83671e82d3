import { join } from "node:path";
import type { RemoteChart } from "../../../model/download.ts";
import type { FileRead, FileTree } from "../../../model/file-tree.ts";
import type { PlacedFinding } from "../../../model/finding.ts";
import { startOf } from "../../../model/location.ts";
import { addToGroup } from "../../../runtime/collections.ts";
import { LIMITS } from "../../../runtime/limits.ts";
import { perObject } from "../../../runtime/memoize.ts";
import type { ParsedFile } from "../../../syntax/document.ts";
import { parseFile } from "../../../syntax/parse.ts";
import { fileLayer } from "../values/file-layer.ts";
import { readMetadata } from "./chart-yaml.ts";
import { type Chart, type HelmMajor, invalidChart, pastChartLimit, subchartCount, tooManySubcharts } from "./chart.ts";
import {
  fileOnDisk,
  LARGEST_FILE,
  listFolder,
  type StoredFile,
  tooLargeForHelm,
  unpack,
  type UnpackBudget,
  unreadable,
} from "./files.ts";
import { remoteCharts } from "./remote-charts.ts";

export interface LoadOptions {
  /** Helm 3 and Helm 4 read values.yaml differently. */
  readonly helm: HelmMajor;
  /** Reads and parses a file of the tree, so that a caller can keep parses. Files in archives don't pass here. */
  readonly parse?: (file: string) => FileRead<ParsedFile>;
  /** The archive that stands in for a dependency that is not in charts/. */
  readonly fetched?: (dependency: RemoteChart) => string | undefined;
}

/** A chart with a readable name is `loaded` even if it has mistakes, which are in its `problems`. */
export type ChartLoad =
  | { readonly kind: "loaded"; readonly chart: Chart }
  | { readonly kind: "refused"; readonly problems: readonly PlacedFinding[] };

const OWN_FILES =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.yaml|values\.schema\.json)$|^(?:templates|charts)\//;
const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
/** Any such file of a chart's folder may also be passed to Helm as values. */
const MAY_BE_VALUES = /^(?!(?:templates|charts|crds)\/|(?:Chart|requirements)\.yaml$).*\.ya?ml$/;
const NOT_A_SUBCHART =
  'Helm takes everything in charts/ for a chart, but this has no Chart.yaml. Remove it, or start its name with "_".';

/** An edit to another values file leaves the defaults the same layer. */
const defaultsAs = (helm: HelmMajor) => perObject((parsed: ParsedFile) => fileLayer(parsed, helm));
const DEFAULTS_IN = { 3: defaultsAs(3), 4: defaultsAs(4) };

class ChartLoader {
  private readonly budget: UnpackBudget = { bytes: LIMITS.unpackedBytes };
  private subchartsMet = 0;

  constructor(
    private readonly tree: FileTree,
    private readonly options: LoadOptions,
  ) {}

  fromArchive(archive: string, bytes: Uint8Array, depth: number): ChartLoad {
    const problems: PlacedFinding[] = [];
    const files = unpack(archive, bytes, this.budget, problems);
    return files ? this.fromFiles(archive, files, problems, depth) : { kind: "refused", problems };
  }

  fromArchiveFile(path: string, depth: number): ChartLoad {
    const read = this.tree.readBytes(path, LIMITS.unpackedBytes);
    return read.kind === "read"
      ? this.fromArchive(path, read.content, depth)
      : { kind: "refused", problems: [unreadable(path, read)] };
  }

  fromFiles(folder: string, files: readonly StoredFile[], problems: PlacedFinding[], depth: number): ChartLoad {
    const named = (name: string) => files.findLast((file) => file.name === name);
    const chartFile = named("Chart.yaml");
    if (!chartFile) {
      const message = depth === 0 ? "Chart.yaml is missing, or .helmignore hides it." : NOT_A_SUBCHART;
      return { kind: "refused", problems: [...problems, invalidChart(message, startOf(folder))] };
    }
    if (depth > LIMITS.nesting) {
      const problem = pastChartLimit(`Subcharts are nested more than ${LIMITS.nesting} deep`, startOf(folder));
      return { kind: "refused", problems: [...problems, problem] };
    }
    const chartYaml = this.parse(chartFile, problems);
    const metadata = chartYaml && readMetadata(chartYaml, this.parse(named("requirements.yaml"), problems), problems);
    if (!metadata) return { kind: "refused", problems };
    if (depth === 0 && this.options.helm === 4 && !["v1", "v2"].includes(metadata.apiVersion)) {
      problems.push(
        invalidChart('Helm 4 installs charts of apiVersion "v1" or "v2".', metadata.origin(["apiVersion"], "value")),
      );
    }

    const valuesYaml = depth > 0 || chartFile.isPacked ? this.parse(named("values.yaml"), problems) : undefined;
    const defaults = valuesYaml
      ? fileLayer(valuesYaml, this.options.helm)
      : { name: join(folder, "values.yaml"), values: {}, origin: () => startOf(chartFile.file) };
    const loads = this.subcharts(folder, files, depth);
    const present = new Set(loads.map((load) => load.kind === "loaded" && load.chart.name));
    // Helm downloads nothing for a chart that is packed.
    const absent = chartFile.isPacked ? [] : (metadata.dependencies ?? []).filter(({ name }) => !present.has(name));
    const lock = absent.length > 0 ? this.parse(named("Chart.lock") ?? named("requirements.lock"), []) : undefined;
    const remoteDependencies = remoteCharts(absent, lock?.documents[0]?.value);
    for (const archive of new Set(remoteDependencies.flatMap((each) => this.options.fetched?.(each) ?? []))) {
      loads.push(this.fromArchiveFile(archive, depth + 1));
    }
    const chart: Chart = {
      ...metadata,
      folder,
      isPacked: chartFile.isPacked,
      defaults,
      schema: named("values.schema.json"),
      templates: files.filter(({ name }) => name.startsWith("templates/")),
      crds: files.filter(({ name }) => name.startsWith("crds/") && MANIFEST_FILE.test(name)),
      files: files.filter(({ name }) => !OWN_FILES.test(name)),
      contents: files,
      remoteDependencies,
      subcharts: loads.flatMap((load) => (load.kind === "loaded" ? [load.chart] : [])),
      problems: [
        ...problems,
        ...(defaults.problems ?? []),
        ...loads.flatMap((load) => (load.kind === "loaded" ? load.chart : load).problems),
      ],
    };
    if (depth > 0 || Math.max(this.subchartsMet, subchartCount(chart)) <= LIMITS.subcharts)
      return { kind: "loaded", chart };
    return { kind: "refused", problems: [tooManySubcharts(startOf(chartFile.file))] };
  }

  withValuesFiles(withoutValues: Chart): Chart {
    const { folder, files, contents = [] } = withoutValues;
    const reopened = new Map(
      contents
        .filter(({ name }) => MAY_BE_VALUES.test(name))
        .map(({ name }) => [name, fileOnDisk(name, join(folder, name), this.tree)]),
    );
    const problems: PlacedFinding[] = [];
    const valuesYaml = this.parse(reopened.get("values.yaml"), problems);
    const defaults = valuesYaml ? DEFAULTS_IN[this.options.helm](valuesYaml) : withoutValues.defaults;
    return {
      ...withoutValues,
      withoutValues,
      defaults,
      files: files.map((file) => reopened.get(file.name) ?? file),
      contents: contents.map((file) => reopened.get(file.name) ?? file),
      problems: [...withoutValues.problems, ...problems, ...(defaults.problems ?? [])],
    };
  }

  private subcharts(folder: string, files: readonly StoredFile[], depth: number): ChartLoad[] {
    const groups = new Map<string, StoredFile[]>();
    for (const file of files) {
      const [, entry, name = ""] = /^charts\/([^_./][^/]*)\/?(.*)/s.exec(file.name) ?? [];
      if (entry === undefined || file.name.endsWith(".prov")) continue;
      addToGroup(groups, entry, { ...file, name });
    }
    this.subchartsMet += groups.size;
    if (this.subchartsMet > LIMITS.subcharts) return [];
    return [...groups]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([entry, group]) => {
        const path = join(folder, "charts", entry);
        if (!entry.endsWith(".tgz")) return this.fromFiles(path, group, [], depth + 1);
        return this.fromArchive(path, group[0]?.bytes() ?? new Uint8Array(), depth + 1);
      });
  }

  private parse(stored: StoredFile | undefined, problems: PlacedFinding[]): ParsedFile | undefined {
    if (!stored) return undefined;
    if (stored.isPacked) return parseFile(stored.file, stored.text() ?? "");
    const read = this.options.parse?.(stored.file) ?? this.tree.readText(stored.file);
    if (read.kind !== "read") {
      problems.push(unreadable(stored.file, read));
      return undefined;
    }
    const parsed = typeof read.content === "string" ? parseFile(stored.file, read.content) : read.content;
    if (Buffer.byteLength(parsed.text) > LARGEST_FILE) problems.push(tooLargeForHelm(stored.file));
    return parsed;
  }
}

/** Reads a chart and its subcharts as Helm does. `path` is a folder or a .tgz. */
export function loadChart(path: string, tree: FileTree, options: LoadOptions): ChartLoad {
  return withValuesFiles(loadWithoutValues(path, tree, options), tree, options);
}

/** The second step of `loadChart`. The values files of a folder are read from `tree`, and not by the first step. */
export function withValuesFiles(load: ChartLoad, tree: FileTree, options: LoadOptions): ChartLoad {
  if (load.kind === "refused" || load.chart.isPacked) return load;
  return { kind: "loaded", chart: new ChartLoader(tree, options).withValuesFiles(load.chart) };
}

/** The first step of `loadChart`, which is the slow one. */
export function loadWithoutValues(path: string, tree: FileTree, options: LoadOptions): ChartLoad {
  const loader = new ChartLoader(tree, options);
  if (tree.kindOf(path) === "file") return loader.fromArchiveFile(path, 0);
  const problems: PlacedFinding[] = [];
  return loader.fromFiles(path, listFolder(path, tree, problems), problems, 0);
}

const missing = () => ({ kind: "missing" }) as const;

/** Reads a chart whose files are all in memory. */
export function loadPackedFiles(folder: string, files: readonly StoredFile[], helm: HelmMajor): ChartLoad {
  const noTree = { kindOf: () => undefined, list: missing, readBytes: missing, readText: missing };
  return new ChartLoader(noTree, { helm }).fromFiles(folder, files, [], 0);
}
