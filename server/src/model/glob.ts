/**
 * No path is this long, and a far longer pattern gives a regular expression that V8 cannot compile.
 * @limit Characters in a pattern of `.gitignore` or `.sourceignore`. A longer one matches nothing.
 */
export const LONGEST_IGNORE_PATTERN = 4096;

/** Whether `text` matches `pattern`, in which `wildcard` stands for any run of characters. Never backtracks. */
export function matchesGlob(pattern: string, text: string, wildcard = "*"): boolean {
  const [first = "", ...rest] = pattern.split(wildcard);
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.length - last.length >= from && text.endsWith(last);
}

/** One piece of a pattern: `*`, or a test of one character. */
type Piece = "*" | ((character: string) => boolean);

const PIECE = /\*|\?|\[(\^?)((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]|\\(.)|[^[\\]/guy;
const RANGE = /\\?(.)(?:-\\?(.))?/gu;

function pieceOf([text, negation, members, escaped]: RegExpExecArray, separator: string): Piece {
  if (text === "*") return "*";
  if (text === "?") return (character) => character !== separator;
  if (members === undefined) return (character) => character === (escaped ?? text);
  const ranges = [...members.matchAll(RANGE)];
  return (character) =>
    ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== (negation === "^");
}

/** Tracks all possible matches at once, so that many stars cannot make it slow. */
function isMatch(pieces: readonly Piece[], name: string, separator: string): boolean {
  const passStars = (places: Set<number>) => {
    for (const place of places) if (pieces[place] === "*") places.add(place + 1);
    return places;
  };
  let places = passStars(new Set([0]));
  for (const character of name) {
    const next = new Set<number>();
    for (const place of places) {
      const piece = pieces[place];
      if (piece === "*" && character !== separator) next.add(place);
      else if (piece !== "*" && piece?.(character)) next.add(place + 1);
    }
    if (next.size === 0) return false;
    places = passStars(next);
  }
  return places.has(pieces.length);
}

/**
 * A test for a pattern in Go's `filepath.Match` syntax, or undefined for a malformed one. Neither `*` nor `?` stands
 * for `separator`.
 */
export function goGlob(pattern: string, separator = "/"): ((name: string) => boolean) | undefined {
  const matches = [...pattern.matchAll(PIECE)];
  if (matches.map(([text]) => text).join("") !== pattern) return undefined;
  const pieces = matches.map((match) => pieceOf(match, separator));
  return (name) => isMatch(pieces, name, separator);
}
