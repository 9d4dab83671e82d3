import { join, parse, sep } from "node:path";
import type { Files } from "../../deploy/files.ts";
import type { Resource } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { checkoutOf } from "../../io/cache.ts";
import { disk } from "../../io/disk.ts";
import { foldersAbove, isWithin } from "../../model/file-paths.ts";
import { findingAt, type PlacedFinding } from "../../model/finding.ts";
import { toJson } from "../../model/json.ts";
import type { Origin } from "../../model/location.ts";
import { stringAt, type ValueMap } from "../../model/value.ts";
import { once, perObject } from "../../runtime/memoize.ts";
import { explainFailure } from "./failure.ts";
import { inflatePlan } from "./inflate-plan.ts";
import { layersOf } from "./layer.ts";
import { copyOf, type Plan, planOf, type PlanRequest, type RootGenerator } from "./plan.ts";
import { builtResources, outputsIn, startIn, unbuiltResources } from "./resources.ts";
import { kustomizeBuild } from "./run.ts";
import { traceBuild } from "./trace/trace.ts";
import { unmatchedPatches } from "./unmatched-patches.ts";

export interface Build {
  readonly folder: string;
  /**
   * What a tool adds before it builds, in the words of a kustomization: `namespace`, `patches`, `components`, `images`…
   * As in Flux, lists are appended to the folder's own, and the rest replaces. Paths are relative to `folder`.
   */
  readonly additions?: {
    readonly fields: ValueMap;
    readonly origin: Origin;
    readonly file: string;
    /** The lists among `fields` that take the place of the folder's own. */
    readonly replaces?: readonly string[];
  };
  /** For a tool that writes the folder's kustomization itself, as Flux does. */
  readonly generator?: { readonly generate: RootGenerator; readonly options: ValueMap };
  /** For a tool that does not let Kustomize run Helm: what to say of `helmCharts`. */
  readonly withoutHelm?: string;
  /** As Kustomize does by default, refuse a file outside the folder of the kustomization that names it. */
  readonly isRestricted?: boolean;
}

type Built = Pick<Target, "resources" | "problems" | "isPending" | "failure" | "downloads" | "secrets">;

/** Every file that the build reads, its kustomizations included. Nothing is run. */
export function inputsOfBuild(files: Files, request: Build): ReadonlySet<string> {
  const top = checkoutOf(request.folder) ?? gitTopsOf(request.folder).at(-1) ?? parse(request.folder).root;
  return planFor(files, "", top, request)?.inputs.paths ?? new Set();
}

/** Whether the folder's own kustomization takes in an object of this kind and name. Nothing is run. */
export function buildsObject(files: Files, folder: string, kind: unknown, name: string): boolean {
  const plan = planFor(files, "", gitTopsOf(folder).at(-1) ?? parse(folder).root, { folder });
  return (
    !!plan &&
    resultsOf(plan)
      .tracing()
      .traces.some((trace) => trace.kind === kind && trace.names.includes(name))
  );
}

/** `name` is the target's. */
export function build(scope: Scope, name: string, request: Build): Built {
  const { folder, additions } = request;
  const home = gitTopsOf(scope.root)[0] ?? scope.root;
  const top = checkoutOf(folder) ?? (isWithin(home, folder) ? home : (gitTopsOf(folder)[0] ?? folder));
  const plan = planFor(scope.files, name, top, request);
  if (!plan) return { resources: [], problems: [] };
  plan.added.origin = additions?.origin;
  const built = buildWithCharts(scope, name, plan, request);
  return { ...built, problems: [...built.problems, ...plan.inputs.warnings] };
}

function buildWithCharts(scope: Scope, name: string, plan: Plan, request: Build): Built {
  const { inputs } = plan;
  const blockers = [
    ...inputs.blockers.map((blocker) => blocker()),
    ...(request.isRestricted ? inputs.loadsOutsideRoot(scope.files) : []),
  ];
  const [chart] = layersOf(plan.root).flatMap(({ charts }) => charts);
  if (chart && request.withoutHelm) {
    const problem = findingAt(startIn(chart.entry), "build-failure", request.withoutHelm);
    return {
      resources: resultsOf(plan)
        .unbuilt()
        .map((each) => ({ ...each, isPartial: true })),
      problems: [problem],
    };
  }
  const inflated = inflatePlan(scope, name, plan);
  if (!inflated) return buildPlan(scope, name, plan, blockers);
  const { plan: whole, isWhole, restore, ...charts } = inflated;
  if (!isWhole)
    return { ...charts, resources: resultsOf(whole).unbuilt(), problems: [...blockers, ...charts.problems] };
  const built = buildPlan(scope, name, whole, blockers);
  return {
    ...charts,
    ...built,
    resources: built.resources.map(restore),
    problems: [...built.problems, ...charts.problems],
  };
}

function buildPlan(scope: Scope, name: string, plan: Plan, blockers: PlacedFinding[]): Built {
  const { root, inputs } = plan;
  const results = resultsOf(plan);
  // A replacement or a plugin may copy a field from any resource to any other.
  if (layersOf(root).some(({ replacements, isOpen }) => isOpen || replacements.length > 0))
    for (const path of inputs.paths) scope.files.note("source", path);
  const unbuilt = (problems: PlacedFinding[]): Built => ({ resources: results.unbuilt(), problems });
  const unchecked = (why: string, location = startIn(root)) => {
    const message = `The kustomization was not built, so its files were checked as they are written. ${why}`;
    return unbuilt([findingAt(location, "unchecked-source", message)]);
  };

  const failed = (why: string, location?: PlacedFinding["location"]): Built => ({
    ...unchecked(why, location),
    failure: `${name} was not built. ${why}`,
  });
  if (blockers.length > 0) return unbuilt(blockers);
  // A component patches another kustomization's resources, so it cannot be built alone.
  if (stringAt(root.value, "kind") === "Component" && root.patches.length > 0) return unchecked("It is a component.");
  if (!scope.isTrusted) return failed("Kustomize is not run in an untrusted workspace.");
  const [remote] = inputs.remotes;
  if (remote && !scope.settings.allowRemoteBases) {
    return failed(
      "To let Kustomize download this, pass --allow-remote-bases or set driftlens.allowRemoteBases.",
      remote.origin([], "value"),
    );
  }
  if (inputs.contents.size === 0 && root.generators.length === 0 && !remote) return unbuilt([]);

  const copy = results.copy();
  const isKept = scope.settings.cache !== false;
  const result = scope.jobs.ask({
    slot: toJson(["kustomize build", name, root.folder]),
    key: copy.digest,
    title: `Building ${name}`,
    run: (signal) => kustomizeBuild({ ...copy, hasRemotes: remote !== undefined, isKept }, signal),
  });
  const warnings = unmatchedPatches(results.tracing().patches);
  if (!result) return { ...unbuilt(warnings), isPending: true };
  if (result.kind === "unavailable") return failed(result.reason);
  if (result.kind === "built") return { resources: results.built(result.text), problems: warnings };
  if (remote && NOT_DOWNLOADED.test(result.error))
    return failed("Kustomize could not download what it names.", remote.origin([], "value"));
  const shorten = (text: string) => text.replaceAll(scope.root + sep, "");
  return unbuilt([explainFailure(result.error, root, results.tracing(), shorten), ...warnings]);
}

const NOT_DOWNLOADED = /failed to run '[^']*git|no 'git' program|hit \S+ timeout|Get \\*"http|status code (?!404)/;

/** The tops of the git work trees that hold a folder, innermost first. A revision has no `.git`, so the disk is asked. */
function gitTopsOf(folder: string): string[] {
  return [folder, ...foldersAbove(folder)].filter((each) => disk.kindOf(join(each, ".git")));
}

function planFor(files: Files, name: string, top: string, { folder, generator, additions }: Build): Plan | undefined {
  const added = additions && { fields: additions.fields, file: additions.file, replaces: additions.replaces };
  const request: PlanRequest = { name: additions ? name : "", top, folder, options: generator?.options, added };
  return files.ask(generator ? planWith(generator.generate) : planOf, toJson(request));
}

const planWith = perObject((generate: RootGenerator) => (files: Files, key: string) => planOf(files, key, generate));

/** Results that are computed from a plan at most once. */
const resultsOf = perObject((plan: Plan) => {
  const { root } = plan;
  const tracing = once(() => traceBuild(root));
  let built: readonly Resource[] | undefined;
  return {
    tracing,
    copy: once(() => copyOf(plan, tracing())),
    unbuilt: once(() => unbuiltResources(tracing(), root)),
    built: (text: string) => (built ??= builtResources(outputsIn(text, root), tracing().traces, root.file)),
  };
});
