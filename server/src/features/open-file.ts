import { isRelease } from "../deploy/analysis.ts";
import type { Resource } from "../deploy/resource.ts";
import type { Target } from "../deploy/target.ts";
import type { Path } from "../model/path.ts";
import type { SecretTest } from "../model/secrets/places.ts";
import { valueAt } from "../model/value.ts";
import type { Report } from "../report/report.ts";
import { perObject } from "../runtime/memoize.ts";
import { type Document, type ParsedFile, spotAt } from "../syntax/document.ts";
import type { ChartTarget } from "../tools/helm/chart-target.ts";
import type { Chart } from "../tools/helm/chart/chart.ts";
import { secretValuesOf } from "../tools/helm/reads/secret-data.ts";
import { resolveValues } from "../tools/helm/values/resolve.ts";

/** One version of an open file, and all that is known of it. */
export interface OpenFile {
  readonly parsed: ParsedFile;
  readonly report: Report;
  /** The workspace is still being read, so the report covers only this file and has no findings or comparisons. */
  readonly isPartial?: boolean;
  /** If the file is a template, the nearest chart that holds it. */
  readonly chart?: Chart;
}

/** A part of a document that is a layer of a chart's values. */
export interface LayerInDocument {
  readonly target: ChartValues;
  /** The path of the values in the document: empty in a values file, `spec.values` in a HelmRelease. */
  readonly prefix: Path;
}

/** What a target with a package offers to features, whichever tool deploys it. */
export type ChartValues = Pick<ChartTarget, "name" | "chart" | "inputs" | "helm">;

/** The path of a chart value in one target. */
export interface ValueInTarget {
  readonly target: ChartValues;
  readonly path: Path;
}

export function chartsIn({ sources }: Report): (Target & ChartValues)[] {
  return (sources?.targets ?? []).filter((target): target is Target & ChartValues => target.package !== undefined);
}

/** The layers that a document holds, one for each target that deploys its values. */
export function layersInDocument({ parsed, report }: OpenFile, document: Document): LayerInDocument[] {
  return chartsIn(report).flatMap((target) =>
    [target.chart.defaults, ...target.inputs.files].flatMap((layer): LayerInDocument[] => {
      if (layer.name !== parsed.file) return [];
      if (layer === target.chart.defaults || layer.spelling) return [{ target, prefix: [] }];
      const spot = spotAt(parsed, parsed.offsetAt(layer.origin([], "key").range.start));
      if (spot?.document !== document) return [];
      // Inline values that stand in a string were made by a patch, and are only a part of its text.
      const isInPatch = layer.inlineIn && typeof valueAt(document.value, spot.path) === "string";
      return isInPatch ? [] : [{ target, prefix: spot.path }];
    }),
  );
}

/** Which values the chart copies into a Secret. Until the release is analysed, this is read from its templates. */
export function secretValuesIn({ resources }: Report, { name, chart }: ChartValues): SecretTest {
  const release = resources.find((each) => each.target === name && isRelease(each));
  return release?.isSecretAt ?? secretValuesOf(chart);
}

export const resolutionOf = perObject(({ chart, inputs, helm }: ChartValues) =>
  resolveValues(chart, { ...inputs, skipSchemaValidation: true }, helm),
);

/** What a feature may ask about the files around the open one. */
export interface WorkspaceFiles {
  nameOf(file: string): string;
  /** Undefined for a path that no editor can open, such as a file in an archive. */
  kindOf(path: string): "file" | "folder" | undefined;
  parsed(file: string): ParsedFile | undefined;
  /** The file's Kubernetes objects as written. A template or another tool's YAML has none. */
  objectsIn(file: string): readonly Resource[];
  /** The objects of this kind and name in any file. */
  written(kind: string, name: string): readonly Resource[];
  /** The folder that `path` means in the source at `url`, if that source is this repository. */
  folderOf(url: string | undefined, path: string): string | undefined;
}
