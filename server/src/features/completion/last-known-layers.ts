import { startsWith } from "../../model/path.ts";
import { stringAt, type Value } from "../../model/value.ts";
import { documentAt } from "../../syntax/document.ts";
import {
  chartsIn,
  type ChartValues,
  type LayerInDocument,
  layersInDocument,
  type OpenFile,
  type ValueInTarget,
} from "../open-file.ts";
import { patchedValues } from "../patches.ts";
import type { Cursor } from "./cursor.ts";

/**
 * Remembers which charts one open file gives values to. While a key is being typed, a HelmRelease seldom parses and its
 * overlay is being rebuilt, so the current report has no chart for it.
 */
export class LastKnownLayers {
  private readonly byResource = new Map<string, readonly LayerInDocument[]>();
  private charts: readonly ChartValues[] = [];

  update(open: OpenFile): void {
    if (chartsIn(open.report).length === 0) return;
    this.charts = chartsIn(open.report);
    const { documents } = open.parsed;
    // Entries of resources that are gone are dropped, or typing a name would leave one for each letter.
    if (documents.every(({ value }) => value !== undefined)) {
      const present = new Set(documents.map(({ value }) => keyOf(value)));
      for (const key of this.byResource.keys()) if (!present.has(key)) this.byResource.delete(key);
    }
    for (const document of documents) {
      const { value } = document;
      const kind = stringAt(value, "kind");
      const layers = kind ? layersInDocument(open, document) : [];
      if (layers.length > 0) this.byResource.set(keyOf(value), layers);
    }
  }

  /** The chart values that the cursor is in. */
  at(open: OpenFile, offset: number, { root, owner: { path } }: Cursor): ValueInTarget[] {
    const document = documentAt(open.parsed, offset);
    const present = document ? layersInDocument(open, document) : [];
    const key = `${root.textOf("kind")} ${root.textAt(["metadata", "name"])}`;
    const own = (present.length > 0 ? present : (this.byResource.get(key) ?? []))
      .filter(({ prefix }) => startsWith(path, prefix))
      .map(({ target, prefix }) => ({ target, path: path.slice(prefix.length) }));
    if (own.length > 0) return own;
    const charts = chartsIn(open.report);
    return patchedValues(charts.length > 0 ? charts : this.charts, open.parsed, path, (at) => root.textAt(at));
  }
}

function keyOf(value: Value | undefined): string {
  return `${stringAt(value, "kind") ?? ""} ${stringAt(value, "metadata", "name") ?? ""}`;
}
