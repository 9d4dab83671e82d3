import { schemaOf } from "../deploy/context.ts";
import type { Resource } from "../deploy/resource.ts";
import { predictApply } from "../kubernetes/dry-run.ts";
import type { Finding } from "../model/finding.ts";
import type { Identity } from "../model/identity.ts";
import { isMap, listAt, stringAt, valueAt, type ValueMap } from "../model/value.ts";
import { showValue } from "../model/wording.ts";
import { perObject, remember } from "../runtime/memoize.ts";
import { type Reference, referencesOf } from "./references/extract.ts";
import { isFilledIn, missingPart, type PartNames, partsOf } from "./references/keys-and-ports.ts";
import { containersOf, groupKindOf, type Labels, POD_TEMPLATES, type Pods, portNamesOf } from "./references/pods.ts";
import { selectorOf } from "./references/selectors.ts";
import type { TargetIndex } from "./references/target-index.ts";
import type { Rule } from "./rule.ts";

export const missingReference: Rule<"missing-reference"> = {
  code: "missing-reference",
  dependsOn: "cluster",
  severity: "warning",
  summary: "A resource names an object, a key or a port that is not there.",
  explanation: `The server accepts it, and then the pod does not start or the route has no backend. Correct the name,
create what is missing, or mark the reference \`optional: true\`.

An object may be deployed from elsewhere, so it is reported only when one with nearly that name is deployed with the
resource, or when a live cluster lacks it and no file here could create it. A key or a port is reported whenever its
object is at hand.

These references are followed, within one file, build or chart:

- A pod's ConfigMaps, Secrets and their keys, its claims, its ServiceAccount, and the named ports of its probes and
  hooks.
- The Service and port of an Ingress or a Gateway API route, a StatefulSet's Service, and a Service's named
  \`targetPort\`.
- The workload of a HorizontalPodAutoscaler, a VerticalPodAutoscaler or a KEDA ScaledObject.

A near name differs only in case, in separators or in one letter. Siblings such as \`db-ro\` and \`db-rw\` are not near.
With a cluster, the named objects are read, Secrets included. A forbidden request is no evidence, and a state file
can only silence a warning. Nothing is said of these:

- An unknown name, a patch, a resource with an error of its own, and a target that was not read in full.
- What a controller may create: the Secret of an ExternalSecret, SealedSecret or Certificate, a StatefulSet's
  claims, or a name that a custom resource, an annotation, an argument or a Role mentions.
- The keys of an object that is empty or marked for injection, and the ports of a pod that is marked for a sidecar.
- For a chart that may get more values, whatever has no near name.`,
  example: {
    files: {
      "app.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: web-settings
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web:1
      envFrom:
        - configMapRef: { name: web-setings }
`,
    },
  },
  checkReferences: (resource, targetIndex) =>
    missingObjects(resource, targetIndex).concat(
      (targetIndex.context.isForOneRun ? missingProbePorts : cachedProbeFindings)(resource.object),
      missingTargetPorts(resource, targetIndex),
    ),
};

/** A Service's named `targetPort`s that its pods lack. */
function missingTargetPorts(resource: Resource, targetIndex: TargetIndex): Finding[] {
  const ports = listAt(resource.object, "spec", "ports");
  const selector = ports.some((port) => stringAt(port, "targetPort")) && selectorOf(resource, targetIndex);
  const first = selector ? selector.pods.selectedBy(selector.labels).next().value : undefined;
  if (!selector || first === undefined) return [];
  const { labels, pods } = selector;
  // The first pod nearly always has the port, which spares looking at the others.
  const ofFirst = portNamesOf(containersOf(first));
  return ports.flatMap((port, i) => {
    const name = stringAt(port, "targetPort");
    if (!name || ofFirst?.includes(name) || /^\d+$/.test(name)) return [];
    const present = portsOfSelected(pods, labels);
    if (!present || present.has(name) || targetIndex.doubtfulPods.has(labels)) return [];
    if (targetIndex.someCreator((createdNames) => portsOfSelected(createdNames.pods, labels)?.has(name) ?? true))
      return [];
    const part = { path: ["spec", "ports", i, "targetPort"], kind: "port", name } as const;
    return [missingPart(part, "The pod that this Service selects", present)];
  });
}

const portsBySelector = perObject<Pods, Map<string, PartNames | null>>(() => new Map());

/** Null where one of the pods may have more. Many Services may select the same many pods. */
function portsOfSelected(pods: Pods, labels: Labels): PartNames | null {
  return remember(portsBySelector(pods), JSON.stringify(labels), () => {
    const names = new Set<string>();
    for (const template of pods.selectedBy(labels)) {
      const own = isMap(template) && !isFilledIn(template) && portNamesOf(containersOf(template));
      if (!own) return null;
      for (const name of own) names.add(name);
    }
    return names;
  });
}

const PORTS = [
  ...["livenessProbe", "readinessProbe", "startupProbe"].flatMap((probe) => [
    [probe, "httpGet", "port"],
    [probe, "tcpSocket", "port"],
  ]),
  ...["postStart", "preStop"].map((hook) => ["lifecycle", hook, "httpGet", "port"]),
];

/** The kubelet looks for a probe's named port in the probed container alone. */
function missingProbePorts(object: ValueMap): Finding[] {
  const template = POD_TEMPLATES.get(groupKindOf(object));
  if (!template) return [];
  const findings: Finding[] = [];
  for (const list of ["containers", "initContainers"]) {
    listAt(object, ...template, "spec", list).forEach((container, i) => {
      for (const steps of PORTS) {
        const name = valueAt(container, steps);
        if (typeof name !== "string" || /^\d*$/.test(name)) continue;
        const present = portNamesOf([container]);
        if (!present || present.includes(name)) continue;
        const path = [...template, "spec", list, i, ...steps];
        findings.push(missingPart({ path, kind: "port", name }, "This container", new Set(present)));
      }
    });
  }
  return findings;
}

const cachedProbeFindings = perObject(missingProbePorts);

const cachedReferencesOf = perObject(referencesOf);

/** The objects, keys and Service ports that a resource names and that do not exist. */
function missingObjects(resource: Resource, targetIndex: TargetIndex): Finding[] {
  const read = targetIndex.context.isForOneRun ? referencesOf : cachedReferencesOf;
  const canAsk = targetIndex.canAskCluster(resource);
  const findings: Finding[] = [];
  for (const reference of read(resource.object)) {
    // A target without that kind has no near name either, so only a cluster can say that the object is missing.
    if (reference.isOptional || (!canAsk && !targetIndex.hasKind(reference.kind))) continue;
    for (const finding of faultsOf(reference, resource, canAsk, targetIndex)) findings.push(finding);
  }
  return findings;
}

function faultsOf(reference: Reference, resource: Resource, canAsk: boolean, targetIndex: TargetIndex): Finding[] {
  const { group, kind, name, namespace = targetIndex.identify(resource).namespace } = reference;
  const identity = { group, kind, namespace, name };
  const [held, twin] = targetIndex.resourcesNamed(identity);
  if (!held) return missingFromTarget(reference, identity, canAsk, targetIndex);
  return twin || !targetIndex.isWhole(held) ? [] : missingKeysAndPorts(reference, held, targetIndex);
}

function missingKeysAndPorts({ kind, parts }: Reference, held: Resource, targetIndex: TargetIndex): Finding[] {
  const present = parts.length > 0 ? partsOf(held.object) : null;
  const missing = parts.filter(({ name }) => present?.has(name) === false);
  if (!present || missing.length === 0) return [];
  const kept = partsAfterApply(held, targetIndex);
  // The object is not named, since each overlay would name it differently and repeat the finding.
  return missing
    .filter(({ name }) => kept?.has(name) === false)
    .map((part) => missingPart(part, `The ${kind} that this refers to`, present));
}

/** The keys or ports after the apply. Those that someone else added to the deployed object are kept. */
function partsAfterApply(held: Resource, targetIndex: TargetIndex): PartNames | null {
  const { context, target } = targetIndex;
  const identity = targetIndex.identify(held);
  const lookup = context.state?.lookup(identity);
  if (lookup?.kind !== "found") return partsOf(held.object);
  const { stored } = predictApply({
    manifest: held.object,
    deployed: lookup.found,
    schema: schemaOf(held.object, context),
    mode: target.applyMode,
    fieldManager: target.fieldManager,
    previous: held.recorded ?? context.state?.applied?.manifestOf(identity),
  });
  return partsOf(stored);
}

function missingFromTarget(
  { path, parts }: Reference,
  identity: Identity,
  canAsk: boolean,
  targetIndex: TargetIndex,
): Finding[] {
  const { kind, name, namespace } = identity;
  const near = targetIndex.nearObject(identity);
  if (near === undefined && !canAsk) return [];
  const { isRendered = false } = targetIndex.options;
  const mayBeMade = (like?: string) =>
    targetIndex.someCreator((createdNames) => createdNames.mayMake(kind, name, like, isRendered));
  const lookup = targetIndex.context.state?.lookup(identity);
  if (lookup?.kind === "found") {
    const present = canAsk ? partsOf(lookup.found) : null;
    const missing = parts.filter((part) => present?.has(part.name) === false);
    if (!present || missing.length === 0 || mayBeMade()) return [];
    return missing.map((part) => missingPart(part, `The deployed ${kind} ${showValue(name)}`, present));
  }
  if ((near === undefined && lookup?.kind !== "notDeployed") || mayBeMade(near)) return [];
  const finding = { code: "missing-reference", path, side: "value" } as const;
  if (near === undefined) {
    const message = `The cluster has no ${kind} ${showValue(name)} in namespace ${showValue(namespace)}, and no file here creates it. Create it, or correct the name.`;
    return [{ ...finding, message }];
  }
  const message = `No ${kind} ${showValue(name)} is deployed with this. Did you mean ${showValue(near)}?`;
  return [{ ...finding, message, fix: { kind: "replace", with: near } }];
}
