import { dirname, join, posix } from "node:path";
import type { Files } from "../../deploy/files.ts";
import type { Resource } from "../../deploy/resource.ts";
import { fileOf, type Repository } from "../../deploy/tool.ts";
import { entriesIn } from "../../model/file-tree.ts";
import { isOpaque, listAt, stringAt, type Value, valueAt } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { folderInGit, type SourceFolder, unknownSource } from "../git-sources.ts";
import { objectsIn } from "../repository-files.ts";
import { type FluxDeclaration, ifAllAgree, resolveReference } from "./references.ts";

/** The folder that `path` means in the source that `reference` names. */
export function folderInSource(declaration: FluxDeclaration, reference: Value | undefined, path: string): SourceFolder {
  const kind = stringAt(reference, "kind");
  if (kind === "ExternalArtifact") return folderInArtifact(declaration, reference, path);
  const published = kind === "OCIRepository" ? publishedFolder(declaration, path) : undefined;
  if (published) return { folder: published };
  if (kind !== "GitRepository") {
    return { reason: kind ? `the source is of kind ${showValue(kind)}, not this repository` : "no source is named" };
  }
  // The GitRepository that `flux bootstrap` creates is often in no file.
  const candidates = resolveReference(declaration, reference);
  const urls = candidates.map(({ object }) => stringAt(object, "spec", "url"));
  const folder = (urls.length > 0 ? urls : [undefined])
    .map((url) => declaration.repository.folderOf(url, path))
    .find((each) => each !== undefined);
  if (folder) return { folder };
  const { repository } = declaration;
  if (urls.length === 0 || urls.some((url) => url && repository.mayBeOwn(url, path)))
    return { reason: `${showValue(path)} is in another repository, or leads nowhere in this one` };
  return (
    ifAllAgree(candidates, ({ object }) => folderInGitRepository(repository, object.spec, path)) ??
    unknownSource("its GitRepository is written in several ways")
  );
}

/** The top of the source in which `path` is `folder`. */
export function topOfSource(folder: string, path: string): string {
  return join(folder, posix.relative(posix.join("/", path), "/"), ".");
}

/** Strongest first. Flux's manual puts `semver` before `tag`, but its git client takes the tag. */
const REF_FIELDS = ["commit", "name", "tag", "semver", "branch"] as const;

/** The folder that `path` means in a GitRepository that is not this repository. */
function folderInGitRepository(repository: Repository, spec: Value | undefined, path: string): SourceFolder {
  const field = (...at: string[]) => valueAt(spec, at) ?? "";
  const refKind = REF_FIELDS.find((name) => field("ref", name) !== "");
  const [url, ref, ignore] = [field("url"), refKind ? field("ref", refKind) : "master", field("ignore")];
  const sparseCheckout = listAt(spec, "sparseCheckout").map((each) => stringAt(each));
  const isKnown = typeof url === "string" && typeof ref === "string" && typeof ignore === "string";
  // An object that is read as it is written still has its variables as text.
  if (
    !isKnown ||
    isOpaque(field("ref")) ||
    `${url}${ignore}`.includes("${") ||
    !sparseCheckout.every((each) => each !== undefined)
  )
    return unknownSource("the URL, ref or files of its GitRepository are not known here");
  if (listAt(spec, "include").length > 0) return unknownSource("its GitRepository includes other repositories");
  const source = { kind: "git", url, refKind: refKind ?? "branch", ref, artifact: { ignore, sparseCheckout } } as const;
  return folderInGit(repository, source, path, field("recurseSubmodules") === true);
}

/** The path "/" exists in every artifact, so only a deeper path shows that this repository publishes it. */
function publishedFolder({ repository }: FluxDeclaration, path: string): string | undefined {
  if (posix.join("/", path, "/") === "/") return undefined;
  const bases = repository.files.ask(publishedFolders, repository.top);
  const folders = bases.flatMap((base) => repository.folderOf(undefined, posix.join(base, path)) ?? []);
  return ifAllAgree(folders, (folder) => folder);
}

/** An ArtifactGenerator is followed where all that it copies keeps its layout, so that relative paths still hold. */
function folderInArtifact(declaration: FluxDeclaration, reference: Value | undefined, path: string): SourceFolder {
  const name = stringAt(reference, "name");
  for (const { object, files = [] } of declaration.holder?.resources ?? writtenBeside(declaration)) {
    if (object.kind !== "ArtifactGenerator") continue;
    declaration.repository.files.note("source", ...files);
    const artifact = listAt(object, "spec", "artifacts").find((each) => stringAt(each, "name") === name);
    const base = ifAllAgree(listAt(artifact, "copy"), baseOf);
    const source = listAt(object, "spec", "sources").find((each) => stringAt(each, "alias") === base?.alias);
    if (base && stringAt(source, "kind") === "GitRepository")
      return folderInSource(declaration, source, posix.join(base.path, path));
  }
  return { reason: "the source is an artifact that is put together in the cluster" };
}

/** The objects in the files of the declaration's folder. */
function writtenBeside({ repository: { files }, resource }: FluxDeclaration): Resource[] {
  const folder = dirname(fileOf(resource));
  const names = entriesIn(files, folder).map(({ name }) => name);
  return names.filter((name) => /\.ya?ml$/.test(name)).flatMap((name) => files.ask(objectsIn, join(folder, name)));
}

/** The source folder that a copy rule maps to the artifact's top, as in `@repo/apps/base/**` to `@artifact/base/`. */
function baseOf(rule: Value): { alias: string; path: string } | undefined {
  const [, alias, from] = /^@([^/]+)(\/(?:[^*?[{]*\/)?)\*\*$/.exec(stringAt(rule, "from") ?? "") ?? [];
  const [, to] = /^@artifact(\/(?:.*\/)?)$/.exec(stringAt(rule, "to") ?? "") ?? [];
  if (!alias || !from || !to || !from.endsWith(to) || valueAt(rule, ["exclude"]) !== undefined) return undefined;
  return { alias, path: `.${from.slice(0, -to.length)}` };
}

const PUSH = /\bflux push artifact\b(?:[^\n]|(?<=\\\r?)\n){0,1000}?\s--path[= ]["']?([\w./-]+)["']?(?=\s|$)/g;
const PUSH_ACTION =
  /controlplaneio-fluxcd\/distribution\/actions\/push@(?:[^\n]|\n(?! *- )){0,1000}?\spath: *["']?([\w./-]+)["']?(?=\s|$)/g;

/** The folders of the repository at `top` that its GitHub workflows publish as Flux artifacts. */
function publishedFolders(files: Files, top: string): readonly string[] {
  const folder = join(top, ".github", "workflows");
  return entriesIn(files, folder).flatMap(({ name }) => {
    const read = files.readText(join(folder, name));
    const text = read.kind === "read" ? read.content : "";
    const paths = [...text.matchAll(PUSH), ...text.matchAll(PUSH_ACTION)].map(([, path = ""]) => path);
    return paths.filter((path) => !posix.isAbsolute(path));
  });
}
