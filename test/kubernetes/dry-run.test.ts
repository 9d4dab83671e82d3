import { describe, expect, onTestFinished, test } from "vitest";
import { cachedDryRunOf, dryRunOf, NO_CLUSTER, STAGES } from "../../server/src/kubernetes/dry-run.ts";
import { builtInKind } from "../../server/src/kubernetes/schema/builtin.ts";
import type { ClusterView, Stage } from "../../server/src/kubernetes/stage.ts";
import { Unknown, valueAt } from "../../server/src/model/value.ts";
import { checkAll, workspaceWith } from "../support/workspace.ts";

const service = () => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web", namespace: "shop" },
  spec: { ports: [{ port: 80 }] },
});
const namespace = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

function insert(stage: Stage, index = STAGES.length) {
  const stages = STAGES as Stage[];
  stages.splice(index, 0, stage);
  onTestFinished(() => void stages.splice(index, 1));
}

const admitNamespace: Stage = ({ object }, cluster) => {
  const { kind } = cluster.get({ group: "", kind: "Namespace", namespace: "", name: "shop" });
  const message = `${JSON.stringify(valueAt(object, ["spec", "type"]))}, ${kind}`;
  return { object, findings: [{ code: "invalid-value", message, path: ["spec", "ports"], side: "key" }] };
};

async function diagnosticsWith(deployed?: object) {
  const files = { "web.json": JSON.stringify(service()), "state.json": JSON.stringify(deployed ?? {}) };
  const workspace = workspaceWith(files, deployed ? { state: ["state.json"] } : {});
  return (await checkAll(workspace, ["web.json"])).diagnostics;
}

test.each([
  ["found", namespace("shop")],
  ["unavailable", undefined],
])("a stage sees the defaulted object and the cluster (%s), and its findings are reported", async (kind, deployed) => {
  insert(admitNamespace);
  expect(await diagnosticsWith(deployed)).toMatchObject([{ code: "invalid-value", message: `"ClusterIP", ${kind}` }]);
});

test("validation sees what an earlier stage made", async () => {
  insert(({ object }) => ({ object: { ...object, spec: { type: "ClusterIP" } }, findings: [] }), STAGES.length - 2);
  expect(await diagnosticsWith()).toMatchObject([{ code: "missing-field", path: ["spec", "ports"] }]);
});

test("a dry run is reused only while the cluster gives the same answers", () => {
  const requestOf = () => ({ manifest: service(), deployed: undefined, schema: builtInKind("v1", "Service") });
  const plain = requestOf();
  expect(cachedDryRunOf(plain, NO_CLUSTER)).toBe(cachedDryRunOf(plain, NO_CLUSTER));

  insert(admitNamespace);
  const asking = requestOf();
  const messagesWith = (cluster: ClusterView) => cachedDryRunOf(asking, cluster).findings.map(({ message }) => message);
  expect(messagesWith(NO_CLUSTER)).toEqual(['"ClusterIP", unavailable']);
  const cluster = { ...NO_CLUSTER, get: () => ({ kind: "found", found: namespace("shop") }) as const, isEmpty: false };
  expect(messagesWith(cluster)).toEqual(['"ClusterIP", found']);
});

describe("admission", () => {
  const predicted = (manifest, policy, more = {}) => {
    const list = ({ kind }) => ({ objects: kind === policy.kind ? [policy] : [], isComplete: false });
    const request = { manifest, deployed: undefined, schema: builtInKind(manifest.apiVersion, manifest.kind), ...more };
    return dryRunOf(request, { ...NO_CLUSTER, isEmpty: false, list }).findings.map(({ code }) => code);
  };
  const quota = (hard) => ({ kind: "ResourceQuota", status: { hard, used: hard } });
  const nodePort = (port) => ({ ...service(), spec: { type: "NodePort", ports: [{ port: 80, nodePort: port }] } });
  const noNodePorts = quota({ "services.nodeports": "0" });

  test("goes on after a warning, and not after a refusal", () => {
    expect(predicted(nodePort(8080), noNodePorts)).toEqual(["node-port-range", "resource-quota"]);
    expect(predicted(nodePort(-1), noNodePorts)).toEqual(["invalid-value"]);
  });

  test("goes on after a conflict", () => {
    const managedFields = [{ manager: "other", operation: "Update", fieldsV1: { "f:spec": { "f:type": {} } } }];
    const deployed = { ...service(), metadata: { managedFields }, spec: { type: "ClusterIP", ports: [{ port: 80 }] } };
    const apply = { deployed, mode: "server", fieldManager: "kustomize-controller" };
    expect(predicted(nodePort(30_080), noNodePorts, apply)).toEqual(["field-conflict", "resource-quota"]);
  });

  const variable = new Unknown("a variable", "${X}");
  const deployment = (container, replicas = 1) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web" },
    spec: {
      replicas,
      selector: { matchLabels: { app: "web" } },
      template: { metadata: { labels: { app: "web" } }, spec: { containers: [container] } },
    },
  });

  test.for([
    ["web:2", 1, ["resource-quota"]],
    [variable, 1, []],
    ["web:2", 1.5, []],
  ])("under a full quota, the image %j over %d replicas gives %j", ([image, replicas, codes]) => {
    const deployed = deployment({ name: "web", image: "web:1" }, replicas);
    expect(predicted(deployment({ name: "web", image }), quota({ pods: "1" }), { deployed })).toEqual(codes);
  });

  test("holds no pod to a bound while one of its containers is unknown", () => {
    const range = { kind: "LimitRange", spec: { limits: [{ type: "Pod", min: { cpu: "1" } }] } };
    expect(predicted(deployment({ name: "web", image: "web:1" }), range)).toEqual(["limit-range"]);
    expect(predicted(deployment(variable), range)).toEqual([]);
  });
});
