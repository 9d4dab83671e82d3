import type { Chart } from "../chart.ts";
import { isInRange } from "../version-range.ts";

/** Each subchart under each name that it has in the values, whether or not it is switched on. */
export function subchartsOf(parent: Chart): { chart: Chart; name: string }[] {
  return parent.subcharts.flatMap((chart) => {
    const names = (parent.dependencies ?? [])
      .filter(({ name, version }) => name === chart.name && isInRange(chart.version, version))
      .map(({ alias, name }) => alias || name);
    return (names.length > 0 ? names : [chart.name]).map((name) => ({ chart, name }));
  });
}
