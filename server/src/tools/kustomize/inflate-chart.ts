import { join } from "node:path";
import { hasError } from "../../analysis/diagnostics.ts";
import type { ReleaseSecrets } from "../../deploy/analysis.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { parseKubernetesVersion } from "../../kubernetes/versions/supported.ts";
import { findingAt } from "../../model/finding.ts";
import type { Location } from "../../model/location.ts";
import { listAt, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { type ChartTarget, isChartTarget } from "../helm/chart-target.ts";
import { missingDependencies, notInCharts } from "../helm/chart/chart.ts";
import { releaseTarget } from "../helm/create-target.ts";
import { dependenciesOf } from "../helm/package.ts";
import { secretsOfRelease, valueFindings } from "../helm/release/analyse.ts";
import { namingTemplate } from "../helm/release/upgrade.ts";
import { render } from "../helm/render/render.ts";
import type { RenderedResource } from "../helm/render/rendering.ts";
import { inlineLayer, ReleaseValues } from "../helm/values/declared-values.ts";
import { resolveValues } from "../helm/values/resolve.ts";
import { mergedValues } from "./chart-values.ts";
import type { ChartEntry, Located } from "./layer.ts";
import { startIn } from "./resources.ts";

export interface Inflation extends Pick<Target, "problems" | "isPending" | "failure" | "downloads"> {
  /** Absent where the chart was not rendered. */
  readonly objects?: readonly Located<ValueMap>[];
  readonly secrets?: ReleaseSecrets;
}

/**
 * Renders an entry of `helmCharts` as Kustomize would. Kustomize itself is never let run Helm, since it would download
 * charts, and since only our own rendering knows which value led to a field, and which fields are random.
 */
export function inflateChart(scope: Scope, name: string, chart: ChartEntry, inherited: string | undefined): Inflation {
  const { entry } = chart;
  const text = (key: string) => stringAt(entry.value, key) || undefined;
  const [release, namespace] = [text("releaseName") ?? "release-name", text("namespace") ?? inherited ?? "default"];
  const start = startIn(entry);
  const values = new ReleaseValues(scope);
  for (const file of [chart.valuesFile ?? [], chart.additionalValuesFiles].flat()) values.addFile(file);
  const spec = { ...values.spec(), source: chart.source, name, start, release, namespace, keepsNoRecord: true };
  const declared = releaseTarget(scope, spec);
  if (!isChartTarget(declared)) return declared;
  for (const file of declared.chart.contents ?? []) scope.files.note("content", join(declared.chart.folder, file.name));

  const given = declared.inputs.files;
  const [own, additional] = chart.valuesFile ? [given.slice(0, 1), given.slice(1)] : [[], given];
  const inline = inlineLayer({ object: entry.value as ValueMap, origin: entry.origin, start: () => start }, [
    "valuesInline",
  ]);
  const first = mergedValues(own[0] ?? declared.chart.defaults, inline, text("valuesMerge"));
  const target: ChartTarget = {
    ...declared,
    inputs: { files: [first, ...additional] },
    offline: {
      kubeVersion: text("kubeVersion"),
      ignoresCluster: true,
      apiVersions: listAt(entry.value, "apiVersions").flatMap((api) => stringAt(api) ?? []),
      applies: (_object, isInCrdsFolder) => !isInCrdsFolder,
    },
  };
  const resolution = resolveValues(target.chart, target.inputs, target.helm);
  const minor = parseKubernetesVersion(text("kubeVersion") ?? "") ?? scope.settings.kubernetesMinor;
  const rendering = hasError(resolution.problems)
    ? undefined
    : render({ target, resolution, release, namespace, deployedValues: undefined }, { minor });
  const rendered = rendering?.kind === "rendered" ? rendering.resources : undefined;

  // Keys without an effect are looked for in the layers as the user wrote them.
  const written = { ...target, inputs: { files: [...own, inline, ...additional] } };
  const { subject, secrets } = secretsOfRelease(written, resolution, () => rendered?.map(({ object }) => object) ?? []);
  const found = [...valueFindings(written, resolution), ...(rendering?.kind === "refused" ? rendering.problems : [])];
  const problems = found.map((finding) => ({ subject, ...finding }));
  const result = { problems, secrets, downloads: scope.hidesCache ? dependenciesOf(target.chart) : [] };
  const [missing] = missingDependencies(target.chart);
  if (missing) return { ...result, failure: notInCharts(missing) };
  if (rendering?.kind === "unavailable") {
    const message = `The chart was not rendered, so the kustomization was not built. ${rendering.reason}`;
    const failure = rendering.isUnknowable ? undefined : rendering.reason;
    return { ...result, problems: [...problems, findingAt(start, "not-rendered", message)], failure };
  }
  const files = given.map((layer) => layer.name);
  const objects = rendered?.filter((each) => isWanted(each, entry)).map((each) => located(each, entry, files));
  return { ...result, objects, isPending: rendering?.kind === "pending" };
}

function isWanted({ role, object }: RenderedResource, entry: Located): boolean {
  const isOn = (option: string) => valueAt(entry.value, [option]) === true;
  if (role !== "hook") return role === "resource" || isOn("includeCRDs");
  const isTest = /\btest\b/.test(stringAt(object, "metadata", "annotations", "helm.sh/hook") ?? "");
  return !isOn("skipHooks") && !(isTest && isOn("skipTests"));
}

function located(resource: RenderedResource, entry: Located, files: readonly string[]): Located<ValueMap> {
  const { object, template } = resource;
  // A finding that a patch is to blame for keeps its own words and its fix.
  const isInValues = new WeakMap<Location, boolean>();
  return {
    value: object,
    file: entry.file,
    origin(path, side) {
      const cause = path.length > 1 ? resource.causeOf(path, side) : undefined;
      const location = { ...(cause ?? startIn(entry)) };
      isInValues.set(location, cause !== undefined);
      return location;
    },
    rendered: {
      template,
      files,
      isSecretAt: (path, value) => resource.isSecretAt(path, value),
      explain(finding) {
        const isPlaced = isInValues.get(finding.location);
        return isPlaced === undefined ? finding : namingTemplate(finding, resource, isPlaced);
      },
    },
  };
}
