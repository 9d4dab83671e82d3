import { setImmediate as nextTurn } from "node:timers/promises";

/** A workspace with fewer folder entries than this is read without pausing. */
const LARGE = 1000;
const SLICE_MS = 8;
/** An edit reruns only a few queries. Work with fewer than this is never paused, however long it takes. */
const FEWEST_QUERIES = 40;
/** Once the workspace has been read, paused work usually ends soon, so `onDelay` is held back this long. */
const GRACE_MS = 50;

/** Reading a request, handling it and writing its answer each take some turns of the event loop. */
const TURNS_OF_A_REQUEST = 16;

export class Pause extends Error {}

interface Slice {
  readonly start: number;
  end?: number;
  results: number;
  isOver: boolean;
}

/**
 * Lets work that reads a large workspace yield to the editor's requests. Such work is synchronous, so it is aborted and
 * restarted. Its finished queries stay cached, so each slice gets further than the last.
 */
export class TimeSlicer {
  private names = 0;
  private hasBeenRead = false;
  private slice: Slice | undefined;

  noteNames(amount: number): void {
    this.names += amount;
  }

  /** `work` must be safe to repeat. `onDelay` is called when the result will be slow. */
  async run<Result>(work: () => Result, signal?: AbortSignal, onDelay?: () => void): Promise<Result> {
    const graceEnd = performance.now() + GRACE_MS;
    for (let hasPaused = false; ; hasPaused = true) {
      signal?.throwIfAborted();
      const slice: Slice = { start: performance.now(), results: 0, isOver: false };
      this.slice = slice;
      try {
        const result = work();
        if (!slice.isOver) {
          this.hasBeenRead ||= hasPaused;
          return result;
        }
      } catch (error) {
        if (!slice.isOver) throw error;
      } finally {
        this.slice = undefined;
      }
      if (!this.hasBeenRead || performance.now() > graceEnd) onDelay?.();
      for (let turn = 0; turn < TURNS_OF_A_REQUEST; turn++) await nextTurn();
    }
  }

  /** Runs one query, or throws `Pause` if the slice is over. */
  answer<Result>(work: () => Result): Result {
    const { slice } = this;
    if (!slice) return work();
    slice.isOver ||=
      this.names >= LARGE && slice.results >= FEWEST_QUERIES && performance.now() > (slice.end ?? Infinity);
    if (slice.isOver) throw new Pause();
    const result = work();
    // Code in between may have caught the pause and returned a wrong result, which must not be cached.
    if (slice.isOver) throw new Pause();
    if (slice.results++ === 0) {
      // A slice runs at least as long as its restart took, which keeps the total time linear.
      const now = performance.now();
      slice.end = now + Math.max(SLICE_MS, now - slice.start);
    }
    return result;
  }
}
