/**
 * A leaf whose value cannot be known here: ciphertext, `${VAR}`, a random rendering.
 * It passes validation and is never a change.
 */
export class Unknown {
  constructor(
    readonly reason: string,
    /** What stands in the file in its place. */
    readonly text = "",
  ) {}

  toJSON(): string {
    return this.text || "(unknown)";
  }
}

/** A secret leaf of which only a salted hash was kept. It can be compared, never shown. */
export class Digest {
  constructor(
    readonly hash: string,
    private readonly hashOf: (value: Value) => string,
    /** The digest of its text in base64, where that is known. */
    readonly encoded?: Digest,
  ) {}

  matches(other: Value): boolean {
    return this.hash === (other instanceof Digest ? other.hash : this.hashOf(other));
  }

  toJSON(): string {
    return "(hidden)";
  }
}

export type Scalar = null | boolean | number | bigint | string;

/**
 * JSON, plus opaque leaves, and `bigint` for integers beyond 2^53 (only for those).
 * Values are never mutated once built: aliases and caches share their subtrees.
 */
export type Value = Scalar | Unknown | Digest | Value[] | ValueMap;

/** A plain object. Where the key is a user's, go through `getKey` and `setKey`: it may be `__proto__`. */
export interface ValueMap {
  [key: string]: Value;
}

export function isOpaque(value: unknown): value is Unknown | Digest {
  return value instanceof Unknown || value instanceof Digest;
}

export function isMap(value: unknown): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isOpaque(value);
}

export function getKey(map: ValueMap, key: string): Value | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

export function setKey(map: ValueMap, key: string, value: Value): void {
  if (key === "__proto__") {
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    map[key] = value;
  }
}

/** The value that `path` leads to, or undefined. */
export function valueAt(root: Value | undefined, path: readonly (string | number)[]): Value | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === "number") value = Array.isArray(value) ? value[step] : undefined;
    else value = isMap(value) ? getKey(value, step) : undefined;
  }
  return value;
}

// Readers for objects that nothing has validated yet: a value of another type counts as absent.

export function stringAt(root: Value | undefined, ...path: (string | number)[]): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : undefined;
}

export function numberAt(root: Value | undefined, ...path: (string | number)[]): number | undefined {
  const value = valueAt(root, path);
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
}

export function mapAt(root: Value | undefined, ...path: (string | number)[]): ValueMap | undefined {
  const value = valueAt(root, path);
  return isMap(value) ? value : undefined;
}

export function listAt(root: Value | undefined, ...path: (string | number)[]): readonly Value[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** Exact equality: key order aside, null differs from absent, and an unknown equals only itself. */
export function isEqual(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (a === undefined || b === undefined) return false;
  if (a instanceof Digest) return a.matches(b);
  if (b instanceof Digest) return b.matches(a);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isEqual(a[key], getKey(b, key)));
}
