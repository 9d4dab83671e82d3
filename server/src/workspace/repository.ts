import { join } from "node:path";
import type { Resource } from "../analysis/target.ts";
import { stringAt } from "../model/value.ts";
import { isReachable } from "../sources/confined.ts";
import { disk } from "../sources/disk.ts";
import { repositoryId, type WorkTree, workTreeOf } from "../sources/git-remotes.ts";
import { walkFolder } from "../sources/walk.ts";
import { isGoTemplate } from "../syntax/template.ts";
import { placeInChart } from "./chart-folders.ts";
import type { Files, Question } from "./files.ts";
import { manifestsIn } from "./manifests.ts";
import type { Repository } from "./roots/root.ts";

/** The working directory may be a home folder, so a search of it ends after this many names. */
const MOST_ENTRIES_SEARCHED = 200_000;

export function dataFilesIn(files: Files, root: string): readonly string[] {
  return walkFolder(files, root, MOST_ENTRIES_SEARCHED).files;
}

/** The objects of a file as they are written. A template has none. */
export function objectsIn(files: Files, file: string): readonly Resource[] {
  const read = files.parse(file);
  if (read.kind !== "read" || placeInChart(files, file)?.role === "template" || isGoTemplate(read.content)) return [];
  return manifestsIn(read.content).resources.map((resource) => ({ ...resource, files: [file] }));
}

/** Whether a file is worth parsing for objects of a kind. The key is the kind, a space and the file. */
const namesKind: Question<boolean> = (files, key) => {
  const space = key.indexOf(" ");
  const text = files.readText(key.slice(space + 1));
  return text.kind === "read" && text.content.includes(key.slice(0, space));
};

/** By name. The key is the kind, a space and the root. */
const objectsOfKind: Question<ReadonlyMap<string, readonly Resource[]>> = (files, key) => {
  const space = key.indexOf(" ");
  const kind = key.slice(0, space);
  const byName = new Map<string, Resource[]>();
  for (const file of files.ask(dataFilesIn, key.slice(space + 1))) {
    if (!files.ask(namesKind, `${kind} ${file}`)) continue;
    for (const resource of files.ask(objectsIn, file)) {
      const name = stringAt(resource.object, "metadata", "name");
      if (resource.object.kind !== kind || name === undefined) continue;
      const namesakes = byName.get(name) ?? [];
      namesakes.push(resource);
      byName.set(name, namesakes);
    }
  }
  return byName;
};

/** From the disk, also for a git revision, which has no `.git`. */
const workTreeAt: Question<WorkTree> = (_files, root) => workTreeOf(disk, root) ?? { top: root, remotes: new Set() };

export function repositoryAt(files: Files, root: string): Repository {
  const { top, remotes } = files.ask(workTreeAt, root);
  const folderIn = (base: string, path: string) => {
    const folder = join(base, path, ".").replace(/(?<=.)[\\/]$/, "");
    return isReachable(top, folder) && files.kindOf(folder) === "folder" ? folder : undefined;
  };
  return {
    root,
    files,
    top,
    written: (kind, name) => files.ask(objectsOfKind, `${kind.replaceAll(" ", "")} ${root}`).get(name) ?? [],
    folderOf(url, path) {
      if (url !== undefined && remotes.has(repositoryId(url))) return folderIn(top, path);
      // A repository that lies within another, as an example does, counts its paths from the workspace's root.
      const bases = url !== undefined && remotes.size > 0 ? [] : [top];
      if (root !== top) bases.push(root);
      return bases.map((base) => folderIn(base, path)).find((folder) => folder && folder !== top && folder !== root);
    },
  };
}
