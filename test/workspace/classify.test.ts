import { expect, test } from "vitest";
import { configMap, WIDGET_CRD, widget } from "../support/manifests.ts";
import { findingsIn, workspaceWith } from "../support/workspace.ts";

const CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n";
const SCHEMA = JSON.stringify({ required: ["host"], properties: { replicas: { type: "integer" } } });

test.for(
  Object.entries({
    "a workflow": { ".github/ci.yaml": "on: push\njobs:\n  a: {if: ${{ x }}\n" },
    "a broken file that is not ours": { "notes.yaml": "a: b: c\n" },
    "JSON with comments": { "tsconfig.json": '{\n  // why\n  "strict": true,\n}\n' },
    "a comment": { "a.yaml": "# nothing yet\n" },
    "a kubeconfig": { "a.yaml": "apiVersion: v1\nkind: Config\nclusters: []\n" },
    "a kustomization": {
      "kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n",
    },
    "a chart's template": { "Chart.yaml": CHART, "templates/a.yaml": widget("a", "{{ toYaml .Values }}") },
    "a template outside a chart": { "a.yaml": `{{- if .on }}\n${configMap("a", {})}{{- end }}\n` },
    "Flux's variables": { "a.yaml": widget("a-${STAGE}", "\n  size: ${SIZE:=2}") },
    ciphertext: { "a.yaml": `${widget("a", "\n  size: ENC[AES256_GCM,data:YQ==,type:int]")}sops: {mac: x}\n` },
    "a patch": { "kustomization.yaml": "patches: [{path: sub/p.yaml}]\n", "sub/p.yaml": widget("a", "{colour: red}") },
    "a generator's file": {
      "kustomization.yaml": "configMapGenerator: [{name: a, files: [key=a.yaml]}]\n",
      "a.yaml": widget("a", "{size: big}"),
    },
  }),
)("%s gets silence", async ([, files]) => {
  const findings = await findingsIn(workspaceWith({ ...files, "crds/crd.yaml": WIDGET_CRD }));
  // Whether these are said depends on the programs that are installed.
  expect(findings.filter((finding) => !/ info (not-rendered|unchecked-source)/.test(finding))).toEqual([]);
});

test.for(
  Object.entries({
    "a broken document, and its neighbour": [
      { "a.yaml": `${widget("a", "a: b")}---\n${widget("b", "{size: big}")}` },
      ["a.yaml:5 error syntax-error", "a.yaml:11 error wrong-type spec.size"],
    ],
    "a List's items": [
      {
        "a.yaml":
          "apiVersion: v1\nkind: List\nitems:\n- apiVersion: example.com/v1\n  kind: Widget\n  metadata: {name: a}\n  spec: {size: big}\n",
      },
      ["a.yaml:7 error wrong-type spec.size"],
    ],
    "a missing kind": [
      { "a.yaml": "apiVersion: apps/v1\nmetadata: {name: a}\n" },
      ["a.yaml:1 error missing-field kind"],
    ],
    "a misspelt apiVersion": [
      { "a.yaml": "kind: Service\napiversion: v1\nmetadata: {name: a}\n" },
      ["a.yaml:2 error unknown-field apiversion"],
    ],
    "a patch's unknown field": [
      { "kustomization.yaml": "patchesStrategicMerge: [p.yaml]\n", "p.yaml": widget("a", "{color: red}") },
      ["p.yaml:5 error unknown-field spec.color"],
    ],
    "a manifest with braces in a string": [
      { "a.yaml": widget("a", '{size: big, colour: "{{ $labels.x }}"}') },
      ["a.yaml:5 error wrong-type spec.size"],
    ],
    "values beside their chart": [
      {
        "Chart.yaml": CHART,
        "values.schema.json": SCHEMA,
        "values.yaml": "host: a\n",
        "values-prod.yaml": "\nreplicas: two\n",
        "templates/a.txt": "{{ toYaml .Values }}",
      },
      ["values-prod.yaml:2 error values-schema replicas"],
    ],
    "a value that the chart leaves to its users": [
      {
        "Chart.yaml": CHART,
        "values.schema.json": SCHEMA,
        "values.yaml": "replicas: 1\n",
        "templates/a.txt": "{{ toYaml .Values }}",
      },
      ["values.yaml:1 info values-schema host"],
    ],
    "a dependency that is not downloaded": [
      { "Chart.yaml": `${CHART}dependencies:\n  - {name: db, version: 1.0.0}\n`, "values.yaml": "db: {size: 1}\n" },
      ["Chart.yaml:5 info invalid-chart"],
    ],
  }),
)("%s", async ([, [files, expected]]) => {
  expect(await findingsIn(workspaceWith({ ...files, "crds/crd.yaml": WIDGET_CRD }))).toEqual(expected);
});

test("deployed state that is opened gets silence", async () => {
  const workspace = workspaceWith({ "state.yaml": configMap("a", { size: 1 }) }, { state: ["state.yaml"] });
  expect(await findingsIn(workspace, ["state.yaml"])).toEqual([]);
});

test("an empty kustomization is an error only where a build includes it", async () => {
  const empty = { "base/kustomization.yaml": "resources:\n#  - a.yaml\n" };
  const included = { ...empty, "prod/kustomization.yaml": "resources: [../base]\n" };
  expect(await findingsIn(workspaceWith(empty))).toEqual(["base/kustomization.yaml:1 warning build-failure"]);
  expect(await findingsIn(workspaceWith(included))).toEqual(["base/kustomization.yaml:1 error build-failure"]);
});
