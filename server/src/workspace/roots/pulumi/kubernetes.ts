import { basename, dirname, join, resolve } from "node:path";
import type { Program, ProgramResource } from "../../../analysis/pulumi/program.ts";
import type { Resource, Target } from "../../../analysis/target.ts";
import type { PlacedFinding } from "../../../model/finding.ts";
import { matchesGlob } from "../../../model/glob.ts";
import type { Path } from "../../../model/path.ts";
import { isMap, isOpaque, listAt, mapAt, stringAt, Unknown, type ValueMap } from "../../../model/value.ts";
import { isReachable } from "../../../sources/confined.ts";
import { parseFile } from "../../../syntax/parse.ts";
import { manifestsIn } from "../../manifests.ts";
import type { Repository } from "../root.ts";

/** A path that a program names, unless it leads out of the repository. */
export function pathIn({ folder }: Program, written: string, { top }: Repository): string | undefined {
  const path = resolve(folder, written);
  return isReachable(top, path) ? path : undefined;
}

function resourceAt(owner: ProgramResource, at: Path, object: ValueMap): Resource {
  return {
    object,
    origin: (path, side) => owner.origin([...at, ...path], side),
    start: () => (at.length === 0 ? owner.start : owner.origin(at, "key")),
    isSecretAt: (path) => owner.isSecretAt([...at, ...path]),
  };
}

/** The object that a resource such as `kubernetes:apps/v1:Deployment` stands for. */
export function objectOf(resource: ProgramResource): Resource | undefined {
  const [, apiVersion = "", kind = ""] =
    /^kubernetes:(?:core\/)?((?:[^:/]+\/)?v\d\w*):(\w+)$/.exec(resource.type) ?? [];
  if (!kind || /^(?:helm\.sh|yaml|kustomize)\//.test(apiVersion) || kind.endsWith("List")) return undefined;
  const { properties } = resource;
  const written = properties.metadata ?? {};
  const metadata = isMap(written) ? { name: new Unknown("Pulumi chooses the name"), ...written } : written;
  const isPartial = kind.endsWith("Patch");
  const object = { ...properties, apiVersion, kind: isPartial ? kind.slice(0, -"Patch".length) : kind, metadata };
  return { ...resourceAt(resource, [], object), isPartial };
}

const holdsManifests = ({ type }: ProgramResource) => /^kubernetes:yaml(?:\/v2)?:Config(?:File|Group)$/.test(type);

export function manifestFilesOf(resource: ProgramResource, program: Program, repository: Repository): string[] {
  if (!holdsManifests(resource)) return [];
  const { properties } = resource;
  return [properties.file, ...listAt(properties, "files")].flatMap((written) => {
    const path = typeof written === "string" ? pathIn(program, written, repository) : undefined;
    if (path === undefined) return [];
    const listing = repository.files.list(dirname(path));
    const names = listing.kind === "read" ? listing.content.filter(({ kind }) => kind === "file") : [];
    const matches = names.filter(({ name }) => matchesGlob(basename(path), name));
    return matches.flatMap(({ name }) => pathIn(program, join(dirname(path), name), repository) ?? []);
  });
}

/** The manifests of a ConfigFile or a ConfigGroup. Each becomes a child in the state, where it is looked up. */
export function manifestsOf(owner: ProgramResource, program: Program, repository: Repository, name: string): Target[] {
  if (!holdsManifests(owner)) return [];
  const resources: Resource[] = [];
  const problems: PlacedFinding[] = [];
  for (const file of manifestFilesOf(owner, program, repository)) {
    const read = repository.files.parse(file);
    if (read.kind !== "read") continue;
    const found = manifestsIn(read.content);
    for (const resource of found.resources) resources.push({ ...resource, files: [file] });
    for (const problem of found.problems) problems.push(problem);
  }
  const { properties } = owner;
  listAt(properties, "objs").forEach((_, i) => {
    const object = mapAt(properties, "objs", i);
    if (object && !isOpaque(object.apiVersion) && !isOpaque(object.kind))
      resources.push(resourceAt(owner, ["objs", i], object));
  });
  const text = stringAt(properties, "yaml");
  if (text !== undefined) {
    const place = () => owner.origin(["yaml"], "key");
    const found = manifestsIn(parseFile(owner.start.file, text));
    const isSecretAt = () => owner.isSecretAt(["yaml"]);
    for (const { object } of found.resources) resources.push({ object, origin: place, start: place, isSecretAt });
    for (const problem of found.problems) problems.push({ ...problem, location: place() });
  }
  return [{ name, resources, problems }];
}
