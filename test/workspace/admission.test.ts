// Where policies come from, and where their findings are shown. test/kubernetes/admission holds the verdicts themselves.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { expectLawful, fixesIn } from "../features/fixing.ts";
import { eventually, startEditor } from "../lsp/client.ts";
import { driftlens, folderWith, ROOT } from "../support/cli.ts";
import { listOf } from "../support/manifests.ts";
import { describeWith, putOnPath } from "../support/programs.ts";
import { checkAll, findingsIn, workspaceWith } from "../support/workspace.ts";

const yaml = (...objects) => objects.map((each) => stringify(each, { aliasDuplicateObjects: false })).join("---\n");
const object = (apiVersion, kind, name, rest = {}, namespace = "shop") => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});
const namespace = (level?, name = "shop") => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels: level && { "pod-security.kubernetes.io/enforce": level } },
});
const podSpec = (spec = {}) => ({ ...spec, containers: [{ name: "web", image: "web:1", ...spec.containers?.[0] }] });
const pod = (spec?, name = "web") => object("v1", "Pod", name, { spec: podSpec(spec) });
const deployment = (spec?, own = {}) => {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: podSpec(spec) };
  return object("apps/v1", "Deployment", "web", { spec: { ...own, selector: { matchLabels: labels }, template } });
};
const fluxKustomization = (name, path, rest = {}) => {
  const spec = {
    interval: "1h",
    prune: true,
    path,
    sourceRef: { kind: "GitRepository", name: "flux-system" },
    ...rest,
  };
  return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, { spec }, "flux-system");
};

const ON_HOST = yaml(pod({ hostPID: true }));
const faultsIn = async (files, paths?, settings?) =>
  (await findingsIn(workspaceWith(files, settings, { waits: true }), paths)).filter((line) => !line.includes(" info "));

describe("plain manifests", () => {
  test.each([
    ["a/namespace.yaml", "a/web.yaml", true],
    ["a/namespace.yaml", "b/web.yaml", false],
    ["a/namespace-prod.yaml", "a/web-dev.yaml", false],
    ["clusters/north.yaml", "clusters/south.yaml", false],
  ])("a policy in %s governs %s: %s", async (policy, file, governs) => {
    const files = { [policy]: yaml(namespace("baseline")), [file]: ON_HOST };
    const expected = governs ? [`${file}:7 error pod-security spec.hostPID`] : [];
    expect(await faultsIn(files, [file])).toEqual(expected);
    expect(await faultsIn(files)).toEqual(expected);
    expect(await faultsIn(files, [policy])).toEqual(governs ? [`${policy}:6 warning pod-security`] : []);
  });

  test("the repository's policy replaces the deployed one", async () => {
    const files = { "app/web.yaml": ON_HOST, "state.json": listOf(namespace("baseline")) };
    const settings = { state: ["state.json"] };
    expect(await faultsIn(files, ["app"], settings)).toHaveLength(1);
    expect(await faultsIn({ ...files, "app/ns.yaml": yaml(namespace("privileged")) }, ["app"], settings)).toEqual([]);
  });

  test("an edit of a policy shows what it would refuse, and each side links to the other", async () => {
    const editor = await startEditor(folderWith({ "ns.yaml": yaml(namespace("privileged")), "web.yaml": ON_HOST }));
    const linkedTo = (file) => [{ relatedInformation: [{ location: { uri: expect.stringContaining(file) } }] }];
    editor.open("ns.yaml");
    await eventually(() => editor.codes("ns.yaml")).toEqual([]);
    editor.edit("ns.yaml", yaml(namespace("baseline")));
    await eventually(() => editor.diagnostics("ns.yaml")).toMatchObject(linkedTo("web.yaml"));
    editor.open("web.yaml");
    await eventually(() => editor.diagnostics("web.yaml")).toMatchObject(linkedTo("ns.yaml"));
    editor.edit("web.yaml", yaml(pod()));
    await eventually(() => editor.codes("ns.yaml")).toEqual([]);
  });

  test.each([
    ["no securityContext", {}],
    ["a part of one", { securityContext: { runAsUser: 1000 } }],
  ])("one fix makes a container with %s restricted", async (_, container) => {
    const files = {
      "ns.yaml": yaml(namespace("restricted")),
      "web.yaml": yaml(deployment({ containers: [container] })),
    };
    const [fix] = await fixesIn(files, "web.yaml");
    expectLawful(fix);
    expect([fix.title, fix.after.diagnostics]).toEqual(["Add the securityContext that Pod Security needs", []]);
  });
});

describe("a state file proves something missing", () => {
  const priorityClass = (name) => ({ ...object("scheduling.k8s.io/v1", "PriorityClass", name, {}, ""), value: 1 });
  const urgent = { priorityClassName: "urgent" };
  const settings = object("v1", "ConfigMap", "settings");
  const other = namespace(undefined, "other");
  test.each([
    ["a namespace, beside others", {}, [other], [], ["missing-namespace"]],
    ["not without others", {}, [priorityClass("low")], [], []],
    ["not if something lives in it", {}, [other, settings], [], []],
    ["not if the repository deploys it", {}, [other], [namespace()], []],
    ["a class, beside others", urgent, [priorityClass("low")], [], ["class-refusal"]],
    ["not without other classes", urgent, [namespace()], [], []],
    ["not if something uses it", urgent, [priorityClass("low"), deployment(urgent)], [], []],
    ["not if the repository deploys the class", urgent, [priorityClass("low")], [priorityClass("urgent")], []],
  ])("%s", async (_, spec, state, elsewhere, codes) => {
    const files = { "app/web.yaml": yaml(pod(spec)), "infra/a.yaml": yaml(...elsewhere), "s.json": listOf(...state) };
    const found = await faultsIn(files, ["app"], { state: ["s.json"] });
    expect(found.map((line) => line.split(" ")[2])).toEqual(codes);
  });
});

describe("a rollout under a quota of 4 CPUs", () => {
  const workload = (replicas, image, strategy?) =>
    deployment({ containers: [{ image, resources: { requests: { cpu: "1" } } }] }, { replicas, strategy });
  const stopsOne = { rollingUpdate: { maxUnavailable: 1 } };
  test.each([
    ["more replicas that fit", workload(3, "web:1"), undefined],
    ["too many replicas", workload(4, "web:1"), /4 pods need "4".*allows "4" of requests.cpu, and others use "1"/],
    ["a new image, with room for the surge", workload(2, "web:2"), undefined],
    ["no room for the surge", workload(3, "web:2"), /3 pods and the extra one of a rolling update need "4"/],
    ["no room, but a pod may stop first", workload(3, "web:2", stopsOne), undefined],
  ])("%s", async (_, manifest, message) => {
    const hard = { "requests.cpu": "4" };
    const status = { hard, used: { "requests.cpu": "3" } };
    const state = listOf(object("v1", "ResourceQuota", "budget", { spec: { hard }, status }), workload(2, "web:1"));
    const workspace = workspaceWith({ "web.yaml": yaml(manifest), "s.json": state }, { state: ["s.json"] });
    const found = (await checkAll(workspace)).diagnostics.filter(({ code }) => code === "resource-quota");
    expect(found).toMatchObject(message ? [{ severity: "warning", message: expect.stringMatching(message) }] : []);
  });
});

describeWith(["helm4", "kustomize"], "deploy tools", () => {
  putOnPath("helm4");
  putOnPath("kustomize");

  test("a policy governs only its own cluster, and is shown on the patch that breaks it", async () => {
    const patch = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web", namespace: "shop" } };
    const overlay = (name) => ({
      [`apps/${name}/kustomization.yaml`]: yaml({ resources: ["../base"], patches: [{ path: "host.yaml" }] }),
      [`apps/${name}/host.yaml`]: yaml({ ...patch, spec: { template: { spec: { hostPID: true } } } }),
      [`clusters/${name}/apps.yaml`]: yaml(fluxKustomization("apps", `./apps/${name}`)),
    });
    const files = {
      "apps/base/kustomization.yaml": yaml({ resources: ["web.yaml"] }),
      "apps/base/web.yaml": yaml(deployment()),
      ...overlay("north"),
      ...overlay("south"),
      "clusters/north/policies.yaml": yaml(fluxKustomization("policies", "./policies")),
      "policies/ns.yaml": yaml(namespace("baseline")),
    };
    const expected = ["apps/north/host.yaml:9 warning pod-security spec.template.spec.hostPID"];
    expect(await faultsIn(files)).toEqual(expected);
    expect(await faultsIn(files, ["apps"])).toEqual(expected);
    expect(await faultsIn(files, ["policies"])).toEqual(["policies/ns.yaml:6 warning pod-security"]);
  });

  const helmRelease = (install?) => {
    const chart = { spec: { chart: "db", sourceRef: { kind: "HelmRepository", name: "charts" } } };
    const spec = { interval: "1h", targetNamespace: "shop", chart, install };
    return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", { spec }, "flux-system");
  };
  const application = (name, ...syncOptions) => ({
    source: { repoURL: "https://charts.example.com", chart: "db", targetRevision: "1.0.0" },
    destination: { name: "in-cluster", namespace: name },
    syncPolicy: { syncOptions },
  });
  const argo = (kind, spec) => ({
    "infra/db.yaml": yaml(object("argoproj.io/v1alpha1", kind, "db", { spec }, "argocd")),
  });
  const helmfile = (helmDefaults) => ({
    "infra/helmfile.yaml": yaml({
      helmDefaults,
      releases: [{ name: "db", namespace: "shop", chart: "oci://example.com/db" }],
    }),
  });
  const patch = JSON.stringify([{ op: "add", path: "/spec/install", value: { createNamespace: true } }]);
  const patched = {
    "infra/db.yaml": yaml(helmRelease()),
    "infra/kustomization.yaml": yaml({ resources: ["db.yaml"], patches: [{ patch, target: { kind: "HelmRelease" } }] }),
  };
  const template = { metadata: { name: "{{name}}" }, spec: application("{{name}}", "CreateNamespace=true") };
  const k3s = object(
    "helm.cattle.io/v1",
    "HelmChart",
    "db",
    { spec: { targetNamespace: "shop", createNamespace: true } },
    "default",
  );
  test.each([
    ["a HelmRelease that says so", { "infra/db.yaml": yaml(helmRelease({ createNamespace: true })) }, true],
    ["one that says no", { "infra/db.yaml": yaml(helmRelease({ createNamespace: false })) }, false],
    ["one that is patched", patched, true],
    ["an Application that says so", argo("Application", application("shop", "CreateNamespace=true")), true],
    ["one that says no", argo("Application", application("shop", "CreateNamespace=false")), false],
    [
      "an ApplicationSet that is not expanded",
      argo("ApplicationSet", { generators: [{ clusters: {} }], template }),
      true,
    ],
    ["a helmfile", helmfile({}), true],
    ["one that says no", helmfile({ createNamespace: false }), false],
    ["k3s's HelmChart", { "infra/db.yaml": yaml(k3s) }, true],
  ])("a missing namespace is created by %s", async (_, others, isCreated) => {
    const files = { ...others, "app/web.yaml": yaml(pod()), "s.json": listOf(namespace(undefined, "other")) };
    const expected = isCreated ? [] : ["app/web.yaml:5 error missing-namespace metadata.namespace"];
    expect(await faultsIn(files, ["app"], { state: ["s.json"] })).toEqual(expected);
  });

  test("the example's policies are shown on the values that break them", async () => {
    const run = await driftlens(["check", ".", "--format", "json"], join(ROOT, "examples/admission"));
    const faults = run.json().diagnostics.filter(({ severity }) => severity !== "info");
    expect(faults.map(({ file, range, code, related }) => [file, range.start.line + 1, code, related.file])).toEqual(
      ["policy-violation", "resource-quota", "pod-security"].map((code, i) => [
        "clusters/production/shop.yaml",
        [16, 17, 19][i],
        code,
        "clusters/production/policies.yaml",
      ]),
    );
  });

  test("the securityContext is added to the values that a chart copies", async () => {
    const template = yaml(deployment({ containers: [{ securityContext: "COPY" }] }));
    const files = {
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "chart/values.yaml": "securityContext: {}\n",
      "chart/templates/web.yaml": template.replace("COPY", "{{ toJson .Values.securityContext }}"),
      "prod.yaml": "securityContext:\n  runAsUser: 1000\n",
      "s.json": listOf(namespace("restricted")),
    };
    const [fix] = await fixesIn(files, "prod.yaml", { state: ["s.json"], release: "web" }, { waits: true });
    expectLawful(fix);
    expect(fix.text).toContain("  runAsNonRoot: true\n");
    expect(fix.after.diagnostics.filter(({ code }) => code === "pod-security")).toEqual([]);
  });
});

describeWith(["helm4"], "a chart whose release is not named", () => {
  putOnPath("helm4");
  test.each([
    ["baseline", undefined, ["info unchecked-policy"]],
    ["baseline", "web", ["info pod-security"]],
    [undefined, undefined, []],
  ])("under the deployed level %s, with --release %s, gives %j", async (level, release, expected) => {
    const files = {
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "chart/values.yaml": "{}\n",
      "chart/templates/pod.yaml": ON_HOST,
      "state.json": listOf(namespace(level)),
    };
    const workspace = workspaceWith(files, { state: ["state.json"], release }, { waits: true });
    const found = await findingsIn(workspace, ["chart/values.yaml"]);
    expect(found.map((line) => line.split(" ").slice(1, 3).join(" "))).toEqual(expected);
  });
});
