import { isAbsolute } from "node:path";
import { findingAt } from "../analysis/diagnostics.ts";
import type { Target } from "../analysis/target.ts";
import { LIMITS } from "../model/limits.ts";
import { startOf } from "../model/location.ts";
import { describeFailure } from "../sources/file-tree.ts";
import { isGoTemplate } from "../syntax/template.ts";
import { placeInChart } from "./chart-folders.ts";
import type { Files } from "./files.ts";
import { JobError } from "./job-error.ts";
import { manifestTarget } from "./manifest-target.ts";
import { displayPath } from "./paths.ts";
import type { Settings } from "./settings.ts";

/** What `file` feeds. A file is classified before it is judged, and one that is not ours feeds nothing. */
export function targetsOf(files: Files, file: string, root: string, settings: Settings): Target[] {
  const inChart = isAbsolute(file) ? placeInChart(files, file) : undefined;
  if (inChart?.role === "template") return [];

  const read = files.parse(file);
  if (read.kind !== "read") {
    const name = displayPath(root, file);
    const message = `Cannot read ${name}: ${describeFailure(read, LIMITS.fileBytes)}.`;
    if (read.kind !== "tooLarge") throw new JobError(message);
    return [{ name, resources: [], problems: [findingAt(startOf(file), "limit-exceeded", message)] }];
  }
  return isGoTemplate(read.content) ? [] : [manifestTarget(files, read.content, root, settings)];
}
