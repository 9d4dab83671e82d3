import { dirname, join } from "node:path";
import { type Files, NOTHING } from "../../deploy/files.ts";
import { displayPath, foldersAbove, isWithin } from "../../model/file-paths.ts";
import { contentOf } from "../../model/file-tree.ts";
import { findingAt, type PlacedFinding } from "../../model/finding.ts";
import { startOf } from "../../model/location.ts";
import { holdsOpaque, listAt, stringAt, type Value, valueAt } from "../../model/value.ts";
import { dataFilesIn } from "../repository-files.ts";
import { artifactFilter, patternsIn } from "../source-ignore.ts";
import { type FluxDeclaration, ifAllAgree, resolveReference } from "./references.ts";
import { topOfSource } from "./sources.ts";

const IGNORE_FILE = ".sourceignore";

/** Which of a repository's files source-controller hands on. */
export type Artifact = {
  readonly top: string;
  readonly ignore: string;
  readonly sparseCheckout: string[];
  /** The GitRepository is in a file, so no other pattern is in force. */
  readonly isCertain: boolean;
};

/** The artifact in which `path` is `folder`. Undefined unless it is a GitRepository's, and its patterns are known. */
export function artifactOf(
  declaration: FluxDeclaration,
  reference: Value | undefined,
  folder: string,
  path: string,
): Artifact | undefined {
  if (stringAt(reference, "kind") !== "GitRepository") return undefined;
  const top = topOfSource(folder, path);
  const candidates = resolveReference(declaration, reference);
  if (candidates.length === 0) return { top, ignore: "", sparseCheckout: [], isCertain: false };
  return ifAllAgree(candidates, ({ object: { spec } }) => {
    const written = [valueAt(spec, ["ignore"]) ?? "", valueAt(spec, ["sparseCheckout"]) ?? []];
    if (holdsOpaque(written) || JSON.stringify(written).includes("${")) return undefined;
    const sparseCheckout = listAt(spec, "sparseCheckout").filter((each) => typeof each === "string");
    return { top, ignore: stringAt(spec, "ignore") ?? "", sparseCheckout, isCertain: true };
  });
}

/**
 * Gives the message for a file that is not in the artifact. If Flux misreads a `.sourceignore` that applies to
 * the file, that is added to `warnings`.
 */
export function whyLeftOut(files: Files, artifact: Artifact, warnings: PlacedFinding[] = []) {
  const key = JSON.stringify(artifact);
  const seen = new Set<string>();
  return (file: string): string | undefined => {
    if (!isWithin(artifact.top, file)) return undefined;
    for (const folder of foldersAbove(file)) {
      if (seen.has(folder) || !isWithin(artifact.top, folder)) break;
      seen.add(folder);
      warnings.push(...files.ask(misreadingIn, folder));
    }
    if (files.ask(isInArtifact, `${key}\0${file}`)) return undefined;
    return `Flux's source leaves out ${displayPath(artifact.top, file)}, so the build cannot read it. Mend .sourceignore, or the GitRepository's ignore or sparseCheckout.`;
  };
}

/** source-controller knows no byte order mark, no UTF-16 and no lone CR. */
function misreadingIn(files: Files, folder: string): readonly PlacedFinding[] {
  const text = ignoreFileIn(files, folder);
  if (text === undefined) return NOTHING;
  const file = join(folder, IGNORE_FILE);
  const read = patternsIn(text);
  const meant = patternsIn(contentOf(files.readText(file))?.replace(/\r\n?/g, "\n") ?? "");
  // A comment that is taken for a pattern matters only where it switches the default exclusions off.
  if (meant.length > 0 ? meant.every((pattern) => read.includes(pattern)) : read.length === 0) return NOTHING;
  const cause = /^[\ufeff\ufffd]/.test(text) ? "it starts with a byte order mark" : "a line ends in a lone CR";
  const message = `Flux misreads the patterns of this file, because ${cause}. Save it as UTF-8 without a mark, and with LF line ends.`;
  return [{ ...findingAt(startOf(file), "syntax-error", message), severity: "warning" }];
}

function ignoreFileIn(files: Files, folder: string): string | undefined {
  const file = join(folder, IGNORE_FILE);
  const bytes = files.kindOf(file) && contentOf(files.readBytes(file));
  return bytes && Buffer.from(bytes).toString();
}

/** The key is the artifact in JSON, and the file. Many Kustomizations ask about the same ones. */
function isInArtifact(files: Files, key: string): boolean {
  const [json = "", file = ""] = key.split("\0");
  const path = displayPath((JSON.parse(json) as Artifact).top, file);
  // A pattern in any other folder switches the default exclusions off.
  return [dirname(file), ""].some((folder) => files.ask(filterIn, `${json}\0${folder}`)(path));
}

/** The key is the artifact in JSON, and the folder whose patterns count. With none, those of all folders do. */
function filterIn(files: Files, key: string): (path: string) => boolean {
  const [json = "", folder] = key.split("\0");
  const artifact = JSON.parse(json) as Artifact;
  const folders = folder ? [folder, ...foldersAbove(folder)] : files.askIndex(foldersWithIgnoreFile, artifact.top);
  return artifactFilter(artifact, ignoreFilesIn(files, artifact.top, folders));
}

function ignoreFilesIn(files: Files, top: string, folders: Iterable<string>): Map<string, string> {
  const texts = new Map<string, string>();
  for (const folder of folders) {
    const text = isWithin(top, folder) ? ignoreFileIn(files, folder) : undefined;
    if (text !== undefined) texts.set(displayPath(top, join(folder, IGNORE_FILE)), text);
  }
  return texts;
}

function foldersWithIgnoreFile(files: Files, top: string): readonly string[] {
  const folders = new Set(files.ask(dataFilesIn, top).flatMap((file) => [...foldersAbove(file)]));
  return [...folders].filter((folder) => isWithin(top, folder) && files.kindOf(join(folder, IGNORE_FILE)));
}
