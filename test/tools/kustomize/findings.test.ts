import { expect, test } from "vitest";
import { folderWith } from "../../support/cli.ts";
import { describeWith } from "../../support/programs.ts";
import { BASE, check, overlay, placesIn } from "./overlay.ts";

const HEAD = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";
const CONTAINER = `${HEAD}spec:\n  template:\n    spec:\n      containers:\n        - name: web\n`;
const patched = (text) => overlay("namePrefix: p-\npatches:\n  - path: patch.yaml", { "prod/patch.yaml": text });
const inline = (text, target = "{ kind: Deployment, name: web }") =>
  overlay(`patches:\n  - target: ${target}\n    patch: |\n${text.replace(/^/gm, "      ")}`);
const generated = (entry, files) => overlay(`configMapGenerator:\n  - name: more\n${entry}`, files);
const REPLICAS = "- op: add\n  path: /spec/replicas\n  value: 2";

/** A line that ends in `#! CODE` has that finding, and no other line has any. */
const CASES = {
  "a patch that leaves out what its base supplies": patched(`${CONTAINER}          args: [a]\n`),
  "an unknown field in a patch": patched(`${CONTAINER}          resources:\n            limit: {} #! unknown-field\n`),
  "a value that a patch replaces": patched(`${CONTAINER}          image: 3 #! wrong-type\n`),
  "an incomplete item that a patch adds": patched(
    `${CONTAINER}          ports:\n            - containerPort: 80\n        - name: extra #! missing-field\n`,
  ),
  "a base's item that a patch moves": {
    ...patched(`${CONTAINER}          args: [a]\n`),
    "base/web.yaml": BASE["base/web.yaml"].replace("proxy:1", "proxy:1\n          tty: 3 #! wrong-type"),
  },
  "an inline patch": inline(`${HEAD}spec:\n  replicas: two #! wrong-type`),
  "an operation's value": inline("- op: add\n  path: /spec/replicas\n  value: two #! wrong-type"),
  "an operation's path": inline("- op: add\n  path: /spec/replcas #! unknown-field\n  value: 2"),
  "an appended item": inline(
    "- op: add\n  path: /spec/template/spec/containers/-\n  value:\n    name: x\n    image: x\n    tty: 3 #! wrong-type",
  ),
  "a removal of what is required": inline(
    "- op: remove\n  path: /spec/template/spec/containers/0/image #! missing-field",
  ),
  "an operation that does not apply": inline("- op: remove\n  path: /spec/nothing #! build-failure"),
  replicas: overlay("replicas:\n  - name: web\n    count: -1 #! invalid-value"),
  labels: overlay("labels:\n  - pairs:\n      team: a b #! invalid-value"),
  namespace: overlay("namespace: Prod_1 #! invalid-value"),
  "a literal": generated("    literals:\n      - A=1\n      - a b=2 #! invalid-value"),
  "a literal without a value": generated("    literals:\n      - A #! build-failure"),
  "an env file": generated("    envs: [a.env]", { "prod/a.env": "A=1\nb/c=2 #! invalid-value\n" }),
  "fields in another case": overlay(
    "configmapGenerator:\n  - name: more\n    Envs: [a.env]\nNamespace: P_1 #! invalid-value",
    {
      "prod/a.env": "A=1\n",
    },
  ),
  "a path out of the repository, in a field in another case": overlay("Bases: [../../elsewhere] #! unchecked-source"),
  "a field in two cases": overlay("Resources: [] #! unchecked-source"),
  "two kustomization files": overlay("", {
    "base/kustomization.yml": "resources: [web.yaml] #! build-failure\n",
  }),
  "a replacement": overlay(`replacements:
  - source: { kind: Deployment, fieldPath: metadata.name }
    targets:
      - select: { kind: Deployment }
        options: { create: true }
        fieldPaths:
          - spec.template.spec.containers.[name=web].imagePullPolicy #! invalid-value`),
  "a component": overlay("components: [../part]", {
    "part/kustomization.yaml":
      "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n  - path: p.yaml\n",
    "part/p.yaml": `${HEAD}spec:\n  paused: 1 #! wrong-type\n`,
  }),
  "a missing file": overlay("  - nothing.yaml #! build-failure"),
  "a kustomization that sets nothing": {
    "kustomization.yaml": 'kind: Kustomization #! build-failure\nresources:\nnamespace: ""\n',
  },
  "a kustomization that is meant to be empty": { ...BASE, "none/kustomization.yaml": "resources: []\n" },
  "a kustomization that is a list": { "kustomization.yaml": "- a.yaml #! build-failure\n" },
  "a cycle": overlay("  - ../prod #! build-failure"),
  "a syntax error in a patch": patched(`${HEAD}spec: a: b #! syntax-error\n`),
  "an unknown field of the kustomization": overlay("namPrefix: a #! unknown-field"),
  "a tag that is a number": overlay("images:\n  - name: web\n    newTag: 1.5 #! wrong-type"),
  "a patch for an object that is not there": patched(HEAD.replace("web", "wbe #! build-failure")),
  "an object twice": overlay("  - twin.yaml", {
    "prod/twin.yaml": BASE["base/web.yaml"].replace("name: web", "name: web #! build-failure"),
  }),
  "a merge into nothing": overlay("configMapGenerator:\n  - name: evn #! build-failure\n    behavior: merge"),
  "a misspelt target": inline(REPLICAS, "{ kind: Deployment, name: wbe } #! unmatched-patch"),
  "a misspelt kind": inline(REPLICAS, "{ kind: Deploymnet } #! unmatched-patch"),
  "a broad target": inline(REPLICAS, "{ kind: StatefulSet }"),
  "a target by pattern": inline(REPLICAS, '{ name: "(web|api)" }'),
  "a file that git ignores": overlay("  - all.yaml #! unchecked-source", { ".git/HEAD": "", ".gitignore": "all.yaml" }),
  "a path out of the repository": overlay("  - ../../elsewhere.yaml #! unchecked-source"),
  "a plugin": overlay("generators:\n  - g.yaml #! unchecked-source", {
    "prod/g.yaml": "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: { name: g }\n",
  }),
  "a built-in plugin's file": overlay("transformers: [t.yaml]", {
    "prod/t.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: t }\npath: p.yaml\n",
    "prod/p.yaml": `${HEAD}spec: { replicas: 2 }\n`,
  }),
  "local config": overlay("  - l.yaml", {
    "prod/l.yaml":
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: l\n  annotations: { config.kubernetes.io/local-config: "true" }\nodd: 1\n',
  }),
};

describeWith(["kustomize"], "findings of a build", () => {
  test.each(Object.entries(CASES))("%s", async (_, files) => {
    const expected = Object.entries(files).flatMap(([file, text]) =>
      text.split("\n").flatMap((line, i) => (line.includes("#! ") ? [`${file}:${i + 1} ${line.split("#! ")[1]}`] : [])),
    );
    expect(placesIn(await check(folderWith(files)))).toEqual(expected);
  });
});
