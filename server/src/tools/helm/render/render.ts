import type { AnalysisContext } from "../../../deploy/context.ts";
import { identityKey, identityOf } from "../../../model/identity.ts";
import { hashOfJson, toJson } from "../../../model/json.ts";
import { forEachNode } from "../../../model/nodes.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import { copiedValues } from "../../../model/secrets/chart-values.ts";
import { CopiedSecrets } from "../../../model/secrets/find-copies.ts";
import { secretsIn } from "../../../model/secrets/places.ts";
import { holdsOpaque, isOpaque, valueAt, type ValueMap } from "../../../model/value.ts";
import { once } from "../../../runtime/memoize.ts";
import { sourceOf } from "../../../syntax/unknowns.ts";
import type { ChartTarget } from "../chart-target.ts";
import { missingDependencies, notInCharts } from "../chart/chart.ts";
import { withoutBuildMetadata } from "../chart/version-range.ts";
import { secretValuesOf } from "../reads/secret-data.ts";
import { recordedLayer } from "../release/deployed-release.ts";
import { resolveValues } from "../values/resolve.ts";
import { type Experiment, type Setting, valuesWith } from "./blame/by-rendering.ts";
import { FieldBlame } from "./blame/field.ts";
import { findingInValues } from "./blame/finding-in-values.ts";
import { type Capabilities, capabilitiesIn, withoutVersionSuffix } from "./capabilities.ts";
import { APIS, type ChartCopy, copyOf } from "./chart-copy.ts";
import { explainFailure } from "./failure.ts";
import { unmetKubeVersion } from "./kube-version.ts";
import { Templates } from "./nondeterminism.ts";
import type { Printed } from "./output.ts";
import { holdsShuffled, inDeployedOrder } from "./random-order.ts";
import { Renderer, type RenderInputs } from "./render-twice.ts";
import type { Rendered, RenderedResource, Rendering } from "./rendering.ts";
import type { RenderRequest } from "./request.ts";

/** The chart's files and the capabilities that Helm is run with, or why it cannot be run now. */
export function prepareRendering(
  request: Pick<RenderRequest, "target" | "resolution">,
  cluster: Pick<AnalysisContext, "minor" | "state">,
):
  | Extract<Rendering, { kind: "unavailable" | "pending" }>
  | { kind: "ready"; copy: ChartCopy; capabilities: Capabilities } {
  const reason = whyNotRenderable(request.target);
  if (reason) return { kind: "unavailable", reason };
  const { target, resolution } = request;
  const installed = target.scope.installedHelm();
  if (installed.kind !== "found") return installed;
  if (installed.major !== target.helm) {
    const fault = `Helm ${target.helm}'s rules were asked for, but the "helm" on PATH is Helm ${installed.major}.`;
    return { kind: "unavailable", reason: `${fault} Put Helm ${target.helm} first on PATH.` };
  }
  const copy = copyOf(target.chart);
  const readsApis = copy.readsApis || toJson(resolution.userValues).includes(APIS);
  const served = capabilitiesIn(cluster, readsApis);
  if (!served) return { kind: "pending" };
  const capabilities = target.keepsNoRecord ? withoutVersionSuffix(served) : served;
  return { kind: "ready", copy, capabilities };
}

/** Renders a chart with its values. Returns `pending` until the background job that runs Helm has ended. */
export function render(request: RenderRequest, cluster: Pick<AnalysisContext, "minor" | "state">): Rendering {
  const prepared = prepareRendering(request, cluster);
  if (prepared.kind !== "ready") return prepared;
  const { copy, capabilities } = prepared;
  const { target, resolution, release, namespace, deployedValues } = request;
  const unmet = unmetKubeVersion(target, capabilities);
  if (unmet) return unmet;
  const flags = [`--namespace=${target.offline?.namespace ?? namespace}`, ...integerFlags(request)];
  // JSON prints an unknown leaf like its text, so the cache key lists the unknown leaves too.
  const unknowns: string[] = [];
  if (holdsOpaque(resolution.userValues)) {
    forEachNode(resolution.userValues, (node, at) => isOpaque(node) && unknowns.push(formatPath(at), sourceOf(node)));
  }
  const versions = versionsOf(request);
  const facts = [
    versions,
    copy.digest,
    target.offline,
    resolution.userValues,
    unknowns,
    flags,
    release,
    capabilities,
    deployedValues !== undefined,
  ];
  const slot = toJson(["helm template", target.name, target.chart.folder, target.layers, release, namespace]);
  const key = hashOfJson(facts);
  const inputs = { request, copy, flags, capabilities, versions };
  const outcome = target.scope.jobs.ask({
    slot,
    key,
    title: `Rendering ${target.name}`,
    run: (signal) => new Renderer(inputs, signal).render(),
  });
  if (!outcome) return { kind: "pending" };
  if (outcome.kind === "unavailable") return outcome;

  const templates = once(() => new Templates(resolution.root));
  const secrets = once(() => {
    const rendered = outcome.kind === "failed" ? [] : outcome.resources.map(({ object }) => object);
    const objects = [...rendered, ...(request.deployedObjects?.() ?? [])];
    const roots = [resolution.values, deployedValues];
    const isSecretAt = secretValuesOf(target.chart, () => objects);
    const copied = copiedValues(roots, isSecretAt, objects);
    return new CopiedSecrets([...roots.flatMap((root) => secretsIn(root)), ...copied]);
  });
  const experiment = experimentsOn(inputs, slot, key);
  if (outcome.kind === "failed") return explainFailure(outcome.error, request, templates(), secrets(), experiment);
  const causes = once(() => new FieldBlame(request, templates()));
  const resources = outcome.resources
    .flatMap((each) => asApplied(each, target))
    .map((each) => withDeployedOrder(each, request, cluster))
    .map(
      ({ object, template, role }, index, all): RenderedResource => ({
        object,
        template,
        role,
        causeOf: (path, side) => (role === "crd" ? undefined : causes().of(object, template, path, side)),
        inValues(finding, isPlaced) {
          const { path, side, location } = finding;
          const source = role === "crd" ? undefined : causes().sourceOf(object, template, path, side);
          // A post-renderer's patch is to blame, and has the field as the finding names it.
          if (isPlaced && toJson(location) !== toJson(causes().of(object, template, path, side))) return finding;
          const isAlike = (other: Printed) => other.template === template && other.object.kind === object.kind;
          const ordinal = all.slice(0, index).filter(isAlike).length;
          return findingInValues(finding, source, { object, template, ordinal, request, experiment });
        },
        isSecretAt: (path, value = valueAt(object, path)) => secrets().areIn(value),
      }),
    );
  const rendered: Rendered = {
    kind: "rendered",
    resources,
    recordBytes: outcome.recordBytes,
    uncertaintyOf: (template) => outcome.uncertainties.get(template),
  };
  return target.postRender?.(rendered, slot) ?? rendered;
}

/**
 * Each costs a few runs of Helm, and a reader mends the first findings first.
 * @limit Findings of one release that are traced to their value by rendering again.
 */
const MOST_EXPERIMENTS = 8;

function experimentsOn(inputs: RenderInputs, slot: string, key: string): Experiment {
  const { request } = inputs;
  const { target, deployedValues } = request;
  const purposes = new Set<string>();
  const withDeployed = once(() => hashOfJson([key, deployedValues]));
  const renderWith = (settings: readonly Setting[], signal: AbortSignal) => {
    const files = [recordedLayer(valuesWith(request, settings), target.chart)];
    const resolution = resolveValues(target.chart, { files, skipSchemaValidation: true }, target.helm);
    const isUpgrade = deployedValues !== undefined && !target.offline;
    const renderer = new Renderer({ ...inputs, request: { ...request, resolution } }, signal);
    return renderer.runHelm({ variant: 0, cluster: "bare", isUpgrade, order: "sorted" });
  };
  return (purpose, work) => {
    if (!purposes.has(purpose) && purposes.size >= MOST_EXPERIMENTS) return undefined;
    purposes.add(purpose);
    return target.scope.jobs.ask({
      slot: `${slot} ${purpose}`,
      key: withDeployed(),
      title: `Tracing a finding in ${target.name}`,
      run: (signal) => work((settings) => renderWith(settings, signal)),
    });
  };
}

/** The versions to render the chart under, if not its own. Two make what rests on the build metadata unknown. */
function versionsOf({ target: { chart, versionSuffix }, deployedValues, deployedVersion }: RenderRequest): string[] {
  if (!versionSuffix) return [];
  const version = withoutBuildMetadata(chart.version);
  if (versionSuffix.isStable && deployedVersion && withoutBuildMetadata(deployedVersion) === version)
    return [deployedVersion];
  return versionSuffix.examples.slice(0, deployedValues ? 2 : 1).map((suffix) => `${version}+${suffix}`);
}

function asApplied(printed: Printed, { offline }: ChartTarget): Printed[] {
  if (!offline) return [printed];
  const isCrd = printed.role === "crd";
  // A CRD that is not applied still gives its kind a schema.
  if (!offline.applies(printed.object, isCrd)) return isCrd ? [printed] : [];
  return [isCrd ? { ...printed, role: "resource" } : printed];
}

function withDeployedOrder(
  printed: Printed,
  request: RenderRequest,
  { state }: Pick<AnalysisContext, "state">,
): Printed {
  const { object } = printed;
  if (!holdsShuffled(object)) return printed;
  const identity = identityOf(object);
  const key = identityKey(identity);
  let deployed = request.deployedObjects?.().find((each) => identityKey(identityOf(each)) === key);
  for (const namespace of [identity.namespace || request.namespace, ""]) {
    const live = deployed ? undefined : state?.lookup({ ...identity, namespace });
    if (live?.kind === "found") deployed = live.found;
  }
  return { ...printed, object: inDeployedOrder(object, deployed) as ValueMap };
}

function whyNotRenderable({ chart, scope: { isTrusted } }: ChartTarget): string | undefined {
  if (chart.isLibrary) return "A library chart renders nothing. Check a chart that depends on it.";
  const [missing] = missingDependencies(chart);
  if (missing) return notInCharts(missing);
  if (chart.problems.length > 0 || !chart.contents) return "Helm would not load this chart.";
  if (!isTrusted) return "Helm is not run in an untrusted workspace. Trust it to have templates rendered.";
  return undefined;
}

/** Helm reads a file's numbers as float64, which prints 1000000 as 1e+06, and those of `--set` as int64. */
function integerFlags({ target, resolution }: RenderRequest): string[] {
  const flags = new Set<string>();
  for (const flag of target.inputs.flags ?? []) {
    if (flag.kind !== "set") continue;
    forEachNode(flag.values, (node, path) => {
      const isInteger = typeof node === "number" || typeof node === "bigint";
      if (isInteger && valueAt(resolution.userValues, path) === node) flags.add(`--set=${setPath(path)}=${node}`);
    });
  }
  return [...flags];
}

function setPath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, "\\$&")}`));
  return steps.join("").slice(1);
}
