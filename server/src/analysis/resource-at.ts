import type { Location } from "../model/location.ts";
import { countLeading } from "../model/sorted.ts";
import type { ResourceReport } from "./report.ts";

/** Finds the resource that starts last at or above a place. What a chart renders is in no file. */
export function resourceFinder(resources: readonly ResourceReport[]): (place: Location) => ResourceReport | undefined {
  const lineOf = ({ location }: ResourceReport) => location.range.start.line;
  const byFile = new Map<string, ResourceReport[]>();
  for (const resource of resources) {
    if (resource.template !== undefined || resource.comparison?.state === "removed") continue;
    const inFile = byFile.get(resource.location.file) ?? [];
    byFile.set(resource.location.file, inFile);
    inFile.push(resource);
  }
  for (const inFile of byFile.values()) inFile.sort((a, b) => lineOf(a) - lineOf(b));

  return ({ file, range }) => {
    const inFile = byFile.get(file) ?? [];
    return inFile[countLeading(inFile, (resource) => lineOf(resource) <= range.start.line) - 1];
  };
}
