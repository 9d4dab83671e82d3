import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { parse } from "node:path";
import { stampOf } from "./disk.ts";
import { environmentWith, runProgram } from "./program.ts";

/** A version manager's shim leads to another version without changing itself, so the program is asked again. */
const KEPT_MS = 10_000;
/** A shim picks the version by the folder, so the program is asked outside the repository, where it is also run. */
const RUN = { cwd: parse(tmpdir()).root, env: { KUBERC: "off" }, deadlineMs: 30_000 };

const versions = new Map<string, { stamp: string; at: number; version: Promise<string | undefined> }>();

/** What `PROGRAM version` prints, with the file's size to tell builds apart. Undefined if the command fails. */
export function programVersion(path: string, flags: readonly string[] = []): Promise<string | undefined> {
  const known = versions.get(path);
  if (known?.stamp === stampOf(path) && performance.now() - known.at < KEPT_MS) return known.version;
  const version = runProgram(path, ["version", ...flags], RUN).then((run) =>
    run.kind === "ended" ? versionIn(path, run) : undefined,
  );
  keep(path, version);
  return version;
}

/** The same for a caller that cannot wait. `programVersion` then needs no run of its own. */
export function programVersionSync(path: string): string | undefined {
  const options = { cwd: RUN.cwd, env: environmentWith(RUN.env), timeout: RUN.deadlineMs };
  const version = versionIn(path, spawnSync(path, ["version"], options));
  keep(path, Promise.resolve(version));
  return version;
}

function versionIn(path: string, { status, stdout }: { status: number | null; stdout: Buffer }): string | undefined {
  if (status !== 0 || stdout.length === 0) return undefined;
  return `${stdout.toString()} ${statSync(path, { throwIfNoEntry: false })?.size}`;
}

function keep(path: string, version: Promise<string | undefined>): void {
  versions.set(path, { stamp: stampOf(path), at: performance.now(), version });
}
