import { forEachObject } from "../model/lists.ts";
import { stringAt } from "../model/value.ts";
import { parseGeneratedFile } from "../syntax/parse.ts";
import type { RecordedResource, RevisionRecord } from "./baseline.ts";

const known = new WeakMap<RevisionRecord, readonly RecordedResource[]>();

/** What Helm applied in a revision. Hooks are not among it. */
export function recordedResources(record: RevisionRecord): readonly RecordedResource[] {
  const cached = record.resources ?? record.exactly?.resources ?? known.get(record);
  if (cached) return cached;
  const resources: RecordedResource[] = [];
  for (const { value, span } of parseGeneratedFile("manifest.yaml", record.manifest).documents) {
    const template = /^# Source: [^/\n]*\/(.*)$/m.exec(record.manifest.slice(span.start, span.end))?.[1] ?? "";
    forEachObject(value, (object) => {
      if (stringAt(object, "kind")) resources.push({ object, template });
    });
  }
  known.set(record, resources);
  return resources;
}
