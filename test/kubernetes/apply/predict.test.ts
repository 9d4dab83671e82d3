import { describe, expect, test } from "vitest";
import { withoutBookkeeping } from "../../../server/src/diff/changes.ts";
import { fieldsOf } from "../../../server/src/kubernetes/apply/managed-fields.ts";
import { dryRunOf } from "../../../server/src/kubernetes/dry-run.ts";
import { Unknown } from "../../../server/src/model/value.ts";
import { diff, schemaOf } from "../../diff/predicted-diff.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const settings = (data, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "s", ...metadata },
  data,
});
const kiln = (spec) => ({ apiVersion: "pottery.test/v1", kind: "Kiln", metadata: { name: "k" }, spec });
const web = (containers, spec = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { ...spec, template: { spec: { containers } } },
});

/** `object` as deployed, with each `[manager, operation, what it wrote]` on record, oldest first. */
function deployed(object, ...writes) {
  const schema = schemaOf(object)?.root;
  const managedFields = writes.map(([manager, operation, { apiVersion: _v, kind: _k, ...part }], i) => {
    return { manager, operation, time: `2025-01-0${i + 1}T00:00:00Z`, fieldsV1: fieldsOf(part, schema) };
  });
  const { stored } = diff(object, undefined);
  return { ...stored, metadata: { ...stored.metadata, managedFields } };
}

function recorded(object, manifest = object) {
  const annotations = { ...object.metadata.annotations, [LAST_APPLIED]: JSON.stringify(manifest) };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

describe("nulls that an operator wrote back", () => {
  const flow = (step, written) => ({
    apiVersion: "flows.test/v1",
    kind: "Flow",
    metadata: { name: "f" },
    spec: {
      tasks: [{ name: "build", taskSpec: { ...written, steps: [{ name: step }] } }],
      podTemplate: written && { metadata: { creationTimestamp: null } },
    },
  });
  const manifest = (step) => JSON.parse(JSON.stringify(flow(step, undefined)));
  const live = recorded(flow("compile", { spec: null, metadata: {} }), manifest("compile"));
  test.for(["client", "server"])("are no change, and a rename beside them is one (%s)", (mode) => {
    expect(diff(manifest("compile"), live, { mode }).lines).toEqual([]);
    expect(diff(manifest("link"), live, { mode }).lines).toEqual(["replace spec.tasks[0].taskSpec.steps[0].name"]);
  });
});

describe("the applier", () => {
  const both = settings({ a: "1", b: "2" });
  test.for([
    ["kubectl", "Apply", "server"],
    ["helm", "Apply", "server"],
    ["helm", "Update", "client"],
    ["kustomize-controller", "Apply", "server"],
    ["argocd-controller", "Update", "client"],
    ["pulumi-kubernetes-1a2b3c4d", "Apply", "server"],
    ["our-pipeline", "Apply", "server"],
  ])("is read from the entry of %s (%s)", ([fieldManager, operation, mode]) => {
    const live = deployed(both, [fieldManager, operation, both], ["tagger", "Apply", { data: { c: "3" } }]);
    expect(diff(both, live)).toMatchObject({ mode, fieldManager, lines: [] });
  });
  test("is not a controller that applies a small part", () => {
    const live = deployed(both, ["kubectl-create", "Update", both], ["tagger", "Apply", { data: { b: "2" } }]);
    expect(diff(both, live)).toMatchObject({ mode: "client", canSeeRemovals: false });
  });
  test.for([
    ["kustomize-controller", { labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } }],
    ["helm", { labels: { "app.kubernetes.io/managed-by": "Helm" }, annotations: { "meta.helm.sh/release-name": "r" } }],
    ["argocd-controller", { annotations: { "argocd.argoproj.io/tracking-id": "app:/ConfigMap:default/s" } }],
  ])("%s keeps its own labels and annotations", ([manager, marks]) => {
    const marked = settings(both.data, marks);
    expect(diff(settings({ a: "1" }), deployed(marked, [manager, "Apply", marked])).lines).toEqual(["remove data.b"]);
  });
  test("Flux takes back what kubectl added, and kubectl does not", () => {
    const ours = settings({ a: "1" });
    const after = (manager) =>
      diff(ours, deployed(both, [manager, "Apply", ours], ["kubectl-edit", "Update", { data: { b: "2" } }]));
    expect(after("kustomize-controller").lines).toEqual(["remove data.b"]);
    expect(after("kubectl").lines).toEqual([]);
  });
  test("Helm 3 leaves drift in a custom resource", () => {
    const previous = kiln({ fuel: "wood", owner: "ann" });
    const live = deployed(kiln({ fuel: "oil", owner: "ann" }), ["helm", "Update", previous]);
    expect(diff(kiln({ fuel: "wood", owner: "bo" }), live, { previous }).lines).toEqual(["replace spec.owner"]);
  });
});

describe.for(["client", "server"])("without managedFields (%s)", (mode) => {
  const [live, manifest] = [settings({ a: "1", b: "2" }), settings({ a: "1" })];
  test("removals cannot be seen", () => {
    expect(diff(manifest, live, { mode })).toMatchObject({ canSeeRemovals: false, lines: [] });
  });
  test("the previous manifest shows them", () => {
    expect(diff(manifest, live, { mode, previous: live })).toMatchObject({
      canSeeRemovals: true,
      lines: ["remove data.b"],
    });
  });
});

describe("findings and consequences", () => {
  const app = (image) => [{ name: "app", image }];
  const live = deployed(
    web(app("app:fix"), { replicas: 5 }),
    ["kubectl", "Apply", web([{ name: "app" }])],
    ["autoscaler", "Update", { spec: { replicas: 5 } }],
    ["kubectl-edit", "Update", web(app("app:fix"))],
  );
  test("a conflict names the manager, unless the value is the same", () => {
    expect(diff(web(app("app:fix"), { replicas: 5 }), live).findings).toEqual([]);
    expect(diff(web(app("app:fix"), { replicas: 2 }), live).findings).toMatchObject([
      { code: "field-conflict", path: ["spec", "replicas"], message: expect.stringContaining('"autoscaler"') },
    ]);
  });
  test("a change says what it restarts and overwrites", () => {
    expect(diff(web(app("app:2")), live).changes).toMatchObject([
      {
        label: "spec.template.spec.containers[name=app].image",
        consequences: ["restarts pods", "overwrites a change made by kubectl-edit"],
      },
    ]);
  });
  test("a repeated env name is refused server-side only", () => {
    const manifest = web([{ name: "app", env: [{ name: "A" }, { name: "A" }] }]);
    expect(diff(manifest, undefined).findings).toEqual([]);
    expect(diff(manifest, undefined, { mode: "server" }).findings).toMatchObject([
      { code: "server-side-refusal", path: ["spec", "template", "spec", "containers", 0, "env", 1] },
    ]);
  });
});

test("a stored path leads back to the manifest's own item", () => {
  const live = web([
    { name: "proxy", image: "p" },
    { name: "app", image: "a" },
  ]);
  const { manifestPath } = diff(web([{ name: "app", image: "b" }]), live);
  const containers = ["spec", "template", "spec", "containers"];
  expect(manifestPath([...containers, 1, "image"])).toEqual([...containers, 0, "image"]);
  expect(manifestPath([...containers, 1, "ports", 0])).toEqual([...containers, 0]);
  expect(manifestPath([...containers, 0, "image"])).toEqual(containers);
});

describe("without a schema", () => {
  const applied = kiln({ shelves: [{ name: "top", load: 1 }], steps: [{ heat: 1 }] });
  const live = kiln({
    shelves: [
      { name: "theirs", side: "left" },
      { name: "top", side: "left", load: 1 },
    ],
    steps: [{ heat: 1, minutes: 10 }],
  });
  test("managedFields gives the list keys, and a default in an atomic list is no removal", () => {
    const state = deployed(
      live,
      ["kubectl", "Apply", applied],
      ["other", "Apply", kiln({ shelves: [{ name: "theirs" }] })],
    );
    const edited = kiln({ ...applied.spec, shelves: [{ name: "top" }] });
    expect(diff(edited, state, { schema: undefined })).toMatchObject({
      lines: ["remove spec.shelves[name=top,side=left].load"],
      canSeeRemovals: false,
    });
  });
  test("the last-applied annotation tells a removal from a default", () => {
    const state = recorded(kiln({ steps: [{ heat: 1, minutes: 10 }] }), kiln({ steps: [{ heat: 1 }] }));
    expect(diff(kiln({ steps: [{}] }), state, { schema: undefined })).toMatchObject({
      lines: ["remove spec.steps[0].heat"],
      canSeeRemovals: true,
    });
  });
});

test("bookkeeping is left out of the side-by-side view", () => {
  const live = {
    ...recorded(settings({ a: "1" }, { uid: "u", resourceVersion: "3", managedFields: [] })),
    status: { ok: true },
  };
  expect(withoutBookkeeping(live)).toEqual(settings({ a: "1" }));
});

describe("a field that only the deployed object has", () => {
  const app = (probe, spec) => {
    const { spec: base, ...head } = web([{ name: "a", image: "a", livenessProbe: probe }], spec);
    const labels = { a: "b" };
    return {
      ...head,
      spec: { ...base, selector: { matchLabels: labels }, template: { ...base.template, metadata: { labels } } },
    };
  };
  const http = app({ httpGet: { port: 80 } });
  const live = deployed(http, ["kubectl-create", "Update", http]);
  const said = (manifest, mode) =>
    dryRunOf({ manifest, deployed: live, schema: schemaOf(manifest), mode })
      .findings.filter(({ code }) => code === "forbidden-field")
      .map(({ message }) => String(message));

  test.for([{ type: "Recreate" }, { type: "Recreate", rollingUpdate: null }])(
    "is not to be removed from %j",
    (strategy) => {
      expect(said(app({ httpGet: { port: 80 } }, { strategy }), "server")).toEqual([
        expect.stringMatching(/^"rollingUpdate" is not allowed.* It is not written here.*"kubectl edit"/),
      ]);
    },
  );

  test("gets the finding in place of the written one, and a null removes it client-side", () => {
    expect(said(app({ tcpSocket: { port: 80 } }), "client")).toEqual([expect.stringContaining('Add "httpGet: null"')]);
    expect(said(app({ httpGet: null, tcpSocket: { port: 80 } }), "client")).toEqual([]);
  });
});

describe.for(["client", "server"])("without a record, a list item whose key is unknown (%s)", (mode) => {
  const variable = new Unknown("a variable", "${NAME}");
  const live = diff(
    web([
      { name: "a", image: "a", workingDir: "/" },
      { name: "b", image: "b" },
    ]),
    undefined,
  ).stored;

  test("is the deployed item that is left over", () => {
    const manifest = (image) =>
      web([
        { name: variable, image },
        { name: "b", image: "b" },
      ]);
    expect(diff(manifest("a"), live, { mode }).lines).toEqual([]);
    expect(diff(manifest("c"), live, { mode }).changes).toMatchObject([{ op: "replace", before: "a", after: "c" }]);
  });

  test("is new where none is left over", () => {
    const manifest = web(["a", "b", variable].map((name) => ({ name, image: name })));
    expect(diff(manifest, live, { mode }).changes).toMatchObject([{ op: "add" }]);
  });
});
