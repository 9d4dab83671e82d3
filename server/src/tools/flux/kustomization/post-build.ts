import type { Resource } from "../../../deploy/resource.ts";
import type { Scope } from "../../../deploy/scope.ts";
import type { Target } from "../../../deploy/target.ts";
import { findingAt, type PlacedFinding } from "../../../model/finding.ts";
import { holdsOpaque, isMap, isOpaque, mapAt, valueAt, type ValueMap } from "../../../model/value.ts";
import { perObject } from "../../../runtime/memoize.ts";
import { withUnknowns } from "../../../syntax/unknowns.ts";
import { isSwitched, withCommonMetadata, withReadableLabels } from "../apply-and-prune.ts";
import { type FluxDeclaration, isSetAside, resolveReference } from "../references.ts";
import { withUndecidedImages } from "./additions.ts";
import { substituted, variablesOf } from "./substitution.ts";

// An editor asks again on every keystroke, and the same object in gives the same object out.
const withUnknownCiphertext = perObject((object: ValueMap) => withUnknowns(object, { variables: false }));
const withUnknownVariables = perObject((object: ValueMap) => withUnknowns(object, { variables: true }));

/** What kustomize-controller does between the build and the apply: it decrypts, substitutes and adds its metadata. */
export function afterBuild(
  declaration: FluxDeclaration,
  folder: string,
  built: Pick<Target, "resources" | "problems" | "isPending">,
  scope: Scope,
): Pick<Target, "resources" | "problems"> {
  const { resource: kustomization, holder } = declaration;
  const spec = mapAt(kustomization.object, "spec") ?? {};
  const variables = variablesOf(declaration);
  const problems = [...built.problems, ...(built.resources.length > 0 ? (variables?.problems ?? []) : [])];
  // If neither what deploys it nor its source is in the repository, something outside may still add variables to it.
  const isWhole = !kustomization.isPartial && !isSetAside(declaration);
  const isSettled = holder !== undefined || resolveReference(declaration, spec.sourceRef).length > 0;
  const mayGetVariables =
    !isSettled || !isWhole || (holder !== undefined && holdsOpaque([spec.patches ?? null, spec.images ?? null]));
  const withImages = withUndecidedImages(declaration, folder);
  const resources = built.resources.map((resource) => {
    if (!spec.decryption && isWhole && !built.isPending) problems.push(...undecrypted(resource));
    const isLeftOpen = variables ? built.isPending === true || resource.isPartial === true : mayGetVariables;
    const readable = (isLeftOpen ? withUnknownVariables : withUnknownCiphertext)(withImages(resource.object));
    const own = { ...resource, object: isMap(readable) ? readable : resource.object };
    const filled = variables && !isLeftOpen ? substituted(own, variables, problems, scope.files) : own;
    return withCommonMetadata(withReadableLabels(filled, problems), kustomization);
  });
  return { resources, problems };
}

const REMEDY = 'Set "decryption: { provider: sops }" in the Kustomization that deploys it.';

function undecrypted({ object, origin }: Resource): PlacedFinding[] {
  if (isSwitched(object, "decrypt", "disabled")) return [];
  if (valueAt(object, ["sops", "mac"]) !== undefined) {
    const message = `This is encrypted with SOPS, and Flux refuses it without decryption. ${REMEDY}`;
    return [findingAt(origin(["sops"], "key"), "missing-decryption", message)];
  }
  // The build has already made what a generator takes from an encrypted file unknown.
  const [key] = Object.entries(mapAt(object, "data") ?? {}).find(([, value]) => isOpaque(value)) ?? [];
  if (key === undefined) return [];
  const message = `This is encrypted with SOPS, and without decryption Flux deploys the ciphertext. ${REMEDY}`;
  return [{ ...findingAt(origin(["data", key], "key"), "missing-decryption", message), severity: "warning" }];
}
