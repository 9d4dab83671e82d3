import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Mutator } from "./mutator.mjs";
import { Sandbox } from "./sandbox.mjs";
import { shrink } from "./shrink.mjs";

const HERE = import.meta.dirname;
const OWN_SAMPLES = [join(HERE, "../../examples"), join(HERE, "..")];
const BATCH = 250;
const MOST_FINDS = 20;

/** Each target's file, by its name. */
export const TARGETS = new Map(
  readdirSync(join(HERE, "targets")).map((file) => [basename(file, ".ts"), join(HERE, "targets", file)]),
);

/**
 * Tries `count` inputs on a target, or as many as fit in `seconds`. The same seed and samples give the same inputs.
 * An input that takes longer than `patience` milliseconds is a hang.
 */
export async function fuzz(file, { seed, count = Infinity, seconds = Infinity, corpus = [], patience = 3000 }) {
  const sandbox = await Sandbox.of(file, patience);
  try {
    const mutator = new Mutator(seed, await sandbox.material([...OWN_SAMPLES, ...corpus]));
    const finds = new Map();
    let [tried, accepted, left] = [0, 0, seconds * 1000];
    while (tried < count && left > 0 && finds.size < MOST_FINDS) {
      const started = performance.now();
      const inputs = Array.from({ length: Math.min(BATCH, count - tried) }, () => mutator.next());
      const outcomes = await sandbox.check(inputs);
      left -= performance.now() - started;
      for (const [i, outcome] of outcomes.entries()) {
        if (outcome !== undefined) tried++;
        if (outcome === true) {
          accepted++;
          mutator.keep(inputs[i]);
        } else if (outcome && !finds.has(outcome.signature)) {
          finds.set(outcome.signature, await shrink(sandbox, inputs[i], outcome));
        }
      }
    }
    return { tried, accepted, finds: [...finds.values()] };
  } finally {
    await sandbox.stop();
  }
}
