import type satisfies from "semver/functions/satisfies";

const LABELS = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const SUFFIX = String.raw`(-${LABELS})?(?:\+${LABELS})?`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?${SUFFIX}$`);
const COMPARISON = new RegExp(
  String.raw`^(!=|>=|=>|<=|=<|~>|[=><~^])?v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})${SUFFIX}$`,
);
const OTHER_SPELLINGS: Readonly<Record<string, string>> = { "=>": ">=", "=<": "<=", "~>": "~", "!=": "=" };

const LEADING_ZERO = /(?:^-|\.)0\d+(?:\.|$)/;

/** Helm also takes `v1`, `1.2` and leading zeros, though not in a prerelease's number. */
function partsOf(version: string): RegExpExecArray | undefined {
  const parts = VERSION.exec(version);
  return parts && !LEADING_ZERO.test(parts[4] ?? "") ? parts : undefined;
}

export function isVersion(text: string): boolean {
  return partsOf(text) !== undefined;
}

/** Ranges as Helm's semver library reads them. An empty or malformed range holds nothing. */
export function isInRange(version: string, range: string): boolean {
  const parts = partsOf(version);
  if (!parts || range === "") return false;
  if (version === range) return true;
  const [, major, minor = 0, patch = 0, prerelease = ""] = parts;
  const full = `${Number(major)}.${Number(minor)}.${Number(patch)}${prerelease}`;
  const alternatives = range.split("||").map(comparisonsOf);
  if (alternatives.flat().includes(null)) return false;
  return alternatives.some(
    (comparisons) =>
      // Unlike npm, any prerelease in the range lets all prereleases in.
      (prerelease === "" || comparisons.some((comparison) => comparison?.[3])) &&
      comparisons.every((comparison) => comparison && holds(full, comparison)),
  );
}

function comparisonsOf(text: string): (RegExpExecArray | null)[] {
  const words = text.split(/\s+/).join(" ").trim();
  return words
    .replace(/(?<![^ ,])([^ ,]+) - ([^ ,]+)/g, ">=$1 <=$2")
    .replace(/([=><~^]) /g, "$1")
    .split(/ ?, ?| /)
    .map((comparison) => COMPARISON.exec(comparison))
    .map((parts) => (LEADING_ZERO.test(parts?.[3] ?? "") ? null : parts));
}

function holds(version: string, [, operator = "", numbers = "", prerelease = ""]: RegExpExecArray): boolean {
  const isSatisfied = require("semver/functions/satisfies") as typeof satisfies;
  // npm takes a prerelease only after all three numbers.
  const bound = prerelease ? [...numbers.split("."), "x", "x"].slice(0, 3).join(".") + prerelease : numbers;
  const range = (OTHER_SPELLINGS[operator] ?? operator) + bound;
  return isSatisfied(version, range, { includePrerelease: true, loose: true }) !== (operator === "!=");
}

/** One version with all three numbers. To Helm, `1.2` is a range. */
export function isWholeVersion(text: string): boolean {
  return partsOf(text)?.[3] !== undefined;
}

export function isRange(text: string): boolean {
  return !text.split("||").flatMap(comparisonsOf).includes(null);
}

export function withoutBuildMetadata(version: string): string {
  return version.replace(/\+.*/, "");
}

/** A version without its prerelease and build metadata, such as a vendor's `-eks-1`. */
export function withoutSuffix(version: string): string {
  return version.replace(/[-+].*/, "");
}
