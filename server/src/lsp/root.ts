import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { disk } from "../sources/disk.ts";

/** The folder whose settings and context a file gets: the innermost of the editor's that holds it, else the first. */
export function rootOf(file: string, folders: readonly string[]): string {
  if (!isAbsolute(file)) return folders[0] ?? process.cwd();
  const holding = folders.filter((folder) => isInside(file, folder)).sort((a, b) => b.length - a.length);
  return holding[0] ?? folders[0] ?? projectAround(file);
}

function isInside(file: string, folder: string): boolean {
  const path = relative(folder, file);
  return !isAbsolute(path) && path.split(sep)[0] !== "..";
}

/** For editors that name no folder: the nearest configuration or repository, else the outermost chart. */
function projectAround(file: string): string {
  let chart: string | undefined;
  for (let folder = dirname(file); ; folder = dirname(folder)) {
    if (disk.kindOf(join(folder, ".driftlens.yaml")) || disk.kindOf(join(folder, ".git"))) return folder;
    if (disk.kindOf(join(folder, "Chart.yaml"))) chart = folder;
    if (folder === dirname(folder)) return chart ?? dirname(file);
  }
}
