import type { Path, Step } from "../model/path.ts";
import { getKey, isMap, type Value, type ValueMap } from "../model/value.ts";
import { checkHeap } from "../runtime/heap.ts";
import type { Entry } from "./document.ts";

type Collection = ValueMap | Value[];

/** The last written entry on a path. */
interface Nearest {
  readonly entry: Entry;
  readonly value: Value | undefined;
  /** Whether the whole path was written. */
  readonly isExact: boolean;
}

const NO_KEY = -1;
/** Most documents need only a few positions, for which a linear search is faster than building an index. */
const SEARCHES_BEFORE_INDEX = 40;

/** Where each entry of one document was written. It is keyed by collection, so an alias leads to its anchor's. */
export class SourceMap {
  private readonly collections: Collection[] = [];
  private readonly steps: Step[] = [];
  /** Four for each entry: its key's start and end, and its value's. */
  private readonly offsets: number[] = [];
  private readonly index = new Map<Collection, Map<Step, number>>();
  private indexed = 0;
  private searches = 0;
  private root: Nearest | undefined;

  setRoot(value: Value, entry: Entry): void {
    this.root = { value, entry, isExact: true };
  }

  /** A later entry at the same step hides this one. */
  add(collection: Collection, step: Step, start: number, end: number, keyStart = NO_KEY, keyEnd = NO_KEY): void {
    this.collections.push(collection);
    this.steps.push(step);
    this.offsets.push(keyStart, keyEnd, start, end);
  }

  get size(): number {
    return this.steps.length;
  }

  /** Adds `amount` entries of another version of the document, which lie `shift` characters later in this one. */
  copy(from: SourceMap, first: number, amount: number, shift: number): void {
    for (let nth = first; nth < first + amount; nth++) {
      this.collections.push(from.collections[nth] as Collection);
      this.steps.push(from.steps[nth] as Step);
    }
    for (let i = 4 * first; i < 4 * (first + amount); i++) {
      const offset = from.offsets[i] as number;
      this.offsets.push(offset === NO_KEY ? NO_KEY : offset + shift);
    }
  }

  get(collection: Collection, step: Step): Entry | undefined {
    const nth = ++this.searches > SEARCHES_BEFORE_INDEX ? this.lookUp(collection, step) : this.search(collection, step);
    if (nth < 0) return undefined;
    const [keyStart = NO_KEY, keyEnd = NO_KEY, start = 0, end = 0] = this.offsets.slice(4 * nth, 4 * nth + 4);
    const value = { start, end };
    return keyStart === NO_KEY ? { value } : { key: { start: keyStart, end: keyEnd }, value };
  }

  private search(collection: Collection, step: Step): number {
    let nth = this.collections.lastIndexOf(collection);
    while (nth >= 0 && (this.steps[nth] !== step || this.collections[nth] !== collection)) nth--;
    return nth;
  }

  private lookUp(collection: Collection, step: Step): number {
    for (let holder; (holder = this.collections[this.indexed]); this.indexed++) {
      checkHeap();
      const entries = this.index.get(holder) ?? new Map<Step, number>();
      this.index.set(holder, entries.set(this.steps[this.indexed] ?? "", this.indexed));
    }
    return this.index.get(collection)?.get(step) ?? -1;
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
