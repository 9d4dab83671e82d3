import { lastApplied } from "../diff/applier.ts";
import { resourceChanges, withoutBookkeeping } from "../diff/changes.ts";
import { healthOf } from "../diff/health/index.ts";
import { type IgnoreRule, ignoresAll, rulesFor } from "../diff/ignore.ts";
import { type Prediction } from "../diff/predict.ts";
import type { Change } from "../model/change.ts";
import { identityOf } from "../model/identity.ts";
import { type Finding, type PlacedFinding, place } from "../model/finding.ts";
import { formatPath, type Path } from "../model/path.ts";
import { eitherSecret } from "../model/secrecy.ts";
import { isMap, stringAt, type Value, type ValueMap, valueAt } from "../model/value.ts";
import { withRename } from "../schema/deprecation.ts";
import type { KindSchema } from "../schema/schema.ts";
import { type Refusal } from "../schema/verdict.ts";
import { comparisonOf, unknownLeafCaveats, unknownState } from "./comparison.ts";
import { findDeployed, identityIn, otherNamespaceCaveats } from "./deployed.ts";
import { judgeObject } from "./json-schema.ts";
import { insteadOfAnalysis } from "./kind-selection.ts";
import type { Knowledge } from "./knowledge.ts";
import { maskFinding } from "./masking.ts";
import type { Comparison, ResourceReport } from "./report.ts";
import type { Resource, Target } from "./target.ts";
import { trialOf } from "./trial.ts";
import { withLiteralVariables } from "./variables.ts";

export interface ResourceAnalysis {
  readonly findings: readonly PlacedFinding[];
  readonly report: ResourceReport;
}

export function analyseResource(resource: Resource, target: Target, knowledge: Knowledge): ResourceAnalysis {
  const { object } = resource;
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const known = knowledge.schemas.find(apiVersion, stringAt(object, "kind") ?? "");
  const schema = known.kind === "found" ? known.schema : undefined;
  const identity = identityIn(target, object, schema);

  const instead = insteadOfAnalysis(object, knowledge.kinds);
  if (instead) {
    const { kind, name, namespace } = identity;
    const named = { target: target.name, apiVersion, kind, name, namespace: namespace || undefined };
    return {
      findings: instead.map((finding) => place(finding, resource.origin)),
      report: { ...named, location: resource.start(), isUnchecked: false, isSkipped: instead.length === 0 },
    };
  }

  const { surroundings } = knowledge;
  const baseline = target.handlingOf?.(object).isHook ? undefined : knowledge.baseline;
  const lookup = baseline && findDeployed(resource, identity, schema, baseline);
  const deployed = lookup?.kind === "found" ? lookup.found : undefined;
  const manifest = deployed ? withLiteralVariables(object, deployed) : object;
  const handling = target.handlingOf?.(object, deployed);
  const skipped = handling?.skipped;
  const provenance = baseline?.provenanceOf?.(deployed ? identityOf(deployed) : identity);
  const isSecretAt = eitherSecret(resource.isSecretAt, provenance?.isSecretAt);
  const fieldManager = target.fieldManager ?? provenance?.serverSideManager;
  const mode = handling?.applyMode ?? target.applyMode ?? (provenance?.serverSideManager ? "server" : undefined);
  let previous =
    resource.recorded ?? (deployed && baseline?.manifestOf?.(provenance ? identityOf(deployed) : identity));
  // What succeeds an object of another name is created whole, and no update rule applies.
  const formerName = lookup?.formerName;
  if (deployed && (handling?.isReplaced || formerName)) previous = allOf(deployed, previous);
  const isPartial = resource.isPartial === true;
  const isSuccessor = Boolean(formerName);
  const { prediction, verdict } = trialOf({
    manifest,
    deployed,
    schema,
    mode,
    fieldManager,
    previous,
    isPartial,
    isSuccessor,
  });

  const findings: Refusal[] = known.kind === "refused" ? [withRename(known.finding, object, known.successor)] : [];
  for (const finding of verdict) findings.push(finding);
  const isExempt = knowledge.isExempt?.(resource) ?? false;
  const standIn = known.kind === "none" && !isExempt ? knowledge.jsonSchemaOf?.(resource) : undefined;
  const byStandIn = standIn && judgeObject(standIn, object, resource.isPartial);
  findings.push(...(byStandIn ?? []));
  if (isExempt) findings.length = 0;
  else if (!resource.isPartial && !formerName) findings.push(...unexplained(prediction.findings, findings));

  let comparison: Comparison | undefined;
  const ignore = rulesFor(knowledge.ignore, identity);
  if (lookup?.kind === "unavailable") {
    comparison = unknownState(lookup.reason);
  } else if (baseline && skipped) {
    comparison = { ...unknownState(skipped), state: "unchanged" };
  } else if (baseline) {
    const isNamespaceAssumed = !target.namespace && !stringAt(object, "metadata", "namespace");
    const caveats = deployed || !isNamespaceAssumed ? [] : otherNamespaceCaveats(identity, baseline);
    caveats.push(...(provenance?.caveats ?? []));
    if (deployed && provenance) caveats.push(...unknownLeafCaveats(deployed));
    const frozen = findings.flatMap(({ code, storedPath }) =>
      code === "immutable-field" && storedPath ? [storedPath] : [],
    );
    comparison = compare(
      { ...resource, object: manifest, isSecretAt },
      { deployed, prediction, schema, caveats, ignore, frozen },
      knowledge.showSecrets,
    );
  }

  // An update that is never sent is not refused, so the manifest is judged on its own.
  const isNoUpdate = deployed && findings.length > 0 && skipped !== undefined;
  const ofCreate = isNoUpdate ? analyseResource(resource, target, { ...knowledge, baseline: undefined }) : undefined;

  const hasHealth = deployed && surroundings && !lookup?.isStandIn && !ignoresAll(ignore);
  return {
    findings:
      ofCreate?.findings ??
      (handling?.isForced ? findings.map(asRecreated) : findings)
        .map((finding) =>
          place(knowledge.showSecrets ? finding : maskFinding(finding, object, isSecretAt), resource.origin),
        )
        .concat(standIn?.problems ?? []),
    report: {
      target: target.name,
      get location() {
        return resource.start();
      },
      apiVersion,
      kind: identity.kind,
      namespace: identity.namespace || undefined,
      name: identity.name,
      formerName,
      isUnchecked: known.kind === "none" && !byStandIn && !isExempt,
      needs: standIn?.needs,
      comparison: ignoresAll(ignore) ? undefined : comparison,
      health: hasHealth ? healthOf(deployed, surroundings) : undefined,
    },
  };
}

/** A replace drops whatever the manifest lacks, whoever set it. Controllers put their own metadata back. */
function allOf(deployed: ValueMap, previous = lastApplied(deployed)): ValueMap {
  const { status: _status, ...content } = deployed;
  return { ...content, metadata: previous?.metadata ?? {} };
}

function asRecreated(finding: Refusal): Refusal {
  if (finding.code !== "immutable-field") return finding;
  const message = "This field cannot be updated, so the forced apply deletes the object and creates it anew.";
  return { ...finding, severity: "info", message };
}

/** An item that server-side apply cannot place mostly has a mistake in it that says more. */
function unexplained(ofApply: readonly Finding[], others: readonly Finding[]): readonly Finding[] {
  if (ofApply.length === 0) return ofApply;
  const faulty = new Set(others.flatMap(({ path }) => [formatPath(path), formatPath(path.slice(0, -1))]));
  return ofApply.filter(({ code, path }) => code !== "server-side-refusal" || !faulty.has(formatPath(path)));
}

interface Predicted {
  readonly deployed: ValueMap | undefined;
  readonly prediction: Prediction;
  readonly schema: KindSchema | undefined;
  readonly caveats: readonly string[];
  readonly ignore: readonly IgnoreRule[];
  /** The immutable fields that the apply would change. */
  readonly frozen: readonly Path[];
}

const NO_OWNERSHIP =
  "Removals cannot be known: the deployed object has no record of what was applied (no managedFields and no last-applied annotation).";

function compare(resource: Resource, predicted: Predicted, showSecrets: boolean): Comparison {
  const { deployed, prediction, schema, ignore } = predicted;
  const caveats = [...predicted.caveats];
  if (deployed) caveats.push(...unknownLeafCaveats(resource.object));
  if (deployed && !prediction.canSeeRemovals) caveats.push(NO_OWNERSHIP);

  const placeOf = ({ op, path }: Change) => {
    // A removed item's index is that of the deployed list, where it may now be a neighbour's.
    const isItemRemoved = op === "remove" && typeof path.at(-1) === "number";
    const written = prediction.manifestPath(isItemRemoved ? path.slice(0, -1) : path);
    const isWritten = written.length === path.length && valueAt(resource.object, written) !== undefined;
    return { location: resource.origin(written, "key"), isWritten };
  };
  const changes = deployed ? resourceChanges(deployed, prediction, schema, predicted.frozen) : [];
  const forShow = (side: Value) => (isMap(side) ? withoutBookkeeping(side) : side);
  return comparisonOf(
    {
      deployed,
      predicted: prediction.stored,
      changes,
      ignore,
      schema: schema?.root,
      caveats,
      placeOf,
      forShow,
      isSecretAt: resource.isSecretAt,
    },
    showSecrets,
  );
}
