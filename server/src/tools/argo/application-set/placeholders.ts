import { relative } from "node:path";
import type { Resource } from "../../../deploy/resource.ts";
import type { Scope } from "../../../deploy/scope.ts";
import { type Target, withUncertainty } from "../../../deploy/target.ts";
import type { Repository } from "../../../deploy/tool.ts";
import { isMap, listAt, stringAt, type Value, valueAt } from "../../../model/value.ts";
import { type ChartTarget, isChartTarget } from "../../helm/chart-target.ts";
import { pathsMatching } from "../../repository-files.ts";
import { targetsOfApplication } from "../application.ts";
import { contentOf, sourcesOf } from "../source.ts";
import type { Expansion } from "./expand.ts";

const GENERATED = "An ApplicationSet deploys it, so its namespace and overrides are not known.";

export function placeholderTargets(placeholders: readonly Resource[], repository: Repository, scope: Scope): Target[] {
  return placeholders
    .flatMap((resource) => targetsOfApplication({ resource }, repository, scope))
    .flatMap(splitByValuesFile);
}

/** Which of the values files go together is not known, so each is checked alone. */
function splitByValuesFile(target: Target): (Target | ChartTarget)[] {
  if (!isChartTarget(target))
    return target.resources.length > 0 || target.isPending || hasProblem(target)
      ? [{ ...target, resources: withUncertainty(target, GENERATED).resources }]
      : [];
  const { files } = target.inputs;
  return (files.length > 0 ? files.map((layer) => [layer]) : [[]]).map((layers, i) => ({
    ...target,
    name: `${target.name}[${i}]`,
    release: undefined,
    layers: "guessed",
    uncertainty: GENERATED,
    inputs: { files: layers },
  }));
}

function hasProblem({ problems }: Target): boolean {
  return problems.some(({ code }) => code !== "unchecked-source");
}

const ACTION = /\{\{.*?\}\}/g;
const GENERATED_PATH = /\{\{\s*(?:path|\.path\.path)\s*\}\}/;

/**
 * Stand-ins for the Applications of generators that cannot be run: one for each folder that the template can name. They
 * say only which files are deployed, and have no names, namespaces or overrides.
 */
export function placeholderApplications(set: Resource, gaps: Expansion["gaps"], repository: Repository): Resource[] {
  const template = valueAt(set.object, ["spec", "template"]);
  if (!isMap(template) || gaps.length === 0) return [];
  const generated = generatedPaths(gaps.map(({ generator }) => generator));
  const sources = sourcesOf({ ...set, object: template });
  const refSources = sources.flatMap(({ object: { ref, repoURL = "", targetRevision = "" } }) =>
    ref ? { ref, repoURL, targetRevision } : [],
  );
  const setName = stringAt(set.object, "metadata", "name") ?? "";
  return sources.flatMap(({ object }) => {
    const written = stringAt(object, "path") ?? "";
    const patterns = GENERATED_PATH.test(written)
      ? generated.map((path) => written.replace(GENERATED_PATH, () => path))
      : [written];
    const paths = patterns.flatMap((pattern) => foldersFor(pattern.replace(ACTION, "*"), repository));
    const valueFiles = listAt(object, "helm", "valueFiles").map((file) => (stringAt(file) ?? "").replace(ACTION, "*"));
    const { repoURL = "", targetRevision = "", directory = null, plugin = null } = object;
    const isChart = (path: string) => contentOf({ repoURL, targetRevision, path }, repository).kind === "helm";
    return [...new Set(paths)].map((path) => {
      const helm = { valueFiles, ignoreMissingValueFiles: true };
      const spec = {
        sources: [
          { repoURL, targetRevision, path, directory, plugin, ...(isChart(path) && !directory && !plugin && { helm }) },
          ...refSources,
        ],
      };
      return {
        ...set,
        object: { metadata: { name: `${setName}/${path}` }, spec },
        origin: () => set.start(),
        uncertainty: GENERATED,
      };
    });
  });
}

/** A path made only of parameters could match any folder, so it matches none here. */
function foldersFor(pattern: string, repository: Repository): string[] {
  if (!/[^*/]/.test(pattern)) return [];
  if (!pattern.includes("*")) return [pattern];
  return [...new Set([repository.top, repository.root])].flatMap((base) =>
    pathsMatching(repository, `${base}/${pattern}`).map((path) => relative(base, path)),
  );
}

/** The folders of git generators and the `path` of list elements, also within a matrix or a merge. */
function generatedPaths(generators: Value | undefined): string[] {
  return listAt(generators).flatMap((generator) => [
    ...[...listAt(generator, "git", "directories"), ...listAt(generator, "list", "elements")].flatMap((entry) =>
      valueAt(entry, ["exclude"]) === true ? [] : (stringAt(entry, "path") ?? []),
    ),
    ...listAt(generator, "git", "files").map((entry) => (stringAt(entry, "path") ?? "").replace(/\/?[^/]*$/, "")),
    ...["matrix", "merge"].flatMap((key) => generatedPaths(valueAt(generator, [key, "generators"]))),
  ]);
}
