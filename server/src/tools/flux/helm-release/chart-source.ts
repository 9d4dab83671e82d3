import { isAbsolute, join, posix } from "node:path";
import type { Files } from "../../../deploy/files.ts";
import { withoutEndSlash } from "../../../model/url.ts";
import { isOpaque, listAt, stringAt, type Value, valueAt, type ValueMap } from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import { perObject } from "../../../runtime/memoize.ts";
import { parseFile } from "../../../syntax/parse.ts";
import { sourceOf } from "../../../syntax/unknowns.ts";
import type { ChartTarget } from "../../helm/chart-target.ts";
import type { Chart } from "../../helm/chart/chart.ts";
import type { ChartSource } from "../../helm/create-target.ts";
import { fileLayer } from "../../helm/values/file-layer.ts";
import type { Layer } from "../../helm/values/layer.ts";
import { type Artifact, artifactOf } from "../artifact.ts";
import { type FluxDeclaration, ifAllAgree, resolveReference } from "../references.ts";
import { folderInSource, topOfSource } from "../sources.ts";

interface FluxChart {
  readonly source: ChartSource;
  /** The files that replace values.yaml: absolute paths for a local chart, else paths within the chart. */
  readonly valuesFiles?: readonly string[];
  readonly ignoresMissingFiles?: boolean;
  readonly versionSuffix?: ChartTarget["versionSuffix"];
  /** For a chart in git that is packaged only when its version changes: the spec, whose change packages it too. */
  readonly packagedBy?: string | undefined;
  readonly artifact?: Artifact | undefined;
}

/** Stand-ins for the first digits of a commit or a digest, and for a HelmChart's generation. */
const HASHES = ["0a0a0a0a0a0a", "f1f1f1f1f1f1"] as const;
const GENERATIONS = ["1", "2"] as const;

function suffixOf(isByRevision: boolean, hasValuesFiles: boolean): ChartTarget["versionSuffix"] {
  const example = (i: 0 | 1) => [isByRevision && HASHES[i], hasValuesFiles && GENERATIONS[i]].filter(Boolean).join(".");
  return isByRevision || hasValuesFiles ? { examples: [example(0), example(1)], isStable: false } : undefined;
}

function unknown(reason: string): FluxChart {
  return { source: { kind: "unknown", reason } };
}

export function chartOf(declaration: FluxDeclaration): FluxChart {
  const spec = declaration.resource.object.spec;
  const reference = valueAt(spec, ["chartRef"]);
  if (!reference) return fromTemplate(declaration, valueAt(spec, ["chart", "spec"]));
  switch (stringAt(reference, "kind")) {
    case "OCIRepository":
      return viaReference(declaration, reference, fromArtifact);
    case "HelmChart":
      return viaReference(declaration, reference, (object) => {
        return fromTemplate({ ...declaration, resource: { ...declaration.resource, object } }, object.spec);
      });
    default:
      return unknown("their chart is put together in the cluster");
  }
}

function viaReference(
  declaration: FluxDeclaration,
  reference: Value | undefined,
  read: (object: ValueMap) => FluxChart,
): FluxChart {
  const candidates = resolveReference(declaration, reference);
  const title = `${stringAt(reference, "kind") ?? "source"} ${showValue(valueAt(reference, ["name"]) ?? "")}`;
  const cause = candidates.length > 0 ? "is written in several ways" : "is not in the repository";
  return ifAllAgree(candidates, ({ object }) => read(object)) ?? unknown(`the ${title} ${cause}`);
}

function fromTemplate(declaration: FluxDeclaration, spec: Value | undefined): FluxChart {
  const name = stringAt(spec, "chart");
  const version = valueAt(spec, ["version"]) ?? "";
  if (!name || typeof version !== "string") return unknown("the name or version of their chart is not known here");
  const reference = valueAt(spec, ["sourceRef"]);
  const paths = [valueAt(spec, ["valuesFile"]), ...listAt(spec, "valuesFiles")].flatMap((each) => stringAt(each) ?? []);
  const ignoresMissingFiles = valueAt(spec, ["ignoreMissingValuesFiles"]) === true;
  if (stringAt(reference, "kind") === "HelmRepository") {
    return viaReference(declaration, reference, (object) => {
      const repository = withoutEndSlash(stringAt(object, "spec", "url") ?? "");
      if (!repository) return unknown("the URL of their chart is not known here");
      const source = { kind: "chart", repository, name, version: version === "*" ? "" : version } as const;
      return {
        source,
        valuesFiles: paths.map((path) => posix.normalize(path)),
        ignoresMissingFiles,
        versionSuffix: suffixOf(false, paths.length > 0),
      };
    });
  }
  const place = folderInSource(declaration, reference, name);
  if ("reason" in place) return { source: { kind: "unknown", ...place } };
  const isByRevision = (valueAt(spec, ["reconcileStrategy"]) ?? "ChartVersion") !== "ChartVersion";
  // Values files are named from the top of the source, which no path can leave.
  const top = topOfSource(place.folder, name);
  const valuesFiles = paths.map((path) => join(top, posix.join("/", path)));
  return {
    source: { kind: "local", path: place.folder },
    valuesFiles,
    ignoresMissingFiles,
    versionSuffix: suffixOf(isByRevision, paths.length > 0),
    packagedBy: isByRevision ? undefined : sourceOf(spec),
    artifact: artifactOf(declaration, reference, place.folder, name),
  };
}

function fromArtifact(object: ValueMap): FluxChart {
  const [, repository, name] = /^(oci:\/\/.+)\/([^/]+)\/?$/.exec(stringAt(object, "spec", "url") ?? "") ?? [];
  const ref = valueAt(object, ["spec", "ref"]);
  const version = valueAt(ref, ["semver"]) ?? valueAt(ref, ["tag"]) ?? "latest";
  if (!repository || !name || isOpaque(ref) || typeof version !== "string") {
    return unknown("the URL or version of their chart is not known here");
  }
  if (valueAt(ref, ["digest"]) && !valueAt(ref, ["tag"])) return unknown("their chart is named only by its digest");
  return { source: { kind: "chart", repository, name, version }, versionSuffix: { examples: HASHES, isStable: true } };
}

/**
 * Flux merges `valuesFiles` into a new values.yaml. They stay layers here, so that each key keeps its line, over a chart
 * that has its own defaults only if the list begins with them.
 */
export function repackaged(files: Files, { chart, helm }: ChartTarget, source: FluxChart) {
  const { valuesFiles = [], ignoresMissingFiles } = source;
  const layers: Layer[] = [];
  const missing: string[] = [];
  const keepsDefaults = [chart.defaults.name, "values.yaml", undefined].includes(valuesFiles[0]);
  for (const path of valuesFiles.slice(keepsDefaults ? 1 : 0)) {
    const read = isAbsolute(path) ? files.parse(path) : undefined;
    const packed = chart.files.find(({ name }) => name === path);
    if (read?.kind === "read") layers.push(fileLayer(read.content, helm));
    else if (packed) layers.push(fileLayer(parseFile(packed.file, packed.text() ?? ""), helm));
    else if (path === "values.yaml") layers.push(chart.defaults);
    else if (!ignoresMissingFiles) missing.push(path);
  }
  return { chart: keepsDefaults || layers.length === 0 ? chart : withoutDefaults(chart), layers, missing };
}

/** Caches are keyed by a chart's identity, so each chart gets one copy. */
const withoutDefaults = perObject(
  (chart: Chart): Chart => ({
    ...chart,
    defaults: { ...chart.defaults, values: {} },
    contents: chart.contents?.filter(({ name }) => name !== "values.yaml"),
  }),
);
