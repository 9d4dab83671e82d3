import type { Scope } from "../../deploy/scope.ts";
import { type Target, uncheckedTarget } from "../../deploy/target.ts";
import type { Repository } from "../../deploy/tool.ts";
import { replaceSecrets } from "../../model/secrets/places.ts";
import { withoutEndSlash } from "../../model/url.ts";
import { isMap, isOpaque, mapAt, stringAt, Unknown, valueAt } from "../../model/value.ts";
import { chartAtUrl } from "../helm/chart/remote-charts.ts";
import { type ChartSource, releaseTarget } from "../helm/create-target.ts";
import { itemPaths } from "../helm/values/declared-values.ts";
import { fileLayer } from "../helm/values/file-layer.ts";
import type { Layer } from "../helm/values/layer.ts";
import { pathInRepository } from "../repository-files.ts";
import type { Program, ProgramResource } from "./program.ts";
import { HELM_RELEASE } from "./stack/stack.ts";

const CHART = "kubernetes:helm.sh/v4:Chart";

export function chartOf(
  { type, properties }: ProgramResource,
  program: Program,
  repository: Repository,
): ChartSource | undefined {
  if (type !== HELM_RELEASE && type !== CHART) return undefined;
  const [name, url] = [stringAt(properties, "chart"), stringAt(properties, "repositoryOpts", "repo")];
  if (
    name === undefined ||
    [properties.version, valueAt(properties, ["repositoryOpts", "repo"]), properties.repositoryOpts].some(isOpaque)
  )
    return { kind: "unknown", reason: "their chart is not known" };
  const version = stringAt(properties, "version") ?? "";
  if (url !== undefined) return { kind: "chart", repository: withoutEndSlash(url), name, version };
  if (name.startsWith("oci://")) return chartAtUrl(name, version);
  const path = pathInRepository(repository, program.folder, name);
  // Helm takes a name that is no path here for a URL, or for a chart of a repository that the machine has added.
  if (!/^[./]/.test(name) && !(path && repository.files.kindOf(path)))
    return { kind: "unknown", reason: "their chart is no folder here, and repositoryOpts names no repo for it" };
  return path ? { kind: "local", path } : { kind: "unknown", reason: "their chart is outside the repository" };
}

function valuesFileEntries(resource: ProgramResource): (string | undefined)[] {
  return itemPaths(resource.properties, "valueYamlFiles").map((at) => resource.fileAt(at));
}

export function valuesFilesOf(resource: ProgramResource): string[] {
  return valuesFileEntries(resource).filter((file) => file !== undefined);
}

/** A Pulumi secret may stand under any key, so it is kept out of the chart's values. The resource's own diff has it. */
function inlineValues(resource: ProgramResource): Layer {
  const hidden = replaceSecrets(
    mapAt(resource.properties, "values") ?? {},
    (leaf, path) => (resource.isSecretAt(["values", ...path]) ? new Unknown("a Pulumi secret") : leaf),
    (path) => resource.isSecretAt(["values", ...path]),
  );
  return {
    name: resource.start.file,
    values: isMap(hidden) ? hidden : {},
    origin: (path, side) => resource.origin(["values", ...path], path.length === 0 ? "key" : side),
  };
}

export function releaseOf(
  resource: ProgramResource,
  program: Program,
  repository: Repository,
  scope: Scope,
  name: string,
): Target[] {
  const source = chartOf(resource, program, repository);
  if (!source) return [];
  const { properties, stored, start } = resource;
  const reads = valuesFileEntries(resource).map((file) => (file === undefined ? undefined : scope.files.parse(file)));
  const files = reads.flatMap((read) => (read?.kind === "read" ? [fileLayer(read.content, scope.helm())] : []));
  const lacksFile = files.length < reads.length || isOpaque(properties.valueYamlFiles);
  const isWhole = !lacksFile && !isOpaque(properties.values);
  const named = (key: string) => stringAt(properties, key) ?? stringAt(stored?.outputs, key);
  const keepsNoRecord = resource.type === CHART;
  const release = named("name") ?? (keepsNoRecord ? resource.name : undefined);
  let uncertainty = release ? undefined : "Pulumi chooses its name.";
  if (properties.postrender || properties.postRenderer) uncertainty = "Its post-renderer is never run.";
  if (!isWhole) uncertainty = "A part of its values is not known.";
  const message = "A part of the values went unchecked, because a values file is not known or cannot be read.";
  const notices = lacksFile
    ? [uncheckedTarget(`${name} (unchecked)`, resource.origin(["valueYamlFiles"], "key"), message)]
    : [];
  const target = releaseTarget(scope, {
    source,
    name,
    start,
    release,
    namespace: named("namespace"),
    inputs: { files: [...files, inlineValues(resource)] },
    layers: isWhole ? "whole" : "guessed",
    keepsNoRecord,
    fieldManager: keepsNoRecord ? "pulumi-kubernetes" : undefined,
    uncertainty,
  });
  const createdNamespace = properties.createNamespace ? (properties.namespace ?? "") : undefined;
  return [{ ...target, createdNamespace }, ...notices];
}
