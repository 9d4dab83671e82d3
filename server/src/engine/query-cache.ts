import { isWithin } from "../model/file-paths.ts";
import type { FileRead, FileTree } from "../model/file-tree.ts";
import { LIMITS } from "../runtime/limits.ts";
import { Pause } from "./time-slices.ts";

/** The cached result of one query, with the results that it depends on and those that depend on it. */
export class CachedResult {
  /** The results that this one depends on, each with the value that it had when it was read. */
  private readonly sources = new Map<CachedResult, unknown>();
  /** The sources that are no longer current. They are kept apart, since a result may depend on every file. */
  private staleSources: Set<CachedResult> | undefined;
  readonly dependents = new Set<CachedResult>();
  value: unknown;
  /** `stale`: an indirect dependency has changed, which may or may not have changed a source. */
  state: "current" | "stale" | "forgotten" = "current";

  constructor(
    private readonly remove: () => void,
    /** Runs the same query again. */
    readonly renew: () => CachedResult,
  ) {}

  dependOn(source: CachedResult): void {
    // Slow work may go on reading after its own result was dropped.
    if (this.state === "forgotten" || this.sources.has(source)) return;
    this.sources.set(source, source.value);
    source.dependents.add(this);
  }

  forget(): void {
    if (this.state === "forgotten") return;
    this.state = "forgotten";
    this.remove();
    for (const source of this.sources.keys()) source.dependents.delete(this);
    this.sources.clear();
    this.staleSources = undefined;
    this.value = undefined;
    for (const dependent of this.dependents) dependent.markStale(this);
  }

  markStale(source: CachedResult): void {
    (this.staleSources ??= new Set()).add(source);
    if (this.state !== "current") return;
    this.state = "stale";
    for (const dependent of this.dependents) dependent.markStale(this);
  }

  /**
   * Whether each source still has the identical value. An edit thus stops at the first result that it leaves unchanged:
   * a file that held no CRD and holds none now does not rebuild the schemas.
   */
  isValid(): boolean {
    if (this.state !== "stale") return this.state === "current";
    for (const source of this.staleSources ?? []) {
      const now = source.state === "current" ? source : attempt(source.renew);
      if (!now || now.value !== this.sources.get(source)) return false;
      // A time slice may end in this loop, and the next one goes on from here.
      this.staleSources?.delete(source);
      if (now === source) continue;
      this.sources.delete(source);
      this.dependOn(now);
    }
    this.staleSources = undefined;
    this.state = "current";
    return true;
  }
}

/** Errors are ignored here: the real caller runs the query again and gets them. */
function attempt(renew: () => CachedResult): CachedResult | undefined {
  try {
    return renew();
  } catch (error) {
    if (error instanceof Pause) throw error;
    return undefined;
  }
}

/** Cached results by query and key. A query is a function, compared by identity. */
export class QueryCache {
  private readonly results = new Map<object, Map<string, CachedResult>>();

  recall<Result>(
    query: object,
    key: string,
    caller: CachedResult | undefined,
    work: (self: CachedResult) => Result,
  ): Result {
    const result = this.result(query, key, work);
    caller?.dependOn(result);
    return result.value as Result;
  }

  forget(query: object, key: string): void {
    this.results.get(query)?.get(key)?.forget();
  }

  /** Forgets a result that is sure to change, and its direct dependents with it. */
  forgetWithReaders(query: object, key: string): void {
    const result = this.results.get(query)?.get(key);
    for (const dependent of result?.dependents ?? []) dependent.forget();
    result?.forget();
  }

  /** Forgets the results whose key is `subject`, or ends with it. */
  forgetAbout(subject: string): void {
    const isAbout = (key: string) =>
      key.endsWith(subject) && " \0".includes(key.charAt(key.length - subject.length - 1));
    for (const byKey of this.results.values()) {
      for (const [key, result] of byKey) if (isAbout(key)) result.forget();
    }
  }

  private result(query: object, key: string, work: (self: CachedResult) => unknown): CachedResult {
    let byKey = this.results.get(query);
    if (!byKey) this.results.set(query, (byKey = new Map<string, CachedResult>()));
    const known = byKey.get(key);
    if (known?.isValid()) return known;
    known?.forget();
    const result = new CachedResult(
      () => byKey.delete(key),
      () => this.result(query, key, work),
    );
    byKey.set(key, result);
    try {
      result.value = work(result);
    } catch (error) {
      result.forget();
      throw error;
    }
    return result;
  }
}

/** Once this many characters are cached, further files are read again each time. */
const MOST_TEXT_KEPT = 64 * 1024 * 1024;

/** The cache for a run in which no file changes. No result is invalidated, so dependencies are not tracked. */
export class OneRunCache {
  private readonly results = new Map<object, Map<string, unknown>>();
  private readonly texts = new Map<string, FileRead<string>>();
  private kept = 0;

  recall<Caller, Result>(query: (caller: Caller, key: string) => Result, caller: Caller, key: string): Result {
    let byKey = this.results.get(query);
    if (!byKey) this.results.set(query, (byKey = new Map<string, unknown>()));
    let result = byKey.get(key);
    if (result === undefined && !byKey.has(key)) byKey.set(key, (result = query(caller, key)));
    return result as Result;
  }

  /** A file is searched for several things before it is parsed, and a pipe can be read only once. */
  textOf(path: string, tree: FileTree, limit?: number): FileRead<string> {
    const known = this.texts.get(path);
    if (known && limit === undefined) return known;
    const read = tree.readText(path, limit);
    // A text that fits a lower limit fits the default one too, so it can be cached.
    if (!known && read.kind === "read" && (limit ?? 0) < LIMITS.fileBytes && this.kept < MOST_TEXT_KEPT) {
      this.kept += read.content.length;
      this.texts.set(path, read);
    }
    return read;
  }

  forgetResults(): void {
    this.results.clear();
  }

  /** For when files under `folder` were written. Any result may rest on them, but for those of the `kept` query. */
  forgetUnder(folder: string, kept: object): void {
    for (const query of this.results.keys()) if (query !== kept) this.results.delete(query);
    for (const path of this.texts.keys()) if (isWithin(folder, path)) this.texts.delete(path);
  }

  clear(): void {
    this.forgetResults();
    this.texts.clear();
    this.kept = 0;
  }
}
