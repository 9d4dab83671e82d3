import { isOpaque } from "../../../model/value.ts";
import { groupBy } from "../../../runtime/collections.ts";
import type { Chart, Dependency, HelmMajor, ValueImport } from "../chart/chart.ts";
import { isInRange } from "../chart/version-range.ts";
import { coalesce, fillFrom, type MergeRules } from "./coalesce.ts";
import { Table } from "./table.ts";

/** A dependency during resolution. Helm renames it to its alias, and clears its imports once they are applied. */
interface Requirement {
  readonly dependency: Dependency;
  name: string;
  imports: readonly ValueImport[];
}

/**
 * One use of a chart. Helm changes charts in place, and the copies of a chart that is aliased twice share some
 * of their parts, so that the second sees what was done to the first. The same parts are shared here.
 */
export interface ChartUse {
  readonly chart: Chart;
  readonly name: string;
  readonly dependency?: Dependency;
  readonly listed: { requirements: Requirement[] | undefined };
  defaults: Table;
  subcharts: ChartUse[];
  /** An unknown value decides whether it is enabled. */
  isMaybeEnabled?: boolean;
  disabled: ChartUse[];
}

export function useOf(chart: Chart): ChartUse {
  const requirements = chart.dependencies?.map((dependency) => ({
    dependency,
    name: dependency.name,
    imports: dependency.imports,
  }));
  return {
    chart,
    name: chart.name,
    listed: { requirements },
    defaults: Table.ofDefaults(chart.defaults),
    subcharts: chart.subcharts.map(useOf),
    disabled: [],
  };
}

function hasVersionFor(use: ChartUse, { dependency }: Requirement): boolean {
  return isInRange(use.chart.version, dependency.version);
}

function copyFor({ dependency }: Requirement, use: ChartUse, helm: HelmMajor): ChartUse {
  const { requirements } = use.listed;
  return {
    ...use,
    name: dependency.alias || use.name,
    dependency,
    listed: { requirements: helm === 3 ? requirements : requirements?.map((requirement) => ({ ...requirement })) },
    subcharts: helm === 3 ? use.subcharts : use.subcharts.map((subchart) => ({ ...subchart })),
  };
}

/** A subchart that no dependency matches, by name and version, is used all the same, under its own name. */
function applyAliases(use: ChartUse, requirements: readonly Requirement[], helm: HelmMajor): void {
  const wanted = groupBy(requirements, ({ name }) => name);
  const present = groupBy(use.subcharts, ({ name }) => name);
  const unlisted = use.subcharts.filter(
    (each) => !wanted.get(each.name)?.some((requirement) => hasVersionFor(each, requirement)),
  );
  const listed = requirements.flatMap((requirement) => {
    const match = present.get(requirement.name)?.find((subchart) => hasVersionFor(subchart, requirement));
    requirement.name = requirement.dependency.alias || requirement.name;
    return match ? [copyFor(requirement, match, helm)] : [];
  });
  use.subcharts = [...unlisted, ...listed];
}

/** The root's values, with the defaults of some charts merged in. */
type Merged = Pick<Table, "at" | "sources">;

/** The first condition that leads to a boolean decides; failing that, the tags do. */
function switchOf({ condition, tags }: Dependency, values: Merged, prefix: string): boolean | "unknown" {
  for (const path of condition.trim().split(",")) {
    const value = path === "" ? undefined : values.at((prefix + path).split("."));
    if (typeof value === "boolean") return value;
    if (isOpaque(value)) return "unknown";
  }
  const switches = tags.map((tag) => values.at(["tags", tag]));
  if (switches.includes(true)) return true;
  return switches.some(isOpaque) ? "unknown" : !switches.includes(false);
}

/** Only what this chart's defaults can reach is copied: the rest holds the values of all the other charts. */
function withDefaultsOf(use: ChartUse, given: Merged, rules: MergeRules): Merged {
  const reached = new Set(["global", ...use.defaults.entries.keys(), ...use.subcharts.map(({ name }) => name)]);
  const copy = new Table();
  copy.sources = given.sources;
  for (const key of reached) {
    const item = given.at([key]);
    if (item !== undefined) copy.entries.set(key, item instanceof Table ? item.deepCopy() : item);
  }
  coalesce(copy, use, rules);
  return { sources: copy.sources, at: (keys) => (reached.has(keys[0] ?? "") ? copy : given).at(keys) };
}

/** Gives subcharts their aliases, and takes out those that a condition or a tag switches off. */
export function selectSubcharts(use: ChartUse, given: Merged, rules: MergeRules, prefix = ""): void {
  const { requirements } = use.listed;
  if (!requirements) return;
  applyAliases(use, requirements, rules.helm);
  // At every depth Helm merges the chart's defaults into the root's values, not into the chart's own part of them.
  const values = withDefaultsOf(use, given, rules);
  const switches = new Map(requirements.map(({ name, dependency }) => [name, switchOf(dependency, values, prefix)]));
  const isOn = ({ name }: { name: string }) => switches.get(name) !== false;
  use.disabled = use.subcharts.filter((subchart) => !isOn(subchart));
  use.subcharts = use.subcharts.filter(isOn);
  for (const subchart of use.subcharts) {
    subchart.isMaybeEnabled = switches.get(subchart.name) === "unknown";
    selectSubcharts(subchart, values, rules, `${prefix}${subchart.name}.`);
  }
  use.listed.requirements = requirements.some(isOn) ? requirements.filter(isOn) : undefined;
}

function nestUnder(path: string, table: Table): Table {
  if (path === ".") return table;
  return path.split(".").reduceRight((inner, key) => {
    const outer = new Table();
    outer.entries.set(key, inner);
    return outer;
  }, table);
}

/**
 * Folds the subcharts' defaults, and then `import-values`, into each listing chart's defaults, from the bottom up.
 * The user's values have no part in it.
 */
export function importValues(use: ChartUse, rules: MergeRules): void {
  for (const subchart of use.subcharts) importValues(subchart, rules);
  if (!use.listed.requirements) return;
  const values = coalesce(new Table(), use, { ...rules, keepsNulls: true });
  const imported = new Table();
  for (const requirement of use.listed.requirements) {
    for (const { child, parent } of requirement.imports) {
      const table = values.at(`${requirement.name}.${child}`.split("."));
      if (table instanceof Table) fillFrom(imported, nestUnder(parent, table), rules.helm, true);
    }
    requirement.imports = [];
  }
  use.defaults = values.deepCopy();
  fillFrom(use.defaults, imported, rules.helm, true);
}
