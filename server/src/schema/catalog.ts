import type { Finding } from "../model/finding.ts";
import { groupOf, versionOf } from "../model/identity.ts";
import type { ValueMap } from "../model/value.ts";
import { builtInPack } from "./builtin.ts";
import { type CustomKind, readCrd } from "./crd.ts";
import type { KindSchema } from "./schema.ts";
import { unknownBuiltIn, unservedVersion } from "./unknown-kind.ts";

export type KindLookup =
  | { readonly kind: "found"; readonly schema: KindSchema }
  /** The server certainly has no such thing. */
  | { readonly kind: "refused"; readonly finding: Finding }
  /** It may well exist; we have no schema for it. */
  | { readonly kind: "none" };

/** The kinds that are known: the built-in ones, and those of the CRDs that were added. */
export class Catalog {
  private readonly customKinds = new Map<string, CustomKind>();
  private readonly answers = new Map<string, KindLookup>();

  /** A later CRD for the same group and kind replaces the earlier one. */
  addCrd(crd: ValueMap): void {
    const custom = readCrd(crd);
    if (!custom) return;
    const key = `${custom.group} ${custom.kind}`;
    // A patch for a CRD looks like one, but must not displace it.
    if (custom.schemas.length === 0 && !custom.isComplete && this.customKinds.has(key)) return;
    this.customKinds.set(key, custom);
    this.answers.clear();
  }

  find(apiVersion: string, kind: string): KindLookup {
    const key = `${apiVersion} ${kind}`;
    let answer = this.answers.get(key);
    if (!answer) {
      answer = this.lookUp(apiVersion, kind);
      this.answers.set(key, answer);
    }
    return answer;
  }

  private lookUp(apiVersion: string, kind: string): KindLookup {
    const custom = this.customKinds.get(`${groupOf(apiVersion)} ${kind}`);
    const schema =
      builtInPack().kind(apiVersion, kind) ?? custom?.schemas.find((each) => each.apiVersion === apiVersion);
    if (schema) return { kind: "found", schema };
    const finding = custom
      ? unservedVersion(custom, versionOf(apiVersion))
      : unknownBuiltIn(builtInPack(), apiVersion, kind);
    return finding ? { kind: "refused", finding } : { kind: "none" };
  }
}
