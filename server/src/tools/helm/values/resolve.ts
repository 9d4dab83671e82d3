import type { PlacedFinding } from "../../../model/finding.ts";
import type { Origin } from "../../../model/location.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import { valueAt } from "../../../model/value.ts";
import { describeType } from "../../../model/wording.ts";
import { type Chart, type HelmMajor, invalidChart, missingDependencies, notInCharts } from "../chart/chart.ts";
import { coalesce, type MergeRules } from "./coalesce.ts";
import { type ChartUse, importValues, selectSubcharts, useOf } from "./dependencies.ts";
import { invalidValues, overlayAll } from "./layer.ts";
import type { Resolution, ResolvedChart, ValuesInputs } from "./resolution.ts";
import { SET_KINDS } from "./set-syntax.ts";
import { settersIn } from "./setters.ts";
import { Table } from "./table.ts";
import { checkSchemas } from "./values-schema.ts";

function describe(use: ChartUse, path: readonly string[], isEnabled: boolean): ResolvedChart {
  const below = (uses: ChartUse[], areEnabled: boolean) =>
    isEnabled ? uses.map((each) => describe(each, [...path, each.name], areEnabled)) : [];
  const { chart, name, dependency, isMaybeEnabled = false } = use;
  const [subcharts, disabled] = [below(use.subcharts, true), below(use.disabled, false)];
  return { chart, name, path, dependency, isMaybeEnabled, subcharts, disabled };
}

function notAMap(parent: Table, subchart: string, chart: Chart): PlacedFinding {
  const item = parent.entries.get(subchart) ?? null;
  const value = item instanceof Table ? item.toValue() : item;
  const setter = settersIn(parent, [subchart], value).find(({ won }) => won);
  const path = setter?.path ?? [subchart];
  const remedy =
    value === null ? "Remove the key, or write {}." : "To switch a subchart off, use its condition or tag.";
  const message = `${formatPath(path)} holds the values of a subchart, so it must be a map, not ${describeType(value)}. ${remedy}`;
  return invalidValues(message, setter?.location ?? chart.origin([], "key"), path);
}

function merge(root: ChartUse, user: Table, helm: HelmMajor, problems: PlacedFinding[]): Table {
  // Helm merges several times over, and each time meets the same mistake.
  const mismatches = new Map<string, PlacedFinding>();
  const rules: MergeRules = {
    helm,
    keepsNulls: false,
    onNotAMap(parent, subchart) {
      const problem = notAMap(parent, subchart, root.chart);
      mismatches.set(JSON.stringify(problem.location), problem);
    },
  };
  try {
    selectSubcharts(root, user, rules);
    importValues(root, rules);
    return coalesce(user.deepCopy(), root, rules);
  } catch (error) {
    // Overlapping imports can put a table inside itself. Helm's own stack overflows on that, too.
    if (!(error instanceof RangeError)) throw error;
    const message =
      "These import-values put a map inside itself, which crashes Helm. Import into keys that do not overlap.";
    problems.push(invalidChart(message, root.chart.origin(["dependencies"], "key")));
    return user;
  } finally {
    problems.push(...mismatches.values());
  }
}

/** The values that `helm install` would give the chart. Nothing that is passed in is changed. */
export function resolveValues(chart: Chart, inputs: ValuesInputs, helm: HelmMajor): Resolution {
  const flags = SET_KINDS.flatMap((kind) => inputs.flags?.filter((flag) => flag.kind === kind) ?? []);
  const layers = [...inputs.files, ...flags];
  const missing = missingDependencies(chart).map((each) => invalidChart(notInCharts(each), each.location));
  const problems = [...chart.problems, ...missing, ...layers.flatMap((layer) => layer.problems ?? [])];
  const warnings = [chart, chart.defaults, ...layers].flatMap((each) => each.warnings ?? []);
  const fileValues = overlayAll(inputs.files.map(({ values }) => values));
  const userValues = flags.reduce((values, flag) => flag.applyTo(values, problems), fileValues);

  const use = useOf(chart);
  const table = merge(use, Table.of(userValues, layers), helm, problems);
  const values = table.toValue();
  const settersOf = (path: Path) => settersIn(table, path, valueAt(values, path));
  const origin: Origin = (path, side) => {
    for (let depth = path.length; depth >= 0; depth--) {
      const winner = settersOf(path.slice(0, depth)).find(({ won }) => won);
      if (winner) return winner.layer.origin(winner.path, depth === path.length ? side : "key");
    }
    return chart.origin([], "key");
  };
  const resolution = { values, userValues, problems, root: describe(use, [], true), settersOf, origin };
  // If the merge is incomplete, the schema would report values as missing that are not.
  const violations = inputs.skipSchemaValidation || problems.length > 0 ? [] : checkSchemas(resolution, helm);
  return { ...resolution, problems: [...problems, ...warnings, ...violations] };
}
