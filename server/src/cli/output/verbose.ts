import { isKubernetesObject, type ResourceReport } from "../../deploy/analysis.ts";
import type { AnalysisContext } from "../../deploy/context.ts";
import { count, enumerate } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import { groupBy } from "../../runtime/collections.ts";
import { rolesOfFiles } from "../../workspace/file-roles.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { printNote } from "../streams.ts";

/** Prints what `--verbose` says of a finished run: what each file was taken for, and which schema each kind got. */
export function printVerbose({ files, resources, sources }: Report, workspace: Workspace): void {
  if (!sources) return;
  const ofFiles = rolesOfFiles(workspace.scope, files, sources.targets).map(({ file, role, targets }) => {
    const checkedIn = targets.length > 0 ? `; in ${enumerate(targets, "and", 5)}` : "";
    return `file ${workspace.nameOf(file)}: ${role}${checkedIn}`;
  });
  const objects = resources.filter((each) => isKubernetesObject(each) && each.comparison?.state !== "removed");
  const byLine = groupBy(
    objects,
    (each) => `schema ${each.apiVersion} ${each.kind}: ${schemaOf(each, sources.context)}`,
  );
  const ofSchemas = Array.from(byLine, ([line, all]) => `${line} (${count(all.length, "resource")})`).sort();
  for (const line of [...ofFiles, ...ofSchemas]) printNote(line);
}

function schemaOf(resource: ResourceReport, { schemas }: AnalysisContext): string {
  const { apiVersion, kind, isSkipped, isUnchecked, schemaSource, template } = resource;
  if (isSkipped) return "skipped";
  if (isUnchecked) return "none";
  if (schemaSource) return `from ${schemaSource}`;
  const known = schemas.find(apiVersion, kind);
  if (known.kind === "refused") return "the server has no such kind";
  if (known.kind === "none") return template ? "a CRD of its chart, or a JSON Schema" : "a JSON Schema";
  if (known.schema.isBuiltIn) return `built into Kubernetes 1.${known.schema.minor}`;
  return `a CRD from ${schemas.originOf?.(apiVersion, kind) ?? "the cluster"}`;
}
