import type compare from "semver/functions/compare-loose";
import type { Files } from "../../../deploy/files.ts";
import { archivePath, chartFolder, versionOfArchive } from "../../../io/cache.ts";
import type { RemoteChart } from "../../../model/download.ts";
import { entriesIn } from "../../../model/file-tree.ts";
import { listAt, stringAt, type Value } from "../../../model/value.ts";
import type { Dependency } from "./chart.ts";
import { isInRange } from "./version-range.ts";

/** Helm takes `v1.2` for 1.2.0. */
function withThreeNumbers(version: string): string {
  return version.replace(/^v?([\d.]+)/, (_, numbers: string) => `${numbers}.0.0`.split(".").slice(0, 3).join("."));
}

export function newestInRange(versions: readonly string[], range: string): string | undefined {
  if (versions.length === 0) return undefined;
  const order = require("semver/functions/compare-loose") as typeof compare;
  return versions
    .filter((version) => isInRange(version, range))
    .sort((a, b) => order(withThreeNumbers(a), withThreeNumbers(b)))
    .at(-1);
}

/** The chart's archive in the user's cache, if it was fetched: for a range, the newest that is there. */
export function fetchedChart(files: Files, chart: RemoteChart): string | undefined {
  if (chart.version && files.kindOf(archivePath(chart, chart.version))) return archivePath(chart, chart.version);
  const versions = entriesIn(files, chartFolder(chart)).flatMap(({ name }) => versionOfArchive(name) ?? []);
  const newest = newestInRange(versions, chart.version || "*");
  return newest && archivePath(chart, newest);
}

/** What `helm dependency build` would download. A locked version is used while it is within Chart.yaml's range. */
export function remoteCharts(dependencies: readonly Dependency[], lock: Value | undefined): RemoteChart[] {
  return dependencies
    .filter(({ repository }) => /^(?:https?|oci):\/\//.test(repository))
    .map(({ repository, name, version }) => {
      const locked = listAt(lock, "dependencies")
        .filter((entry) => stringAt(entry, "name") === name && stringAt(entry, "repository") === repository)
        .map((entry) => stringAt(entry, "version") ?? "")
        .find((each) => isInRange(each, version || "*"));
      return { kind: "chart", repository, name, version: locked ?? version };
    });
}

/** The chart that a whole URL names, such as `oci://registry/charts/web`. */
export function chartAtUrl(url: string, version: string): RemoteChart {
  const slash = url.lastIndexOf("/");
  return { kind: "chart", repository: url.slice(0, slash), name: url.slice(slash + 1), version };
}
