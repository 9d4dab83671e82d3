import type { Path, Step } from "../model/path.ts";
import { getKey, isMap, type Value, type ValueMap } from "../model/value.ts";
import type { Entry } from "./document.ts";

type Collection = ValueMap | Value[];

/** The last written entry on a path. */
export interface Nearest {
  readonly entry: Entry;
  readonly value: Value | undefined;
  /** Whether the whole path was written. */
  readonly isExact: boolean;
}

/** Where each entry of one document was written. It is keyed by collection, so an alias leads to its anchor's. */
export class Layout {
  private readonly entries = new Map<Collection, Map<Step, Entry>>();
  private root: Nearest | undefined;

  setRoot(value: Value, entry: Entry): void {
    this.root = { value, entry, isExact: true };
  }

  set(collection: Collection, step: Step, entry: Entry): void {
    const entries = this.entries.get(collection);
    if (entries) entries.set(step, entry);
    else this.entries.set(collection, new Map<Step, Entry>().set(step, entry));
  }

  get(collection: Collection, step: Step): Entry | undefined {
    return this.entries.get(collection)?.get(step);
  }

  nearest(path: Path): Nearest | undefined {
    if (!this.root) return undefined;
    let { value, entry } = this.root;
    for (const step of path) {
      const child = Array.isArray(value) || isMap(value) ? this.get(value, step) : undefined;
      if (!child) return { entry, value, isExact: false };
      entry = child;
      if (Array.isArray(value)) value = value[Number(step)];
      else if (isMap(value)) value = getKey(value, String(step));
    }
    return { entry, value, isExact: true };
  }
}
