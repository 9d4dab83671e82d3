import { invalidChart } from "../values/chart.ts";
import type { PlacedFinding } from "../model/finding.ts";

/** Whether a path within the chart is left out. */
export type IgnoreTest = (name: string, isFolder: boolean) => boolean;

/** One piece of a pattern: `*`, or a test of one character. */
type Piece = "*" | ((character: string) => boolean);

const PIECE = /\*|\?|\[(\^?)((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]|\\(.)|[^[\\]/guy;
const RANGE = /\\?(.)(?:-\\?(.))?/gu;

function pieceOf([text, negation, members, escaped]: RegExpExecArray): Piece {
  if (text === "*") return "*";
  if (text === "?") return (character) => character !== "/";
  if (members === undefined) return (character) => character === (escaped ?? text);
  const ranges = [...members.matchAll(RANGE)];
  return (character) =>
    ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== (negation === "^");
}

/** Go's `filepath.Match` syntax. Undefined for a malformed pattern. */
function piecesOf(pattern: string): Piece[] | undefined {
  const matches = [...pattern.matchAll(PIECE)];
  return matches.map(([text]) => text).join("") === pattern ? matches.map(pieceOf) : undefined;
}

/** Follows every way of matching at once, so that many stars cannot make it slow. */
function isMatch(pieces: readonly Piece[], name: string): boolean {
  const passStars = (places: Set<number>) => {
    for (const place of places) if (pieces[place] === "*") places.add(place + 1);
    return places;
  };
  let places = passStars(new Set([0]));
  for (const character of name) {
    const next = new Set<number>();
    for (const place of places) {
      const piece = pieces[place];
      if (piece === "*" && character !== "/") next.add(place);
      else if (piece !== "*" && piece?.(character)) next.add(place + 1);
    }
    if (next.size === 0) return false;
    places = passStars(next);
  }
  return places.has(pieces.length);
}

function testFor(rule: string): IgnoreTest | undefined {
  const isNegated = rule.startsWith("!");
  const isForFolders = rule.endsWith("/");
  const pattern = rule.slice(Number(isNegated), isForFolders ? -1 : undefined);
  const pieces = piecesOf(pattern.replace(/^\//, ""));
  if (!pieces || rule.includes("**")) return undefined;
  return (name, isFolder) => {
    const subject = pattern.includes("/") ? name : name.slice(name.lastIndexOf("/") + 1);
    // Unlike in git, `!x` brings nothing back: it leaves out all that is not x.
    return ((isFolder || !isForFolders) && isMatch(pieces, subject)) !== isNegated;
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
