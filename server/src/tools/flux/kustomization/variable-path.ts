import { dirname, posix } from "node:path";
import { fileOf } from "../../../deploy/tool.ts";
import { displayPath, foldersAbove, isWithin } from "../../../model/file-paths.ts";
import { matchesGlob } from "../../../model/glob.ts";
import { asWritten, stringAt, valueAt, type ValueMap } from "../../../model/value.ts";
import { dataFilesIn } from "../../repository-files.ts";
import type { FluxDeclaration } from "../references.ts";
import { expand } from "./envsubst.ts";
import { variablesOf } from "./substitution.ts";

/** A Kustomization's `path`, with any variable as it is written. */
export function pathOf(kustomization: ValueMap): string | undefined {
  return stringAt(asWritten(valueAt(kustomization, ["spec", "path"]) ?? "."));
}

/** The path with the Kustomization's own variables, which are the ones that count if it applies itself. */
export function withOwnVariables(declaration: FluxDeclaration, path: string): string | undefined {
  const variables = variablesOf(declaration);
  const expansion = variables && expand(path, (name) => variables.byName.get(name)?.text);
  return expansion?.kind === "expanded" ? expansion.text : undefined;
}

/** The paths in this repository that a path with variables may stand for. A variable may hold slashes. */
export function pathsLike(declaration: FluxDeclaration, path: string): string[] {
  const { repository, resource } = declaration;
  const pattern = posix.join("/", path.replace(/\$\{(?:[^{}]|\{[^{}]*\})*\}/g, "*"), ".").replace(/^\/|\/$/g, "");
  const fixed = pattern.slice(0, pattern.lastIndexOf("/", pattern.indexOf("*")) + 1);
  const base = fixed ? repository.folderOf(undefined, fixed) : repository.root;
  if (!base) return [];
  const folders = new Set(repository.files.askIndex(dataFilesIn, base).flatMap((file) => [...foldersAbove(file)]));
  // A path that is all variables would also match the folders that deploy its own declaration.
  const isAbove = (folder: string) => !fixed && isWithin(folder, dirname(fileOf(resource)));
  return [...folders]
    .filter((folder) => folder !== base && isWithin(base, folder) && !isAbove(folder))
    .map((folder) => fixed + displayPath(base, folder))
    .filter((each) => matchesGlob(pattern, each));
}

/** The paths that strategic merge patches in other files give to a Kustomization of this name. */
export function patchedPaths({ repository, resource: { object } }: FluxDeclaration): string[] {
  const namesakes = repository.written("Kustomization", stringAt(object, "metadata", "name") ?? "");
  const patches = namesakes.filter((each) => each.object !== object && !valueAt(each.object, ["spec", "sourceRef"]));
  return patches.flatMap((patch) => stringAt(patch.object, "spec", "path") ?? []);
}
