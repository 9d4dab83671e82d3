import { groupOf } from "../../model/identity.ts";
import { say } from "../../model/message.ts";
import { formatPath } from "../../model/path.ts";
import { asString, isOpaque, valueAt, type ValueMap } from "../../model/value.ts";
import { extended } from "../../runtime/collections.ts";
import { once } from "../../runtime/memoize.ts";
import { pathsInto } from "../apply/manifest-path.ts";
import { checkKindRules } from "../kinds/index.ts";
import { builtInKind } from "../schema/builtin.ts";
import { isScopeKnown } from "../schema/schema.ts";
import { type ClusterView, type Refusal, refuses, type StageResult, type WriteRequest } from "../stage.ts";
import { storedForm } from "../stored/index.ts";
import { type AdmissionRequest, type Mutation, NO_FINDINGS, type PodTemplate } from "./plugin.ts";
import { PLUGINS } from "./plugins.ts";
import { onTemplate, podOf, podTemplateIn } from "./workload-pod.ts";

/** The stage of mutating admission. */
export function mutate(write: WriteRequest, cluster: ClusterView): StageResult {
  if (cluster.isEmpty || write.isPartial || write.isUnsent) return { object: write.object, findings: NO_FINDINGS };
  const { object, findings } = mutated(admissionRequestOf(write), cluster);
  return { object, findings: inManifest(findings, write, object), isMutated: object !== write.object };
}

/** The stage of validating admission. It judges the object, and then the pod that a workload would make. */
export function admit(write: WriteRequest, cluster: ClusterView): StageResult {
  const { object } = write;
  if (cluster.isEmpty || write.isPartial || write.isRefused) return { object, findings: NO_FINDINGS };
  const request = admissionRequestOf(write);
  const own = write.isUnsent ? NO_FINDINGS : validated(request, cluster);
  const ofPods = podFindings(request, cluster);
  // A warning about the template is dropped where its pods are refused for the same thing.
  const kept = own.length > 0 ? without(own, ofPods, podSecurityPlace) : own;
  return { object, findings: inManifest([...kept, ...ofPods], write, object) };
}

function podSecurityPlace(finding: Refusal): unknown {
  return finding.code === "pod-security" ? formatPath(finding.path) : finding;
}

function admissionRequestOf(write: WriteRequest): AdmissionRequest {
  const { manifest, object, deployed, schema, isSuccessor } = write;
  return {
    group: groupOf(asString(manifest.apiVersion) ?? ""),
    kind: asString(manifest.kind) ?? "",
    namespace: namespaceOf(write),
    object,
    oldObject: isSuccessor ? undefined : deployed,
    schema,
    write,
    isFromTemplate: false,
  };
}

function namespaceOf({ manifest, schema, namespace = "default" }: WriteRequest): string | undefined {
  if (schema?.isNamespaced === false) return "";
  const written = valueAt(manifest, ["metadata", "namespace"]);
  if (isOpaque(written) || namespace.includes("${")) return undefined;
  return asString(written) || (isScopeKnown(schema) ? namespace : undefined);
}

/** Runs the mutating plugins. After a policy has changed the object they run once more, as on the server. */
function mutated(first: AdmissionRequest, cluster: ClusterView): Mutation {
  let request = first;
  let findings = NO_FINDINGS;
  let reinvocations: (Mutation["reinvoke"] | undefined)[] | undefined;
  const take = (mutation: Mutation | undefined) => {
    if (!mutation) return;
    if (mutation.object !== request.object) request = { ...request, object: mutation.object };
    if (mutation.findings.length > 0) findings = findings.concat(without(mutation.findings, findings));
  };
  PLUGINS.forEach((plugin, i) => {
    const mutation = plugin.mutate?.(request, cluster);
    take(mutation);
    if (mutation?.reinvoke) (reinvocations ??= [])[i] = mutation.reinvoke;
  });
  if (reinvocations && !findings.some(refuses)) {
    PLUGINS.forEach((plugin, i) => take(reinvocations?.[i]?.(request.object) ?? plugin.mutate?.(request, cluster)));
  }
  return { object: request.object, findings };
}

/** The findings that none of `said` repeats. By default a repeat has the same path and message. */
function without(
  findings: readonly Refusal[],
  said: readonly Refusal[],
  keyOf = ({ path, message }: Refusal): unknown => `${formatPath(path)} ${String(message)}`,
): Refusal[] {
  const keys = new Set(said.map(keyOf));
  return findings.filter((finding) => !keys.has(keyOf(finding)));
}

/** The server stops at the first refusal. All are reported here, since each has to be mended. */
function validated(request: AdmissionRequest, cluster: ClusterView): readonly Refusal[] {
  let findings = NO_FINDINGS;
  for (const plugin of PLUGINS) {
    const own = plugin.validate?.(request, cluster);
    if (own?.length) findings = findings.concat(own);
  }
  return findings;
}

/** What the server would say to the controller that creates the workload's pod. */
function podFindings(workload: AdmissionRequest, cluster: ClusterView): readonly Refusal[] {
  const pods = podTemplateIn(workload);
  if (!pods || !PLUGINS.some((plugin) => plugin.mayActOnPods?.(pods, cluster))) return NO_FINDINGS;
  const schema = builtInKind("v1", "Pod", workload.schema?.minor);
  if (!schema) return NO_FINDINGS;
  const requestOf = (object: ValueMap, template: PodTemplate): AdmissionRequest => {
    const pod = storedForm(podOf({ ...workload, object }, template), schema, undefined);
    return { ...workload, group: "", kind: "Pod", object: pod, oldObject: undefined, schema, isFromTemplate: true };
  };
  const formerPod = once(() => {
    const { oldObject } = workload;
    const former = oldObject && podTemplateIn({ ...workload, object: oldObject });
    return former && mutated(requestOf(oldObject, former), cluster).object;
  });
  const request = extended(requestOf(workload.object, pods), { formerPod });
  const sent = request.object;
  const mutation = mutated(request, cluster);
  const { object } = mutation;
  let { findings } = mutation;
  if (object !== sent && !findings.some(refuses)) {
    // The template has been validated, so only what admission added to the pod can be at fault.
    const after = checkKindRules(object, undefined, schema);
    const added = after.length > 0 ? without(after, checkKindRules(sent, undefined, schema)) : after;
    const cause = "That is with what admission adds to the pod, such as a LimitRange's defaults.";
    findings = findings.concat(added.map((each) => ({ ...each, message: say`${each.message} ${cause}` })));
  }
  if (!findings.some(refuses)) findings = findings.concat(validated({ ...request, object }, cluster));
  const toSent = pathsInto(sent, object, schema.root);
  return findings.map((finding) => onTemplate(moved(finding, toSent), workload.kind, pods));
}

function inManifest(
  findings: readonly Refusal[],
  { manifest, root }: WriteRequest,
  object: ValueMap,
): readonly Refusal[] {
  if (findings.length === 0) return findings;
  const toManifest = pathsInto(manifest, object, root);
  return findings.map((finding) => ({ ...moved(finding, toManifest), storedPath: finding.path }));
}

/** A list item that was added has no place in the source, and its index may be a neighbour's there. */
export function moved(finding: Refusal, toSource: ReturnType<typeof pathsInto>): Refusal {
  const written = toSource(finding.path);
  const rest = finding.path.slice(written.length);
  return typeof rest[0] === "number"
    ? { ...finding, path: written, side: "key", fix: undefined }
    : { ...finding, path: [...written, ...rest] };
}
