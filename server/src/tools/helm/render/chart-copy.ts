import { createHash } from "node:crypto";
import { hashOfJson } from "../../../model/json.ts";
import type { ValueMap } from "../../../model/value.ts";
import { perObject } from "../../../runtime/memoize.ts";
import type { Chart } from "../chart/chart.ts";

/** A chart as the editor has it, with its archives unpacked so that their templates can be edited. */
export interface ChartCopy {
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** A hash of the content, which ignores the comments and layout of values.yaml. */
  readonly digest: string;
  /** Whether any file names `.Capabilities.APIVersions`. */
  readonly readsApis: boolean;
}

export const APIS = ".APIVersions";

/** Most files outlast an edit to the chart, and are then not read or hashed again. */
const copyOfFile = perObject(({ bytes }: NonNullable<Chart["contents"]>[number]) => {
  const content = bytes();
  if (!content) return undefined;
  const readsApis = Buffer.from(content.buffer, content.byteOffset, content.length).includes(APIS);
  return { content, readsApis, digest: createHash("sha256").update(content).digest("hex") };
});

const digestOfValues = perObject<ValueMap, string>(hashOfJson);

export const copyOf = perObject((chart: Chart): ChartCopy => {
  const files = new Map<string, Uint8Array>();
  const digests: string[] = [];
  let readsApis = false;
  for (const file of chart.contents ?? []) {
    // .helmignore has been applied already, and has no effect inside an archive.
    const copy = file.name.startsWith("charts/") || file.name === ".helmignore" ? undefined : copyOfFile(file);
    if (!copy) continue;
    files.set(file.name, copy.content);
    digests.push(file.name, file.name === "values.yaml" ? digestOfValues(chart.defaults.values) : copy.digest);
    readsApis ||= copy.readsApis;
  }
  for (const [i, copy] of chart.subcharts.map(copyOf).entries()) {
    // Helm goes by the name in Chart.yaml, not by the folder's.
    for (const [name, content] of copy.files) files.set(`charts/${i}/${name}`, content);
    digests.push("charts/", copy.digest);
    readsApis ||= copy.readsApis;
  }
  return { files, digest: hashOfJson(digests), readsApis };
});
