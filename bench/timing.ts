/** The median wall time of `work` in milliseconds, after one run to warm up. */
export function medianMs(work, runs = 7) {
  work();
  const times = Array.from({ length: runs }, () => {
    globalThis.gc?.();
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[Math.floor(runs / 2)];
}
