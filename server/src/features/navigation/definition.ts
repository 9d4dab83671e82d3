import type { Resource } from "../../deploy/resource.ts";
import { pathsInto } from "../../kubernetes/apply/manifest-path.ts";
import { groupOf, identityOf, versionOf } from "../../model/identity.ts";
import { type Location, type Position, startOf } from "../../model/location.ts";
import { type Path, startsWith, type Step } from "../../model/path.ts";
import { listAt, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { referencesOf } from "../../rules/references/extract.ts";
import { type OpenFile, resolutionOf, type ValueInTarget, type WorkspaceFiles } from "../open-file.ts";
import { type Field, fieldAt, fieldInTargets, wordAt } from "./field-at-cursor.ts";
import { linksIn } from "./links.ts";
import { readersOf, valueNamedAt } from "./value-at-cursor.ts";

export function definitionsAt(open: OpenFile, workspace: WorkspaceFiles, position: Position): Location[] {
  const offset = open.parsed.offsetAt(position);
  // Not every editor follows links.
  const link = linksIn(open, workspace).find(({ span }) => span.start <= offset && offset <= span.end);
  if (link && workspace.kindOf(link.target) === "file") return [startOf(link.target)];

  const uses = valueNamedAt(open, offset)?.uses;
  if (uses) {
    const setters = uses.flatMap((use) => weakestSetter(open, use));
    return distinctOpenable(workspace, setters.length > 0 || open.chart ? setters : uses.flatMap(readersOf));
  }
  const word = wordAt(open.parsed, offset);
  const field = word && fieldAt(open, workspace, word);
  if (!field) return [];
  for (const find of [namedObjects, patchedFields, placesInCrd]) {
    const places = distinctOpenable(workspace, find(field, workspace, open));
    if (places.length > 0) return places;
  }
  return [];
}

/** The templates that read the value under the cursor. */
export function referencesAt(open: OpenFile, workspace: WorkspaceFiles, position: Position): Location[] {
  return distinctOpenable(workspace, valueNamedAt(open, open.parsed.offsetAt(position))?.uses.flatMap(readersOf) ?? []);
}

function distinctOpenable(workspace: WorkspaceFiles, places: readonly Location[]): Location[] {
  const distinct = new Map(places.map((place) => [JSON.stringify([place.file, place.range.start]), place]));
  return [...distinct.values()].filter(({ file }) => workspace.kindOf(file) === "file");
}

/** The weakest layer that sets the value. That is the chart's default, if it has one. */
function weakestSetter({ parsed }: OpenFile, { target, path }: ValueInTarget): Location[] {
  const weakest = resolutionOf(target)
    .settersOf(path)
    .find(({ isAbove }) => !isAbove);
  const place = weakest?.layer.origin(weakest.path, "key");
  return place && place.file !== parsed.file ? [place] : [];
}

/** The objects that a field refers to. A build's own objects are preferred, as it may generate or rename them. */
function namedObjects(field: Field, workspace: WorkspaceFiles, open: OpenFile): Location[] {
  if (!referenceAt(field.object, field.path)) return [];
  const built = fieldInTargets(open, field).flatMap(({ target, resource, path }) =>
    placesNamed(resource.object, path, () => target.resources),
  );
  return built.length > 0
    ? built
    : placesNamed(field.object, field.path, (kind, name) => workspace.written(kind, name));
}

function referenceAt(object: ValueMap, path: Path) {
  return referencesOf(object).find((each) => [each, ...each.parts].some((part) => startsWith(path, part.path)));
}

function placesNamed(
  object: ValueMap,
  path: Path,
  among: (kind: string, name: string) => readonly Resource[],
): Location[] {
  const reference = referenceAt(object, path);
  if (!reference) return [];
  const namespace = reference.namespace ?? identityOf(object).namespace;
  const part = reference.parts.find((each) => startsWith(path, each.path));
  return among(reference.kind, reference.name).flatMap(({ object: named, origin, start }) => {
    const found = identityOf(named);
    if (found.group !== reference.group || found.kind !== reference.kind || found.name !== reference.name) return [];
    if (namespace && found.namespace && namespace !== found.namespace) return [];
    const port = listAt(named, "spec", "ports").findIndex((each) =>
      ["name", "port"].some((key) => part && valueAt(each, [key]) === part.name),
    );
    const inside: Path[] = part
      ? [...["data", "stringData", "binaryData"].map((key) => [key, String(part.name)]), ["spec", "ports", port]]
      : [];
    const there = inside.find((each) => valueAt(named, each) !== undefined);
    return [there ? origin(there, "key") : start()];
  });
}

/** For a field of a patch: the same field in each patched object, or its nearest parent that is written there. */
function patchedFields(field: Field, workspace: WorkspaceFiles, open: OpenFile): Location[] {
  return fieldInTargets(open, field).flatMap(({ resource }) => {
    const start = resource.start();
    const [file] = resource.files ?? [];
    if (!file || file === open.parsed.file) return [];
    const objects = workspace.objectsIn(file).filter(({ object }) => object.kind === field.object.kind);
    const base =
      objects.find((each) => each.start().range.start.line === start.range.start.line && start.file === file) ??
      objects.find(({ object }) => identityOf(object).name === identityOf(field.object).name);
    return [base ? base.origin(pathsInto(base.object, field.object, field.schema?.root)(field.path), "key") : start];
  });
}

function placesInCrd({ path, schema }: Field, workspace: WorkspaceFiles): Location[] {
  if (!schema || schema.isBuiltIn) return [];
  const crds = workspace.written("CustomResourceDefinition", `${schema.plural}.${groupOf(schema.apiVersion)}`);
  return crds.flatMap(({ object, origin }) => {
    const versions = listAt(object, "spec", "versions");
    const version = versions.findIndex((each) => stringAt(each, "name") === versionOf(schema.apiVersion));
    const own = ["spec", "versions", version, "schema", "openAPIV3Schema"];
    const at = [own, ["spec", "validation", "openAPIV3Schema"]].find((each) => valueAt(object, each));
    if (!at) return [];
    if (path[0] === "kind") return [origin(["spec", "names", "kind"], "value")];
    if (path[0] === "apiVersion") return [origin(["spec", "versions", version, "name"], "value")];
    for (const step of path) {
      const ways: Step[][] = typeof step === "number" ? [["items"]] : [["properties", step], ["additionalProperties"]];
      const way = ways.find((each) => valueAt(object, [...at, ...each]));
      if (!way) break;
      at.push(...way);
    }
    return [origin(at, "key")];
  });
}
