import { join } from "node:path";
import type { Scope } from "../../deploy/scope.ts";
import { identityKey, identityOf } from "../../model/identity.ts";
import { toYamlSafeJson } from "../../model/json.ts";
import type { Location, Origin } from "../../model/location.ts";
import { forEachNode, mapLeaves } from "../../model/nodes.ts";
import {
  asWritten,
  holdsOpaque,
  isOpaque,
  listAt,
  mapAt,
  numberAt,
  Unknown,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { hasPlaceholder, mapStrings } from "../../syntax/unknowns.ts";
import type { ChartTarget } from "../helm/chart-target.ts";
import type { Rendered, RenderedResource, Rendering } from "../helm/render/rendering.ts";
import { explainFailure } from "./failure.ts";
import { Inputs } from "./inputs.ts";
import type { Layer, Located } from "./layer.ts";
import { LayerReader } from "./read-kustomization.ts";
import { builtResources, outputsIn } from "./resources.ts";
import { kustomizeBuild, withDigest } from "./run.ts";
import { traceBuild } from "./trace/trace.ts";
import { UnknownWords } from "./unknown-words.ts";
import { unmatchedPatches } from "./unmatched-patches.ts";

/** A field that each object carries through Kustomize, and by which it is known again. No patch replaces the top. */
const INDEX = "driftlensIndex";

/** A list of kustomizations with `patches`, `images` and inline `transformers`, each of which edits the result of the one before it. */
export interface PostRenderers extends Located {
  readonly top: string;
  readonly takesHooks: boolean;
}

export function originOf(resource: RenderedResource, start: Location): Origin {
  return (path, side) => resource.causeOf(path, side) ?? start;
}

/** Puts what a chart rendered through Kustomize. */
export function kustomized(
  { value: written, origin: originOfAll, file, top, takesHooks }: PostRenderers,
  target: ChartTarget,
  scope: Scope,
  rendered: Rendered,
  slot: string,
): Rendering {
  const unedited = (reason: string, isUnknowable?: true): Rendering => ({
    ...rendered,
    unedited: { reason, isUnknowable },
  });
  // A variable in a patch goes through Kustomize as its text, unless it decides what is patched.
  const renderers = mapLeaves(written, (leaf, key) =>
    ["patch", "newTag", "digest"].includes(key) ? asWritten(leaf) : leaf,
  );
  if (holdsOpaque(renderers)) return unedited("A post-renderer holds a value that is not known here.", true);

  const unknowns = new UnknownWords();
  const [taken, left] = partition(rendered.resources, takesHooks);
  const members = taken.map((each, i): Located<ValueMap> => {
    const object = unknowns.encode(each.object);
    return { value: { ...mapAt(object), [INDEX]: i }, file: target.start.file, origin: originOf(each, target.start) };
  });
  if (members.length === 0) return rendered;

  // Each post-renderer is a kustomization over the one before it.
  const inputs = new Inputs(scope.files, top);
  const files = new Map([
    [join(top, "rendered.yaml"), members.map(({ value }) => toYamlSafeJson(value)).join("\n---\n")],
  ]);
  let root: Layer | undefined;
  for (const [i, renderer] of listAt(renderers).entries()) {
    const { patches = [], images = [], transformers = [] } = mapAt(renderer) ?? {};
    const origin: Origin = (path, side) => originOfAll([i, ...path], side);
    const folder = join(top, `post-renderer-${i}`);
    const resources = [root ? `../post-renderer-${i - 1}` : "../rendered.yaml"];
    files.set(join(folder, "kustomization.yaml"), toYamlSafeJson({ resources, patches, images, transformers }));
    const layer = new LayerReader(inputs).read(folder, { value: { patches, images, transformers }, file, origin });
    root = { ...layer, members: root ? [root] : members };
  }
  if (!root) return rendered;
  const isCertain = target.layers === "whole" && !holdsOpaque(written);
  if (inputs.blockers.length > 0) {
    return isCertain
      ? { kind: "refused", problems: inputs.blockers.map((blocker) => blocker()) }
      : unedited("A post-renderer's patch cannot be read.", true);
  }

  const copy = withDigest({ top, folder: root.folder, files, links: new Map() });
  const isKept = target.scope.settings.cache !== false;
  const result = scope.jobs.ask({
    slot: `post-render ${slot}`,
    key: copy.digest,
    title: `Post-rendering ${target.name}`,
    run: (signal) => kustomizeBuild({ ...copy, isKept }, signal),
  });
  if (!result) return { kind: "pending" };
  if (result.kind === "unavailable") return unedited(`The post-renderers were not run. ${result.reason}`);
  const tracing = traceBuild(root);
  const isWhole =
    isCertain &&
    !taken.some(({ object }) => hasUnknownShape(object)) &&
    target.chart.templates.every(({ name }) => !rendered.uncertaintyOf(name));
  if (result.kind === "failed") {
    if (!isWhole) return unedited("A post-renderer fails on what is known of the rendering.", true);
    return {
      kind: "refused",
      problems: [explainFailure(result.error, root, tracing, (text) => text.replaceAll(top, ""))],
    };
  }

  const restored = (text: string): Value => {
    const unknown = unknowns.decode(text);
    if (unknown !== undefined) return unknown;
    return holdsOpaque(written) && hasPlaceholder(text)
      ? new Unknown("it holds a variable whose value is not known here", text)
      : text;
  };
  const resources = builtResources(outputsIn(result.text, root), tracing.traces, root.file).flatMap(
    ({ object, origin }) => {
      const { [INDEX]: _index, ...fields } = object;
      const source = taken[numberAt(object, INDEX) ?? taken.findIndex((each) => keyOf(each.object) === keyOf(object))];
      return source ? { ...source, object: mapStrings(fields, restored) as ValueMap, causeOf: origin } : [];
    },
  );
  // A patch that reaches many releases from a Kustomization may rightly match nothing in some.
  const warnings = unmatchedPatches(isWhole ? tracing.patches : []).filter(({ location }) => location.file === file);
  return { ...rendered, resources: [...resources, ...left], warnings };
}

/** Whether an unknown leaf may stand for a map that a patch edits, or for a name or a label that it selects. */
function hasUnknownShape({ data: _data, stringData: _stringData, ...object }: ValueMap): boolean {
  let isUnknown = false;
  forEachNode(object, (node, path) => (isUnknown ||= isOpaque(node) && path.at(-2) !== "annotations"));
  return isUnknown;
}

const keyOf = (object: ValueMap) => identityKey(identityOf(object));

/** The resources that post-renderers see, and the others. Kustomize takes no two objects of one identity. */
function partition(all: readonly RenderedResource[], takesHooks: boolean): [RenderedResource[], RenderedResource[]] {
  const seen = new Set(all.filter(({ role }) => role === "resource").map(({ object }) => keyOf(object)));
  const isNew = ({ object }: RenderedResource) => !seen.has(keyOf(object)) && !!seen.add(keyOf(object));
  const taken = new Set(
    all.filter((each) => each.role === "resource" || (each.role === "hook" && takesHooks && isNew(each))),
  );
  return [[...taken], all.filter((each) => !taken.has(each))];
}
