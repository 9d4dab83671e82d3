import type { RootKind } from "./root.ts";

export const ROOT_KINDS: readonly RootKind[] = [];
