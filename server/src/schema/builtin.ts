import { Pack, type PackData } from "./pack.ts";
import type { KindSchema } from "./schema.ts";

let pack: Pack | undefined;

/** The pack that is bundled into the build, loaded on first use. */
export function builtInPack(): Pack {
  pack ??= new Pack(require("../../../schemas/built-in.json") as PackData);
  return pack;
}

export function builtInKind(apiVersion: string, kind: string): KindSchema | undefined {
  return builtInPack().kind(apiVersion, kind);
}
