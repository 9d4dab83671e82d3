import { NEWEST_MINOR, OLDEST_MINOR } from "../../../kubernetes/versions/supported.ts";
import { findingAt } from "../../../model/finding.ts";
import { showValue } from "../../../model/wording.ts";
import type { ChartTarget } from "../chart-target.ts";
import type { Chart } from "../chart/chart.ts";
import { isInRange, isRange, withoutSuffix } from "../chart/version-range.ts";
import type { Capabilities } from "./capabilities.ts";
import type { Rendering } from "./rendering.ts";

/** The first release of Kubernetes 1.`minor` that the chart's `kubeVersion` allows. */
export function releaseAllowedBy({ kubeVersion }: Chart, minor: number): string | undefined {
  if (!kubeVersion) return `v1.${minor}.0`;
  // A range starts at one of its own numbers, or just after it.
  const patches = (kubeVersion.match(/\d+/g) ?? []).flatMap((number) => [Number(number), Number(number) + 1]);
  const releases = [0, ...patches].sort((a, b) => a - b).map((patch) => `v1.${minor}.${patch}`);
  return releases.find((release) => isInRange(release, kubeVersion));
}

export function oldestReleaseAllowedBy(chart: Chart): string | undefined {
  const minors = Array.from({ length: NEWEST_MINOR - OLDEST_MINOR + 1 }, (_, i) => OLDEST_MINOR + i);
  return minors.map((minor) => releaseAllowedBy(chart, minor)).find(Boolean);
}

/** What comes of a chart whose `kubeVersion` is not met. Helm does not look at those of subcharts. */
export function unmetKubeVersion(target: ChartTarget, { minor, version }: Capabilities): Rendering | undefined {
  const { chart, offline } = target;
  const range = chart.kubeVersion;
  if (!range) return undefined;
  const refused = (message: string): Rendering => {
    const location =
      target.layers === "defaults" && !chart.isPacked ? chart.origin(["kubeVersion"], "value") : target.start;
    return { kind: "refused", problems: [findingAt(location, "invalid-chart", message)] };
  };
  if (!isRange(range))
    return refused(
      `The chart's kubeVersion ${showValue(range)} is no range of versions, so Helm refuses every cluster.`,
    );

  // Helm's flag drops a vendor's suffix. What Helm reads from a cluster keeps it, and counts as a prerelease.
  const exact = offline?.kubeVersion ? withoutSuffix(offline.kubeVersion) : version?.gitVersion;
  if (exact ? isInRange(exact, range) : releaseAllowedBy(chart, minor ?? NEWEST_MINOR)) return undefined;
  const needs = `needs Kubernetes ${showValue(range)}`;
  const shown = exact ?? `1.${minor ?? NEWEST_MINOR}`;
  const isKnown = offline?.kubeVersion || (minor !== undefined && !offline?.ignoresCluster && !target.uncertainty);
  if (!isKnown) {
    const advice = minor === undefined ? " Name your cluster's version with --kubernetes-version." : "";
    return { kind: "unavailable", reason: `It ${needs}, and ${shown} was assumed.${advice}` };
  }
  const advice =
    exact && isInRange(withoutSuffix(exact), range)
      ? 'The suffix counts as a prerelease, so the chart\'s kubeVersion needs "-0" after a version.'
      : "Use a version of the chart whose kubeVersion allows it.";
  return refused(`The chart ${needs}, so Helm refuses it on ${shown}. ${advice}`);
}
