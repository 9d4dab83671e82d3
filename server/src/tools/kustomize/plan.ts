import { join } from "node:path";
import type { Files } from "../../deploy/files.ts";
import { groupOf } from "../../model/identity.ts";
import { toYamlSafeJson } from "../../model/json.ts";
import { type Origin, startOf } from "../../model/location.ts";
import { getKey, isMap, listAt, setKey, stringAt, type ValueMap } from "../../model/value.ts";
import { Inputs } from "./inputs.ts";
import { itemsOf, type Layer, layersOf, type Located } from "./layer.ts";
import { kustomizationIn, LayerReader } from "./read-kustomization.ts";
import { withDigest } from "./run.ts";
import { fits } from "./trace/selector.ts";
import type { Tracing } from "./trace/trace.ts";

export interface PlanRequest {
  /** The target's name. Two targets may make the same additions from different files. */
  readonly name: string;
  readonly top: string;
  readonly folder: string;
  readonly options?: ValueMap;
  readonly added?: {
    readonly fields: ValueMap;
    readonly file: string;
    readonly replaces?: readonly string[] | undefined;
  };
}

/** Gives the fields of a build's root kustomization. `whole` is where to report what has no place of its own. */
export type RootGenerator = (inputs: Inputs, folder: string, options: ValueMap, whole: Located) => Located<ValueMap>;

/** All that can be known of a build without running it. */
export interface Plan {
  readonly root: Layer;
  readonly inputs: Inputs;
  /** The current location of the additions, which can move without changing the plan. */
  readonly added: { origin?: Origin };
  /** Files that the build gets in place of those on disk. */
  readonly replaced?: ReadonlyMap<string, string>;
}

/** A `Query`, whose key is a `PlanRequest` in JSON. */
export function planOf(files: Files, key: string, generate?: RootGenerator): Plan | undefined {
  const { top, folder, options = {}, added: additions } = JSON.parse(key) as PlanRequest;
  const inputs = new Inputs(files, top);
  const reader = new LayerReader(inputs);
  const file = kustomizationIn(files, folder);
  if (!file && !generate) return undefined;
  const added: Plan["added"] = {};
  const home = file ?? additions?.file ?? join(folder, "kustomization.yaml");
  const addedAt: Origin = (path, side) => added.origin?.(path, side) ?? startOf(home);
  const whole: Located = { value: null, file: home, origin: (_, side) => (file ? startOf(file) : addedAt([], side)) };
  const own = generate?.(inputs, folder, options, whole) ?? reader.fieldsIn(home, whole);
  if (!additions) return { root: reader.read(folder, own), inputs, added };
  // Depending on that file drops this cached plan when it is edited, so that plans do not pile up during typing.
  files.kindOf(additions.file);
  const fields = withAdditions(
    own,
    { value: additions.fields, file: additions.file, origin: addedAt },
    additions.replaces,
  );
  return { root: reader.read(folder, fields, listAt(own.value, "patches").length), inputs, added };
}

function withAdditions(
  own: Located<ValueMap>,
  added: Located<ValueMap>,
  replaces: readonly string[] = [],
): Located<ValueMap> {
  const value = { ...own.value };
  /** For each list that was added to, where each of its items is written. */
  const lists = new Map<unknown, Located[]>();
  for (const [key, addition] of Object.entries(added.value)) {
    if (addition === null) continue;
    setKey(value, key, addition);
    if (!Array.isArray(addition) || replaces.includes(key)) continue;
    const items = itemsOf(own, key);
    for (const item of itemsOf(added, key)) {
      // An added image takes the place of the first entry with its name. Images are applied in order.
      const name = key === "images" ? stringAt(item.value, "name") : undefined;
      const index = name === undefined ? -1 : items.findIndex((each) => stringAt(each.value, "name") === name);
      items[index < 0 ? items.length : index] = item;
    }
    lists.set(key, items);
    setKey(
      value,
      key,
      items.map((item) => item.value),
    );
  }
  const origin: Origin = (path, side) => {
    const [key = "", index, ...rest] = path;
    const item = typeof index === "number" ? lists.get(key)?.[index] : undefined;
    return item ? item.origin(rest, side) : (getKey(added.value, String(key)) ? added : own).origin(path, side);
  };
  return { value, file: own.file, origin };
}

const EMPTY_SCHEMA = ".driftlens-schema.json";

/** The inputs, with the root kustomization made to say where each object came from. */
export function copyOf({ root, inputs, replaced }: Plan, tracing: Tracing) {
  const buildMetadata = [...new Set([...listAt(root.value, "buildMetadata"), "originAnnotations"])];
  const file = kustomizationIn(inputs.files, root.folder) ?? join(root.folder, "kustomization.yaml");
  const files = new Map<string, Uint8Array | string>([...inputs.contents, ...(replaced ?? [])]);
  const fields: ValueMap = { ...root.value, buildMetadata };
  if (canSkipOpenApi(root, tracing)) {
    fields.openapi = { path: EMPTY_SCHEMA };
    files.set(join(root.folder, EMPTY_SCHEMA), '{"definitions":{}}');
  }
  files.set(file, toYamlSafeJson(fields));
  return withDigest({ top: inputs.top, folder: root.folder, files, links: inputs.links });
}

/**
 * At its first strategic merge Kustomize loads Kubernetes' schema for the merge keys, which is most of a small build's
 * time. The schema knows no custom resource, so it is of no use where only those are patched.
 */
function canSkipOpenApi(root: Layer, { traces, patches }: Tracing): boolean {
  if (layersOf(root).some(({ isOpen, value }) => isOpen || value.openapi !== undefined)) return false;
  const merges = patches.filter(({ body }) => isMap(body.value));
  const builtIn = traces.filter(({ apiVersion }) => /^[^.]*$|\.k8s\.io$/.test(groupOf(apiVersion)));
  const keepsKinds = patches.every(({ selector, matches }) => matches.every((trace) => fits(selector, "kind", trace)));
  return (
    merges.length > 0 &&
    keepsKinds &&
    !merges.some(({ selector }) => builtIn.some((trace) => fits(selector, "kind", trace)))
  );
}
