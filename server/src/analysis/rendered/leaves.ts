import type { Path } from "../../model/path.ts";
import { isMap, type Value } from "../../model/value.ts";

/** Visits every node below `value`, parents first. */
export function forEachNode(value: Value, visit: (node: Value, path: Path) => void, path: Path = []): void {
  const entries = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, item] of entries) {
    const below = [...path, step];
    visit(item, below);
    forEachNode(item, visit, below);
  }
}

export function mapLeaves(value: Value, replace: (leaf: Value, key: string) => Value, key = ""): Value {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace, key));
  if (!isMap(value)) return replace(value, key);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapLeaves(item, replace, name)]));
}

/** Whether `part` stands in `text`, and not in the middle of a word or a number. */
export function holdsWord(text: string, part: string): boolean {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    if (!/[A-Za-z\d]/.test((text[at - 1] ?? "") + (text[at + part.length] ?? ""))) return true;
  }
  return false;
}

export function once<Result>(work: () => Result): () => Result {
  let kept: { readonly result: Result } | undefined;
  return () => (kept ??= { result: work() }).result;
}
