import { toJson } from "../../model/json.ts";
import { getKey, hasKeys, isMap, mapAt, setKey, stringAt, Unknown, valueAt, type ValueMap } from "../../model/value.ts";
import { EditedMap } from "./edited-map.ts";
import type { ManagedEntry } from "./managed-fields.ts";

export type ApplyMode = "client" | "server";

/** A program that applies manifests. */
interface DeployTool {
  /** Its field managers in `managedFields`. */
  readonly managers: RegExp;
  readonly defaultManager: Readonly<Record<ApplyMode, string>>;
  /** How it applies, where the deployed object does not say. */
  readonly usualMode: ApplyMode;
  /** A label or annotation that identifies the tool on an object saved without `managedFields`. */
  readonly marker?: string;
  /** What it adds to every manifest before applying it. */
  readonly labels: readonly string[];
  readonly annotations: readonly string[];
  /** Managers whose fields the tool takes over before a server-side apply, and so can remove. */
  readonly adopts?: RegExp;
  readonly forcesConflicts?: true;
  /** Client-side, it keeps the manifest in the last-applied annotation. */
  readonly writesLastApplied?: true;
  /** It sends a Secret's `stringData` as `data`. */
  readonly encodesStringData?: true;
  /** How to have it apply server-side, as a sentence. */
  readonly serverSideAdvice: string;
  /** Client-side, Helm compares a custom resource's old and new manifests, and ignores what is deployed. */
  readonly isHelm?: true;
}

export const MANAGED_BY = "app.kubernetes.io/managed-by";
const HELM_ANNOTATIONS = ["meta.helm.sh/release-name", "meta.helm.sh/release-namespace"];

const KUBECTL: DeployTool = {
  managers: /^kubectl(-client-side-apply)?$/,
  defaultManager: { client: "kubectl-client-side-apply", server: "kubectl" },
  usualMode: "client",
  writesLastApplied: true,
  serverSideAdvice: 'Use "kubectl apply --server-side".',
  labels: ["applyset.kubernetes.io/part-of"],
  annotations: [],
};

const DEPLOY_TOOLS: readonly DeployTool[] = [
  {
    managers: /^kustomize-controller$/,
    defaultManager: { client: "kustomize-controller", server: "kustomize-controller" },
    usualMode: "server",
    encodesStringData: true,
    serverSideAdvice: "Flux applies server-side: leave out --apply client.",
    marker: "kustomize.toolkit.fluxcd.io/name",
    labels: ["kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"],
    annotations: [],
    adopts: /^(kubectl|before-first-apply$|kustomize-controller$)/,
    forcesConflicts: true,
  },
  {
    managers: /^helm-controller$/,
    defaultManager: { client: "helm-controller", server: "helm-controller" },
    usualMode: "client",
    serverSideAdvice: "Set spec.upgrade.serverSideApply to enabled in the HelmRelease.",
    marker: "helm.toolkit.fluxcd.io/name",
    labels: [MANAGED_BY, "helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace"],
    annotations: HELM_ANNOTATIONS,
    adopts: /^helm-controller$/,
    forcesConflicts: true,
    isHelm: true,
  },
  {
    managers: /^argocd-(application-)?controller$/,
    defaultManager: { client: "argocd-controller", server: "argocd-controller" },
    usualMode: "client",
    writesLastApplied: true,
    serverSideAdvice: 'Give it the annotation "argocd.argoproj.io/sync-options: ServerSideApply=true".',
    marker: "argocd.argoproj.io/tracking-id",
    labels: ["app.kubernetes.io/instance", "argocd.argoproj.io/instance"],
    annotations: ["argocd.argoproj.io/tracking-id", "argocd.argoproj.io/installation-id"],
    forcesConflicts: true,
  },
  {
    managers: /^helm$/,
    defaultManager: { client: "helm", server: "helm" },
    usualMode: "client",
    serverSideAdvice: 'Use "helm upgrade --server-side=true", which needs Helm 4.',
    marker: "meta.helm.sh/release-name",
    labels: [MANAGED_BY],
    annotations: HELM_ANNOTATIONS,
    adopts: /^helm$/,
    isHelm: true,
  },
  {
    managers: /^pulumi-(resource-)?kubernetes/,
    defaultManager: { client: "pulumi-kubernetes", server: "pulumi-kubernetes" },
    usualMode: "server",
    serverSideAdvice: "Set enableServerSideApply on the provider.",
    marker: "pulumi.com/autonamed",
    labels: [MANAGED_BY],
    annotations: ["pulumi.com/autonamed"],
    adopts: /^pulumi-(resource-)?kubernetes$/,
  },
  KUBECTL,
];

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Who applies a manifest, and how. */
export interface Applier {
  readonly tool: DeployTool;
  readonly mode: ApplyMode;
  readonly fieldManager: string;
}

/** Infers what the user did not specify from the deployed object, assuming that the next apply is like the last. */
export function inferApplier(
  deployed: ValueMap | undefined,
  entries: readonly ManagedEntry[],
  mode: ApplyMode | undefined,
  fieldManager: string | undefined,
): Applier {
  const last = entries.length === 0 ? undefined : lastWriter(entries, mode, fieldManager);
  const name = fieldManager ?? last?.name;
  const tool = (name === undefined ? toolByMarker(deployed) : toolNamed(name)) ?? KUBECTL;
  const chosen = mode ?? (last ? modeOf(last) : tool.usualMode);
  const lastName = last && modeOf(last) === chosen ? last.name : undefined;
  return { tool, mode: chosen, fieldManager: fieldManager ?? lastName ?? tool.defaultManager[chosen] };
}

function lastWriter(
  entries: readonly ManagedEntry[],
  mode: ApplyMode | undefined,
  fieldManager: string | undefined,
): ManagedEntry | undefined {
  const writers = entries.filter((entry) => !entry.isSubresource);
  const candidates = writers.filter((entry) =>
    fieldManager === undefined ? toolNamed(entry.name) || ownsLastApplied(entry) : entry.name === fieldManager,
  );
  return (
    newest(candidates.filter((entry) => mode === undefined || modeOf(entry) === mode)) ??
    newest(candidates) ??
    (fieldManager === undefined ? mainApplier(writers) : undefined)
  );
}

function modeOf(entry: ManagedEntry): ApplyMode {
  return entry.isApply ? "server" : "client";
}

/** The tool behind a field manager. One of the user's own naming is taken for kubectl. */
export function toolOf(manager: string): DeployTool {
  return toolNamed(manager) ?? KUBECTL;
}

function toolNamed(manager: string): DeployTool | undefined {
  return DEPLOY_TOOLS.find((tool) => tool.managers.test(manager));
}

function toolByMarker(deployed: ValueMap | undefined): DeployTool | undefined {
  if (!deployed) return undefined;
  const has = (field: string, key: string) => valueAt(deployed, ["metadata", field, key]) !== undefined;
  return DEPLOY_TOOLS.find(({ marker }) => marker && (has("labels", marker) || has("annotations", marker)));
}

/** Times are in whole seconds. A move to server-side apply absorbs the client-side entry, so in a tie that is newer. */
function newest(entries: readonly ManagedEntry[]): ManagedEntry | undefined {
  const order = (entry: ManagedEntry) => `${entry.time} ${ownsLastApplied(entry) ? 2 : Number(entry.isApply)}`;
  return entries.reduce<ManagedEntry | undefined>((a, b) => (a && order(a) >= order(b) ? a : b), undefined);
}

/** Finds an applier with a custom name. One that owns less than another writer is taken for a controller. */
function mainApplier(writers: readonly ManagedEntry[]): ManagedEntry | undefined {
  if (!writers.some((entry) => entry.isApply)) return undefined;
  const [largest] = writers
    .map((entry) => ({ entry, size: toJson(entry.fields).length }))
    .sort((a, b) => b.size - a.size);
  const ownsContent = Object.keys(largest?.entry.fields ?? {}).some(
    (key) => key !== "f:metadata" && key !== "f:status",
  );
  return largest?.entry.isApply && ownsContent ? largest.entry : undefined;
}

function ownsLastApplied(entry: ManagedEntry): boolean {
  return !entry.isApply && valueAt(entry.fields, ["f:metadata", "f:annotations", `f:${LAST_APPLIED}`]) !== undefined;
}

/** Whether an entry records the applier's own earlier work. On a move to server-side, kubectl takes over its old one. */
export function isOwnEntry(entry: ManagedEntry, { tool, mode, fieldManager }: Applier): boolean {
  if (entry.isSubresource) return false;
  if (mode === "client") return entry.name === fieldManager || ownsLastApplied(entry) || tool.managers.test(entry.name);
  if (entry.isApply && entry.name === fieldManager) return true;
  return tool.adopts ? tool.adopts.test(entry.name) : ownsLastApplied(entry);
}

/** A last-applied annotation that is kept parsed, since text cannot hold the digests of its secrets. */
export class ParsedManifest extends Unknown {
  constructor(readonly manifest: ValueMap) {
    super("kept as a snapshot's digests");
  }
}

/** The manifest that the last client-side apply recorded on the object. */
export function lastApplied(deployed: ValueMap | undefined): ValueMap | undefined {
  const text = deployed && valueAt(deployed, ["metadata", "annotations", LAST_APPLIED]);
  if (text instanceof ParsedManifest) return text.manifest;
  if (typeof text !== "string") return undefined;
  try {
    const manifest: unknown = JSON.parse(text);
    return isMap(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** `namespace` is empty for a kind that has none. */
export function inNamespace(manifest: ValueMap, namespace: string): ValueMap {
  const { namespace: _written, ...metadata } = mapAt(manifest, "metadata") ?? {};
  return { ...manifest, metadata: namespace ? { ...metadata, namespace } : metadata };
}

/** The manifest as the tool sends it: with its namespace, and the labels and annotations that the tool adds. */
export function asSent(manifest: ValueMap, deployed: ValueMap, { tool, mode }: Applier): ValueMap {
  const written = getKey(manifest, "metadata") ?? {};
  if (!isMap(written)) return manifest;
  const metadata = new EditedMap(written);
  const namespace = stringAt(deployed, "metadata", "namespace");
  if (namespace) metadata.set("namespace", written.namespace || namespace);
  else if (stringAt(deployed, "metadata", "uid")) metadata.delete("namespace");
  for (const field of ["labels", "annotations"] as const) {
    const own = written[field] ?? {};
    if (!isMap(own)) continue;
    const added: ValueMap = {};
    for (const key of tool[field]) {
      const value = valueAt(deployed, ["metadata", field, key]);
      if (value !== undefined) setKey(added, key, value);
    }
    if (hasKeys(added)) metadata.set(field, tool.isHelm ? { ...own, ...added } : { ...added, ...own });
    // A client-side apply always sends an annotation, so leaving `annotations` out never deletes the whole map.
    else if (field === "annotations" && mode === "client") metadata.set(field, own);
  }
  const sent = new EditedMap(manifest);
  sent.set("metadata", metadata.value);
  return sent.value;
}
