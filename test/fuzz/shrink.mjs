/** Each try that still hangs takes the watchdog's whole patience. */
const MOST_TRIES = { hang: 8, crash: 5000, disagreement: 5000 };

/** Cuts ever smaller pieces out of an input for as long as it fails in the same way. */
export async function shrink(sandbox, input, failure) {
  let find = { ...failure, input };
  let tries = MOST_TRIES[failure.kind];
  for (let before = Infinity; find.input.length < before; ) {
    before = find.input.length;
    for (let size = before >> 1; size > 0; size = size > 4 ? size >> 1 : size - 1) {
      for (let at = 0; at < find.input.length && tries-- > 0; ) {
        const shorter = find.input.slice(0, at) + find.input.slice(at + size);
        const [outcome] = await sandbox.check([shorter]);
        if (outcome.signature === failure.signature) find = { ...outcome, input: shorter };
        else at += size > 4 ? size : 1;
      }
    }
  }
  return find;
}
