import type { PlacedFinding } from "../../../model/finding.ts";
import type { Origin } from "../../../model/location.ts";
import type { Path } from "../../../model/path.ts";
import type { ValueMap } from "../../../model/value.ts";
import type { Chart, Dependency } from "../chart/chart.ts";
import type { Layer } from "./layer.ts";
import type { FlagLayer } from "./set-flag.ts";
import type { Setter } from "./setters.ts";

export interface ValuesInputs {
  /** Weakest first, as after `-f`. */
  readonly files: readonly Layer[];
  /** Helm orders them by kind; within a kind, the later wins. */
  readonly flags?: readonly FlagLayer[];
  readonly skipSchemaValidation?: boolean;
}

/** A chart's place in one release. A chart that is aliased twice has two. */
export interface ResolvedChart {
  readonly chart: Chart;
  /** Its alias, else its name. */
  readonly name: string;
  /** Where its `.Values` lie in the root's. */
  readonly path: readonly string[];
  /** Absent for the root, and for a subchart that no dependency matches. */
  readonly dependency: Dependency | undefined;
  /** An unknown value decides whether it is enabled. It is merged as if it were. */
  readonly isMaybeEnabled: boolean;
  /** The enabled subcharts. */
  readonly subcharts: readonly ResolvedChart[];
  /** The subcharts that a condition or tag switches off. Their own subcharts are not resolved. */
  readonly disabled: readonly ResolvedChart[];
}

export interface Resolution {
  /** What the root chart's templates see. Where there are errors, the best guess. */
  readonly values: ValueMap;
  /** The user's layers, merged: what Helm stores as a release's `config`. */
  readonly userValues: ValueMap;
  /** All that Helm would refuse, the layers' warnings and, at `info` severity, what could not be checked. */
  readonly problems: readonly PlacedFinding[];
  readonly root: ResolvedChart;
  /** Each layer that set the path, weakest first. */
  readonly settersOf: (path: Path) => Setter[];
  /** Where the winning value was written; for a path that nothing set, the nearest parent that something did. */
  readonly origin: Origin;
}
