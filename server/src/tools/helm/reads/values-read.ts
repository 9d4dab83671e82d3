import type { Location, Origin } from "../../../model/location.ts";
import { perObject, RecentlyUsed } from "../../../runtime/memoize.ts";
import { Lines } from "../../../syntax/lines.ts";
import type { Chart, ChartFile } from "../chart/chart.ts";
import type { Resolution } from "../values/resolution.ts";
import { isPattern, matches, type Reader, type ValuesNode, WILDCARD } from "./flow.ts";
import { followChart } from "./follow-chart.ts";
import { embeddedTemplates } from "./templates-in-values.ts";

/** What the templates can read at and below one key of the root chart's values. */
export interface Reads {
  /** Anything below may be read: it is printed whole, ranged over opaquely, or the flow could not be followed. */
  readonly isWhole: boolean;
  /** A template tests whether this is empty (`if`, `with`, `default`, `len`…), so even an unread key can matter. */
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

const linesOf = perObject((file: ChartFile) => new Lines(file.text() ?? ""));

function locate(reader: Reader, origin: Origin): Location[] {
  if (!("span" in reader)) return [reader];
  const { file, path } = reader.home;
  if (!file) return path ? [origin(path, "value")] : [];
  return [{ file: file.file, range: linesOf(file).rangeOf(reader.span) }];
}

const hasReadChild = (place: ValuesNode) => [...place.children.values()].some(({ isRead }) => isRead);

const computedChildren = perObject((place: ValuesNode) =>
  [...place.children.values()].filter(({ key }) => isPattern(key)),
);

function childrenFor(place: ValuesNode, step: string | number): ValuesNode[] {
  if (typeof step === "number")
    return [...place.children.values()].filter(({ key }) => key.startsWith(WILDCARD) || /^\d+$/.test(key));

  const named = place.children.get(step);
  return [...(named ? [named] : []), ...computedChildren(place).filter(({ key }) => matches(key, step))];
}

/** One key can match several nodes: by its name, and through each `range` or computed key that may reach it. */
class NodeReads implements Reads {
  readonly isWhole: boolean;
  readonly isTested: boolean;

  constructor(
    private readonly places: readonly ValuesNode[],
    private readonly origin: Origin,
    isInWhole: boolean,
  ) {
    this.isWhole = isInWhole || places.some(({ isWhole }) => isWhole);
    this.isTested = places.some(({ isTested }) => isTested);
  }

  names(): Iterable<string> {
    const children = this.places.flatMap((place) => [...place.children.values()]);
    return new Set(children.filter(({ isRead, key }) => isRead && key !== "" && !isPattern(key)).map(({ key }) => key));
  }

  child(step: string | number): Reads | undefined {
    // After `tpl` and `fromYaml`, a key that is a template may have any name.
    if (typeof step === "string" && step.includes("{{") && this.places.some(hasReadChild)) return EVERYTHING;
    const places = this.places.flatMap((place) => childrenFor(place, step)).filter(({ isRead }) => isRead);
    if (places.length > 0) return new NodeReads(places, this.origin, this.isWhole);
    return this.isWhole ? EVERYTHING : undefined;
  }

  readers(): readonly Location[] {
    const readers = new Map(this.places.flatMap((place) => [...place.readers]));
    return [...readers.values()].flatMap((reader) => locate(reader, this.origin));
  }
}

/** The result depends on the values only through the templates inside them, so those are the cache key. */
const followed = perObject<Chart, RecentlyUsed<ValuesNode | undefined>>(() => new RecentlyUsed(8));

export function readsOf(resolution: Resolution): Reads {
  const chart = resolution.root.chart.withoutValues ?? resolution.root.chart;
  const embedded = embeddedTemplates(resolution);
  const root = followed(chart).get(JSON.stringify(embedded), () => followChart(chart, embedded));
  return root ? new NodeReads([root], resolution.origin, false) : EVERYTHING;
}
