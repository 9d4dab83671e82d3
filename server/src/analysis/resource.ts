import type { ResourceReport } from "../deploy/analysis.ts";
import { ClusterAfterDeploy } from "../deploy/cluster/after-deploy.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import { isSkipped } from "../deploy/kind-selection.ts";
import { identityIn, type Resource } from "../deploy/resource.ts";
import type { Target } from "../deploy/target.ts";
import { ignoresAll, rulesFor } from "../diff/ignore.ts";
import { healthOf } from "../health/index.ts";
import { cachedDryRunOf, dryRunOf, NO_CLUSTER, predictApply, type Prediction } from "../kubernetes/dry-run.ts";
import { type JsonSchema, validateByJsonSchema } from "../kubernetes/schema/json-schema/validate.ts";
import type { KindLookup } from "../kubernetes/schema/schema-set.ts";
import type { KindSchema } from "../kubernetes/schema/schema.ts";
import type { ApplyRequest, Refusal } from "../kubernetes/stage.ts";
import { withRename } from "../kubernetes/versions/deprecation.ts";
import { type Finding, place, type PlacedFinding } from "../model/finding.ts";
import { type Identity, identityOf } from "../model/identity.ts";
import { say } from "../model/message.ts";
import { formatPath } from "../model/path.ts";
import { eitherSecret } from "../model/secrets/places.ts";
import { asString, isMap } from "../model/value.ts";
import { showValue } from "../model/wording.ts";
import { rulesWith } from "../rules/index.ts";
import { gathered } from "../runtime/collections.ts";
import { type DeployedObject, deployedObjectIn } from "./deployed-object.ts";
import { compareResource } from "./resource-comparison.ts";
import { serverDryRunOf } from "./server-dry-run.ts";

interface ResourceAnalysis {
  readonly findings: readonly PlacedFinding[];
  readonly report: ResourceReport;
}

type Outcome = Pick<
  ResourceReport,
  "formerName" | "isUnchecked" | "isSkipped" | "schemaSource" | "needs" | "comparison" | "health"
>;

const OBJECT_RULES = rulesWith("checkObject");
const RESOURCE_RULES = rulesWith("checkResource");

export function analyseResource(
  resource: Resource,
  target: Target,
  context: AnalysisContext,
  cluster: ClusterAfterDeploy,
): ResourceAnalysis {
  const { object } = resource;
  const { known, standIn } = schemaFor(resource, context);
  const schema = known.kind === "found" ? known.schema : undefined;
  const identity = identityIn(target, object, schema);

  // As in kubeconform, a kind that is both skipped and rejected is skipped.
  const isKindSkipped = isSkipped(object, context.kinds);
  const rejections = isKindSkipped ? NONE : gathered(OBJECT_RULES, (rule) => rule.checkObject?.(object, context));
  if (isKindSkipped || rejections.length > 0) {
    const report = reportOn(resource, target, identity, { isUnchecked: false, isSkipped: isKindSkipped });
    return { findings: rejections.map((finding) => place(finding, resource.origin)), report };
  }

  const state = resource.isHook || target.handlingOf?.(object).isHook ? undefined : context.state;
  const counterpart = state && deployedObjectIn(state, resource, target, identity, schema);
  const handling = counterpart ? counterpart.handling : target.handlingOf?.(object);
  const request = applyRequestOf(resource, target, schema, counterpart, handling?.applyMode);
  const offline = (context.isForOneRun ? dryRunOf : cachedDryRunOf)(
    request,
    resource.uncertainty ? NO_CLUSTER : cluster,
  );
  const isExempt = context.isExempt?.(resource) === true;
  const answered =
    context.serverDryRun && !isExempt
      ? serverDryRunOf(
          { resource, target, identity, counterpart, handling, request, prediction: offline },
          context,
          cluster,
        )
      : undefined;
  const prediction = answered?.prediction ?? offline;
  const verdict = isExempt ? EXEMPT : verdictOn(resource, known, standIn, request, prediction);
  const { problems, isUnchecked, needs } = verdict;
  const refusals = answered ? [...verdict.refusals, ...answered.findings] : verdict.refusals;
  const ignore = counterpart ? rulesFor(context.ignore, identity) : NONE;
  const isWatched = !ignoresAll(ignore);
  let findings = problems;
  if (refusals.length > 0 && counterpart?.deployed && handling?.skipped !== undefined) {
    // An update that is never sent is not refused, so the manifest is validated on its own.
    const alone = { ...context, state: undefined, repository: undefined, serverDryRun: undefined };
    findings = analyseResource(
      resource,
      target,
      alone,
      new ClusterAfterDeploy({ ...target, resources: [] }, alone),
    ).findings;
  } else {
    const comparedWith = isWatched && !handling?.skipped ? counterpart?.state : undefined;
    const analysed = { request, prediction, handling, isExempt, comparedWith };
    const ofRules = gathered(RESOURCE_RULES, (rule) => rule.checkResource?.(analysed));
    if (refusals.length + ofRules.length > 0) {
      const subject = {
        root: object,
        isSecretAt: eitherSecret(resource.isSecretAt, counterpart?.provenance?.isSecretAt),
      };
      findings = [
        ...refusals.map((each) =>
          place(withLink(handling?.isForced ? asRecreated(each) : each, cluster), resource.origin, subject),
        ),
        // A rule's message that is plain text quotes no value, so it has nothing to mask.
        ...ofRules.map((each) => place(each, resource.origin, typeof each.message === "string" ? undefined : subject)),
        ...problems,
      ];
    }
  }
  if (target.withoutNamespace && !isExempt && !handling?.skipped && lacksNamespace(resource, schema)) {
    const missing = { code: "missing-field", path: ["metadata", "namespace"], side: "key" } as const;
    findings = [...findings, place({ ...missing, message: target.withoutNamespace }, resource.origin)];
  }
  const outcome = { isUnchecked, needs, schemaSource: schema?.source };
  if (!counterpart) return { findings, report: reportOn(resource, target, identity, outcome) };

  const { lookup, deployed } = counterpart;
  const { healthContext } = context;
  // Admission has not changed a revision's objects, so neither side of that comparison may have its changes.
  const predicted = counterpart.state.git && !cluster.isEmpty ? predictApply(request) : prediction;
  const compared = {
    resource,
    target,
    identity,
    schema,
    counterpart,
    prediction: predicted,
    refusals,
    ignore,
    failure: answered?.failure,
  };
  const report = reportOn(resource, target, identity, {
    isUnchecked,
    needs,
    schemaSource: outcome.schemaSource,
    formerName: lookup.formerName,
    comparison: isWatched ? compareResource(compared) : undefined,
    health: isWatched && deployed && healthContext && !lookup.isStandIn ? healthOf(deployed, healthContext) : undefined,
  });
  return { findings, report };
}

/** A catalogue's schema does not say whether its kind is namespaced. */
function lacksNamespace({ object, isPartial }: Resource, schema: KindSchema | undefined): boolean {
  return (
    !isPartial &&
    schema?.isNamespaced === true &&
    !schema.source &&
    isMap(object.metadata) &&
    !object.metadata.namespace
  );
}

/** A CRD comes first, then the schema that the resource's modeline names, then a catalogue's. */
function schemaFor(resource: Resource, context: AnalysisContext): { known: KindLookup; standIn?: JsonSchema } {
  const { apiVersion, kind } = resource.object;
  const known = context.schemas.find(asString(apiVersion) ?? "", asString(kind) ?? "");
  if (known.kind === "refused" || (known.kind === "found" && !known.schema.source)) return { known };
  const standIn = context.jsonSchemaOf?.(resource);
  if (standIn?.asCrd) return { known: { kind: "found", schema: standIn.asCrd }, standIn };
  return { known: standIn?.compiled && known.kind === "found" ? { kind: "none" } : known, standIn };
}

/** Links a finding to the policy that it comes from. */
function withLink(
  { policy, policyPath, ...finding }: Refusal,
  cluster: ClusterAfterDeploy,
): Refusal & Pick<PlacedFinding, "related"> {
  const location = policy && cluster.locationOf(policy, policyPath);
  if (!location) return finding;
  const { kind, name } = identityOf(policy);
  return { ...finding, related: { location, message: `${kind} ${showValue(name)}` } };
}

function applyRequestOf(
  resource: Resource,
  target: Target,
  schema: KindSchema | undefined,
  counterpart: DeployedObject | undefined,
  annotatedMode: Target["applyMode"],
): ApplyRequest {
  const serverSideManager = counterpart?.provenance?.serverSideManager;
  return {
    manifest: counterpart?.manifest ?? resource.object,
    deployed: counterpart?.deployed,
    schema,
    mode: annotatedMode ?? target.applyMode ?? (serverSideManager ? "server" : undefined),
    fieldManager: target.fieldManager ?? serverSideManager,
    previous: counterpart ? counterpart.previous : resource.recorded,
    isPartial: resource.isPartial === true,
    isSuccessor: Boolean(counterpart?.lookup.formerName),
    namespace: target.namespace,
    mayExist: counterpart?.lookup.kind === "unavailable",
  };
}

interface Verdict extends Pick<Outcome, "isUnchecked" | "needs"> {
  readonly refusals: readonly Refusal[];
  /** Problems in the JSON Schema that stands in for a CRD. */
  readonly problems: readonly PlacedFinding[];
}

const NONE: readonly never[] = [];
const EXEMPT: Verdict = { refusals: NONE, problems: NONE, isUnchecked: false, needs: undefined };

const isFromMerge = ({ code }: Finding) => code === "server-side-refusal" || code === "field-conflict";

/** The dry run's findings and, for a kind that has no CRD, those of the JSON Schema that the resource names. */
function verdictOn(
  resource: Resource,
  known: KindLookup,
  standIn: JsonSchema | undefined,
  { isPartial, isSuccessor }: ApplyRequest,
  { findings }: Prediction,
): Verdict {
  const { object } = resource;
  const byStandIn = standIn && validateByJsonSchema(standIn, object, isPartial);
  let refusals: readonly Refusal[] = byStandIn ?? NONE;
  if (known.kind === "refused") refusals = [withRename(known.finding, object, known.successor)];
  if (findings.length > 0) {
    refusals = refusals.concat(findings.filter((finding) => !isFromMerge(finding)));
    if (!isPartial && !isSuccessor) refusals = refusals.concat(unexplained(findings.filter(isFromMerge), refusals));
  }
  const source = known.kind === "found" ? known.schema.source : undefined;
  if (source) refusals = refusals.map((refusal) => fromSource(refusal, source));
  const isUnchecked = known.kind === "none" && !byStandIn;
  if (isUnchecked && known.nearMiss) refusals = [known.nearMiss, ...refusals];
  return { refusals, problems: standIn?.problems ?? NONE, isUnchecked, needs: standIn?.needs };
}

/** The server's rules for metadata, and its conflicts, hold whatever the CRD says. */
function fromSource(refusal: Refusal, source: string): Refusal {
  if (refusal.path[0] === "metadata" || refusal.code === "field-conflict") return refusal;
  return { ...refusal, message: say`${refusal.message} (By the schema from ${source}. The installed CRD may differ.)` };
}

/** A list item that server-side apply refuses mostly has a validation finding too, which is the clearer one. */
function unexplained(ofApply: readonly Finding[], others: readonly Finding[]): readonly Finding[] {
  const faulty = new Set(others.flatMap(({ path }) => [formatPath(path), formatPath(path.slice(0, -1))]));
  return ofApply.filter(({ code, path }) => code !== "server-side-refusal" || !faulty.has(formatPath(path)));
}

function asRecreated(finding: Refusal): Refusal {
  if (finding.code !== "immutable-field") return finding;
  const message = "This field cannot be updated, so the forced apply deletes the object and creates it anew.";
  return { ...finding, severity: "info", message };
}

function reportOn(
  { object, start, template, isSecretAt }: Resource,
  target: Target,
  identity: Identity,
  outcome: Outcome,
): ResourceReport {
  return {
    target: target.name,
    apiVersion: asString(object.apiVersion) ?? "",
    kind: identity.kind,
    namespace: identity.namespace || undefined,
    name: identity.name,
    formerName: outcome.formerName,
    isUnchecked: outcome.isUnchecked,
    isSkipped: outcome.isSkipped,
    schemaSource: outcome.schemaSource,
    needs: outcome.needs,
    comparison: outcome.comparison,
    health: outcome.health,
    start,
    ...(template !== undefined && { template, manifest: () => object, isSecretAt }),
  };
}
