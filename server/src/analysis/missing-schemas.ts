import type { PlacedFinding } from "../model/finding.ts";
import { groupBy } from "../model/groups.ts";
import { groupOf } from "../model/identity.ts";
import { count } from "../model/wording.ts";
import { findingAt } from "./diagnostics.ts";
import type { Knowledge } from "./knowledge.ts";
import type { ResourceReport } from "./report.ts";

export function withBrokenCrd(resource: ResourceReport, { schemas }: Knowledge): ResourceReport {
  const brokenCrd = resource.isUnchecked && schemas.brokenCrdOf?.(groupOf(resource.apiVersion), resource.kind);
  return brokenCrd ? { ...resource, brokenCrd } : resource;
}

/** How to get the CRD of an unchecked resource used, as a sentence. */
export function crdRemedy({ brokenCrd }: ResourceReport): string {
  return brokenCrd ?? "Add its CRD to the workspace, or name it as a schema.";
}

/** One notice a kind, however many resources of it there are. */
export function missingSchemas(resources: readonly ResourceReport[]): PlacedFinding[] {
  const unchecked = resources.filter(({ isUnchecked }) => isUnchecked);
  const byKind = groupBy(unchecked, ({ kind, apiVersion }) => `${kind} (${apiVersion})`);
  return [...byKind].flatMap(([kind, group]) => {
    const [first] = group;
    if (!first) return [];
    const needs = group.flatMap((each) => each.needs ?? []);
    const remedy = needs.length > 0 ? 'Run "driftlens fetch" for the one that its modeline names.' : crdRemedy(first);
    const message = `No schema for ${kind}, so ${count(group.length, "resource")} went unchecked. ${remedy}`;
    return { ...findingAt(first.start(), "no-schema", message), needs };
  });
}
