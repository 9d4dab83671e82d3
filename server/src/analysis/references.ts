import type { ClusterAfterDeploy } from "../deploy/cluster/after-deploy.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import type { Resource } from "../deploy/resource.ts";
import type { Target } from "../deploy/target.ts";
import { place, type PlacedFinding } from "../model/finding.ts";
import { valueAt } from "../model/value.ts";
import { rulesWith } from "../rules/index.ts";
import { NAMING_KINDS } from "../rules/references/extract.ts";
import { SELECTORS } from "../rules/references/selectors.ts";
import { type ReferenceOptions, TargetIndex } from "../rules/references/target-index.ts";
import { gathered } from "../runtime/collections.ts";
import { perObject } from "../runtime/memoize.ts";
import { bugAt, hasError } from "./diagnostics.ts";
import { analyseResource } from "./resource.ts";

const REFERRING_KINDS = new Set<unknown>([...NAMING_KINDS, ...SELECTORS.keys()].map((each) => each.split("/")[1]));

const REFERENCE_RULES = rulesWith("checkReferences");

interface BrokenReference {
  readonly resource: Resource;
  readonly finding: PlacedFinding;
}

/** Runs the rules' reference checks on a target. A resource with an error, such as those in `faulty`, gets none. */
export function brokenReferences(
  target: Target,
  context: AnalysisContext,
  cluster: ClusterAfterDeploy,
  faulty: ReadonlySet<Resource>,
): BrokenReference[] {
  const broken = checkReferences(target, context, faulty);
  const { focus } = target;
  if (broken.length === 0 || !focus) return broken;
  // Resources out of focus were not analysed, and are searched for errors only now that it matters.
  const offline = { ...context, serverDryRun: undefined };
  const isFaulty = perObject((resource: Resource) =>
    focus(resource) ? faulty.has(resource) : hasError(analyseResource(resource, target, offline, cluster).findings),
  );
  return checkReferences(target, context, { has: isFaulty });
}

function checkReferences(
  target: Target,
  context: AnalysisContext,
  faulty: ReferenceOptions["faulty"],
): BrokenReference[] {
  // A file that could not be read may hold the object that seems to be missing.
  if (target.isPending || hasError(target.problems)) return [];
  const { isOpenEnded, resources } = target;
  const isRendered = resources[0]?.template !== undefined;
  const targetIndex = new TargetIndex(target, context, { faulty, isOpenEnded, isRendered });
  const broken: BrokenReference[] = [];
  for (const resource of resources) {
    const { object, origin, isSecretAt } = resource;
    if (!REFERRING_KINDS.has(object.kind) || target.focus?.(resource) === false || !targetIndex.isWhole(resource))
      continue;
    try {
      for (const finding of gathered(REFERENCE_RULES, (rule) => rule.checkReferences?.(resource, targetIndex))) {
        if (finding.fix === undefined && isOpenEnded) continue;
        // Masking would not do for a name copied from a secret value: the suggestion gives it away.
        if (isSecretAt?.(finding.path, valueAt(object, finding.path) ?? null)) continue;
        broken.push({ resource, finding: place(finding, origin) });
      }
    } catch (error) {
      broken.push({ resource, finding: bugAt(resource.start(), error) });
    }
  }
  return broken;
}
