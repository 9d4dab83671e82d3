import type { Path } from "./path.ts";
import type { Value } from "./value.ts";

/** One difference between what is deployed and what would be, at the top-most node that differs. */
export interface Change {
  readonly op: "add" | "remove" | "replace";
  /** A list item is indexed by its place in the result; a removed one by its place in the deployed object. */
  readonly path: Path;
  /** The path for people, with list items named by key: `containers[name=web].image`. */
  readonly label: string;
  readonly before?: Value;
  readonly after?: Value;
  /** The items of a keyed list or a set are the same, in another order. */
  readonly reorder?: true;
  /** The values are secret, and were taken out. */
  readonly masked?: true;
  /** What follows from it: "restarts pods". */
  readonly consequences?: readonly string[];
}
