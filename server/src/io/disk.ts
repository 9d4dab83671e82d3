import { isAscii } from "node:buffer";
import { randomUUID } from "node:crypto";
import {
  closeSync,
  type Dirent,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { FileRead, FileTree, FolderEntry } from "../model/file-tree.ts";
import { LIMITS } from "../runtime/limits.ts";
import { decodeText } from "../syntax/encoding.ts";

function failure(error: unknown): FileRead<never> {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR") return { kind: "missing" };
  return { kind: "unreadable", reason: getSystemErrorMap().get(errno ?? 0)?.[1] ?? message };
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isDirectory() ? "folder" : "file");
  } catch {
    return undefined;
  }
}

/** Sockets, devices and named pipes are left out: reading one could wait for ever. */
function entriesOf(folder: string, entry: Dirent): FolderEntry[] {
  const isLink = entry.isSymbolicLink();
  try {
    const target = isLink ? statSync(join(folder, entry.name)) : entry;
    if (!target.isFile() && !target.isDirectory()) return [];
    return [{ name: entry.name, kind: target.isDirectory() ? "folder" : "file", isLink }];
  } catch {
    // A broken link is listed, so that reading it can say what is wrong.
    return [{ name: entry.name, kind: "file", isLink }];
  }
}

/** Every path whose content this process has asked for, since `logReads` was called. */
let readPaths: Set<string> | undefined;

/** Starts to log the files that are read, and returns the log. */
export function logReads(): ReadonlySet<string> {
  return (readPaths ??= new Set());
}

function readBytes(path: string, limit: number = LIMITS.fileBytes): FileRead<Uint8Array> {
  readPaths?.add(path);
  try {
    const { size } = statSync(path);
    return size > limit ? { kind: "tooLarge", bytes: size } : { kind: "read", content: readFileSync(path) };
  } catch (error) {
    return failure(error);
  }
}

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Most files fit the scratch buffer, and then need no allocation and no `stat`. */
function readText(path: string, limit: number = LIMITS.fileBytes): FileRead<string> {
  readPaths?.add(path);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    let size = 0;
    for (let more = 1; more > 0 && size < scratch.length; size += more) {
      more = readSync(descriptor, scratch, size, scratch.length - size, null);
    }
    const start = scratch.subarray(0, size);
    if (size < scratch.length && size <= limit) return { kind: "read", content: textOf(start) };
    const stats = fstatSync(descriptor);
    if (stats.size > limit) return { kind: "tooLarge", bytes: stats.size };
    // A pipe cannot be read again from its start.
    return {
      kind: "read",
      content: textOf(stats.isFile() ? readFileSync(path) : Buffer.concat([start, readFileSync(descriptor)])),
    };
  } catch (error) {
    return failure(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** ASCII needs no decoding, and a large text then stays out of the heap. */
export function textOf(bytes: Uint8Array): string {
  if (!isAscii(bytes)) return decodeText(bytes);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

export const disk: FileTree = {
  kindOf,
  readBytes,
  readText,
  list(folder) {
    try {
      const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => entriesOf(folder, entry));
      return { kind: "read", content: entries.sort((a, b) => (a.name < b.name ? -1 : 1)) };
    } catch (error) {
      return failure(error);
    }
  },
};

/** Text that differs whenever the file, or the folder's list of entries, may have changed. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.ctimeMs}:${stats.size}` : "missing";
  } catch {
    return "unreadable";
  }
}

export function modifiedAt(path: string): Date | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtime;
}

/** A reader sees the old file or the new one, never a part. A symbolic link and the file's mode are kept. */
export function writeAtomically(path: string, content: Uint8Array | string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  const target = stats ? realpathSync(path) : path;
  const draft = `${target}.${randomUUID()}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { flag: "wx", mode: stats?.mode, flush: true });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
