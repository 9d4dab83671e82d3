/** The candidate that `word` is most likely a misspelling of, if any is near enough to be worth saying. */
export function nearestName(word: string, candidates: Iterable<string>): string | undefined {
  const typed = fold(word);
  let allowed = Math.min(3, Math.floor(typed.length / 3));
  let best: string | undefined;
  for (const candidate of candidates) {
    if (candidate === word) continue;
    const distance = editDistance(typed, fold(candidate), allowed);
    if (distance > allowed) continue;
    best = candidate;
    if (distance === 0) break;
    allowed = distance - 1;
  }
  return best;
}

/** Case and word separators are the commonest slips, so they cost nothing. */
function fold(word: string): string {
  return word.toLowerCase().replace(/[-_]/g, "");
}

const LONGEST_NAME = 256;

/** Edits from `a` to `b`, a swap of neighbours counting as one; anything above `limit` may come back as Infinity. */
function editDistance(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) > limit || a.length > LONGEST_NAME) return Infinity;
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (previous[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        isSwap ? (twoBack[j - 2] ?? 0) + 1 : Infinity,
      );
    }
    if (Math.min(...row) > limit) return Infinity;
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}
