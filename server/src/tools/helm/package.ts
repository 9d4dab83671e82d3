import { join, resolve } from "node:path";
import { hasError } from "../../analysis/diagnostics.ts";
import type { Analysis } from "../../deploy/analysis.ts";
import { type AnalysisContext, withCrds } from "../../deploy/context.ts";
import type { RevisionRecord } from "../../deploy/deployed-state.ts";
import type { Files } from "../../deploy/files.ts";
import type { Resource } from "../../deploy/resource.ts";
import type { DeployedPackage, Package } from "../../deploy/target.ts";
import type { Download } from "../../model/download.ts";
import { contentOf } from "../../model/file-tree.ts";
import type { Origin } from "../../model/location.ts";
import { listAt, stringAt, type Value } from "../../model/value.ts";
import { once, perObject } from "../../runtime/memoize.ts";
import type { ChartTarget } from "./chart-target.ts";
import type { Chart } from "./chart/chart.ts";
import { placeInChart } from "./chart/file-roles.ts";
import { analyseRelease } from "./release/analyse.ts";
import { HELM_UPGRADE } from "./release/resource-policy.ts";
import { packageOf } from "./release/unraised-version.ts";
import { DeclarationBlame } from "./render/blame/declaration.ts";
import { render } from "./render/render.ts";
import { resolveValues } from "./values/resolve.ts";

/** The `Target` members of every chart target. They read `this`, so they also work on an edited copy. */
export const CHART_ABILITIES = {
  resources: [],
  problems: [],
  onDrop: HELM_UPGRADE,
  analyse(this: ChartTarget, context: AnalysisContext): Analysis {
    return analyseRelease(this, context);
  },
  package(this: ChartTarget): Package {
    const { chart, inputs, release = chart.name, namespace = "" } = this;
    const metadata = { name: chart.name, namespace };
    return {
      folder: chart.folder,
      defaults: chart.defaults.name,
      valuesFiles: inputs.files.map(({ name }) => name),
      skipsRendering: this.skipsRendering === true,
      mayInstallCrds: chart.subcharts.length > 0 || chart.crds.length > 0,
      // Like any release, it may create what is named after it.
      standIn: {
        apiVersion: "helm.toolkit.fluxcd.io/v2",
        kind: "HelmRelease",
        metadata,
        spec: { releaseName: release },
      },
      hasValuesFile: (file) => inputs.files.some(({ name, spelling }) => name === file && spelling !== undefined),
      withOpenValues: (): ChartTarget => ({ ...this, layers: "guessed" }),
      downloads: () => dependenciesOf(chart),
      holds: (test) => chartHolds(chart, test) || inputs.files.some(({ values }) => test(values)),
      isChanged: (files, changes) => hasChanged(chart, files, changes),
      render: (test, minor) => (hasTemplate(chart, test) ? renderedResources(this, minor) : []),
      asDeployed: (context) => asDeployed(this, context),
    };
  },
};

function chartHolds({ defaults, templates, subcharts }: Chart, test: (value: Value) => boolean): boolean {
  return (
    test(defaults.values) ||
    templates.some((template) => test(template.text()?.match(/[\w.-]+/g) ?? [])) ||
    subcharts.some((subchart) => chartHolds(subchart, test))
  );
}

/** The answers are kept for each test, since every keystroke asks whether a chart prints declarations. */
const answersTo = perObject((test: (template: string) => boolean) =>
  perObject((templates: Chart["templates"]) => templates.some((each) => test(each.text() ?? ""))),
);

function hasTemplate({ templates, subcharts }: Chart, test: (template: string) => boolean): boolean {
  return answersTo(test)(templates) || subcharts.some((each) => hasTemplate(each, test));
}

function renderedResources(target: ChartTarget, minor: number | undefined): Resource[] {
  const { chart, helm, start, namespace = "default", release = "release-name" } = target;
  if (target.layers === "test") return [];
  const resolution = resolveValues(chart, target.inputs, helm);
  if (hasError(resolution.problems)) return [];
  const rendering = render({ target, resolution, release, namespace, deployedValues: undefined }, { minor });
  if (rendering.kind !== "rendered") return [];
  const blame = new DeclarationBlame(resolution);
  const isExact = target.layers === "whole" && !target.uncertainty;
  return rendering.resources.flatMap((rendered): Resource[] => {
    const { object, template, role } = rendered;
    if (role !== "resource") return [];
    const entry = once(() => blame.entryOf(object));
    const named = once(() => blame.nameIn(entry()) ?? rendered.causeOf(["metadata", "name"], "value") ?? start);
    const origin: Origin = (path, side) =>
      blame.of(object, entry(), path, side) ?? (entry() ? undefined : rendered.causeOf(path, side)) ?? named();
    const uncertainty = isExact
      ? rendering.uncertaintyOf(template)
      : "A chart renders its declaration, from values that may be incomplete.";
    return [
      {
        object,
        template,
        origin,
        start: named,
        files: [start.file],
        uncertainty,
        isSecretAt: (path, value) => rendered.isSecretAt(path, value),
      },
    ];
  });
}

export function dependenciesOf(chart: Chart): Download[] {
  return [...(chart.remoteDependencies ?? []), ...chart.subcharts.flatMap(dependenciesOf)];
}

/** Helm reads a chart's files when it renders, which is after the target is made. */
function hasChanged(chart: Chart, files: Files, changes: Parameters<Package["isChanged"]>[1]): boolean {
  const isLayer = (file: string) => ["layer", "test"].includes(placeInChart(files, file)?.role ?? "");
  const changed = (chart.contents ?? [])
    .map(({ name }) => join(chart.folder, name))
    .filter((file) => changes.changesTo(file).length > 0);
  if (changed.some((file) => !isLayer(file))) return true;
  if (changed.length > 0 && chart.templates.some((template) => template.text()?.includes(".Files"))) return true;

  // `helm dependency build` copies these folders into an archive that git ignores.
  const folders = new Set([chart.folder]);
  for (const folder of folders) {
    const definition = contentOf(files.parse(join(folder, "Chart.yaml")))?.documents[0]?.value;
    for (const dependency of listAt(definition, "dependencies")) {
      const [, path] = /^file:\/\/(.+)/.exec(stringAt(dependency, "repository") ?? "") ?? [];
      if (path) folders.add(resolve(folder, path));
    }
  }
  return [...folders].slice(1).some((folder) => changes.isUnder(folder));
}

function asDeployed(target: ChartTarget, outer: AnalysisContext): DeployedPackage {
  const { chart, helm, namespace = "default", release: name = chart.name } = target;
  if (target.layers === "test") return { objects: [], namespace, context: outer };
  const resolution = resolveValues(chart, { ...target.inputs, skipSchemaValidation: true }, helm);
  const { values, userValues } = resolution;
  const rendering = hasError(resolution.problems)
    ? undefined
    : render({ target, resolution, release: name, namespace, deployedValues: values }, outer);
  const rendered = rendering?.kind === "rendered" ? rendering.resources : undefined;
  const resources = rendered?.filter(({ role }) => role === "resource");
  const context = withCrds(outer, rendered?.map(({ object }) => object) ?? []);
  const record: RevisionRecord = {
    chartName: chart.name,
    chartVersion: chart.version,
    chartValues: {},
    subcharts: [],
    config: userValues,
    manifest: "",
    helm,
    applyMode: "client",
    description: "",
    crds: () => rendered?.flatMap(({ role, object }) => (role === "crd" ? [object] : [])) ?? [],
    exactly: { values, resources, package: packageOf(target) },
    formerTarget: target,
  };
  const revision = { number: 1, status: "deployed", read: () => ({ kind: "found", found: record }) as const };
  return {
    objects: resources?.map(({ object }) => object),
    namespace,
    context,
    release: { name, namespace: target.storageNamespace ?? namespace, revisions: [revision] },
    failure:
      rendering?.kind === "unavailable" && !rendering.isUnknowable && !chart.isLibrary ? rendering.reason : undefined,
  };
}
