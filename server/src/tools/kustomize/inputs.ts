import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { type Files, placeInHolder, type Query } from "../../deploy/files.ts";
import { destinationOf, isConfinedTo, realPath } from "../../io/confined.ts";
import { isIgnoredByGit } from "../../io/walk.ts";
import { isWithin } from "../../model/file-paths.ts";
import { describeFailure, entriesIn, type FileRead } from "../../model/file-tree.ts";
import { findingAt, type PlacedFinding } from "../../model/finding.ts";
import type { Location } from "../../model/location.ts";
import { type Message, quote, say } from "../../model/message.ts";
import type { RuleCode } from "../../model/rule-code.ts";
import { nearestName } from "../../model/suggest.ts";
import { stringAt } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { perObject, remember } from "../../runtime/memoize.ts";
import type { ParsedFile } from "../../syntax/document.ts";
import { parseFile } from "../../syntax/parse.ts";
import type { Located } from "./layer.ts";

const REMOTE = /^(?:git::|gh:|[a-z][a-z0-9+.-]*:\/\/|[\w.-]+@[^/]*[:/]|github\.com[:/])/i;
const FILE_NAME = /^[\w./-]*\.[a-z]{2,10}$/;
const DEVICES = /^\/(?:dev\/(?!shm\/)|proc\/|sys\/)/;

// Hundreds of builds may share a base, so what is asked of the disk about each path is a query.
const bytesOf: Query<FileRead<Uint8Array>> = (files, file) => files.readBytes(file);

/** Asking for the path's kind makes the answer stale once a link on the way leads elsewhere. */
const realPathOf: Query<string> = (files, path) => (files.kindOf(path) ? destinationOf(path) : path);

const isInside: Query<boolean> = (files, key) => {
  const [top, path] = [key.slice(0, key.indexOf("\0")), key.slice(key.indexOf("\0") + 1)];
  files.kindOf(path);
  return isConfinedTo(top, path) && !DEVICES.test(realPath(path));
};

/** The files that one build reads, and the problems that keep it from running. */
export class Inputs {
  readonly contents = new Map<string, Uint8Array>();
  /** Every path that the build names, including those that do not exist. */
  readonly paths = new Set<string>();
  readonly links = new Map<string, string>();
  /** Any of these keeps Kustomize from running. They are located lazily, since a tool's additions may move. */
  readonly blockers: (() => PlacedFinding)[] = [];
  readonly warnings: PlacedFinding[] = [];
  readonly remotes: Located[] = [];
  /** For a tool that builds from a part of the repository: the message for a file that is not in that part. */
  whyLeftOut: ((file: string) => string | undefined) | undefined;
  /** Each file that a kustomization loads, with that kustomization's folder. */
  private readonly loads: { readonly folder: string; readonly file: string; readonly entry: Located }[] = [];
  private readonly realTop: string;

  constructor(
    readonly files: Files,
    readonly top: string,
  ) {
    this.realTop = files.ask(realPathOf, top);
  }

  refuse(place: () => Location, message: Message, code: RuleCode = "build-failure"): undefined {
    this.blockers.push(() => findingAt(place(), code, message));
  }

  refuseEntry(entry: Located, message: Message, code?: RuleCode): undefined {
    this.refuse(() => entry.origin([], "value"), message, code);
  }

  skip(entry: Located, why: string): undefined {
    const message = `${why}, so the kustomization was not built. Its files were checked as they are written.`;
    this.refuseEntry(entry, message, "unchecked-source");
  }

  /** The file or folder that an entry of the kustomization in `folder` names, if it may be read. */
  find(folder: string, entry: Located, name = stringAt(entry.value), isForSecret = false): string | undefined {
    if (!name) return undefined;
    if (REMOTE.test(name)) return void this.remotes.push(entry);
    if (isAbsolute(name)) return this.skip(entry, "This path is absolute");
    const path = resolve(folder, name);
    const climbs = /^\.\.(?:[/\\]|$)/.test(join(relative(this.top, folder), name));
    const kind = climbs ? undefined : this.files.kindOf(path);
    if (climbs || !this.holds(path)) return this.skip(entry, "This path leads out of the repository");
    if (kind === "file") return this.load(folder, path, entry);
    if (kind === undefined) return this.miss(entry, name, path, isForSecret);
    // Kustomize follows the link before it goes up from there.
    const real = this.files.ask(realPathOf, path);
    const followed = real === path ? path : join(this.top, relative(this.realTop, real));
    if (followed !== path && !this.links.has(path)) this.links.set(path, followed);
    return followed;
  }

  load(folder: string, file: string, entry: Located): string {
    this.loads.push({ folder, file, entry });
    return file;
  }

  /** What Kustomize refuses under its default load restriction. It follows symbolic links first, which our copy lacks. */
  loadsOutsideRoot(files: Files): PlacedFinding[] {
    const outside = this.loads.filter(
      ({ folder, file }) => !isWithin(files.ask(realPathOf, folder), files.ask(realPathOf, file)),
    );
    return [...new Map(outside.map((each) => [`${each.folder}\0${each.file}`, each])).values()].map(
      ({ folder, file, entry }) => {
        const how = isWithin(folder, file) ? "leads by a symbolic link out of" : "is outside";
        const message = `${showValue(relative(folder, file))} ${how} the kustomization's folder, so Kustomize refuses to load it. Move the file into the folder, or build with "--load-restrictor LoadRestrictionsNone".`;
        return findingAt(entry.origin([], "value"), "build-failure", message);
      },
    );
  }

  holds(path: string): boolean {
    return isWithin(this.top, path) && this.files.ask(isInside, `${this.top}\0${path}`);
  }

  /** Adds a file to the private copy that Kustomize builds. */
  take(file: string, entry: Located): boolean {
    this.paths.add(file);
    if (this.contents.has(file)) return true;
    if (!this.holds(file)) return this.skip(entry, "This path leads out of the repository") ?? false;
    const leftOut = this.whyLeftOut?.(file);
    if (leftOut) return this.refuseEntry(entry, leftOut) ?? false;
    const read = this.files.ask(bytesOf, file);
    if (read.kind === "read") this.contents.set(file, read.content);
    else this.refuseEntry(entry, `Cannot read ${basename(file)}: ${describeFailure(read, LIMITS.fileBytes)}.`);
    return read.kind === "read";
  }

  /** Adds a YAML file to the copy. Its syntax problems block the build. */
  parse(file: string, entry: Located): ParsedFile | undefined {
    const isNew = !this.contents.has(file);
    const read = this.take(file, entry) ? this.files.parse(file) : undefined;
    if (read?.kind !== "read") return undefined;
    for (const problem of isNew ? read.content.documents.flatMap(({ problems }) => problems) : [])
      this.blockers.push(() => problem);
    return read.content;
  }

  private miss(entry: Located, name: string, path: string, isForSecret: boolean): undefined {
    this.paths.add(path);
    if (name.includes("${")) return this.skip(entry, "This path holds a variable");
    if (isIgnoredByGit(this.files, path))
      return this.skip(entry, "This file is not here, and git ignores it as it would a generated one");
    const siblings = entriesIn(this.files, dirname(path)).map((each) => each.name);
    const near = nearestName(basename(path), siblings);
    // A plugin or a post-renderer writes the chart's rendering there before it builds.
    if (!near && this.files.kindOf(join(dirname(entry.file), "Chart.yaml")))
      return this.skip(entry, "This file may be rendered from the chart beside it");
    const advice = near ? ` Did you mean ${showValue(name.replace(/[^/]+\/?$/, () => near))}?` : "";
    // In a secretGenerator, what does not look like a file's name may be a literal in the wrong list.
    const shown = isForSecret && !near && !FILE_NAME.test(name) ? quote(name) : showValue(name);
    this.refuseEntry(entry, say`There is no file or folder ${shown}.${advice}`);
  }
}

export function documentsIn({ file, documents }: ParsedFile): Located[] {
  return documents.flatMap(({ value, locate }) =>
    value === undefined || value === null ? [] : [{ value, file, origin: locate }],
  );
}

/** The documents in a string, such as an inline patch, with their places in the file that holds the string. */
export function documentsWithin(inputs: Inputs, holder: Located): Located[] {
  if (typeof holder.value !== "string") return [];
  const inner = parsedWithin(inputs.files.parse(holder.file), holder.file, holder.value);
  const inFile = (location: Location) => placeInHolder(inputs.files, holder.origin([], "value"), inner, location);
  return inner.documents.flatMap(({ value, problems, locate }): Located[] => {
    for (const problem of problems) inputs.blockers.push(() => ({ ...problem, location: inFile(problem.location) }));
    return value === undefined || value === null
      ? []
      : [{ value, file: holder.file, origin: (path, side) => inFile(locate(path, side)) }];
  });
}

const parsedByHolder = perObject<FileRead<ParsedFile>, Map<string, ParsedFile>>(() => new Map());

/** A patch is parsed once for each version of the file that holds it, however many builds it goes into. */
function parsedWithin(holder: FileRead<ParsedFile>, file: string, text: string): ParsedFile {
  return remember(parsedByHolder(holder), text, () => parseFile(file, text));
}
