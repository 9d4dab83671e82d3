import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DownloadFailure } from "../cache.ts";
import { isConfinedTo } from "../confined.ts";
import type { TreeEntry } from "./git.ts";

/** A step that leaves its folder on some system, or that git or Windows reads as `.git`. */
const FORBIDDEN_STEP = /(?:^|[/\\])(?:\.{0,2}|\.git|git~1)[. ]*(?:[/\\]|$)/i;

/** Writes a commit's files into `folder`, whole or not at all. A symbolic link that leads out of it is left out. */
export function writeCheckout(folder: string, entries: readonly TreeEntry[], blobs: ReadonlyMap<string, Buffer>): void {
  if (entries.some(({ name }) => FORBIDDEN_STEP.test(name)))
    throw new DownloadFailure("It has a file whose path leads out of the repository, or into .git.");
  const draft = `${folder}.${randomUUID()}.tmp`;
  const placed = entries.map(({ name, kind, id }) => ({ path: join(draft, name), kind, content: blobs.get(id) ?? "" }));
  const links = placed.filter(({ kind }) => kind === "link");
  try {
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    // All folders and files exist before the first link does, so nothing is written through one.
    for (const parent of new Set(placed.map(({ path }) => dirname(path)))) mkdirSync(parent, { recursive: true });
    for (const { path, kind, content } of placed) if (kind === "file") writeFileSync(path, content);
    for (const { path, content } of links) link(content.toString(), path);
    for (const { path } of links.filter((each) => !isConfinedTo(draft, each.path))) unlinkSync(path);
    renameSync(draft, folder);
  } catch (error) {
    // Another run may have written the same commit in the meantime.
    if (existsSync(folder)) return;
    throw new DownloadFailure(`Its files cannot be written to the cache (${(error as NodeJS.ErrnoException).code}).`);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Windows lets few users make links. A build that needs the link then names it as missing. */
function link(target: string, path: string): void {
  try {
    symlinkSync(target, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
}
