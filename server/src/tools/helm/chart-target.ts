import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import type { Location } from "../../model/location.ts";
import type { ValueMap } from "../../model/value.ts";
import type { Chart, HelmMajor } from "./chart/chart.ts";
import type { Rendered, Rendering } from "./render/rendering.ts";
import type { ValuesInputs } from "./values/resolution.ts";

export interface ChartTarget extends Target {
  readonly chart: Chart;
  readonly inputs: ValuesInputs;
  readonly helm: HelmMajor;
  /** Helm is run as a job of the scope that the target was made in. */
  readonly scope: Pick<Scope, "root" | "files" | "jobs" | "isTrusted" | "isForEditor" | "installedHelm" | "settings">;
  /** If absent, the deployed release is found by its chart's name. */
  readonly release?: string;
  readonly skipsRendering?: boolean;
  /** Where the release as a whole is reported. */
  readonly start: Location;
  /**
   * - `whole`: these are all the layers that the deploy gets.
   * - `guessed`: one file that lies by the chart; the deploy may add others.
   * - `defaults`: the chart alone, which goes under whatever values the deployed release has.
   * - `test`: values that are deployed nowhere.
   */
  readonly layers: "whole" | "guessed" | "defaults" | "test";
  /** Where Helm keeps the release's records, if not in `namespace`. */
  readonly storageNamespace?: string;
  /** What the chart renders is edited before it is applied. */
  readonly isPostRendered?: boolean;
  /** Makes the edits of the tool's own post-renderers. `slot` is that of the rendering's job. */
  readonly postRender?: (rendering: Rendered, slot: string) => Rendering;
  /** The tool adds build metadata to the chart's version. `isStable` says that the same version keeps the same. */
  readonly versionSuffix?: { readonly examples: readonly [string, string]; readonly isStable: boolean };
  /** The tool packages the chart again only when its version or these `settings` change. `values` go into the package. */
  readonly packaging?: { readonly settings: string; readonly values: readonly ValueMap[] };
  /** The tool applies what `helm template` prints, so no cluster has a release of it. */
  readonly keepsNoRecord?: boolean;
  /** How the tool runs Helm, where that is not a plain `helm upgrade --install`. */
  readonly helmOptions?: ToolOptions;
  readonly offline?: OfflineRendering;
}

/** The tool runs `helm template` without a cluster: `lookup` finds nothing, and each deploy renders as an install. */
export interface OfflineRendering {
  /** What templates see as `.Release.Namespace`, if not where the resources go. */
  readonly namespace?: string | undefined;
  readonly kubeVersion?: string | undefined;
  /** Without a `kubeVersion`, Helm goes by its own default and not by the cluster's version. */
  readonly ignoresCluster?: boolean;
  /** If there are any, these and Helm's own are all the APIs that templates see. */
  readonly apiVersions: readonly string[];
  /** Whether the tool applies an object. One from a crds/ folder is then applied like any other. */
  applies(object: ValueMap, isInCrdsFolder: boolean): boolean;
}

/** The options of an install or an upgrade that decide what Helm refuses. */
export interface HelmOptions {
  readonly takesOwnership?: boolean;
  readonly skipsHooks?: boolean;
  /** What is done with the crds/ folders: nothing, creating the CRDs that are missing, or replacing the others too. */
  readonly crds?: "skip" | "create" | "replace" | undefined;
}

export interface ToolOptions extends Readonly<Record<"install" | "upgrade", HelmOptions>> {
  /** A controller clears a pending revision itself, and passes what the chart renders through Kustomize. */
  readonly isController?: boolean;
  /** How to have the tool upgrade the CRDs in crds/, as a sentence. */
  readonly crdAdvice?: string;
}

export function isChartTarget(target: object): target is ChartTarget {
  return "chart" in target;
}
