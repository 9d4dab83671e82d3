import { type BigIntStats, fstatSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { disk, logReads } from "../io/disk.ts";
import { contentOf } from "../model/file-tree.ts";
import { LIMITS } from "../runtime/limits.ts";
import { UserError } from "../runtime/user-error.ts";

const readPaths = logReads();

function statsOf(file: string | number): BigIntStats | undefined {
  try {
    return typeof file === "number" ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Whether `path` is one of these files or descriptors, under any name or link. */
export function isAmong(path: string, files: Iterable<string | number>): boolean {
  const own = statsOf(path);
  if (!own?.isFile()) return false;
  return Array.from(files, statsOf).some((other) => other?.ino === own.ino && other.dev === own.dev);
}

/**
 * Throws if the run read `output`, as a file or as standard input. A run also reads its own earlier output where that
 * lies among the checked files, and `isEarlierOutput` recognises that.
 */
export function refuseOverwritingInput(flag: string, output: string, isEarlierOutput: (text: string) => boolean): void {
  if (!isAmong(output, [...readPaths, 0])) return;
  const text = contentOf(disk.readText(output, LIMITS.stateBytes));
  // `touch report.json` leaves an empty file, but an empty YAML file is still a layer of values or a config.
  if (text === "" ? !/\.ya?ml$/i.test(output) : text !== undefined && isEarlierOutput(text)) return;
  throw new UserError(`${flag} would overwrite ${output}, which this run read. Name another file.`);
}

/** Runs `write`, and words its failure for the user, without the name of a temporary file. */
export function writing<Result>(name: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno ?? 0)?.[1];
    throw new UserError(`Cannot write ${name}: ${cause ? `${cause}.` : message}`);
  }
}
