import { basename, dirname, join, resolve } from "node:path";
import type { AnyTarget } from "../analysis/target.ts";
import { listAt, stringAt } from "../model/value.ts";
import { contentOf } from "../sources/file-tree.ts";
import { GitError } from "../sources/git.ts";
import { mergeBaseWith, pathsChangedSince } from "../sources/git-changes.ts";
import { GitTree } from "../sources/git-tree.ts";
import { foldersAbove, isWithin } from "../sources/walk.ts";
import { placeInChart } from "./chart-folders.ts";
import { CONFIG_FILE } from "./config.ts";
import { type Files, FileStore } from "./files.ts";
import { namesOf, readersOf } from "./graph.ts";
import { JobError } from "./job-error.ts";
import { kustomizationIn } from "./kustomize/index.ts";
import { dataFilesIn } from "./repository.ts";
import { definitionsIn } from "./schemas.ts";
import type { Scope } from "./scope.ts";
import { pathsOfTarget } from "./target-paths.ts";

/** What a change bears on. */
export interface Selection {
  /** The files to make targets of. */
  readonly files: readonly string[];
  /** Of those targets, the ones among the paths that the user named, each in full. */
  readonly narrow: (targets: readonly AnyTarget[]) => readonly AnyTarget[];
}

export function changedSince(scope: Scope, name: string, asked: readonly string[]): Selection {
  const { root, files } = scope;
  const { paths, past } = changesSince(root, name);
  if (paths.some((path) => bearsOnAll(scope, path))) return { files: asked, narrow: (targets) => targets };

  const touched = new Set([...paths, ...usersOfCrds(scope, past, paths)]);
  const charts = withDependents(
    scope,
    [...touched].flatMap((path) => chartsHolding(files, path)),
  );
  for (const chart of charts) touched.add(join(chart, "Chart.yaml"));
  const isTouched = (path: string) => touched.has(path) || charts.has(path);
  const selected = new Set(asked.filter((file) => isTouched(file) || [...foldersAbove(file)].some(isTouched)));
  for (const path of touched) for (const file of leadsFrom(scope, past, path)) selected.add(file);

  const named = new Set(asked.flatMap((file) => namesOf(files, file)));
  const isNamed = (target: AnyTarget) => pathsOfTarget(target, root).some((path) => named.has(path));
  return {
    files: [...selected],
    narrow: (targets) =>
      targets.filter(isNamed).map((each) => ("chart" in each ? each : { ...each, focus: undefined })),
  };
}

function changesSince(root: string, name: string): { paths: string[]; past: Files } {
  try {
    const base = mergeBaseWith(root, name);
    return { paths: pathsChangedSince(base), past: new FileStore(true, new GitTree(base)).files };
  } catch (error) {
    throw error instanceof GitError ? new JobError(`Cannot tell what changed since ${name}. ${error.message}`) : error;
  }
}

function bearsOnAll({ root, settings, config }: Scope, path: string): boolean {
  const { schemas = [], state = [], baseline } = settings;
  const sources = [CONFIG_FILE, ...schemas, ...state, ...config.environments.flatMap((each) => each.state)];
  return [...sources, baseline ?? CONFIG_FILE].some((source) => isWithin(resolve(root, source), path));
}

/** The files whose targets are those that read `path`, or that read it until it was deleted. */
function leadsFrom({ files, root }: Scope, past: Files, path: string): string[] {
  const exists = files.kindOf(path) !== undefined;
  const readers = namesOf(files, path).map((name) => readersOf(exists ? files : past, root, name));
  return readers
    .flatMap(({ declarers, overlays }) => [
      ...overlays.flatMap((folder) => kustomizationIn(files, folder) ?? []),
      ...(exists && declarers.length > 0 ? [path] : declarers),
    ])
    .filter((file) => files.kindOf(file) === "file");
}

/** The files, templates too, that name a kind which these paths define or did define. */
function usersOfCrds({ files, root }: Scope, past: Files, paths: readonly string[]): string[] {
  const crds = paths.flatMap((path) => [files, past].flatMap((each) => definitionsIn(each, path).crds));
  const kinds = new Set(crds.map((crd) => stringAt(crd, "spec", "names", "kind")));
  if (kinds.size === 0) return [];
  return files.ask(dataFilesIn, root).filter((file) => {
    const text = files.readText(file);
    const mentions = text.kind === "read" ? [...text.content.matchAll(/\bkind["']?\s*:\s*["']?(\w+)/g)] : [];
    return mentions.some(([, kind]) => kinds.has(kind));
  });
}

/** A values layer is no part of its chart: it feeds only its own targets. */
function chartsHolding(files: Files, path: string): string[] {
  const role = placeInChart(files, path)?.role;
  if (role === undefined || role === "layer" || role === "test") return [];
  return [...foldersAbove(path)].filter((folder) => files.kindOf(join(folder, "Chart.yaml")) === "file");
}

/** With the charts that depend on these through `file://`. */
function withDependents({ files, root }: Scope, changed: readonly string[]): Set<string> {
  const charts = new Set(changed);
  if (charts.size === 0) return charts;
  const definitions = files.ask(dataFilesIn, root).filter((file) => basename(file) === "Chart.yaml");
  const links = definitions.flatMap((file) => {
    const chart = contentOf(files.parse(file))?.documents[0]?.value;
    return listAt(chart, "dependencies").flatMap((each) => {
      const [, path] = /^file:\/\/(.+)/.exec(stringAt(each, "repository") ?? "") ?? [];
      return path ? [{ user: dirname(file), used: resolve(dirname(file), path) }] : [];
    });
  });
  for (const chart of charts) for (const { user, used } of links) if (used === chart) charts.add(user);
  return charts;
}
