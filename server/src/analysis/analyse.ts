import { type Analysis, isPendingChange, type ResourceReport } from "../deploy/analysis.ts";
import { ClusterAfterDeploy } from "../deploy/cluster/after-deploy.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import { isSkipped } from "../deploy/kind-selection.ts";
import type { Resource } from "../deploy/resource.ts";
import type { Target, ToleratedDrift } from "../deploy/target.ts";
import { findingAt } from "../model/finding.ts";
import { groupOf } from "../model/identity.ts";
import { eitherSecret, type SecretTest } from "../model/secrets/places.ts";
import { rulesWith } from "../rules/index.ts";
import { extended } from "../runtime/collections.ts";
import { checkHeap } from "../runtime/heap.ts";
import { bugAt, checkRules, hasError } from "./diagnostics.ts";
import { brokenReferences } from "./references.ts";
import { analyseResource } from "./resource.ts";

const TARGET_RULES = rulesWith("checkTarget");

export function analyseTarget(declared: Target, shared: AnalysisContext): Analysis {
  const isCompared = !declared.isComparedElsewhere && !shared.state?.git?.isLeftOver(declared.name);
  const compared = isCompared ? shared.state : undefined;
  const state = compared?.git?.forTarget(declared.name) ?? compared;
  const context = extended(shared, {
    state,
    ignore: declared.ignore ? [...shared.ignore, ...declared.ignore] : shared.ignore,
  });
  // A package keeps its namespace open, since its release is looked for in all of them.
  const isPlaced = declared.package || declared.namespace || !state?.namespace;
  const target = isPlaced ? declared : { ...declared, namespace: state.namespace };
  const found = analyseSync(target.toleratedDrift, context, (known) => {
    try {
      return target.analyse ? target.analyse(known) : analyseResources(target, known);
    } catch (error) {
      if (!target.start) throw error;
      return { findings: [bugAt(target.start, error)], resources: [] };
    }
  });
  const analysis = target.isInheritedSecret ? withSecrets(found, target.isInheritedSecret) : found;
  return {
    ...analysis,
    findings: analysis.findings.concat(
      checkRules(TARGET_RULES, analysis.resources[0], (rule) => rule.checkTarget?.(analysis, shared)),
    ),
    resources: analysis.resources.map((resource) => withBrokenCrd(resource, shared)),
  };
}

function withSecrets(analysis: Analysis, test: SecretTest): Analysis {
  const widened = <Each extends { readonly isSecretAt?: SecretTest | undefined }>(each: Each) => ({
    ...each,
    isSecretAt: eitherSecret(each.isSecretAt, test),
  });
  return {
    ...analysis,
    findings: analysis.findings.map((each) => (each.subject ? { ...each, subject: widened(each.subject) } : each)),
    resources: analysis.resources.map(widened),
  };
}

/** The one loop: each resource is checked and compared, and then the references between them are. */
export function analyseResources(target: Target, context: AnalysisContext): Analysis {
  const findings = target.problems.map((problem) =>
    target.downloads?.length && problem.code === "unchecked-source" ? { ...problem, needs: target.downloads } : problem,
  );
  const resources: ResourceReport[] = [];
  const faulty = new Set<Resource>();
  const cluster = new ClusterAfterDeploy(target, context);
  for (const resource of target.resources) {
    if (target.focus?.(resource) === false) continue;
    checkHeap();
    try {
      const analysis = analyseResource(resource, target, context, cluster);
      for (const finding of analysis.findings) findings.push(resource.explain?.(finding) ?? finding);
      if (hasError(analysis.findings)) faulty.add(resource);
      resources.push(analysis.report);
    } catch (error) {
      findings.push(bugAt(resource.start(), error));
    }
  }
  const [first] = resources;
  for (const [unreadKind, reason] of cluster.gaps) {
    if (first) findings.push({ ...findingAt(first.start(), "unchecked-policy", reason), unreadKind });
  }
  for (const { resource, finding } of brokenReferences(target, context, cluster, faulty)) {
    if (!isSkipped(resource.object, context.kinds)) findings.push(resource.explain?.(finding) ?? finding);
  }
  return { findings, resources, secrets: target.secrets };
}

function withBrokenCrd(resource: ResourceReport, { schemas }: AnalysisContext): ResourceReport {
  const brokenCrd = resource.isUnchecked && schemas.brokenCrdOf?.(groupOf(resource.apiVersion), resource.kind);
  return brokenCrd ? { ...resource, brokenCrd } : resource;
}

/** The context with the tolerated fields ignored. A git revision has no drift, so there nothing is ignored. */
export function withDriftIgnored(drift: ToleratedDrift | undefined, context: AnalysisContext): AnalysisContext {
  if (!drift?.rules.length || !context.state || context.state.git) return context;
  return { ...context, ignore: [...context.ignore, ...drift.rules] };
}

/** Leaves out the drift that Argo CD tolerates, unless another difference starts a sync that overwrites it. */
function analyseSync(
  drift: ToleratedDrift | undefined,
  context: AnalysisContext,
  analyse: (context: AnalysisContext) => Analysis,
): Analysis {
  const tolerant = drift?.until === "upgrade" ? context : withDriftIgnored(drift, context);
  const seen = analyse(tolerant);
  if (tolerant === context || !seen.resources.some(isPendingChange)) return seen;
  const written = analyse(context);
  if (drift?.until === "sync") return written;
  const resources = seen.resources.map((each, i) => (isPendingChange(each) && written.resources[i]) || each);
  return { ...seen, resources };
}
