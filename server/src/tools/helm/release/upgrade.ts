import { analyseResources, withDriftIgnored } from "../../../analysis/analyse.ts";
import { severityOf } from "../../../analysis/diagnostics.ts";
import { removedResource } from "../../../analysis/removed.ts";
import type { Analysis, ResourceReport } from "../../../deploy/analysis.ts";
import { type AnalysisContext, schemaOf, withCrds } from "../../../deploy/context.ts";
import type { RecordedResource, RevisionRecord } from "../../../deploy/deployed-state.ts";
import { isSkipped } from "../../../deploy/kind-selection.ts";
import { identityIn, type Resource } from "../../../deploy/resource.ts";
import { compareValues } from "../../../kubernetes/compare.ts";
import { place, type PlacedFinding } from "../../../model/finding.ts";
import { type Identity, identityKey } from "../../../model/identity.ts";
import type { Origin } from "../../../model/location.ts";
import { say } from "../../../model/message.ts";
import { formatPath } from "../../../model/path.ts";
import { isOpaque, stringAt, valueAt, type ValueMap } from "../../../model/value.ts";
import { recordedResources } from "../../../state/helm-release-record.ts";
import type { ChartTarget } from "../chart-target.ts";
import { withoutBuildMetadata } from "../chart/version-range.ts";
import { isInTemplateText } from "../render/blame/template.ts";
import type { Rendered, RenderedResource } from "../render/rendering.ts";
import { compareCrdsFolders } from "./crds-folder.ts";
import { actionOf } from "./refusals/action.ts";
import { ChartCrds } from "./refusals/crds.ts";
import { recordTooLarge } from "./refusals/record-size.ts";
import { ResourceRefusals } from "./refusals/resources.ts";
import { HELM_UPGRADE } from "./resource-policy.ts";

interface Upgrade {
  readonly chart: ChartTarget;
  readonly rendering: Rendered;
  readonly namespace: string;
  /** The deployed revision. Undefined for an install. */
  readonly record: RevisionRecord | undefined;
  /** Without the release's real name, its resources cannot be found in the deployed state. */
  readonly isNamed: boolean;
  /** No other layer of values will be added. */
  readonly isComplete: boolean;
  /** The values that the user gives are not those of the deployed revision. */
  readonly hasNewValues: boolean;
}

/** Puts what a chart renders through the validation and the diff of any manifest, with Helm's own merge. */
export function analyseUpgrade(upgrade: Upgrade, outer: AnalysisContext): Analysis {
  const { chart, rendering, record } = upgrade;
  const objects = rendering.resources.map(({ object }) => object);
  const known = upgrade.isNamed ? outer : { ...outer, state: undefined };
  const withOwnCrds = withCrds(known, objects);
  const target = {
    name: chart.name,
    namespace: upgrade.namespace,
    // Helm 4 installs server-side, and upgrades the way that the release was last applied.
    applyMode: chart.applyMode ?? (chart.helm === 3 ? "client" : (record?.applyMode ?? "server")),
    fieldManager: chart.fieldManager ?? "helm",
    handlingOf: chart.handlingOf,
    isOpenEnded: !upgrade.isComplete,
  };
  const identify = (object: ValueMap) => identityIn(target, object, schemaOf(object, withOwnCrds));
  const recorded = new Map(
    (record && (!chart.isPostRendered || record.exactly) ? recordedResources(record) : []).map((each) => [
      identityKey(identify(each.object)),
      each,
    ]),
  );
  const isIdle = chart.toleratedDrift?.until === "upgrade" && !triggersUpgrade(upgrade, recorded, identify);
  const action = isIdle ? undefined : actionOf(chart, upgrade.namespace, objects.map(identify), known);
  const crds = new ChartCrds(chart, rendering.resources, action);
  const context = withDriftIgnored(isIdle ? chart.toleratedDrift : undefined, crds.contextOver(known));
  const refusals = new ResourceRefusals({ chart, rendering, action, crds, identify, context, hasState: !!outer.state });
  const refused = recordTooLarge(rendering.recordBytes, upgrade.isComplete, chart);
  const dropped = new Map(recorded);

  const applied = rendering.resources.flatMap((rendered): Resource[] => {
    const { object, role, template } = rendered;
    if (role === "crd") return [];
    const key = identityKey(identify(object));
    if (role === "resource") dropped.delete(key);
    const isUnrecorded = record?.valuesOnly && context.state?.lookup(identify(object)).kind !== "found";
    const origin: Origin = (path, side) => rendered.causeOf(path, side) ?? chart.start;
    for (const finding of isSkipped(object, context.kinds) ? [] : refusals.of(rendered)) {
      refused.push(inTemplate(place(finding, origin), rendered, upgrade, context));
    }
    return [
      {
        object,
        template,
        // What is overwritten at once is validated and not compared, as a hook is.
        isHook: role === "hook" || refusals.isOverwritten(rendered),
        isDormant:
          role === "hook" &&
          !/-(?:install|upgrade)\b/.test(stringAt(object, "metadata", "annotations", "helm.sh/hook") ?? ""),
        origin,
        explain: (finding) => inTemplate(crds.explain(finding, object, context), rendered, upgrade, context),
        isSecretAt: (path, value) =>
          rendered.isSecretAt(path, value) || record?.valuesOnly?.isCopyOfSecret(path, value) === true,
        start: () => chart.start,
        recorded: recorded.get(key)?.object,
        uncertainty: isUnrecorded ? "The state holds the release's values, but not what it rendered." : undefined,
      },
    ];
  });
  const { findings, resources } = analyseResources({ ...target, resources: applied, problems: [] }, context);
  const isServerSide = action?.isServerSide ?? chart.applyMode === "server";
  const folders = compareCrdsFolders(chart, rendering.resources, record, isServerSide, context);
  const removed = [...dropped.values()].flatMap((each) => removal(each, identify(each.object), upgrade, context));
  return {
    findings: [...refused, ...findings],
    resources: [...resources, ...folders.resources, ...removed],
    crdsFolder: folders.crdsFolder,
  };
}

/** Whether the chart or its values are not those of the deployed revision, so that Flux runs an upgrade. */
function triggersUpgrade(
  { chart, rendering, record, hasNewValues }: Upgrade,
  recorded: ReadonlyMap<string, RecordedResource>,
  identify: (object: ValueMap) => Identity,
): boolean {
  // Flux adds the source's revision to a chart's version, as build metadata.
  const [before, after] = [record?.chartVersion ?? "", chart.chart.version].map(withoutBuildMetadata);
  if (hasNewValues || before !== after) return true;
  return rendering.resources.some(({ object, role }) => {
    if (role !== "resource") return false;
    // Flux adds its labels to what Helm records.
    const changes = compareValues(recorded.get(identityKey(identify(object)))?.object, object);
    return changes.some(({ op, path }) => op !== "remove" || path[0] !== "metadata");
  });
}

/** Where a workload's pods would be refused, these codes are warnings. */
const OF_PODS: ReadonlySet<string> = new Set(["policy-violation", "limit-range", "pod-security", "resource-quota"]);

/** The finding is shown on a line of the values, so its message has to name the rendered field. */
export function namingTemplate(finding: PlacedFinding, rendered: RenderedResource, isPlaced: boolean): PlacedFinding {
  // This notice is about a policy, and a report gives it once only if its text is the same for every resource.
  if (finding.code === "unchecked-policy") return finding;
  const { object, template } = rendered;
  const inValues = rendered.inValues(finding, isPlaced);
  const field = finding.path.length > 0 ? `, at ${formatPath(finding.path)}` : "";
  const message = say`${inValues.message} (In the ${stringAt(object, "kind") ?? "resource"} that ${template} renders${field}.)`;
  return { ...inValues, message };
}

function inTemplate(
  finding: PlacedFinding,
  rendered: RenderedResource,
  upgrade: Upgrade,
  context: AnalysisContext,
): PlacedFinding {
  const { object } = rendered;
  const placed = namingTemplate(finding, rendered, finding.location !== upgrade.chart.start);
  const isUnset = (valueAt(object, finding.path) ?? "") === "" || placed.location === upgrade.chart.start;
  const isRefusal = severityOf(finding) === "error" || OF_PODS.has(finding.code);
  if (upgrade.isComplete || !isUnset || !isRefusal) return placed;
  if (isInTemplateText(finding, rendered, upgrade.chart.chart, schemaOf(object, context))) return placed;
  return { ...placed, severity: "info", message: say`${placed.message} Another layer of values may mend it.` };
}

function removal(
  { object, template }: RecordedResource,
  identity: Identity,
  { chart, rendering }: Upgrade,
  context: AnalysisContext,
): ResourceReport[] {
  const live = context.state?.lookup(identity);
  if (live?.kind === "notDeployed" && context.state?.isComplete) return [];
  const deployed = live?.kind === "found" ? live.found : object;
  // Argo CD heeds Helm's `keep` only when the Application is deleted, not when it prunes.
  if ((!chart.keepsNoRecord && !HELM_UPGRADE.deletes(deployed)) || chart.spares?.(deployed)) return [];
  const mayBeRenamed = rendering.resources.some(
    (other) => other.object.kind === object.kind && isOpaque(valueAt(other.object, ["metadata", "name"])),
  );
  const doubt = mayBeRenamed ? "The name that it would get is not known." : rendering.uncertaintyOf(template);
  const report = removedResource(
    {
      target: chart.name,
      location: chart.start,
      identity,
      deployed,
      doubt,
      isSecretAt: (path, value) => rendering.resources[0]?.isSecretAt(path, value) ?? true,
    },
    context,
  );
  return [{ ...report, template }];
}
