import { argoApplication, argoApplicationSet } from "./argo/index.ts";
import { helmfile } from "./helmfile/index.ts";
import type { RootKind } from "./root.ts";

export const ROOT_KINDS: readonly RootKind[] = [argoApplication, argoApplicationSet, helmfile];
