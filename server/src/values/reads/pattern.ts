/** In a string that a template computes, it stands for any text. */
export const HOLE = "\0";

/** Follows a pattern, before each key that the pattern does not stand for. */
const EXCEPT = "\u0001";

export const isPattern = (text: string): boolean => text.includes(HOLE);

export function anyKeyExcept(keys: readonly string[]): string {
  return [HOLE, ...keys].join(EXCEPT);
}

export function matches(pattern: string, text: string): boolean {
  if (!isPattern(pattern)) return pattern === text;
  const [shape = "", ...excepted] = pattern.split(EXCEPT);
  const [first = "", ...parts] = shape.split(HOLE);
  const last = parts.pop() ?? "";
  if (excepted.includes(text) || !text.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.endsWith(last) && text.length - last.length >= at;
}

/** Two patterns are taken to have a string in common. */
export function mayEqual(a: string, b: string): boolean {
  return isPattern(a) ? isPattern(b) || matches(a, b) : matches(b, a);
}

export function joinPatterns(a: string, b: string): string {
  return a.endsWith(HOLE) && b.startsWith(HOLE) ? a + b.slice(1) : a + b;
}
