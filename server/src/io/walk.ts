import { join, resolve, sep } from "node:path";
import type ignore from "ignore";
import { foldersAbove, isWithin } from "../model/file-paths.ts";
import { describeFailure, type FileTree } from "../model/file-tree.ts";
import { LONGEST_IGNORE_PATTERN } from "../model/glob.ts";
import { RecentlyUsed } from "../runtime/memoize.ts";
import { UserError } from "../runtime/user-error.ts";
import { checkoutOf } from "./cache.ts";
import { realPath } from "./confined.ts";

export interface Walk {
  /** Absolute and in a stable order. */
  readonly files: string[];
  readonly skipped: { readonly path: string; readonly reason: string }[];
}

interface IgnoreFile {
  readonly folder: string;
  readonly rules: ignore.Ignore;
}

const NEVER_ENTERED = new Set([".git", "node_modules"]);

export function isDataFile(name: string): boolean {
  return /\.(ya?ml|json)$/i.test(name);
}

function isHelmfileTemplate(folder: string, name: string): boolean {
  return /\.ya?ml\.gotmpl$/.test(name) && (name.startsWith("helmfile") || folder.endsWith("helmfile.d"));
}

/** The YAML and JSON files under `root` that git does not ignore, up to `mostEntries` names looked at. */
export function walkFolder(tree: FileTree, root: string, mostEntries = Infinity): Walk {
  const walk: Walk = { files: [], skipped: [] };
  let seen = 0;

  const visit = (folder: string, real: string, above: readonly string[], inherited: readonly IgnoreFile[]): void => {
    const read = tree.list(folder);
    if (read.kind !== "read") return void walk.skipped.push({ path: folder, reason: describeFailure(read, 0) });
    const hasRules = read.content.some(({ name }) => name === ".gitignore");
    const rules = hasRules ? [...inherited, ...ignoreFileIn(tree, folder)] : inherited;
    for (const { name, kind, isLink } of read.content) {
      if (++seen > mostEntries) return;
      if (kind === "file" ? !isDataFile(name) && !isHelmfileTemplate(folder, name) : NEVER_ENTERED.has(name)) continue;
      const path = folder.endsWith(sep) ? folder + name : folder + sep + name;
      if (isIgnored(rules, path, kind)) continue;
      if (kind === "file") {
        walk.files.push(path);
        continue;
      }
      const target = isLink ? realPath(path) : join(real, name);
      if (isLink && [...above, real].some((entered) => isWithin(target, entered))) {
        walk.skipped.push({ path, reason: "it is a symbolic link to a folder that holds it" });
      } else {
        visit(path, target, isLink ? [...above, real] : above, rules);
      }
    }
  };

  // A folder that is asked for by name is entered even where git ignores it.
  const outer = ignoreFilesAbove(tree, root);
  visit(root, realPath(root), [], isIgnored(outer, root, "folder") ? [] : outer);
  return walk;
}

/** Whether git would leave out a file at `path`, or a folder that holds it. */
export function isIgnoredByGit(tree: FileTree, path: string): boolean {
  return isIgnored(ignoreFilesAbove(tree, path), path, "file");
}

function ignoreFileIn(tree: FileTree, folder: string): IgnoreFile[] {
  const read = tree.readText(join(folder, ".gitignore"));
  if (read.kind !== "read") return [];
  return [{ folder, rules: rulesOf(read.content) }];
}

const MOST_RULES_KEPT = 200;
const rulesByText = new RecentlyUsed<ignore.Ignore>(MOST_RULES_KEPT);

/** `ignore` caches its results, so reusing a rule set makes the next walk cheap. */
function rulesOf(text: string): ignore.Ignore {
  const create = require("ignore") as typeof ignore;
  return rulesByText.get(text, () => {
    const lines = text.split(/\r?\n/).filter((line) => line.length <= LONGEST_IGNORE_PATTERN);
    return create({ ignorecase: false, allowRelativePaths: true }).add(lines);
  });
}

/** The ignore files between the top of the repository and `root`, outermost first. */
function ignoreFilesAbove(tree: FileTree, root: string): IgnoreFile[] {
  const folders = [root, ...foldersAbove(root)];
  const checkout = checkoutOf(root);
  const top = folders.findIndex((folder) => folder === checkout || tree.kindOf(join(folder, ".git")));
  return folders
    .slice(1, top + 1)
    .reverse()
    .flatMap((folder) => ignoreFileIn(tree, folder));
}

function isIgnored(ignoreFiles: readonly IgnoreFile[], path: string, kind: "file" | "folder"): boolean {
  let verdict = false;
  for (const { folder, rules } of ignoreFiles) {
    const inside = path.slice(folder.endsWith(sep) ? folder.length : folder.length + 1);
    const { ignored, unignored } = rules.test(inside.replaceAll(sep, "/") + (kind === "folder" ? "/" : ""));
    if (ignored || unignored) verdict = ignored;
  }
  return verdict;
}

/** The files that `path` stands for: itself, or the YAML and JSON files under it. */
export function filesAt(tree: FileTree, root: string, path: string): Walk {
  const absolute = resolve(root, path);
  const kind = tree.kindOf(absolute);
  if (kind === "file") return { files: [absolute], skipped: [] };
  const listing = tree.list(absolute);
  if (listing.kind !== "read") throw new UserError(`Cannot read ${path}: ${describeFailure(listing, 0)}.`);
  return walkFolder(tree, absolute);
}
