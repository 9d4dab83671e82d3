import { isOpaque } from "../../../model/value.ts";
import type { HelmMajor } from "../chart/chart.ts";
import { type Merge, Table } from "./table.ts";

/** A chart as the merge sees it: under the name that its parent gives it. */
interface Mergeable {
  readonly name: string;
  readonly defaults: Table;
  readonly subcharts: readonly Mergeable[];
}

export interface MergeRules {
  readonly helm: HelmMajor;
  /** Nulls stay for a later merge to act on, instead of deleting what is under them. */
  readonly keepsNulls: boolean;
  /** Called where `parent` holds something other than a map under a subchart's name. */
  readonly onNotAMap: (parent: Table, subchart: string) => void;
}

/** Fills `values`, in place, with the defaults of the chart and of all below it: Helm's "coalescing". */
export function coalesce(values: Table, chart: Mergeable, rules: MergeRules): Table {
  addDefaults(values, chart, rules);
  for (const subchart of chart.subcharts) {
    if (!values.entries.has(subchart.name)) values.entries.set(subchart.name, new Table());
    const scope = values.entries.get(subchart.name);
    if (scope instanceof Table) {
      passGlobals(values, scope, rules.helm);
      coalesce(scope, subchart, rules);
    } else if (!isOpaque(scope)) {
      rules.onNotAMap(values, subchart.name);
    }
  }
  return values;
}

/** A chart's top level has rules of its own: there, a null deletes even a null default. */
function addDefaults(values: Table, chart: Mergeable, { helm, keepsNulls }: MergeRules): void {
  const defaults = chart.defaults.deepCopy();
  const subcharts = new Set(chart.subcharts.map(({ name }) => name));
  const dropsDefaultNulls = helm === 4 && !keepsNulls;
  const { entries } = values;
  values.recordSources(values, defaults);
  defaults.entries.forEach((fallback, key) => {
    const given = entries.get(key);
    if (given === undefined) {
      if (dropsDefaultNulls && fallback instanceof Table) dropNulls(fallback);
      if (!dropsDefaultNulls || fallback !== null) entries.set(key, fallback);
    } else if (given === null) {
      if (!keepsNulls) entries.delete(key);
    } else if (given instanceof Table && fallback instanceof Table) {
      // Nulls under a subchart's name are kept until that subchart's defaults are merged.
      if (keepsNulls || subcharts.has(key)) fillFrom(given, fallback, helm, true);
      else given.mergeWith(fallback, WITH_DEFAULTS[helm]);
    }
  });
}

const WITH_DEFAULTS: Record<HelmMajor, Merge> = {
  3: (given, fallback) => fillFrom(given, fallback, 3, false),
  4(given, fallback) {
    dropNulls(fallback);
    fillFrom(given, fallback, 4, false);
  },
};

function dropNulls(table: Table): void {
  if (!table.mayHoldNull()) return;
  const { entries } = table;
  entries.forEach((item, key) => {
    if (item === null) entries.delete(key);
    else if (item instanceof Table) dropNulls(item);
  });
}

/** Adds to `strong` the entries that only `weak` has. The two then share those tables. */
export function fillFrom(strong: Table, weak: Table, helm: HelmMajor, keepsNulls: boolean): void {
  const { entries } = strong;
  strong.recordSources(strong, weak);
  weak.entries.forEach((fallback, key) => {
    const given = entries.get(key);
    if (given === undefined) {
      entries.set(key, fallback);
    } else if (given === null) {
      if (!keepsNulls && (helm === 3 || fallback !== null)) entries.delete(key);
    } else if (given instanceof Table && fallback instanceof Table) {
      fillFrom(given, fallback, helm, keepsNulls);
    }
  });
  if (helm === 3 || !keepsNulls) return;
  // Helm 4 writes nulls into the weaker table as well, which shows where that is the source of an import.
  entries.forEach((item, key) => {
    if (item !== null || weak.entries.get(key) === null) return;
    weak.entries.set(key, null);
    weak.recordSources(weak, strong);
  });
}

/** The parent's globals beat the subchart's, except where one has a map and the other has not. */
function passGlobals(parent: Table, scope: Table, helm: HelmMajor): void {
  const inherited = parent.entries.has("global") ? parent.entries.get("global") : new Table();
  const own = scope.entries.has("global") ? scope.entries.get("global") : new Table();
  if (isOpaque(inherited)) scope.entries.set("global", inherited);
  if (!(inherited instanceof Table && own instanceof Table)) return;
  own.recordSources(inherited, own);
  inherited.entries.forEach((item, key) => {
    const present = own.entries.get(key);
    if (isOpaque(item)) return void own.entries.set(key, item);
    if (present !== undefined && present instanceof Table !== item instanceof Table) return;
    // Only this level is copied. What the subchart adds further down reaches its parent and later siblings.
    const passed = item instanceof Table ? item.shallowCopy() : item;
    if (passed instanceof Table && present instanceof Table) fillFrom(passed, present, helm, true);
    own.entries.set(key, passed);
  });
  scope.entries.set("global", own);
}
