import type { Location } from "../../model/location.ts";
import { type Path, startsWith } from "../../model/path.ts";
import { perObject } from "../../runtime/memoize.ts";
import { documentAt, type Span } from "../../syntax/document.ts";
import type { Chart } from "../../tools/helm/chart/chart.ts";
import { type Reads, readsOf } from "../../tools/helm/reads/values-read.ts";
import type { ResolvedChart } from "../../tools/helm/values/resolution.ts";
import {
  chartsIn,
  type ChartValues,
  layersInDocument,
  type OpenFile,
  resolutionOf,
  type ValueInTarget,
} from "../open-file.ts";
import { patchedValues, textsOf, withBlockOpened } from "../patches.ts";
import { wordAt } from "./field-at-cursor.ts";
import { valuesPathAt } from "./template-path.ts";

/** The value that the cursor names: by a key of a layer, or by `.Values.x` in a template. */
export function valueNamedAt(open: OpenFile, offset: number): { span: Span; uses: ValueInTarget[] } | undefined {
  const { chart, parsed } = open;
  if (chart) {
    const named = valuesPathAt(parsed.text, offset);
    return named && { span: named.span, uses: usesInTemplate(open, chart, named.path) };
  }
  const word = wordAt(withBlockOpened(parsed, offset) ?? parsed, offset);
  const document = documentAt(parsed, offset);
  if (!word || !document) return undefined;
  const uses = layersInDocument(open, document)
    .filter(({ prefix }) => word.path.length > prefix.length && startsWith(word.path, prefix))
    .map(({ target, prefix }) => ({ target, path: word.path.slice(prefix.length) }));
  const textAt = textsOf(word.document.value);
  // The pointer of a JSON patch names the same value as its `value` does.
  const isPointer = word.path.at(-1) === "path" && textAt([...word.path.slice(0, -1), "op"]) !== "";
  const written = isPointer ? [...word.path.slice(0, -1), "value"] : word.path;
  const patched = patchedValues(chartsIn(open.report), parsed, written, textAt).filter(
    ({ target, path }) => path.length > 0 && !uses.some((use) => use.target === target),
  );
  const all = [...uses, ...patched];
  return all.length > 0 ? { span: word.span, uses: all } : undefined;
}

export function chartsOf(root: ResolvedChart): ResolvedChart[] {
  return [root, ...root.subcharts.flatMap(chartsOf)];
}

/** A template that no release uses gets its chart's defaults alone. */
const defaultsOnly = perObject(
  (chart: Chart): ChartValues => ({ name: chart.name, chart, inputs: { files: [] }, helm: 4 }),
);

function usesInTemplate({ report }: OpenFile, chart: Chart, path: Path): ValueInTarget[] {
  const uses = chartsIn(report).flatMap((target) =>
    chartsOf(resolutionOf(target).root)
      .filter((each) => each.chart.folder === chart.folder)
      .map((each) => ({ target, path: [...each.path, ...path] })),
  );
  return uses.length > 0 ? uses : [{ target: defaultsOnly(chart), path }];
}

/** The template locations that read the value or, failing that, the nearest parent that is read whole. */
export function readersOf({ target, path }: ValueInTarget): readonly Location[] {
  let reads: Reads | undefined = readsOf(resolutionOf(target));
  let ofWhole: readonly Location[] = [];
  for (const step of path) {
    if (reads?.isWhole && reads.readers().length > 0) ofWhole = reads.readers();
    reads = reads?.child(step);
  }
  const own = reads?.readers() ?? [];
  return own.length > 0 ? own : ofWhole;
}
