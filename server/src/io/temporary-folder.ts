import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { atExit } from "./at-exit.ts";

interface TemporaryFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** Creates a private folder, which is removed at the latest when the process exits. */
export function temporaryFolder(purpose: string): TemporaryFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `driftlens-${purpose}-`)));
  const options = { recursive: true, force: true, maxRetries: 3 };
  const forget = atExit(() => rmSync(path, options));
  return { path, remove: () => rm(path, options).finally(forget) };
}

/** Runs `work` in a private folder, and removes the folder afterwards. */
export async function inTemporaryFolder<Result>(
  purpose: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = temporaryFolder(purpose);
  try {
    return await work(folder.path);
  } finally {
    await folder.remove();
  }
}

/** Writes files into a new folder, making each folder on the way once. */
export function writeAll(files: readonly (readonly [path: string, content: Uint8Array | string])[]): void {
  for (const folder of new Set(files.map(([path]) => dirname(path)))) mkdirSync(folder, { recursive: true });
  for (const [path, content] of files) writeFileSync(path, content);
}

/** The result for a file system error while copying `what` for `program`. Any other error is rethrown. */
export function notCopied(error: unknown, what: string, program: string) {
  const { code } = error as NodeJS.ErrnoException;
  if (code === undefined) throw error;
  return {
    kind: "unavailable",
    reason: `${what} could not be copied to ${tmpdir()} for ${program} (${code}).`,
  } as const;
}
