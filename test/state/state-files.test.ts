// State files that are not what a current server gives for the manifest.
import { expect, test } from "vitest";
import { listOf, WIDGET_CRD } from "../support/manifests.ts";
import { checkAll, workspaceWith } from "../support/workspace.ts";

const object = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: "web" }, ...rest });
const withMetadata = (each, more) => ({ ...each, metadata: { ...each.metadata, ...more } });
const fromServer = (each) => withMetadata(each, { namespace: "default", uid: "1", resourceVersion: "1" });
const workload = (kind, image = "web:1") => {
  const labels = { app: "web" };
  const containers = [{ name: "web", image, ports: [{ containerPort: 80 }], resources: { limits: { cpu: 0.5 } } }];
  return object("apps/v1", kind, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  });
};

async function compared(manifests, deployed) {
  const crd = WIDGET_CRD.replace("colour: {type: string}", "colour: {type: string, default: red}");
  const files = { "app.json": listOf(...manifests), "crd.yaml": crd, "state.json": listOf(...deployed) };
  const report = await checkAll(workspaceWith(files, { state: ["state.json"] }), ["app.json"]);
  expect(report.diagnostics).toEqual([]);
  return report.resources;
}

const changesIn = (resources) =>
  resources.map(({ comparison }) => [comparison.state, ...comparison.changes.map(({ label }) => label)]);

test.each([[undefined], ["default"]])("manifests in the namespace %s lack no defaults", async (namespace) => {
  const others = [
    object("v1", "Service", { spec: { type: "LoadBalancer", selector: { app: "web" }, ports: [{ port: 80 }] } }),
    object("v1", "Secret", { stringData: { door: "open" } }),
    object("example.com/v1", "Widget", { spec: { size: 1 } }),
  ];
  const deployed = [workload("Deployment"), ...others].map((each) => withMetadata(each, { namespace }));
  expect(changesIn(await compared([workload("Deployment", "web:2"), ...others], deployed))).toEqual([
    ["changed", "spec.template.spec.containers[name=web].image"],
    ...others.map(() => ["unchanged"]),
  ]);
});

test("an object of an older server lacks no newer default", async () => {
  const resources = await compared([workload("StatefulSet", "web:2")], [fromServer(workload("StatefulSet"))]);
  expect(changesIn(resources)).toEqual([["changed", "spec.template.spec.containers[name=web].image"]]);
});

test("an object in another API version is compared only if its fields fit", async () => {
  const spec = { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 3 };
  const scaler = (version, more) =>
    object(`autoscaling/${version}`, "HorizontalPodAutoscaler", { spec: { ...spec, ...more } });
  const cpu = { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 70 } } };
  const widget = (version) => object(`example.com/${version}`, "Widget", { spec: { size: 1, colour: "red" } });
  const resources = await compared(
    [scaler("v1", { targetCPUUtilizationPercentage: 70 }), widget("v1")],
    [scaler("v2", { metrics: [cpu] }), widget("v1beta1")].map(fromServer),
  );
  expect(changesIn(resources)).toEqual([["unknown"], ["unchanged"]]);
  expect(resources[0].comparison.failure).toContain("kubectl get horizontalpodautoscaler.v1.autoscaling");
});

test("an object that was saved without its status has no known health", async () => {
  const budget = object("policy/v1", "PodDisruptionBudget", { spec: { minAvailable: 1 } });
  const all = [workload("Deployment"), workload("DaemonSet"), budget];
  const healthIn = async (deployed) => (await compared(all, deployed)).map(({ health }) => health.state);
  expect(await healthIn(all)).toEqual(["unknown", "unknown", "unknown"]);
  expect(await healthIn(all.map(fromServer))).toEqual(["progressing", "progressing", "progressing"]);
});
