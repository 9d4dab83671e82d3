import { join, posix } from "node:path";
import { gunzipSync } from "node:zlib";
import type * as Tar from "tar";
import { contentOf, type FileRead, type FileTree } from "../../../model/file-tree.ts";
import type { PlacedFinding } from "../../../model/finding.ts";
import { goGlob } from "../../../model/glob.ts";
import { startOf } from "../../../model/location.ts";
import { count } from "../../../model/wording.ts";
import { LIMITS, showBytes } from "../../../runtime/limits.ts";
import { decodeText } from "../../../syntax/encoding.ts";
import { type ChartFile, invalidChart, pastChartLimit } from "./chart.ts";

/**
 * Helm's own limit on any one file of a chart.
 * @limit One file of a chart.
 */
export const LARGEST_FILE = 5 * 2 ** 20;
/**
 * Symbolic links can form a cycle, so the listing is capped.
 * @limit Files in a chart's folder.
 */
const MOST_ENTRIES = 100_000;

/** A file of a chart, from a folder or an archive. */
export interface StoredFile extends ChartFile {
  readonly isPacked: boolean;
  bytes(): Uint8Array | undefined;
}

/** How many more bytes may be unpacked, shared by a chart and all the archives inside it. */
export interface UnpackBudget {
  bytes: number;
}

export function tooLargeForHelm(file: string): PlacedFinding {
  const message = `Helm refuses a chart with a file above ${showBytes(LARGEST_FILE)}. Remove it or list it in .helmignore.`;
  return invalidChart(message, startOf(file));
}

export function unreadable(file: string, read: FileRead<unknown>): PlacedFinding {
  if (read.kind === "tooLarge")
    return pastChartLimit(`The file is larger than ${showBytes(LIMITS.fileBytes)}`, startOf(file));
  const reason = read.kind === "unreadable" ? read.reason : "it is gone, or a link that leads nowhere";
  return invalidChart(`This part of the chart cannot be read: ${reason}.`, startOf(file));
}

/** The files of a chart's folder. Only the .helmignore at its top counts, for subcharts too. */
export function listFolder(folder: string, tree: FileTree, problems: PlacedFinding[]): StoredFile[] {
  const ignoreFile = join(folder, ".helmignore");
  const isIgnored = readIgnoreRules(ignoreFile, contentOf(tree.readText(ignoreFile)) ?? "", problems);
  const files: StoredFile[] = [];
  const folders = [""];
  for (const prefix of folders) {
    if (files.length + folders.length > MOST_ENTRIES) {
      problems.push(
        pastChartLimit(`The chart has more than ${count(MOST_ENTRIES, "file")}`, startOf(join(folder, "Chart.yaml"))),
      );
      break;
    }
    const listing = tree.list(join(folder, prefix));
    if (listing.kind !== "read") problems.push(unreadable(join(folder, prefix), listing));
    for (const entry of contentOf(listing) ?? []) {
      const name = prefix + entry.name;
      if (isIgnored(name, entry.kind === "folder")) continue;
      if (entry.kind === "folder") folders.push(`${name}/`);
      else files.push(fileOnDisk(name, join(folder, name), tree));
    }
  }
  return files;
}

export function fileOnDisk(name: string, file: string, tree: FileTree): StoredFile {
  let text: string | undefined;
  return {
    name,
    file,
    isPacked: false,
    text: () => (text ??= contentOf(tree.readText(file))),
    bytes: () => contentOf(tree.readBytes(file, LIMITS.unpackedBytes)),
  };
}

export function untar(bytes: Buffer): [path: string, content: Buffer][] {
  const { Parser } = require("tar") as typeof Tar;
  const entries: [string, Buffer][] = [];
  // The parser would unpack a second layer of compression by itself, and without our limit.
  if (bytes[0] === 0x1f || bytes[0] === 0x28) throw new Error("it holds no tar file");
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("end", () => entry.type !== "Directory" && entries.push([entry.path, Buffer.concat(chunks)]));
      entry.on("data", (chunk) => chunks.push(chunk));
    },
  });
  let failure: Error | undefined;
  parser.on("error", (error: Error) => (failure ??= error));
  parser.end(bytes);
  if (failure) throw failure;
  return entries;
}

function fileInArchive(archive: string, path: string, content: Buffer): StoredFile {
  // The top folder may have any name.
  const name = posix.normalize(path.split(/[/\\]/).slice(1).join("/"));
  if (name === "." || name.startsWith("..") || name.startsWith("/"))
    throw new Error("a file lies outside its top folder");
  let text: string | undefined;
  return {
    name,
    file: join(archive, name),
    isPacked: true,
    text: () => (text ??= decodeText(content)),
    bytes: () => content,
  };
}

/** The files of a .tgz, unpacked in memory. Undefined, with a problem, where that fails. */
export function unpack(
  archive: string,
  bytes: Uint8Array,
  budget: UnpackBudget,
  problems: PlacedFinding[],
): StoredFile[] | undefined {
  try {
    const tar = gunzipSync(bytes, { maxOutputLength: Math.max(1, budget.bytes) });
    budget.bytes -= tar.length;
    return untar(tar).map(([path, content]) => {
      const file = fileInArchive(archive, path, content);
      if (content.length > LARGEST_FILE) problems.push(tooLargeForHelm(file.file));
      return file;
    });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isTooLarge = code === "ERR_BUFFER_TOO_LARGE";
    if (isTooLarge) budget.bytes = 0;
    problems.push(
      isTooLarge
        ? pastChartLimit(`The chart unpacks to more than ${showBytes(LIMITS.unpackedBytes)}`, startOf(archive))
        : invalidChart(`This is not a chart archive: ${message}. Package or download it again.`, startOf(archive)),
    );
    return undefined;
  }
}

/** Whether a path within the chart is left out. */
type IgnoreTest = (name: string, isFolder: boolean) => boolean;

function testFor(rule: string): IgnoreTest | undefined {
  const isNegated = rule.startsWith("!");
  const isForFolders = rule.endsWith("/");
  const pattern = rule.slice(Number(isNegated), isForFolders ? -1 : undefined);
  const matches = goGlob(pattern.replace(/^\//, ""));
  if (!matches || rule.includes("**")) return undefined;
  return (name, isFolder) => {
    const subject = pattern.includes("/") ? name : name.slice(name.lastIndexOf("/") + 1);
    // Unlike in git, `!x` brings nothing back: it leaves out all that is not x.
    return ((isFolder || !isForFolders) && matches(subject)) !== isNegated;
  };
}

/** The rules of a .helmignore, and Helm's own against hidden templates. */
export function readIgnoreRules(file: string, text: string, problems: PlacedFinding[]): IgnoreTest {
  const tests = [...text.split("\n"), "templates/.?*"].flatMap((written, line) => {
    const rule = written.trim();
    if (rule === "" || rule.startsWith("#")) return [];
    const test = testFor(rule);
    if (test) return [test];
    const range = { start: { line, character: 0 }, end: { line, character: written.trimEnd().length } };
    problems.push(
      invalidChart('Helm refuses this pattern. It knows "*", "?" and "[a-z]", but not "**".', { file, range }),
    );
    return [];
  });
  return (name, isFolder) => tests.some((test) => test(name, isFolder));
}
