import type { FailedDownload } from "../model/download.ts";
import { displayPath } from "../model/file-paths.ts";
import { describeFailure } from "../model/file-tree.ts";
import { LIMITS } from "../runtime/limits.ts";
import { UserError } from "../runtime/user-error.ts";
import type { ParsedFile } from "../syntax/document.ts";
import type { Config } from "./config.ts";
import type { DeployedState, Unavailable } from "./deployed-state.ts";
import type { Files } from "./files.ts";
import type { Settings } from "./settings.ts";

/** The files, settings and jobs that a tool needs to make its targets. */
export interface Scope {
  readonly root: string;
  readonly files: Files;
  readonly config: Config;
  /** The user's settings, completed from the config. */
  readonly settings: Settings;
  /** Only in a trusted workspace may a job run a program or open a connection. */
  readonly isTrusted: boolean;
  /** The work is done again on each keystroke, so it is limited to what the open file shows. */
  readonly isForEditor: boolean;
  /** `files` are those of a git revision, and not on the disk. */
  readonly isRevision?: boolean;
  /** What `--fetch` could not download. */
  readonly failedDownloads?: readonly FailedDownload[];
  /** A `Query` must not start jobs: its cached result would outlive the job. */
  readonly jobs: { ask<Result>(job: Job<Result>): Result | undefined };
  /** Releases are made as if no chart were fetched, so that each lists its own in `downloads`. */
  readonly hidesCache?: boolean;
  /** The Helm major whose merge rules apply. The first call may run `helm`, so only charts call it. */
  helm(): 3 | 4;
  /** The `helm` on PATH. It is run, so this is only for a trusted workspace. */
  installedHelm(): InstalledHelm;
  /** What the state files hold. Undefined for a cluster or a git revision. */
  storedState(): DeployedState | undefined;
}

export type InstalledHelm =
  { readonly kind: "found"; readonly major: 3 | 4 } | { readonly kind: "pending" } | Unavailable;

export function parseOrFail({ files, root }: Scope, file: string): ParsedFile {
  const read = files.parse(file);
  if (read.kind === "read") return read.content;
  throw new UserError(`Cannot read ${displayPath(root, file)}: ${describeFailure(read, LIMITS.fileBytes)}.`);
}

/** The scope with job slots of its own, so that its jobs do not cancel those of the same purpose elsewhere. */
export function withOwnSlots(scope: Scope, prefix: string): Scope {
  return { ...scope, jobs: { ask: (job) => scope.jobs.ask({ ...job, slot: `${prefix} ${job.slot}` }) } };
}

/** Slow work outside the process: running a program, asking a cluster. */
export interface Job<Result> {
  /** Names the purpose, such as one target's rendering. A new key in the same slot cancels the older job. */
  readonly slot: string;
  /** All that the result depends on. */
  readonly key: string;
  /** What to tell a user who waits: "Rendering chart/values.yaml". */
  readonly title: string;
  /** It can run the repository's own commands, so an editor starts it only on a save or a command. */
  readonly isOnRequest?: boolean;
  /** An expected failure, such as a program's, is a result. The promise rejects only for a bug. */
  run(signal: AbortSignal): Promise<Result>;
}
