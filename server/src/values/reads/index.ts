import type { Location } from "../../model/location.ts";
import type { Resolution } from "../resolve.ts";

/** What can be read at and below one place in the root chart's values. */
export interface Reads {
  /** Anything below may be read: it is printed whole, ranged over opaquely, or the flow could not be followed. */
  readonly isWhole: boolean;
  /** Its own emptiness matters (`if`, `with`, `empty`, `default`, `len`, `keys`…), so any key below has an effect on it while it is otherwise empty. */
  readonly isTested: boolean;
  /** The keys that are read by name. */
  names(): Iterable<string>;
  /** Undefined where nothing can read that key (or, for a number, any item). Reads through a `range` or a computed key count for every key. */
  child(step: string | number): Reads | undefined;
  /** The places in templates (or Chart.yaml) that read exactly this, for hovers and navigation. */
  readers(): readonly Location[];
}

const EVERYTHING: Reads = {
  isWhole: true,
  isTested: true,
  names: () => [],
  child: () => EVERYTHING,
  readers: () => [],
};

export const readsOf: (resolution: Resolution) => Reads = () => EVERYTHING;
