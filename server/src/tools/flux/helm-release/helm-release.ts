import { isAbsolute, join } from "node:path";
import type { Scope } from "../../../deploy/scope.ts";
import type { Target } from "../../../deploy/target.ts";
import type { Tool } from "../../../deploy/tool.ts";
import type { IgnoreRule } from "../../../diff/ignore.ts";
import { parsePointer } from "../../../diff/path-pattern.ts";
import { displayPath } from "../../../model/file-paths.ts";
import { isOpaque, listAt, mapAt, stringAt, type Value, valueAt } from "../../../model/value.ts";
import { enumerate, showValue } from "../../../model/wording.ts";
import { withUnfollowedFields } from "../../api-fields.ts";
import { type ChartTarget, type HelmOptions, isChartTarget, type ToolOptions } from "../../helm/chart-target.ts";
import { releaseTarget } from "../../helm/create-target.ts";
import { inlineLayer } from "../../helm/values/declared-values.ts";
import { invalidValues, type Layer } from "../../helm/values/layer.ts";
import { whyLeftOut } from "../artifact.ts";
import { HELM_RELEASE_API, withSourceFields } from "../fields.ts";
import { pruningOfHelmRelease } from "../pruning.ts";
import { type FluxDeclaration, isFluxKind, namespaceOf, referencedAt, titleOf, uncertaintyOf } from "../references.ts";
import { chartOf, repackaged } from "./chart-source.ts";
import { mergedValues } from "./merge-values.ts";
import { postRenderOf } from "./post-render.ts";
import { releaseNameOf } from "./release-name.ts";
import { valuesFrom } from "./values-from.ts";

/** With `auto`, an upgrade is applied as the last revision was. */
const APPLY_MODES = new Map<Value | undefined, Target["applyMode"]>([
  ["enabled", "server"],
  ["disabled", "client"],
]);

export const fluxHelmRelease: Tool = {
  apis: [HELM_RELEASE_API],
  marks: [".toolkit.fluxcd.io/"],
  mayDeclare: (_file, text) => text.includes("helm.toolkit.fluxcd.io/v"),
  matches: (object) => isFluxKind(object, "helm", "HelmRelease"),
  pruningOf: pruningOfHelmRelease,
  targetNamespaceOf: ({ spec }) => stringAt(spec, "targetNamespace"),
  inputsOf(declaration, repository) {
    const { source, valuesFiles = [] } = chartOf({ ...declaration, repository });
    return source.kind === "local" ? { charts: [source.path], files: valuesFiles } : {};
  },
  consults: (declaration, repository) => referencedAt({ ...declaration, repository }, "valuesFrom"),
  targetsOf(written, repository, scope) {
    const declaration = { ...written, repository };
    const { spec } = written.resource.object;
    const source = valueAt(spec, ["chartRef"]) ?? valueAt(spec, ["chart", "spec", "sourceRef"]);
    const createsNamespace = valueAt(spec, ["install", "createNamespace"]);
    const createdNamespace = createsNamespace ? valueAt(spec, ["targetNamespace"]) : undefined;
    const target = { ...targetOf(declaration, scope), createdNamespace };
    if (!isChartTarget(target)) return [target];
    return [withSourceFields(withUnfollowedFields(target, HELM_RELEASE_API, written.resource), declaration, source)];
  },
};

function targetOf(declaration: FluxDeclaration, scope: Scope): Target | ChartTarget {
  const { resource } = declaration;
  const { spec } = resource.object;
  const chart = chartOf(declaration);
  const namespace = stringAt(spec, "targetNamespace") ?? namespaceOf(declaration);
  const target = releaseTarget(scope, {
    name: `release ${titleOf(declaration)}`,
    source: chart.source,
    inputs: { files: [] },
    release: releaseNameOf(resource.object),
    namespace,
    storageNamespace: stringAt(spec, "storageNamespace") ?? namespaceOf(declaration),
    fieldManager: "helm-controller",
    helmOptions: helmOptionsOf(spec),
    start: resource.origin(["spec", "values"], "key"),
    layers: "whole",
    toleratedDrift: { rules: listAt(spec, "driftDetection", "ignore").flatMap(ignoreRule), until: "upgrade" },
    applyMode: APPLY_MODES.get(valueAt(spec, ["upgrade", "serverSideApply"])),
    versionSuffix: chart.versionSuffix,
  });
  if (!isChartTarget(target)) return target;

  const packaged = repackaged(scope.files, target, chart);
  const { layers, unread, problems } = valuesFrom(declaration, target.helm, scope.settings.showSecrets === true);
  if (["values", "valuesFrom"].some((field) => isOpaque(valueAt(spec, [field])))) unread.push("a variable");
  const inline: Layer = {
    ...inlineLayer(resource, ["spec", "values"]),
    problems: packaged.missing
      .map((path) => {
        const shown = showValue(isAbsolute(path) ? displayPath(scope.root, path) : path);
        const message = `There is no values file ${shown}. Correct the path, or set ignoreMissingValuesFiles.`;
        const list = ["spec", "chart", "spec", "valuesFiles"];
        return invalidValues(message, resource.origin([...list, chart.valuesFiles?.indexOf(path) ?? 0], "value"));
      })
      .concat(problems),
  };
  const gap = unread.length > 0 ? `The values from ${enumerate(unread, "and")} cannot be read here.` : undefined;
  const leftOut = chart.artifact && whyLeftOut(scope.files, chart.artifact);
  const read = [
    ...target.chart.templates.map(({ file }) => file),
    join(target.chart.folder, "Chart.yaml"),
    target.chart.defaults.name,
    ...packaged.layers.map(({ name }) => name),
  ];
  const absent = read.find((file) => leftOut?.(file));
  const withValues: ChartTarget = {
    ...target,
    chart: packaged.chart,
    inputs: {
      ...mergedValues(packaged.layers, layers, inline),
      skipSchemaValidation: ["install", "upgrade"].some((action) => valueAt(spec, [action, "disableSchemaValidation"])),
    },
    layers: gap ? "guessed" : "whole",
    packaging:
      chart.packagedBy === undefined
        ? undefined
        : { settings: chart.packagedBy, values: packaged.layers.map(({ values }) => values) },
    uncertainty:
      uncertaintyOf(declaration) ??
      identityUncertainty(declaration, target) ??
      gap ??
      (absent && `Flux's source leaves out ${displayPath(scope.root, absent)}.`),
  };
  return { ...withValues, postRender: postRenderOf(declaration, withValues, scope) };
}

const CRD_POLICIES = new Map<Value | undefined, HelmOptions["crds"]>([
  ["Skip", "skip"],
  ["CreateReplace", "replace"],
]);

/** How helm-controller runs Helm for a HelmRelease's `spec`. */
function helmOptionsOf(spec: Value | undefined): ToolOptions {
  const optionsOf = (action: string): HelmOptions => {
    const field = (name: string) => valueAt(spec, [action, name]);
    return {
      takesOwnership: field("disableTakeOwnership") !== true,
      skipsHooks: field("disableHooks") === true,
      // The controller's default is Create for an upgrade too, though its API reference says Skip.
      crds: CRD_POLICIES.get(field("crds")) ?? "create",
    };
  };
  const crdAdvice = "Set spec.install.crds and spec.upgrade.crds to CreateReplace.";
  return { install: optionsOf("install"), upgrade: optionsOf("upgrade"), isController: true, crdAdvice };
}

/** Only a `target` of plain names is used, since a misread pattern or selector would hide real changes. */
function ignoreRule(entry: Value): IgnoreRule[] {
  const { version: _version, ...target } = mapAt(entry, "target") ?? {};
  const isPlain = Object.entries(target).every(
    ([field, value]) => !field.endsWith("Selector") && /^[\w.-]+$/.test(stringAt(value) ?? ""),
  );
  const patterns = listAt(entry, "paths").map((path) => parsePointer(stringAt(path) ?? ""));
  const paths = patterns.filter((pattern) => pattern !== undefined);
  const [group, kind, namespace, name] = ["group", "kind", "namespace", "name"].map((key) => stringAt(target, key));
  return isPlain && paths.length > 0 ? [{ group, kind, namespace, name, paths, managers: [] }] : [];
}

function identityUncertainty({ resource: { object } }: FluxDeclaration, target: ChartTarget): string | undefined {
  const hasUnknownField = ["releaseName", "targetNamespace", "storageNamespace"].some((field) =>
    isOpaque(valueAt(object, ["spec", field])),
  );
  if (hasUnknownField || !target.release)
    return "The name or namespace of its release is not known until it is deployed.";
  const isPlaced = target.namespace && target.storageNamespace;
  return isPlaced ? undefined : "The HelmRelease names no namespace, and nothing here gives it one.";
}
