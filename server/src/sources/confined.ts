import { realpathSync } from "node:fs";
import type { FileTree } from "./file-tree.ts";
import { isWithin } from "./walk.ts";

/** Whether `path` is inside `top`, and no link leads it out. */
export function isReachable(top: string, path: string): boolean {
  if (!isWithin(top, path)) return false;
  try {
    return isWithin(realpathSync(top), realpathSync(path));
  } catch {
    // It is not on disk, so there is no link to follow.
    return true;
  }
}

/** `tree`, in which nothing outside `top` can be read. */
export function confined(tree: FileTree, top: string): FileTree {
  const outside = { kind: "unreadable", reason: "it is outside the repository" } as const;
  return {
    kindOf: (path) => tree.kindOf(path),
    list: (folder) => (isReachable(top, folder) ? tree.list(folder) : outside),
    readBytes: (path, limit) => (isReachable(top, path) ? tree.readBytes(path, limit) : outside),
    readText: (path, limit) => (isReachable(top, path) ? tree.readText(path, limit) : outside),
  };
}
