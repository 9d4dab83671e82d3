import { canonicalJson } from "../model/json.ts";
import { mapLeaves } from "../model/nodes.ts";
import { isMap, mapAt, setKey, Unknown, type Value, type ValueMap } from "../model/value.ts";

interface UnknownOptions {
  /** Whether `${VAR}` is substituted before the deploy, as Flux does. */
  readonly variables: boolean;
}

const CIPHERTEXT = "ENC[AES256_GCM,";

/** An escaped `$$`, or a placeholder: `${name}`, `${name:=default}`, `${#name}`, `${name/a/b}`. */
const DOLLAR = /\$\$|\$\{#?[A-Za-z_]\w*[}:=\-+?#%/^,]/g;

/**
 * Replaces what is only known at deploy time with `Unknown` leaves, and drops SOPS's own top-level block.
 * Whatever holds none is shared with `value`, so an ordinary document comes back as the same object.
 */
export function withUnknowns(value: Value, { variables }: UnknownOptions): Value {
  const replace = (text: string): Value => {
    if (text.startsWith(CIPHERTEXT)) return new Unknown("it is encrypted with SOPS", text);
    return variables && hasPlaceholder(text)
      ? new Unknown("it holds a variable that is substituted later", text)
      : text;
  };
  return mapStrings(isEncrypted(value) ? withoutSopsBlock(value) : value, replace);
}

/** Whether SOPS wrote this document. A chart may have a `sops` key of its own, but not with a MAC in it. */
export function isEncrypted(value: Value): value is ValueMap {
  const block = mapAt(value, "sops");
  return block !== undefined && (Object.hasOwn(block, "mac") || Object.hasOwn(block, "lastmodified"));
}

/** Whether Flux would substitute something in this text. `$${name}` is its escape. */
export function hasPlaceholder(text: string): boolean {
  if (!text.includes("${")) return false;
  const lastBrace = text.lastIndexOf("}");
  for (const match of text.matchAll(DOLLAR)) if (match[0] !== "$$") return match.index < lastBrace;
  return false;
}

function withoutSopsBlock(document: ValueMap): ValueMap {
  return Object.fromEntries(Object.entries(document).filter(([key]) => key !== "sops"));
}

export function mapStrings(root: Value, replace: (text: string) => Value): Value {
  // Only copies are cached, so an alias stays shared and a document without unknowns needs no lookups.
  const copies = new Map<Value, Value>();
  const visit = (value: Value): Value => {
    if (typeof value === "string") return replace(value);
    if (typeof value !== "object") return value;
    const known = copies.size > 0 ? copies.get(value) : undefined;
    if (known !== undefined) return known;
    const result = Array.isArray(value) ? visitList(value) : isMap(value) ? visitMap(value) : value;
    if (result !== value) copies.set(value, result);
    return result;
  };
  const visitList = (list: Value[]): Value[] => {
    let copy: Value[] | undefined;
    list.forEach((item, i) => {
      const result = visit(item);
      if (result === item) return;
      copy ??= [...list];
      copy[i] = result;
    });
    return copy ?? list;
  };
  const visitMap = (map: ValueMap): ValueMap => {
    let copy: ValueMap | undefined;
    for (const key in map) {
      const item = map[key] ?? null;
      const result = visit(item);
      if (result === item) continue;
      copy ??= { ...map };
      setKey(copy, key, result);
    }
    return copy ?? map;
  };
  return visit(root);
}

/** The text of a value, with each unknown leaf as its source. It may hold a secret, and is only for an `Unknown`'s source. */
export function sourceOf(value: Value | undefined): string {
  if (value === undefined) return "";
  return canonicalJson(mapLeaves(value, (leaf) => (leaf instanceof Unknown ? leaf.source : leaf)));
}

/** A value in which Flux is known to substitute, so that its text is never what gets deployed. */
export class Substituted extends Unknown {}
