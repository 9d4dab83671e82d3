import type { Analysis, ResourceReport } from "../deploy/analysis.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import type { CustomResource } from "../deploy/custom-resources.ts";
import type { CrdsFolder, Deletion } from "../deploy/deletion.ts";
import type { DeployedState } from "../deploy/deployed-state.ts";
import type { Resource } from "../deploy/resource.ts";
import type { Handling } from "../deploy/target.ts";
import type { Prediction } from "../kubernetes/dry-run.ts";
import type { ApplyRequest } from "../kubernetes/stage.ts";
import type { Finding, PlacedFinding, Severity } from "../model/finding.ts";
import type { RuleCode } from "../model/rule-code.ts";
import type { ValueMap } from "../model/value.ts";
import type { TargetIndex } from "./references/target-index.ts";

/** A resource after its dry run. */
export interface AnalysedResource {
  readonly request: ApplyRequest;
  readonly prediction: Prediction;
  /** How its tool applies it, where the tool says. */
  readonly handling: Handling | undefined;
  /** Its modeline turns schema checks off. */
  readonly isExempt: boolean;
  /** The state that it is compared with. Absent where the config ignores it, or its tool does not apply it. */
  readonly comparedWith: DeployedState | undefined;
}

/** What all targets together would do to the deployed state. */
export interface AnalysedDeploy {
  /** These are not masked yet. */
  readonly resources: readonly ResourceReport[];
  readonly deletions: readonly Deletion[];
  readonly crdsFolders: readonly CrdsFolder[];
  contextOf(target: string): AnalysisContext;
  resourcesOf(crd: ValueMap): readonly CustomResource[];
}

/**
 * One finding code: its page in the rule reference and, for a check of driftlens's own, that check. A rule without a
 * check is reported by the code that imitates the API server or a deploy tool.
 */
export interface Rule<Code extends RuleCode = RuleCode> {
  readonly code: Code;
  /**
   * What some of its findings take besides the files. A run that lacks it does not call a suppression unused.
   * `storedState` is any deployed state but a git revision. `setup` is what is installed, fetched or switched on.
   */
  readonly dependsOn?: "state" | "storedState" | "cluster" | "setup";
  readonly severity: Severity;
  /** One line. */
  readonly summary: string;
  /** Markdown: when it is reported, why it matters, and what to do. */
  readonly explanation: string;
  /** `driftlens check ARGS` reports the rule in a folder that holds these files. A test runs it. */
  readonly example?: {
    readonly files: Readonly<Record<string, string>>;
    /** By default, `.`. */
    readonly args?: readonly string[];
  };
  /** Runs first. A resource with a finding here is not analysed further. */
  checkObject?(object: ValueMap, context: AnalysisContext): readonly Finding[];
  /** Runs on each resource after its dry run. */
  checkResource?(resource: AnalysedResource): readonly Finding[];
  /** Runs on each error-free resource that can refer to others, once its whole target is analysed. */
  checkReferences?(resource: Resource, targetIndex: TargetIndex): readonly Finding[];
  /** Runs once on each target's analysis. */
  checkTarget?(analysis: Analysis, context: AnalysisContext): readonly PlacedFinding[];
  /** Runs once where there is deployed state, and may ask that for more. */
  checkDeploy?(deploy: AnalysedDeploy): readonly PlacedFinding[];
  /** Runs once on the resources of all targets. */
  checkReport?(resources: readonly ResourceReport[]): readonly PlacedFinding[];
  /** Runs last, on each resource of the report, for what its deployed object's health calls for. */
  checkHealth?(resource: ResourceReport): readonly PlacedFinding[];
}
