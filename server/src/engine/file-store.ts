import { dirname, resolve, sep } from "node:path";
import type { Access, Files, Query } from "../deploy/files.ts";
import type { FileRead, FileTree, FolderEntry } from "../model/file-tree.ts";
import type { ParsedFile } from "../syntax/document.ts";
import { EditedText, type Searchable } from "../syntax/edited-text.ts";
import { parseFile } from "../syntax/parse.ts";
import { type CachedResult, OneRunCache, QueryCache } from "./query-cache.ts";
import type { ReadLog } from "./read-log.ts";
import { TimeSlicer } from "./time-slices.ts";

/** The files on disk, overlaid with the editor's unsaved text, and the cached results of queries on them. */
export class FileStore {
  readonly cache = new QueryCache();
  readonly slicer = new TimeSlicer();
  readonly openTexts = new Map<string, EditedText>();
  /** The last parse of each open file, so that an edit re-reads one document and not all. */
  readonly lastParses = new Map<string, ParsedFile>();
  private readonly stamps = new Map<string, string>();
  readonly oneRun = new OneRunCache();
  /** Set while `--changed-since` makes its targets. */
  log: ReadLog | undefined;
  private unpolled = this.stamps.entries();
  readonly files: Files = new TrackedFiles(this, undefined);

  readonly isForOneRun: boolean;

  /** `stampOf` gives text that changes when a path does. A store without it serves one run, in which no file changes. */
  constructor(
    readonly tree: FileTree,
    private readonly stampOf?: (path: string) => string,
  ) {
    this.isForOneRun = !stampOf;
  }

  /** Makes `caller` depend on a path: its content, its kind, and for a folder its entries. */
  track(written: string, caller: CachedResult | undefined): void {
    const { stampOf } = this;
    if (!stampOf) return;
    // A change is noticed under a folder's path without a slash at its end.
    const path = written.endsWith(sep) ? resolve(written) : written;
    this.cache.recall(this, path, caller, () => void this.stamps.set(path, stampOf(path)));
  }

  setOpenText(path: string, text: string | undefined): void {
    const previous = this.openTexts.get(path);
    if (text === previous?.text) return;
    if (text === undefined) {
      this.openTexts.delete(path);
      this.lastParses.delete(path);
    } else {
      this.openTexts.set(path, new EditedText(text, previous));
    }
    this.forget(path);
    // A closed file may never be queried again, and its stale results would keep its text in memory.
    if (text === undefined) this.cache.forgetAbout(path);
  }

  noticeDiskChange(path: string): void {
    if (!this.openTexts.has(path)) this.forget(path);
    const folder = dirname(path);
    const isStale = !this.stampOf || this.stamps.get(folder) !== this.stampOf(folder);
    if (folder !== path && isStale) this.noticeDiskChange(folder);
  }

  /** Whether any path that was read has changed on disk. Each call checks the next `most` paths, round-robin. */
  poll(most: number): boolean {
    const changed: string[] = [];
    for (let left = Math.min(most, this.stamps.size); left > 0; ) {
      const { done, value } = this.unpolled.next();
      if (done) {
        this.unpolled = this.stamps.entries();
        continue;
      }
      const [path, stamp] = value;
      if (!this.openTexts.has(path) && this.stampOf?.(path) !== stamp) changed.push(path);
      left--;
    }
    for (const path of changed) this.forget(path);
    return changed.length > 0;
  }

  /** Records reads in `log` until `work` ends. Cached results are dropped first, since their reads are not known. */
  async logging<Result>(log: ReadLog, work: () => Promise<Result>): Promise<Result> {
    this.oneRun.forgetResults();
    this.log = log;
    try {
      return await work();
    } finally {
      this.log = undefined;
    }
  }

  private forget(path: string): void {
    this.stamps.delete(path);
    this.oneRun.clear();
    this.cache.forgetWithReaders(this, path);
  }
}

/** A view of the store that records each read as a dependency of the running query. */
class TrackedFiles implements Files {
  constructor(
    private readonly store: FileStore,
    private readonly caller: CachedResult | undefined,
  ) {}

  ask<Result>(query: Query<Result>, key: string): Result {
    const { store } = this;
    if (store.log) return store.log.answer(query, key, () => store.oneRun.recall(query, this as Files, key));
    if (store.isForOneRun) return store.oneRun.recall(query, this as Files, key);
    return store.cache.recall(query, key, this.caller, (self) =>
      store.slicer.answer(() => query(new TrackedFiles(store, self), key)),
    );
  }

  askIndex<Result>(query: Query<Result>, key: string): Result {
    const { log } = this.store;
    return log ? log.apart(() => this.ask(query, key))[0] : this.ask(query, key);
  }

  note(access: Access, ...subjects: readonly string[]): void {
    for (const subject of subjects) this.store.log?.note(access, subject);
  }

  making<Made extends object>(make: () => readonly Made[]): readonly Made[] {
    const { log } = this.store;
    if (!log) return make();
    const [targets, changesRead] = log.apart(make);
    return targets.map((target: Made & { changesRead?: ReadonlySet<string> }) => ({
      ...target,
      // A declaration of many targets makes each in a call of its own.
      changesRead: target.changesRead ? new Set([...changesRead, ...target.changesRead]) : changesRead,
    }));
  }

  get isForOneRun(): boolean {
    return this.store.isForOneRun;
  }

  kindOf(path: string): "file" | "folder" | undefined {
    return this.ask(TrackedFiles.kind, path);
  }

  list(folder: string): FileRead<readonly FolderEntry[]> {
    return this.ask(TrackedFiles.listing, folder);
  }

  readBytes(path: string, limit?: number): FileRead<Uint8Array> {
    return this.read(path, (text) => Buffer.from(text)) ?? this.store.tree.readBytes(path, limit);
  }

  readText(path: string, limit?: number): FileRead<string> {
    const { isForOneRun, oneRun, tree } = this.store;
    const open = this.read(path, (text) => text);
    return open ?? (isForOneRun ? oneRun.textOf(path, tree, limit) : tree.readText(path, limit));
  }

  searchable(path: string, text: string): Searchable {
    const open = this.store.openTexts.get(path);
    return open?.text === text ? open : text;
  }

  parse(path: string): FileRead<ParsedFile> {
    return this.ask(TrackedFiles.parsing, path);
  }

  private read<Content>(path: string, convert: (text: string) => Content): FileRead<Content> | undefined {
    this.store.track(path, this.caller);
    this.store.log?.note("content", path);
    const text = this.store.openTexts.get(path)?.text;
    return text === undefined ? undefined : { kind: "read", content: convert(text) };
  }

  private static readonly kind: Query<"file" | "folder" | undefined> = (files, path) => {
    const { store, caller } = files as TrackedFiles;
    store.track(path, caller);
    store.log?.note("presence", path);
    return store.openTexts.has(path) ? "file" : store.tree.kindOf(path);
  };

  private static readonly listing: Query<FileRead<readonly FolderEntry[]>> = (files, folder) => {
    const { store, caller } = files as TrackedFiles;
    store.track(folder, caller);
    files.note("entries", folder);
    const read = store.tree.list(folder);
    if (read.kind === "read") store.slicer.noteNames(read.content.length);
    return read;
  };

  private static readonly parsing: Query<FileRead<ParsedFile>> = (files, path) => {
    const read = files.readText(path);
    if (read.kind !== "read") return read;
    const { lastParses, openTexts } = (files as TrackedFiles).store;
    const isOpen = openTexts.has(path) && !files.isForOneRun;
    // A newly opened file is parsed like an edit, with positions, since the editor will ask for them.
    const content = parseFile(path, read.content, isOpen ? (lastParses.get(path) ?? parseFile(path, "")) : undefined);
    if (isOpen) lastParses.set(path, content);
    return { kind: "read", content };
  };
}
