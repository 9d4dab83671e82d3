import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 10;

/** Does long work a little at a time, so that an editor's requests are answered in between. */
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
