import { asStored, type DeployedState, type Lookup, type Provenance, unavailable } from "../deploy/deployed-state.ts";
import { findPredecessor } from "../deploy/hashed-names.ts";
import { placeholderAt, type Resource } from "../deploy/resource.ts";
import type { Handling, Target } from "../deploy/target.ts";
import { lastApplied } from "../kubernetes/apply/applier.ts";
import { childSchema, isScopeKnown, type KindSchema } from "../kubernetes/schema/schema.ts";
import { storedForm } from "../kubernetes/stored/index.ts";
import { type Identity, identityOf, versionOf } from "../model/identity.ts";
import { mapLeaves, someLeaf } from "../model/nodes.ts";
import { holdsOpaque, isOpaque, mapAt, stringAt, Unknown, type Value, valueAt, type ValueMap } from "../model/value.ts";
import { enumerate } from "../model/wording.ts";
import { groupBy } from "../runtime/collections.ts";
import { perObject, remember } from "../runtime/memoize.ts";
import { hasPlaceholder, Substituted } from "../syntax/unknowns.ts";

/** The deployed object that a resource is compared with, and how the resource's tool would update it. */
export interface DeployedObject {
  readonly state: DeployedState;
  readonly lookup: ReturnType<typeof findDeployed>;
  readonly deployed: ValueMap | undefined;
  /** The resource's object. A `${…}` that the deployed object holds too is plain text in it. */
  readonly manifest: ValueMap;
  /** The manifest has unknown leaves, which cannot be compared with the deployed object. */
  readonly hasUnknowns: boolean;
  readonly handling: Handling | undefined;
  readonly provenance: Provenance | undefined;
  /** The manifest that was applied before. */
  readonly previous: ValueMap | undefined;
}

export function deployedObjectIn(
  state: DeployedState,
  resource: Resource,
  target: Target,
  identity: Identity,
  schema: KindSchema | undefined,
): DeployedObject {
  const lookup = (state.stored ? findInFiles : findDeployed)(resource, identity, schema, state);
  const deployed = lookup.kind === "found" ? lookup.found : undefined;
  const hasUnknowns = deployed !== undefined && holdsOpaque(resource.object);
  const manifest = hasUnknowns ? withLiteralVariables(resource.object, deployed) : resource.object;
  const handling = target.handlingOf?.(resource.object, deployed);
  const provenance = state.applied?.provenanceOf?.(deployed ? identityOf(deployed) : identity);
  let previous =
    resource.recorded ?? (deployed && state.applied?.manifestOf(provenance ? identityOf(deployed) : identity));
  // An object with a new hash in its name is created from nothing, like a replaced one.
  if (deployed && (handling?.isReplaced || lookup.formerName)) previous = allOf(deployed, previous);
  return { state, lookup, deployed, manifest, hasUnknowns, handling, provenance, previous };
}

/** A replace drops whatever the manifest lacks, whoever set it. Controllers put their own metadata back. */
function allOf(deployed: ValueMap, previous = lastApplied(deployed)): ValueMap {
  const { status: _status, ...content } = deployed;
  return { ...content, metadata: previous?.metadata ?? {} };
}

/**
 * `${NAME}` may be meant for a shell, not for Flux. If the deployed object still holds such a placeholder, nothing
 * substitutes them, so they are compared as text. Otherwise an edit to a script would be hidden as unknown.
 */
function withLiteralVariables(manifest: ValueMap, deployed: ValueMap): ValueMap {
  const isVariable = (leaf: Value): leaf is Unknown =>
    leaf instanceof Unknown && !(leaf instanceof Substituted) && hasPlaceholder(leaf.text);
  if (
    !someLeaf(manifest, isVariable) ||
    !someLeaf(deployed, (leaf) => typeof leaf === "string" && hasPlaceholder(leaf))
  ) {
    return manifest;
  }
  // A value that is one placeholder and nothing else may stand for a number, so it stays unknown.
  const literal = (leaf: Value) => (isVariable(leaf) && !/^\$\{[^}]*\}$/.test(leaf.text) ? leaf.text : leaf);
  return mapLeaves(manifest, literal) as ValueMap;
}

export function findDeployed(
  { object, uncertainty, isPartial, recorded, generated }: Omit<Resource, "origin" | "start">,
  identity: Identity,
  schema: KindSchema | undefined,
  state: DeployedState,
): Lookup<ValueMap> & { readonly isStandIn?: true; readonly formerName?: string; readonly failure?: string } {
  if (uncertainty) {
    const former = isPartial ? undefined : state.git?.inDoubt(identity, uncertainty);
    return former ?? { kind: "unavailable", reason: uncertainty, isUnknowable: true };
  }
  for (const field of ["name", "namespace"]) {
    if (isOpaque(valueAt(object, ["metadata", field])) && !(state.git && placeholderAt(object, field))) {
      return { kind: "unavailable", reason: `Its ${field} is not known until it is deployed.`, isUnknowable: true };
    }
  }
  const version = versionOf(stringAt(object, "apiVersion") ?? "");
  let lookup = state.lookup(identity, version);
  if (lookup.kind === "notDeployed" && !isScopeKnown(schema))
    lookup = state.lookup({ ...identity, namespace: "" }, version);
  if (generated && lookup.kind !== "found") {
    const former = findPredecessor(generated, identity, state);
    if (former.kind === "found" || lookup.kind === "notDeployed") return former;
  }
  if (!recorded || lookup.kind === "found" || (lookup.kind === "notDeployed" && state.isComplete)) return lookup;
  const found = schema ? storedForm(recorded, schema, undefined) : recorded;
  // Helm's record shows what the files change, but not the drift of an object that could not be read.
  return { kind: "found", found, isStandIn: true, failure: lookup.kind === "unavailable" ? lookup.reason : undefined };
}

/** A cluster gives an object with its namespace and defaults, in the version that is asked for. A file may not. */
const findInFiles: typeof findDeployed = (resource, identity, schema, state) => {
  const { object } = resource;
  let lookup = findDeployed(resource, identity, schema, state);
  // Rendered manifests, such as those of `helm get manifest`, leave out the namespace on both sides.
  if (lookup.kind === "notDeployed" && !state.isComplete && !identityOf(object).namespace) {
    const unplaced = state.lookup({ ...identity, namespace: "" });
    if (unplaced.kind === "found") lookup = unplaced;
  }
  if (lookup.kind !== "found" || lookup.isStandIn) return lookup;
  if (lookup.found.apiVersion !== object.apiVersion && schema && !fitsSpec(lookup.found, schema)) {
    const type = `${identity.kind.toLowerCase()}.${versionOf(schema.apiVersion)}.${identity.group}`;
    return unavailable(
      `The state has it in ${stringAt(lookup.found, "apiVersion")}, which has other fields. Save it with "kubectl get ${type}".`,
    );
  }
  const found = asStored(lookup.found, schema);
  return found === lookup.found ? lookup : { ...lookup, found };
};

function fitsSpec(object: ValueMap, { root }: KindSchema): boolean {
  const { properties, preserveUnknownFields } = childSchema(root, "spec") ?? {};
  return (
    !properties ||
    !!preserveUnknownFields ||
    Object.keys(mapAt(object, "spec") ?? {}).every((key) => properties.has(key))
  );
}

const identitiesByKind = perObject<DeployedState, Map<string, Map<string, Identity[]>>>(() => new Map());

/** Warns where a resource may look new only because its namespace was assumed. */
export function otherNamespaceCaveats({ group, kind, name }: Identity, state: DeployedState): string[] {
  const byName = remember(identitiesByKind(state), `${group}/${kind}`, () =>
    groupBy(Array.from(state.objectsOf(group, kind), identityOf), (each) => each.name),
  );
  const others = byName.get(name)?.map(({ namespace }) => namespace);
  if (!others) return [];
  return [
    `It names no namespace, and one of this name is deployed in ${enumerate(others, "and", 3)}. Set the namespace to compare with it.`,
  ];
}
