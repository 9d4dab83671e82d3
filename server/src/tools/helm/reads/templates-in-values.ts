import type { Path, Step } from "../../../model/path.ts";
import { isMap, type Value } from "../../../model/value.ts";
import { type Chart, subchartsOf } from "../chart/chart.ts";
import type { Resolution, ResolvedChart } from "../values/resolution.ts";

/** A string or key in the values that would do something if it were passed to `tpl`. */
export interface EmbeddedTemplate {
  readonly path: Path;
  readonly text: string;
}

/** The maps and lists that hold no template. Aliases share them, and most of them outlast an edit. */
const plain = new WeakSet<object>();

export function embeddedTemplates({ values, root }: Resolution): EmbeddedTemplate[] {
  const found: EmbeddedTemplate[] = [];
  const walkBelow = (step: Step, item: Value | undefined, path: Step[]): void => {
    path.push(step);
    walk(step, path);
    walk(item, path);
    path.pop();
  };
  const walk = (value: Value | undefined, path: Step[]): void => {
    if (typeof value === "string" && value.includes("{{")) found.push({ path: [...path], text: value });
    if (typeof value !== "object" || value === null || plain.has(value)) return;
    const before = found.length;
    if (Array.isArray(value)) value.forEach((item, i) => walkBelow(i, item, path));
    else if (isMap(value)) for (const key in value) walkBelow(key, value[key], path);
    if (found.length === before) plain.add(value);
  };
  const walkDefaults = (chart: Chart, path: readonly string[]): void => {
    walk(chart.defaults.values, [...path]);
    for (const each of subchartsOf(chart)) walkDefaults(each.chart, [...path, each.name]);
  };
  const walkDisabled = ({ subcharts, disabled }: ResolvedChart): void => {
    for (const { chart, path } of disabled) walkDefaults(chart, path);
    subcharts.forEach(walkDisabled);
  };
  walk(values, []);
  walkDisabled(root);
  return found;
}
