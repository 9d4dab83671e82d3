import type { Target } from "../../analysis/target.ts";
import type { Origin } from "../../model/location.ts";
import type { ValueMap } from "../../model/value.ts";
import type { Files } from "../files.ts";
import type { Scope } from "../scope.ts";

export interface Build {
  readonly folder: string;
  /**
   * What a tool adds before it builds, in the words of a kustomization: `namespace`, `patches`, `components`, `images`…
   * As in Flux, lists are appended to the folder's own, and the rest replaces. Paths are relative to `folder`.
   */
  readonly additions?: { readonly fields: ValueMap; readonly origin: Origin; readonly file: string };
  /** As Flux does, take a folder without a kustomization for one that lists all that is below it. */
  readonly generates?: boolean;
}

export type Built = Pick<Target, "resources" | "problems" | "isPending">;

/** The kustomization file of a folder. */
export function kustomizationIn(_files: Files, _folder: string): string | undefined {
  return undefined;
}

/** Every file that the build reads, its kustomizations included. Nothing is run. */
export function inputsOfBuild(_files: Files, _build: Build): ReadonlySet<string> {
  return new Set();
}

/** `name` is the target's. */
export function build(_scope: Scope, _name: string, _build: Build): Built {
  return { resources: [], problems: [] };
}
