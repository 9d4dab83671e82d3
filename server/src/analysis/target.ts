import type { PlacedFinding } from "../model/finding.ts";
import type { Location, Origin } from "../model/location.ts";
import type { ValueMap } from "../model/value.ts";

/** One Kubernetes object that a target would apply. */
export interface Resource {
  readonly object: ValueMap;
  readonly origin: Origin;
  /** Where it begins, for what is said of the whole. */
  readonly start: () => Location;
  /** Something else completes it, as a base does a patch: only the fields that it has are judged. */
  readonly isPartial?: boolean;
  /** Why it cannot be compared with what is deployed. */
  readonly uncertainty?: string;
}

/** One thing that gets deployed. A plain manifest is the trivial target. */
export interface Target {
  readonly name: string;
  /** For resources that name none. */
  readonly namespace?: string;
  readonly applyMode?: "client" | "server";
  readonly fieldManager?: string;
  readonly resources: readonly Resource[];
  /** What went wrong in producing the resources. */
  readonly problems: readonly PlacedFinding[];
}
