import { groupOf, versionOf } from "../../model/identity.ts";
import { isMap, listAt, mapAt, stringAt, type Value, type ValueMap } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import { builtInPack, Pack, type PackedNode } from "./builtin.ts";
import { readCrd } from "./crd.ts";
import { structuralSchema } from "./openapi.ts";
import type { KindSchema } from "./schema.ts";

/** A kind as the server's OpenAPI v3 document describes it. */
export interface PublishedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
  readonly hasStatus: boolean;
  /** The name of its own entry in `schemas`. */
  readonly root: string;
  /** The document's `components.schemas`. */
  readonly schemas: ValueMap;
}

const BUILT_IN_TYPE = /^io\.k8s\.(?:api|apimachinery|apiextensions-apiserver|kube-aggregator)\./;
const COLLECTION = /^\/(?:api|apis\/[^/]+)\/[^/]+(\/namespaces\/\{namespace\})?\/([^/{]+)$/;

/** The kinds that can be created in the document of one API version. */
export function publishedKinds(document: Value, apiVersion: string): PublishedKind[] {
  const [paths = {}, schemas = {}] = [mapAt(document, "paths"), mapAt(document, "components", "schemas")];
  const kindIn = (gvk: Value | undefined) => {
    const written = [stringAt(gvk, "group"), stringAt(gvk, "version")].filter(Boolean).join("/");
    return written === apiVersion ? stringAt(gvk, "kind") : undefined;
  };
  const roots = new Map<string | undefined, string>();
  for (const [name, schema] of Object.entries(schemas)) {
    for (const gvk of listAt(schema, "x-kubernetes-group-version-kind")) roots.set(kindIn(gvk), name);
  }
  return Object.entries(paths).flatMap(([path, operations]) => {
    const [, namespace, plural] = COLLECTION.exec(path) ?? [];
    const kind = kindIn(mapAt(operations, "post", "x-kubernetes-group-version-kind"));
    const root = roots.get(kind);
    if (!plural || !kind || !root) return [];
    const hasStatus = `${path}/{name}/status` in paths;
    return { apiVersion, kind, plural, isNamespaced: !!namespace, hasStatus, root, schemas };
  });
}

function isBuiltInType(name: string): boolean {
  return BUILT_IN_TYPE.test(name);
}

/** The name of the type that a node refers to. */
function referenceIn(node: Value | undefined): string | undefined {
  return (stringAt(node, "$ref") ?? stringAt(node, "allOf", 0, "$ref"))?.split("/").at(-1);
}

/** The entries of `schemas` that the kind needs. Built-in types lose their descriptions, which are most of their size. */
export function schemasNeededBy({ root, schemas }: PublishedKind): ValueMap {
  const names = new Set([root]);
  const trimmed = (node: Value): Value => {
    if (Array.isArray(node)) return node.map(trimmed);
    if (!isMap(node)) return node;
    const name = referenceIn(node);
    if (name) names.add(name);
    const kept = Object.entries(node).filter(([key, item]) => key !== "description" || typeof item !== "string");
    return Object.fromEntries(kept.map(([key, item]) => [key, trimmed(item)]));
  };
  const needed: ValueMap = {};
  for (const name of names) {
    const schema = mapAt(schemas, name) ?? {};
    needed[name] = isBuiltInType(name) ? trimmed(schema) : schema;
  }
  return needed;
}

/** The schema that a Kubernetes 1.`minor` server has for the kind. Undefined where its document does not tell. */
export function schemaOfPublished(published: PublishedKind, minor: number): KindSchema | undefined {
  const known = schemasRead(published);
  if (!known.has(minor))
    known.set(minor, (isBuiltInType(published.root) ? builtInKindOf : customKindOf)(published, minor));
  return known.get(minor);
}

const schemasRead = perObject<PublishedKind, Map<number, KindSchema | undefined>>(() => new Map());

/** Defaults and rules are keyed by the names of types, so those of the fields that the packs have still apply. */
function builtInKindOf(published: PublishedKind, minor: number): KindSchema | undefined {
  const { apiVersion, kind, plural, isNamespaced: namespaced, hasStatus: status, root, schemas } = published;
  const kinds = { [`${apiVersion} ${kind}`]: { type: shortName(root), plural, namespaced, status } };
  const schema = new Pack({ version: `1.${minor}`, kinds, types: packedTypes(schemas) }, minor).kind(apiVersion, kind);
  const deprecation = builtInPack(minor).kind(apiVersion, kind)?.deprecation;
  return schema && { ...schema, deprecation, isPublished: true };
}

/** `io.k8s.api.core.v1.Pod` is `core.v1.Pod`, as in the packs. */
function shortName(name: string): string {
  const parts = name.split(".");
  return parts.slice(/^v\d/.test(parts.at(-2) ?? "") ? -3 : -2).join(".");
}

const packedTypes = perObject((schemas: ValueMap) =>
  Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [shortName(name), packed(schema)])),
);

function packed(source: Value): PackedNode {
  const node = isMap(source) ? source : {};
  if (node.format === "int-or-string") return { intOrString: true };
  const { type, format, description, required, listType, listMapKeys, mapType, ...own } = structuralSchema(node);
  const [reference, properties] = [referenceIn(node), mapAt(node, "properties")];
  const keywords = {
    ref: reference && shortName(reference),
    type,
    format,
    description,
    required,
    listType,
    listMapKeys,
    mapType,
    default: own.default,
    enum: own.enum,
    patchStrategy: stringAt(node, "x-kubernetes-patch-strategy"),
    patchMergeKey: stringAt(node, "x-kubernetes-patch-merge-key"),
    items: isMap(node.items) ? packed(node.items) : undefined,
    additionalProperties: isMap(node.additionalProperties) ? packed(node.additionalProperties) : undefined,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, packed(field)])),
  };
  // A keyword beside a reference wins over the type's own, even if it is undefined.
  return Object.fromEntries(Object.entries(keywords).filter(([, value]) => value !== undefined));
}

/** The server publishes a CRD's schema whole, but for `metadata`, which becomes a reference. */
function customKindOf(
  { apiVersion, kind, plural, isNamespaced, hasStatus, root, schemas }: PublishedKind,
  minor: number,
) {
  let hasReference = false;
  const withoutMetadata = (node: Value): Value => {
    if (Array.isArray(node)) return node.map(withoutMetadata);
    if (!isMap(node)) return node;
    hasReference ||= typeof node.$ref === "string";
    const kept = Object.entries(node).filter(([, item]) => !referenceIn(item)?.endsWith(".meta.v1.ObjectMeta"));
    return Object.fromEntries(kept.map(([key, item]) => [key, withoutMetadata(item)]));
  };
  const openAPIV3Schema = withoutMetadata(mapAt(schemas, root) ?? {});
  // Other references mean an aggregated API, whose Go types say little about what its server requires or accepts.
  if (hasReference || !mapAt(openAPIV3Schema, "properties")) return undefined;
  const subresources: ValueMap = hasStatus ? { status: {} } : {};
  const versions = [{ name: versionOf(apiVersion), schema: { openAPIV3Schema }, subresources }];
  const scope = isNamespaced ? "Namespaced" : "Cluster";
  const schema = readCrd({ spec: { group: groupOf(apiVersion), names: { kind, plural }, scope, versions } })
    ?.schemas[0];
  return schema && { ...schema, minor };
}
