import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { folderWith } from "../support/cli.ts";
import { WIDGET_CRD, widget } from "../support/manifests.ts";
import { describeWith } from "../support/programs.ts";
import { eventually, startEditor } from "./client.ts";

/** An editor whose cursor goes to the start of some text, and whose places read `file: the line there`. */
async function browsing(files, setup, prepare) {
  const folder = folderWith(files);
  prepare?.(folder);
  const editor = await startEditor(folder, setup);
  const opened = new Set();
  const ask = (method, name, text = "") => {
    if (!opened.has(name)) editor.open(name);
    opened.add(name);
    expect(files[name]).toContain(text);
    const before = files[name].slice(0, files[name].indexOf(text)).split("\n");
    const position = { line: before.length - 1, character: before.at(-1).length };
    return editor.ask(method, name, { position, context: { includeDeclaration: false } });
  };
  const nameOf = (uri) => (uri.startsWith("file:") ? relative(folder, fileURLToPath(uri)) : uri);
  const place = ({ uri, range }) =>
    `${nameOf(uri)}: ${readFileSync(fileURLToPath(uri), "utf8").split("\n")[range.start.line].trim()}`;
  return {
    ask,
    hover: async (name, text) => (await ask("hover", name, text))?.contents.value,
    definition: async (name, text) => (await ask("definition", name, text)).map(place),
    references: async (name, text) => (await ask("references", name, text)).map(place),
    links: async (name) => (await ask("documentLink", name)).map(({ target }) => nameOf(target)),
  };
}

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  # a remark
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: proxy
          image: proxy:1
        - name: app
          image: app:1
          imagePullPolicy: Always
          env:
            - {name: DB_PASSWORD, value: hunter2}
            - name: MODE
              valueFrom: {configMapKeyRef: {name: settings, key: mode}}
`;
const SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: fast\n";
const CRD = `${WIDGET_CRD.replace("[size]", "[heat]")}
                heat:
                  type: string
                  description: "How hot. [Click](command:x)"
                  default: low
                  enum: [low, high]
                  x-kubernetes-validations: [{rule: self == oldSelf, message: It is set once}]
`;
const CHART = {
  "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
  "shop/values.yaml": "image:\n  # The release to run.\n  tag: stable\npassword: hunter1\n",
  "shop/values-prod.yaml": "image:\n  tag: v2\npassword: hunter2\n",
  "shop/templates/a.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  a: {{ .Values.image.tag }}
  b: {{ with .Values.image }}{{ .tag | quote }}{{ end }}
  c: {{ index .Values "password" }}
`,
};

test("a built-in field has its description, deployed value and managers, and keeps its secrets", async () => {
  const managedFields = `
  namespace: default
  managedFields:
    - {manager: scaler, operation: Update, fieldsV1: {"f:spec": {"f:replicas": {}}}}
    - manager: ci
      operation: Apply
      fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {"f:image": {}}}}}}}`;
  const state = WEB.replace("name: web", `name: web${managedFields}`).replace(": 2", ": 5").replace("ter2", "ter1");
  const { hover } = await browsing({ "web.yaml": WEB, "state.yaml": state }, { options: { state: ["state.yaml"] } });
  expect(await hover("web.yaml", "replicas")).toMatch(
    /- 5\n\+ 2.*\*\*replicas\*\*: `integer.*desired pods.*Deployed: `5`, managed by `scaler`$/s,
  );
  expect(await hover("web.yaml", "app:1")).toContain('Deployed: `"app:1"`, managed by `ci`');
  expect(await hover("web.yaml", "hunter2")).toContain("Deployed: (hidden)");
  expect(await hover("web.yaml", "hunter2")).not.toContain("hunter");
  expect(await hover("web.yaml", "name: proxy")).not.toContain("Default:");
  expect(await hover("web.yaml", "remark")).toBeUndefined();
});

test("a custom resource's field shows its rules and leads into its CRD", async () => {
  const { hover, definition } = await browsing({ "crd.yaml": CRD, "a.yaml": widget("a", "{heat: high}") });
  expect((await hover("a.yaml", "heat")).split(/\n+/)).toEqual([
    "**heat**: `string`, required",
    "How hot. \\[Click\\](command:x)",
    '- Default: `"low"`',
    '- Choices: `"low"` or `"high"`',
    "Rule: It is set once",
    "```cel",
    "self == oldSelf",
    "```",
  ]);
  expect(await definition("a.yaml", "heat")).toEqual(["crd.yaml: heat:"]);
});

test("a value names its layers, comment and readers, from a values file and from a template", async () => {
  const { hover, definition, references } = await browsing(CHART);
  expect((await hover("shop/values-prod.yaml", "tag")).split(/\n+/)).toEqual([
    "**image.tag**",
    "The release to run.",
    'Effective value: `"v2"`, from `shop/values-prod.yaml:2`',
    '- overrides `"stable"` from `shop/values.yaml:3`',
    "Read by `templates/a.yaml`",
  ]);
  expect(await hover("shop/values-prod.yaml", "password")).toMatch(/value: \(hidden\).*overrides \(hidden\)/s);
  expect(await definition("shop/values-prod.yaml", "tag")).toEqual(["shop/values.yaml: tag: stable"]);
  expect(await references("shop/values-prod.yaml", "tag")).toHaveLength(2);
  for (const text of ["tag }}", "tag |"]) {
    expect(await hover("shop/templates/a.yaml", text)).toContain('Default: `"stable"`');
    expect(await definition("shop/templates/a.yaml", text)).toEqual(["shop/values.yaml: tag: stable"]);
  }
  expect(await definition("shop/templates/a.yaml", "password")).toEqual(["shop/values.yaml: password: hunter1"]);
});

test("a value that feeds several releases is told for each, and their paths are links", async () => {
  const helmfile = `releases:
  - {name: eu, chart: ./shop, values: [shop/values-prod.yaml]}
  - {name: us, chart: ./shop, values: [shop/values-prod.yaml, {image: {tag: v3}}]}
`;
  const { hover, links } = await browsing({ ...CHART, "helmfile.yaml": helmfile });
  expect(await hover("shop/values-prod.yaml", "tag")).toMatch(
    / in .*eu.*`"v2"`.* in .*us.*`"v3"`, from `helmfile.yaml:3`/s,
  );
  expect(await hover("helmfile.yaml", "tag")).toContain('overrides `"v2"` from `shop/values-prod.yaml:2`');
  expect(new Set(await links("helmfile.yaml"))).toEqual(new Set(["shop/values-prod.yaml", "shop/Chart.yaml"]));
});

describeWith(["kustomize"], "inline values that are patched", () => {
  test("are explained in the base and in the patch", async () => {
    const release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop}\nspec:\n";
    const chart = "  chart: {spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}}\n";
    const files = {
      ...CHART,
      "base/kustomization.yaml": "resources: [release.yaml]\n",
      "base/release.yaml": `${release}${chart}  values:\n    password: a\n`,
      "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n",
      "prod/patch.yaml": `${release}  values:\n    image: {tag: v9}\n`,
    };
    const { hover } = await browsing(files, { path: dirname(findProgram("kustomize")) });
    await eventually(() => hover("prod/patch.yaml", "tag")).toContain('`"v9"`, from `prod/patch.yaml:6`');
    await eventually(() => hover("base/release.yaml", "password")).toContain("from `base/release.yaml:7`");
  });
});

test("a packed subchart is told of, but is no place to go to", async () => {
  const files = {
    ...CHART,
    "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies: [{name: shop, version: 1.0.0}]\n",
    "app/values.yaml": "shop:\n  image: {tag: v2}\n",
    "app/charts/.keep": "",
  };
  const { hover, definition, references } = await browsing(files, {}, (folder) => {
    execFileSync("tar", ["czf", "app/charts/shop-1.0.0.tgz", "shop"], { cwd: folder });
    rmSync(join(folder, "shop"), { recursive: true });
  });
  expect(await hover("app/values.yaml", "tag")).toMatch(/The release to run.*overrides `"stable"`/s);
  expect([await definition("app/values.yaml", "tag"), await references("app/values.yaml", "tag")]).toEqual([[], []]);
});

test("a patch leads to its base, a reference to what it names, and a kustomization to its files", async () => {
  const { definition, links } = await browsing({
    "base/kustomization.yaml": "resources: [web.yaml, settings.yaml]\n",
    "base/web.yaml": WEB,
    "base/settings.yaml": SETTINGS,
    "prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]\npatches: [{path: patch.yaml}]\n",
    "prod/patch.yaml": `${WEB.split("spec:")[0]}spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}\n`,
  });
  await expect
    .poll(() => definition("prod/patch.yaml", "image"), { timeout: 10_000 })
    .toEqual(["base/web.yaml: image: app:1"]);
  expect(await definition("base/web.yaml", "settings")).toEqual(["base/settings.yaml: apiVersion: v1"]);
  expect(await definition("base/web.yaml", "mode}")).toEqual(["base/settings.yaml: mode: fast"]);
  expect(await links("prod/kustomization.yaml")).toEqual(["base/kustomization.yaml", "prod/patch.yaml"]);
  expect(await definition("prod/kustomization.yaml", "../base")).toEqual([expect.stringMatching(/^base\/kustom/)]);
});

test("Flux paths, Argo CD values files and modelines are links", async () => {
  const roots = `# yaml-language-server: $schema=https://example.com/a.json
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: a}
spec: {path: ./apps}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: b}
spec: {source: {path: shop, helm: {valueFiles: [values-prod.yaml, missing.yaml]}}}
`;
  const { links } = await browsing({ ...CHART, "apps/a.yaml": SETTINGS, "roots.yaml": roots });
  expect(await links("roots.yaml")).toEqual([
    "apps",
    "shop/Chart.yaml",
    "shop/values-prod.yaml",
    "https://example.com/a.json",
  ]);
});

test("the outline nests where the editor can, is bounded, and leaves other tools' files alone", async () => {
  const big = SETTINGS + Array.from({ length: 6000 }, (_, i) => `  k${i}: v\n`).join("");
  const files = { ...CHART, "a.yaml": `${WEB}---\n${SETTINGS}`, "big.yaml": big, "ci.yaml": "jobs: {a: b}\n" };
  const capabilities = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } };
  const { ask, hover } = await browsing(files, { capabilities });
  const names = (symbols) => symbols.map(({ name }) => name);
  const outline = await ask("documentSymbol", "a.yaml");
  expect(names(outline)).toEqual(["Deployment web", "ConfigMap settings"]);
  expect(names(outline[1].children)).toEqual(["apiVersion", "kind", "metadata", "data"]);
  expect(names(await ask("documentSymbol", "shop/values.yaml"))).toEqual(["image", "password"]);
  expect([await ask("documentSymbol", "ci.yaml"), await hover("ci.yaml", "jobs")]).toEqual([[], undefined]);

  const flat = await (await browsing(files)).ask("documentSymbol", "big.yaml");
  expect(flat).toHaveLength(5000);
  expect(flat.at(-1).containerName).toBe("data");
});
