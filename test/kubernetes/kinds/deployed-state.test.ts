import { expect, test } from "vitest";
import { SERVER_MINOR } from "../../../scripts/lab/programs.mjs";
import { checkKindRules } from "../../../server/src/kubernetes/kinds/index.ts";
import { builtInKind } from "../../../server/src/kubernetes/schema/builtin.ts";
import { storedForm } from "../../../server/src/kubernetes/stored/index.ts";
import { Digest } from "../../../server/src/model/value.ts";
import { findingsOn } from "../schema/findings.ts";

// What a table cannot ask a default server: its messages, its warnings, and objects that it would never have stored.

function findingsOf(apiVersion, kindName, fields, deployedFields) {
  const kind = builtInKind(apiVersion, kindName, SERVER_MINOR);
  const objectOf = (rest) => ({ apiVersion, kind: kindName, ...rest, metadata: { name: "web", ...rest.metadata } });
  const deployed = deployedFields && {
    ...storedForm(objectOf(deployedFields), kind, undefined),
    metadata: objectOf(deployedFields).metadata,
  };
  return checkKindRules(storedForm(objectOf(fields), kind, deployed), deployed, kind);
}
const codesOf = (...args) => findingsOf(...args).map(({ code }) => code);
const encode = (text) => Buffer.from(text).toString("base64");

test("no message quotes a Secret's data", () => {
  const secret = (text) => ({ type: "kubernetes.io/dockercfg", immutable: true, data: { ".dockercfg": encode(text) } });
  const findings = findingsOf("v1", "Secret", secret("hunter2"), secret("swordfish"));
  expect(findings.map(({ code }) => code)).toEqual(["invalid-value", "immutable-field"]);
  const forms = ["hunter2", "swordfish"].flatMap((text) => [text, encode(text)]);
  expect(forms.filter((text) => JSON.stringify(findings).includes(text))).toEqual([]);
});

test("an immutable Secret is compared with a snapshot's digests", () => {
  const hash = (value) => `hash of ${value}`;
  const deployed = { immutable: true, data: { a: new Digest(hash(encode("a")), hash) } };
  expect(codesOf("v1", "Secret", { immutable: true, stringData: { a: "a" } }, deployed)).toEqual([]);
  expect(codesOf("v1", "Secret", { immutable: true, stringData: { a: "b" } }, deployed)).toEqual(["immutable-field"]);
});

const ingress = (secretName) => ({
  spec: { defaultBackend: { resource: { kind: "A", name: "a" } }, tls: [{ secretName }] },
});
const expression = (value) => ({
  spec: { selector: { matchExpressions: [{ key: "a", operator: "In", values: [value] }] } },
});
const scaler = (minReplicas, apiVersion) => ({
  spec: {
    minReplicas,
    maxReplicas: 1,
    scaleTargetRef: { apiVersion, kind: "Deployment", name: "a" },
    metrics: [{ type: "External", external: { metric: { name: "a" }, target: { type: "Value", value: "1" } } }],
  },
});
const service = (nodePort, metadata) => ({ metadata, spec: { type: "NodePort", ports: [{ port: 80, nodePort }] } });

test.for([
  ["a node port outside the default range", "v1", "Service", service(8080), "node-port-range"],
  [
    "a name that only a feature gate allows",
    "v1",
    "Service",
    service(30_000, { name: "1web", uid: "a" }),
    "invalid-value",
  ],
  ["a TLS secret's name", "networking.k8s.io/v1", "Ingress", ingress("A"), "invalid-value"],
  ["a selector's value", "policy/v1", "PodDisruptionBudget", expression("a b"), "invalid-value"],
  ["scaling to zero", "autoscaling/v2", "HorizontalPodAutoscaler", scaler(0, "apps/v1"), "needs-feature-gate"],
  ["a target without a group", "autoscaling/v2", "HorizontalPodAutoscaler", scaler(1, "v1"), "invalid-value"],
])("%s passes once it is deployed", ([, apiVersion, kind, fields, code]) => {
  expect(codesOf(apiVersion, kind, fields)).toEqual([code]);
  expect(codesOf(apiVersion, kind, fields, fields)).toEqual([]);
});

test("an object that is being deleted takes no new finalizer", () => {
  const deployed = { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: ["example.com/a"] } };
  const withFinalizers = (...finalizers) => codesOf("v1", "ConfigMap", { metadata: { finalizers } }, deployed);
  expect(withFinalizers("example.com/a")).toEqual([]);
  expect(withFinalizers("example.com/a", "example.com/b")).toEqual(["forbidden-field"]);
});

test("a claim may grow, but not shrink, where the baseline has no status", () => {
  const claim = (storage) => ({ spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } } });
  expect(codesOf("v1", "PersistentVolumeClaim", claim("3Gi"), claim("2Gi"))).toEqual([]);
  expect(codesOf("v1", "PersistentVolumeClaim", claim("1Gi"), claim("2Gi"))).toEqual(["immutable-field"]);
});

const workload = (container, selected = "web") => ({
  spec: {
    selector: { matchLabels: { app: selected } },
    template: { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "a", image: "a", ...container }] } },
  },
});
const MOUNTS = { volumeMounts: [{ name: "hunter2", mountPath: "/a" }] };

test("a label's value and a volume's name can be hidden", () => {
  const findings = findingsOf("apps/v1", "Deployment", workload(MOUNTS, "hunter2"));
  expect(findings.map(({ message }) => String(message))).toEqual([
    expect.stringContaining("no volume named (hidden)"),
    expect.stringContaining('lack "app": (hidden)'),
  ]);
});

test("a server before 1.34 accepts a StatefulSet whose pods it refuses", () => {
  const statefulSet = { apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "web" }, ...workload(MOUNTS) };
  expect(findingsOn(statefulSet, { minor: 34 })).toMatchObject([{ label: "invalid-value" }]);
  expect(findingsOn(statefulSet, { minor: 33 })).toMatchObject([
    { label: "warning invalid-value", message: expect.stringContaining("pods would be refused") },
  ]);
});

test.for([
  [[300_800], ["invalid-value"]],
  [
    [8080, 8080],
    ["warning node-port-range", "duplicate-item"],
  ],
])("no range of node ports allows %j", ([nodePorts, labels]) => {
  const ports = nodePorts.map((nodePort, i) => ({
    name: `p${i}`,
    port: 80 + i,
    protocol: ["TCP", "UDP"][i],
    nodePort,
  }));
  const manifest = { apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec: { type: "NodePort", ports } };
  expect(findingsOn(manifest).map(({ label }) => label)).toEqual(labels);
});
