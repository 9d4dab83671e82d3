import type { Path } from "../../model/path.ts";
import { isMap, listAt, mapAt, setKey, stringAt, Unknown, valueAt, type ValueMap } from "../../model/value.ts";
import { JOB_LABELS } from "../kinds/batch/index.ts";
import { ofRefusedPods, type Refusal } from "../stage.ts";
import type { AdmissionRequest, PodTemplate } from "./plugin.ts";

const TEMPLATE = ["spec", "template"];

/** The built-in workloads: where each keeps its template, and the labels that its controller adds to a pod. */
const WORKLOADS = new Map<
  string,
  { readonly group: string; readonly path: Path; readonly labels: readonly string[] }
>();
const REVISION = "controller-revision-hash";
for (const [group, kind, path, labels] of [
  ["", "ReplicationController", TEMPLATE, []],
  ["apps", "ReplicaSet", TEMPLATE, []],
  ["apps", "Deployment", TEMPLATE, ["pod-template-hash"]],
  ["apps", "DaemonSet", TEMPLATE, [REVISION, "pod-template-generation"]],
  ["apps", "StatefulSet", TEMPLATE, [REVISION, "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"]],
  ["batch", "Job", TEMPLATE, JOB_LABELS],
  ["batch", "CronJob", ["spec", "jobTemplate", ...TEMPLATE], JOB_LABELS],
] as const) {
  WORKLOADS.set(kind, { group, path, labels });
}

const CHOSEN = new Unknown("chosen by the pod's controller");

export function templatePathOf(kind: string): Path | undefined {
  return WORKLOADS.get(kind)?.path;
}

export function podTemplateIn({ group, kind, namespace, object }: AdmissionRequest): PodTemplate | undefined {
  const workload = WORKLOADS.get(kind);
  const template = workload?.group === group ? valueAt(object, workload.path) : undefined;
  return workload && isMap(template) ? { namespace, template, path: workload.path } : undefined;
}

/** The pod that the workload's controller would send, before the server's defaults. */
export function podOf({ kind, object }: AdmissionRequest, { namespace, template }: PodTemplate): ValueMap {
  const { labels = {}, annotations, finalizers } = mapAt(template, "metadata") ?? {};
  const all: ValueMap = {};
  for (const key of WORKLOADS.get(kind)?.labels ?? []) all[key] = CHOSEN;
  if (isMap(labels)) for (const key in labels) setKey(all, key, labels[key] ?? null);
  const ownerKind = kind === "Deployment" ? "ReplicaSet" : kind === "CronJob" ? "Job" : kind;
  const owner = {
    apiVersion: object.apiVersion ?? null,
    kind: ownerKind,
    name: (ownerKind === kind ? stringAt(object, "metadata", "name") : undefined) ?? CHOSEN,
    uid: CHOSEN,
    controller: true,
    blockOwnerDeletion: true,
  };
  const metadata = {
    name: CHOSEN,
    generateName: CHOSEN,
    ...(namespace && { namespace }),
    labels: isMap(labels) ? all : labels,
    ...(annotations && { annotations }),
    ...(finalizers && { finalizers }),
    ownerReferences: [owner],
  };
  const { spec = {} } = template;
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: kind === "StatefulSet" && isMap(spec) ? withClaims(spec, object) : spec,
  };
}

/** A StatefulSet's pod has a volume for each claim template. They come last here, so that the others keep their paths. */
function withClaims(spec: ValueMap, statefulSet: ValueMap): ValueMap {
  const templates = listAt(statefulSet, "spec", "volumeClaimTemplates");
  const unplaced = new Set(templates.flatMap((each) => stringAt(each, "metadata", "name") ?? []));
  if (unplaced.size === 0) return spec;
  const claim = (name: string) => ({ name, persistentVolumeClaim: { claimName: CHOSEN } });
  const volumes = listAt(spec, "volumes").map((volume) => {
    const name = stringAt(volume, "name") ?? "";
    return unplaced.delete(name) ? claim(name) : volume;
  });
  return { ...spec, volumes: [...volumes, ...Array.from(unplaced, claim)] };
}

/** A finding about a workload's pod, as one about the workload. */
export function onTemplate(finding: Refusal, kind: string, { path }: PodTemplate): Refusal {
  if (finding.severity === "info") return finding;
  if (finding.workloadPath) return { ...finding, path: finding.workloadPath };
  const isInTemplate = finding.path[0] === "spec" || finding.path[0] === "metadata";
  const place = isInTemplate ? { path: [...path, ...finding.path] } : { path, side: "key" as const };
  return ofRefusedPods({ ...finding, ...place }, kind);
}
