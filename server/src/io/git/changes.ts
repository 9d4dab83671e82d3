import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { type Commit, filesOf, findCommit, git, GitError, type GitFile } from "./git.ts";

export function mergeBaseWith(folder: string, name: string): Commit {
  const { id } = findCommit(folder, name);
  try {
    return findCommit(folder, git(folder, ["merge-base", id, "HEAD"]).toString().trim());
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new GitError("It shares no history with HEAD. In a shallow clone, fetch more (fetch-depth: 0).");
  }
}

/**
 * The paths whose content in the work tree is not the commit's: added, edited or deleted, and every submodule. They are
 * compared here, since `git diff` may refresh the index and run the repository's filters.
 */
export function pathsChangedSince(commit: Commit): string[] {
  const listing = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const names = git(commit.top, listing).toString().split("\0").filter(Boolean);
  const changed = new Set(names.map((name) => resolve(commit.top, name)));
  for (const file of filesOf(commit)) {
    if (isUnchanged(file)) changed.delete(file.path);
    else changed.add(file.path);
  }
  return [...changed].sort();
}

function isUnchanged({ path, id, kind }: GitFile): boolean {
  const isBlob = (bytes: Buffer) =>
    createHash(id.length > 40 ? "sha256" : "sha1")
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest("hex") === id;
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return kind === "link" && isBlob(readlinkSync(path, "buffer"));
    if (!stats.isFile()) return false;
    const bytes = readFileSync(path);
    // A checkout may have converted the line endings.
    return isBlob(bytes) || isBlob(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
  } catch {
    return false;
  }
}
