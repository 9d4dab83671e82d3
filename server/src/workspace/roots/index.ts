import { argoApplication, argoApplicationSet } from "./argo/index.ts";
import { fluxHelmRelease } from "./flux/helm-release.ts";
import { fluxKustomization } from "./flux/kustomization.ts";
import { configuredRelease } from "./configured.ts";
import { helmfile } from "./helmfile/index.ts";
import { pulumiProgram } from "./pulumi/index.ts";
import type { RootKind } from "./root.ts";
import { unreadableRoot } from "./unreadable.ts";

export const ROOT_KINDS: readonly RootKind[] = [
  fluxKustomization,
  fluxHelmRelease,
  argoApplication,
  argoApplicationSet,
  helmfile,
  configuredRelease,
  pulumiProgram,
  unreadableRoot([fluxKustomization, fluxHelmRelease, argoApplication, helmfile]),
];
