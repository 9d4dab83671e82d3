import { availableParallelism } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../deploy/scope.ts";
import { remember } from "../runtime/memoize.ts";

interface Entry {
  readonly title: string;
  readonly cancel: AbortController;
  outcome?: { readonly result: unknown } | { readonly error: unknown };
}

/** A few results are kept, so that undo or switching between two values starts no new job. */
const KEPT_IN_A_SLOT = 4;
/** A longer time than this between two keys is a pause. Work that the next key would outdate waits for one. */
export const PAUSE_IN_TYPING_MS = 200;

/**
 * Background jobs. Analysis never waits: it asks for a job's result, and goes on without it if there is none yet. The
 * job starts, and the analysis runs again when it ends. The CLI waits for that; the editor shows what it has meanwhile.
 */
export class Jobs {
  private readonly slots = new Map<string, Map<string, Entry>>();
  /** By slot, the open files whose checks use it. "" stands for any other caller. */
  private readonly callers = new Map<string, Set<string>>();
  private readonly running = new Map<Entry, Promise<void>>();
  private readonly awaited = new WeakSet<Promise<void>>();
  /** The jobs that wait for a turn, in order, with what starts each. */
  private readonly queue = new Map<Entry, () => void>();
  /** Those of them that an open file feeds. They go first. */
  private readonly urgent = new Set<Entry>();
  private free = Math.max(2, Math.min(8, availableParallelism()));
  /** How often a result was not ready. Work during which this grew must be done again. */
  misses = 0;

  constructor(private readonly onProgress: (hasResult: boolean) => void) {}

  /** Undefined until the job has ended. */
  ask<Result>(job: Job<Result>, caller = ""): Result | undefined {
    remember(this.callers, job.slot, () => new Set()).add(caller);
    const slot = remember(this.slots, job.slot, () => new Map());
    const entry = slot.get(job.key) ?? this.start(job, slot, caller !== "" && slot.size > 0);
    if (entry.outcome && "error" in entry.outcome) throw entry.outcome.error;
    if (!entry.outcome) this.misses++;
    if (caller && this.queue.has(entry)) this.urgent.add(entry);
    return entry.outcome?.result as Result | undefined;
  }

  /** Cancels the jobs, and drops the results, that only this caller used. */
  release(caller: string): void {
    for (const [slot, callers] of this.callers) {
      if (!callers.delete(caller) || callers.size > 0) continue;
      for (const { cancel } of this.slots.get(slot)?.values() ?? []) cancel.abort();
      this.slots.delete(slot);
      this.callers.delete(slot);
    }
  }

  /** Counts a miss for work that runs outside the queue, such as a cluster request. `idle` waits for `ended`. */
  lack(title: string, ended: Promise<void>): void {
    this.misses++;
    if (this.awaited.has(ended)) return;
    this.awaited.add(ended);
    const entry: Entry = { title, cancel: new AbortController() };
    const forget = () => {
      this.running.delete(entry);
      this.onProgress(!entry.cancel.signal.aborted);
    };
    this.running.set(entry, ended.finally(forget));
    this.onProgress(false);
  }

  get titles(): string[] {
    return Array.from(this.running.keys(), ({ title }) => title);
  }

  async idle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }

  dispose(): void {
    for (const { cancel } of this.running.keys()) cancel.abort();
    this.slots.clear();
  }

  private start<Result>(job: Job<Result>, slot: Map<string, Entry>, isAfterEdit: boolean): Entry {
    for (const [key, older] of slot) {
      if (older.outcome && slot.size < KEPT_IN_A_SLOT) continue;
      older.cancel.abort();
      slot.delete(key);
    }
    const entry: Entry = { title: job.title, cancel: new AbortController() };
    slot.set(job.key, entry);
    this.running.set(entry, this.run(job, entry, isAfterEdit));
    this.onProgress(false);
    return entry;
  }

  private async run<Result>(job: Job<Result>, entry: Entry, isAfterEdit: boolean): Promise<void> {
    const { signal } = entry.cancel;
    if (isAfterEdit) {
      // The time counts from the end of the check that asked, which may itself take as long.
      await nextTurn();
      // The next edit ends the wait, so that the job's inputs are not kept in memory until then.
      await sleep(PAUSE_IN_TYPING_MS, undefined, { signal }).catch(() => {});
    }
    const turn = new Promise<void>((resolve) => (this.free-- > 0 ? resolve() : this.queue.set(entry, resolve)));
    if (isAfterEdit && this.queue.has(entry)) this.urgent.add(entry);
    await turn;
    try {
      if (!signal.aborted) entry.outcome = { result: await job.run(signal) };
    } catch (error) {
      entry.outcome = { error };
    }
    this.free++;
    this.startNext();
    this.running.delete(entry);
    this.onProgress(!signal.aborted);
  }

  private startNext(): void {
    const [next] = this.urgent.size > 0 ? this.urgent : this.queue.keys();
    if (!next) return;
    this.queue.get(next)?.();
    this.queue.delete(next);
    this.urgent.delete(next);
  }
}
