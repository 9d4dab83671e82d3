import type { Path } from "../../model/path.ts";
import { childOf, isMap, type Value, type ValueMap } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import type { Located } from "./layer.ts";

const TOP = `apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations
patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions resources
components crds bases configMapGenerator secretGenerator helmGlobals helmCharts helmChartInflationGenerator
generatorOptions configurations generators transformers validators buildMetadata`;
const GENERATOR = "name namespace behavior literals files envs env options";
const IDENTITY = "group version kind name namespace";
/** The fields of Kustomize's structs, by their place without indexes. */
export const STRUCTS = new Map(
  Object.entries({
    "": TOP,
    "images imageTags": "name newName tagSuffix newTag digest",
    labels: "pairs includeSelectors includeTemplates fields",
    "labels.fields": "group version kind path create",
    replicas: "name count",
    configMapGenerator: GENERATOR,
    secretGenerator: `${GENERATOR} type`,
    "generatorOptions configMapGenerator.options secretGenerator.options":
      "labels annotations disableNameSuffixHash immutable",
    "patches patchesJson6902": "path patch target options",
    "patches.target patchesJson6902.target replacements.targets.select replacements.targets.reject": `${IDENTITY} labelSelector annotationSelector`,
    replacements: "path source sourceValue targets",
    "replacements.source": `${IDENTITY} fieldPath options`,
    "replacements.targets": "select reject fieldPaths options",
    "replacements.source.options replacements.targets.options": "delimiter index encoding create",
  }).flatMap(([places, fields]) => places.split(" ").map((place) => [place, fields.split(/\s/)] as const)),
);

/** The fields of a kustomization and of a built-in plugin's configuration, at any depth. */
export const FIELDS = [...new Set([...STRUCTS.values()].flat()), "paths", "targetFilePath"];

/** Go also folds "ſ" to "s", which lower-casing alone does not. */
const folded = (key: string) => key.toUpperCase().toLowerCase();
const BY_FOLDED = new Map(FIELDS.map((field) => [folded(field), field]));
const fieldOf = (key: string) => BY_FOLDED.get(folded(key)) ?? key;

/** The keys of these maps are the user's own. */
const OPEN_MAP = /^(?:metadata|openapi|labels|annotations|commonLabels|commonAnnotations|pairs|valuesInline)$/;

export const respelled = perObject((root: ValueMap) => {
  const repeated: Path[] = [];
  const visit = (value: Value, path: Path): Value => {
    if (Array.isArray(value)) return value.map((item, i) => visit(item, [...path, i]));
    if (!isMap(value) || OPEN_MAP.test(fieldOf(String(path.at(-1))))) return value;
    const fields = new Map<string, Value>();
    for (const [key, item] of Object.entries(value)) {
      if (fields.has(fieldOf(key))) repeated.push([...path, key]);
      else fields.set(fieldOf(key), visit(item, [...path, key]));
    }
    return Object.fromEntries(fields);
  };
  return { value: visit(root, []) as ValueMap, repeated };
});

/**
 * Kustomize matches a field's name in any case, so `configmapGenerator` works. This gives each field its usual spelling.
 * `repeated` has the paths, as they are written, of the fields that are there in another spelling too.
 */
export function inUsualCase({ value: root, file, origin }: Located<ValueMap>) {
  const { value, repeated } = respelled(root);
  const asWritten = (path: Path): Path => {
    let node: Value | undefined = root;
    return path.map((step) => {
      const isRespelled = isMap(node) && !Object.hasOwn(node, step);
      const key = (isRespelled && Object.keys(node as ValueMap).find((each) => fieldOf(each) === step)) || step;
      node = childOf(node, key);
      return key;
    });
  };
  const fields: Located<ValueMap> = { value, file, origin: (path, side) => origin(asWritten(path), side) };
  return { fields, repeated };
}
