import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { environmentWith, findOnPath } from "../program.ts";

export interface TreeEntry {
  /** From the top of the repository, with forward slashes. */
  readonly name: string;
  readonly id: string;
  readonly bytes: number;
  readonly kind: "file" | "link" | "submodule";
}

export interface GitFile extends TreeEntry {
  /** Absolute, as it would be in the work tree. */
  readonly path: string;
}

export interface Commit {
  readonly id: string;
  readonly time: Date;
  /** The top of the work tree. */
  readonly top: string;
  /** The files in `.git` that change when the name may point to another commit. */
  readonly refFiles: readonly string[];
}

/** Its message is a sentence for the user. */
export class GitError extends Error {}

const DEADLINE_MS = 30_000;

/** Only plumbing is run, which reads the object store: no hook or filter runs, and nothing is fetched or written. */
export function git(folder: string, args: readonly string[], input = ""): Buffer {
  const program = findOnPath("git");
  if (!program) throw new GitError('"git" is not on PATH.');
  const env = environmentWith({ GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" });
  const run = spawnSync(program, args, { cwd: folder, env, input, timeout: DEADLINE_MS, maxBuffer: 2 ** 30 });
  if (run.status === 0) return run.stdout;
  const said =
    run.error?.message ??
    run.stderr
      .toString()
      .split("\n")[0]
      ?.replace(/^fatal: /, "");
  throw new GitError(said ? `git says: ${said}.` : "There is no such commit. In a shallow clone, fetch it first.");
}

const linesOf = (output: Buffer) => output.toString().split("\n");

export function findCommit(folder: string, name: string): Commit {
  const [up = "", own = "", shared = ""] = linesOf(
    git(folder, ["rev-parse", "--show-cdup", "--git-dir", "--git-common-dir"]),
  );
  const [id = ""] = linesOf(git(folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]));
  const seconds = /^committer .* (\d+) [-+]\d+$/m.exec(git(folder, ["cat-file", "commit", id]).toString())?.[1];
  const references = ["packed-refs", `refs/heads/${name}`, `refs/remotes/${name}`];
  return {
    id,
    time: new Date(Number(seconds) * 1000),
    top: resolve(folder, up),
    refFiles: [
      ...["HEAD", "logs/HEAD", "FETCH_HEAD"].map((file) => resolve(folder, own, file)),
      ...references.map((file) => resolve(folder, shared, file)),
    ],
  };
}

/** In git's order, which keeps a folder's files together. Submodules are left out. */
export function filesOf({ id: commit, top }: Commit): GitFile[] {
  const entries = treeEntriesIn(git(top, [...LIST_TREE, commit]));
  return entries.flatMap((entry) => (entry.kind === "submodule" ? [] : { ...entry, path: resolve(top, entry.name) }));
}

export const LIST_TREE = ["ls-tree", "-r", "-z", "--long"];

/** Splits what `LIST_TREE` printed. */
export function treeEntriesIn(output: Buffer): TreeEntry[] {
  const lines = output.toString().split("\0");
  return lines.flatMap((line) => {
    const [, mode, id = "", bytes, name = ""] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(line) ?? [];
    const kind = mode === "160000" ? "submodule" : mode === "120000" ? "link" : "file";
    return mode ? { name, id, bytes: Number(bytes) || 0, kind } : [];
  });
}

/** The tracked files that git commits with LF whatever the work tree has, by `core.autocrlf` or their attributes. */
export function filesCommittedWithLf(top: string): Set<string> {
  const isAuto = /^(?:true|input|yes|on|1)$/im.test(
    git(top, ["config", "--default=false", "core.autocrlf"]).toString(),
  );
  const entries = git(top, ["-c", "core.fsmonitor=false", "ls-files", "-z", "--eol"]).toString().split("\0");
  return new Set(
    entries.flatMap((entry) => {
      const [, attribute, name] = /^i\/lf .*?attr\/(\S*).*?\t(.*)$/s.exec(entry) ?? [];
      return name && (attribute ? attribute !== "-text" : isAuto) ? resolve(top, name) : [];
    }),
  );
}

/** By id. What a partial clone lacks is left out. */
export function readBlobs(top: string, ids: readonly string[]): Map<string, Buffer> {
  return blobsIn(git(top, ["cat-file", "--batch"], `${ids.join("\n")}\n`));
}

/** Splits what `git cat-file --batch` printed. */
export function blobsIn(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let at = 0, end = output.indexOf("\n"); end >= 0; end = output.indexOf("\n", at)) {
    const [id = "", type, bytes] = output.toString("latin1", at, end).split(" ");
    at = end + 1;
    if (type !== "blob") continue;
    blobs.set(id, output.subarray(at, at + Number(bytes)));
    at += Number(bytes) + 1;
  }
  return blobs;
}
