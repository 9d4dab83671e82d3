import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../model/file-paths.ts";
import { contentOf, entriesIn, type FileRead, type FileTree, type FolderEntry } from "../../model/file-tree.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { once } from "../../runtime/memoize.ts";
import { decodeText } from "../../syntax/encoding.ts";
import { cacheFolder } from "../cache.ts";
import { MOST_LINKS } from "../confined.ts";
import { disk } from "../disk.ts";
import { type Commit, filesCommittedWithLf, filesOf, GitError, type GitFile, readBlobs } from "./git.ts";

const LARGEST_READ_AHEAD = 256 * 1024;

/** The files as they were at a commit, under the paths of the work tree. Outside the repository it is the disk. */
export class GitTree implements FileTree {
  private readonly files: readonly GitFile[];
  private readonly indexes = new Map<string, number>();
  private readonly folders = new Map<string, Set<string>>();
  private readonly cache = cacheFolder();
  private readonly blobs = new Map<string, Buffer>();
  /** Files are mostly read in order and starting git is slow, so each run of git reads more blobs than the last. */
  private readAhead = 16;
  private readonly committedWithLf = once(() => filesCommittedWithLf(this.commit.top));

  constructor(readonly commit: Commit) {
    this.files = filesOf(commit);
    this.folders.set(commit.top, new Set());
    for (const [i, { path }] of this.files.entries()) {
      this.indexes.set(path, i);
      this.enter(path);
    }
  }

  kindOf(path: string): "file" | "folder" | undefined {
    const real = this.follow(path);
    if (this.isOnDisk(real)) return disk.kindOf(real);
    return this.folders.has(real) ? "folder" : this.indexes.has(real) ? "file" : undefined;
  }

  list(folder: string): FileRead<readonly FolderEntry[]> {
    const real = this.follow(folder);
    if (this.isOutside(real)) return disk.list(real);
    const names = new Set([...(this.folders.get(real) ?? []), ...this.downloadsIn(real)]);
    if (names.size === 0 && real !== this.commit.top) return { kind: "missing" };
    const content = [...names].sort().flatMap((name): FolderEntry[] => {
      const path = join(real, name);
      const isLoop = isWithin(this.follow(path), real);
      return isLoop ? [] : [{ name, kind: this.kindOf(path) ?? "file", isLink: false }];
    });
    return { kind: "read", content };
  }

  readBytes(path: string, limit: number = LIMITS.fileBytes): FileRead<Uint8Array> {
    const real = this.follow(path);
    if (this.isOnDisk(real)) return disk.readBytes(real, limit);
    const index = this.indexes.get(real);
    const file = this.files[index ?? -1];
    if (!file || index === undefined) return { kind: "missing" };
    if (file.bytes > limit) return { kind: "tooLarge", bytes: file.bytes };
    const blob = this.blobOf(file, index);
    if (!blob) return { kind: "unreadable", reason: "this clone does not hold it" };
    return { kind: "read", content: this.asCheckedOut(real, blob) };
  }

  readText(path: string, limit?: number): FileRead<string> {
    const read = this.readBytes(path, limit);
    return read.kind === "read" ? { kind: "read", content: decodeText(read.content) } : read;
  }

  /** Where git converts line endings, the old side gets those of the work tree, or every checksum would differ. */
  private asCheckedOut(path: string, blob: Buffer): Buffer {
    const isConverted =
      !blob.includes("\r") && contentOf(disk.readText(path))?.includes("\r\n") && this.committedWithLf().has(path);
    return isConverted ? Buffer.from(blob.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : blob;
  }

  private enter(path: string): void {
    const folder = dirname(path);
    if (!this.folders.has(folder)) {
      this.folders.set(folder, new Set());
      this.enter(folder);
    }
    this.folders.get(folder)?.add(basename(path));
  }

  /** The cache is on disk even if it lies in the work tree, as it must for GitLab to keep it. */
  private isOutside(path: string): boolean {
    const { top } = this.commit;
    return !isWithin(top, path) || (isWithin(this.cache, path) && !isWithin(this.cache, top));
  }

  private isOnDisk(path: string): boolean {
    if (this.isOutside(path)) return true;
    if (this.indexes.has(path) || this.folders.has(path)) return false;
    return this.downloadsIn(path).length > 0 || this.downloadsIn(dirname(path)).includes(basename(path));
  }

  /** Chart dependencies are seldom committed, so an archive on disk counts if the commit names its exact version. */
  private downloadsIn(folder: string): string[] {
    if (basename(folder) !== "charts" || !this.indexes.has(join(folder, "../Chart.yaml"))) return [];

    const reads = ["Chart.lock", "Chart.yaml"].map((name) => this.readText(join(folder, "..", name)));
    const words = new Set(reads.flatMap((read) => (read.kind === "read" ? read.content.split(/[\s"']+/) : [])));
    const names = entriesIn(disk, folder).map(({ name }) => name);
    return names.filter((name) => words.has(/-(v?\d+\.\d+\.\d+.*)\.tgz$/.exec(name)?.[1] ?? " "));
  }

  /** The path with its symbolic links followed. */
  private follow(path: string, links = { left: MOST_LINKS }): string {
    if (this.folders.has(path) || this.isOutside(path)) return path;
    const real = join(this.follow(dirname(path), links), basename(path));
    const index = this.indexes.get(real) ?? -1;
    const file = this.files[index];
    if (file?.kind !== "link" || links.left-- <= 0) return real;
    return this.follow(resolve(dirname(real), this.blobOf(file, index)?.toString() ?? ""), links);
  }

  private blobOf({ id }: GitFile, index: number): Buffer | undefined {
    if (this.blobs.has(id)) return this.blobs.get(id);
    const next = this.files.slice(index + 1, index + this.readAhead);
    const wanted = next.filter((file) => file.bytes <= LARGEST_READ_AHEAD && !this.blobs.has(file.id));
    this.readAhead = Math.min(2048, this.readAhead * 2);
    try {
      for (const entry of readBlobs(this.commit.top, [id, ...wanted.map((file) => file.id)])) this.blobs.set(...entry);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
    }
    return this.blobs.get(id);
  }
}
