import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { isWithin } from "../model/file-paths.ts";
import type { FileTree } from "../model/file-tree.ts";

/** The same limit on symbolic links as Linux has. */
export const MOST_LINKS = 40;

/**
 * The trust guard for every path that a repository's file names: whether `path` is inside `top`, also after following
 * links. A missing path is judged by where it would be created, so the result does not reveal what exists outside.
 */
export function isConfinedTo(top: string, path: string): boolean {
  return isWithin(top, path) && isWithin(destinationOf(top), destinationOf(path));
}

/** `path` with its links followed, those whose target is missing too. */
export function destinationOf(path: string, links = { left: MOST_LINKS }): string {
  const missing: string[] = [];
  let existing = path;
  let real = attempt(() => realpathSync.native(existing));
  while (real === undefined && dirname(existing) !== existing) {
    missing.push(basename(existing));
    existing = dirname(existing);
    real = attempt(() => realpathSync.native(existing));
  }
  const folder = real ?? existing;
  const name = missing.pop();
  if (name === undefined) return folder;
  const target = links.left-- > 0 ? attempt(() => readlinkSync(join(folder, name))) : undefined;
  // Not `join`: a ".." in the target goes up from where the links before it lead.
  const first =
    target === undefined
      ? join(folder, name)
      : destinationOf(isAbsolute(target) ? target : folder + sep + target, links);
  return join(first, missing.reverse().join(sep));
}

function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** `tree`, in which nothing outside `top` can be read. */
export function confined(tree: FileTree, top: string): FileTree {
  const outside = { kind: "unreadable", reason: "it is outside the repository" } as const;
  return {
    kindOf: (path) => tree.kindOf(path),
    list: (folder) => (isConfinedTo(top, folder) ? tree.list(folder) : outside),
    readBytes: (path, limit) => (isConfinedTo(top, path) ? tree.readBytes(path, limit) : outside),
    readText: (path, limit) => (isConfinedTo(top, path) ? tree.readText(path, limit) : outside),
  };
}

/** `path` with its links followed, or `path` itself if it is missing. This is no guard: use `isConfinedTo` for that. */
export function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}
