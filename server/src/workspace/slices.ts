import { setImmediate as nextTurn } from "node:timers/promises";
import type { Jobs } from "./jobs.ts";

const SLICE_MS = 10;

/** Does long work a little at a time, so that an editor's requests, Ctrl-C and the progress line get their turn. */
export async function inSlices<Result>(works: readonly (() => Result)[], signal?: AbortSignal): Promise<Result[]> {
  const results: Result[] = [];
  let end = performance.now() + SLICE_MS;
  for (const work of works) {
    if (performance.now() > end) {
      await nextTurn();
      end = performance.now() + SLICE_MS;
    }
    signal?.throwIfAborted();
    results.push(work());
  }
  return results;
}

/** How long the asker stays for an answer. */
export interface Patience {
  /** It takes the answer in full, and none if the cluster cannot be reached. Otherwise, what is known now. */
  readonly waits: boolean;
  readonly signal?: AbortSignal;
}

/** Does each piece of work and, for one who `waits`, again those that lacked a job's result, until none does. */
export async function settled<Result>(
  jobs: Jobs,
  works: readonly (() => Result)[],
  { waits, signal }: Patience,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let open = [...works.entries()]; ; await jobs.idle()) {
    const attempts = open.map(([i, work]) => () => {
      const { misses } = jobs;
      results[i] = work();
      return jobs.misses > misses;
    });
    const missed = await inSlices(attempts, signal);
    open = open.filter((_, index) => missed[index]);
    if (open.length === 0 || !waits) return results;
  }
}
