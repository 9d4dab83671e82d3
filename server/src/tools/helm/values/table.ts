import type { Path } from "../../../model/path.ts";
import { isMap, setKey, type Value, type ValueMap } from "../../../model/value.ts";
import { checkHeap } from "../../../runtime/heap.ts";
import { perObject } from "../../../runtime/memoize.ts";
import type { Layer } from "./layer.ts";

/** A map in the input, with its place. It is read at most once, however many tables are copied from it. */
export class Source {
  private items: Map<string, Value | Source> | undefined;
  private hasNull: boolean | undefined;

  constructor(
    readonly values: ValueMap,
    /** The layers that `values` was merged from, weakest first. */
    readonly layers: readonly Layer[],
    private readonly parent?: Source,
    private readonly key = "",
  ) {}

  get path(): Path {
    return this.parent ? [...this.parent.path, this.key] : [];
  }

  read(): Map<string, Item> {
    const entries = new Map<string, Item>();
    this.entries().forEach((item, key) => entries.set(key, item instanceof Source ? new Table(item) : item));
    return entries;
  }

  /** Whether this map, or a map inside it, has a null. */
  holdsNull(): boolean {
    return (this.hasNull ??= [...this.entries().values()].some((item) =>
      item instanceof Source ? item.holdsNull() : item === null,
    ));
  }

  private entries(): ReadonlyMap<string, Value | Source> {
    if (this.items) return this.items;
    const items = new Map<string, Value | Source>();
    for (const key in this.values) {
      checkHeap();
      const value = this.values[key] ?? null;
      items.set(key, isMap(value) ? new Source(value, this.layers, this, key) : value);
    }
    return (this.items = items);
  }
}

/** Fills `strong` from `weak`. It changes nothing else, and its result depends on nothing else. */
export type Merge = (strong: Table, weak: Table) => void;

type Content = Pick<Source, "values" | "read" | "holdsNull">;

const lastMerges = new WeakMap<ValueMap, { weak: ValueMap; merge: Merge; values: ValueMap }>();

/** Two input maps that are merged when that is needed. Most of them outlast an edit, and so does their result. */
class DeferredMerge implements Content {
  constructor(
    private readonly strong: Source,
    private readonly weak: Source,
    private readonly merge: Merge,
  ) {}

  get values(): ValueMap {
    const { strong, weak, merge } = this;
    const last = lastMerges.get(strong.values);
    if (last?.weak === weak.values && last.merge === merge) return last.values;
    const values = this.merged().toValue();
    lastMerges.set(strong.values, { weak: weak.values, merge, values });
    return values;
  }

  read(): Map<string, Item> {
    return this.merged().entries;
  }

  holdsNull(): boolean {
    return this.strong.holdsNull() || this.weak.holdsNull();
  }

  private merged(): Table {
    const table = new Table(this.strong);
    this.merge(table, new Table(this.weak));
    return table;
  }
}

const sourceOf = perObject((layer: Layer) => new Source(layer.values, [layer]));

/** An item is never a `ValueMap`, since maps are tables. Lists are leaves, as Helm never merges them. */
export type Item = Value | Table;

/**
 * A map that can be changed in place. Helm's results depend on which Go maps are shared (a subchart's globals
 * leak to its siblings that way), so the resolver needs maps with identity, and must leave its input alone.
 * A table is filled from its source only when it is looked into; until then it is free to copy.
 */
export class Table {
  private opened: Map<string, Item> | undefined;
  /** Every input map that was merged into this one, strongest first. */
  sources: readonly Source[];
  private source: Content | undefined;

  constructor(source?: Source) {
    this.source = source;
    this.sources = source ? [source] : [];
  }

  static of(values: ValueMap, layers: readonly Layer[]): Table {
    return new Table(new Source(values, layers));
  }

  /** A chart's defaults outlast the edits to other layers, and are read only once. */
  static ofDefaults(defaults: Layer): Table {
    return new Table(sourceOf(defaults));
  }

  /** False only for an unopened table whose source has no null, which can then stay unopened. */
  mayHoldNull(): boolean {
    return this.opened !== undefined || this.source?.holdsNull() === true;
  }

  get entries(): Map<string, Item> {
    this.opened ??= this.source?.read() ?? new Map<string, Item>();
    return this.opened;
  }

  at(keys: readonly string[]): Item | undefined {
    return keys.reduce<Item | undefined>(
      (item, key) => (item instanceof Table ? item.entries.get(key) : undefined),
      this,
    );
  }

  /** Has the effect of `merge(this, weak)`, for a `weak` that is not used again. */
  mergeWith(weak: Table, merge: Merge): void {
    const [own, other] = [this.source, weak.source];
    if (this.opened || weak.opened || !(own instanceof Source && other instanceof Source)) return merge(this, weak);
    this.source = new DeferredMerge(own, other, merge);
    this.recordSources(this, weak);
  }

  /** Records that the sources of `strong` and then of `weak` went into this table. */
  recordSources(strong: Table, weak: Table): void {
    let { sources } = strong;
    for (const source of weak.sources) if (!sources.includes(source)) sources = [...sources, source];
    this.sources = sources;
  }

  /** A table of its own, which shares the tables inside it with this one. */
  shallowCopy(): Table {
    const copy = new Table();
    copy.sources = this.sources;
    copy.opened = new Map(this.entries);
    return copy;
  }

  deepCopy(): Table {
    const copy = new Table();
    copy.source = this.source;
    copy.sources = this.sources;
    if (!this.opened) return copy;
    for (const [key, item] of (copy.opened = new Map(this.opened))) {
      if (item instanceof Table) copy.opened.set(key, item.deepCopy());
    }
    return copy;
  }

  toValue(): ValueMap {
    if (!this.opened) return this.source?.values ?? {};
    const map: ValueMap = {};
    this.opened.forEach((item, key) => setKey(map, key, item instanceof Table ? item.toValue() : item));
    return map;
  }
}
