import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { findProgram } from "../../../scripts/lab/programs.mjs";
import { folderWith } from "../../support/cli.ts";
import { applied, configMap, listOf } from "../../support/manifests.ts";
import { describeWith, putOnPath } from "../../support/programs.ts";
import { mapIn, placesIn, SHOP_CHART, statesIn } from "../shop-chart.ts";
import { applicationWith, reportOn, repositoryWith, sourceAt } from "./support.ts";

putOnPath("helm4");
putOnPath("kustomize");

const against = (files, spec, ...deployed) =>
  repositoryWith(
    { ...files, "app.json": applicationWith(spec), "state.json": listOf(...deployed) },
    { state: ["state.json"] },
  );
const argoCm = (data) => ({ "argocd/cm.json": mapIn("argocd", "argocd-cm", data) });
const inProd = async (workspace) => (await statesIn(workspace)).filter((line) => line.includes(" prod/"));
const WEB = { "web/a.yaml": configMap("a", { x: "new" }) };
const A = applied(mapIn("prod", "a", { x: "new" }));

describe("a source", () => {
  test.each([
    [sourceAt("gone"), "build-failure"],
    [sourceAt("gone", { targetRevision: "next" }), "unchecked-source"],
    [sourceAt("web", { helm: { releaseName: "a" } }), "build-failure"],
    [sourceAt("web", { directory: { recurse: true }, kustomize: { namePrefix: "a" } }), "build-failure"],
    [sourceAt("web", { directory: { novel: false } }), "unchecked-source"],
  ])("%j gets %s", async (source, code) => {
    expect(await placesIn(against(WEB, { source }, A), /error|unchecked-source/)).toEqual([`app.json:1 ${code}`]);
  });

  test.each([
    [{ source: sourceAt("web", { helm: {}, name: "web" }), revisionHistoryLimit: 1 }, "unchanged"],
    [{ source: sourceAt("web", { directory: { novel: 1 } }) }, "unknown"],
    [{ source: sourceAt("web"), novel: 1 }, "unknown"],
  ])("under %j is %s", async (spec, state) => {
    expect(await inProd(against(WEB, spec, A))).toEqual([`ConfigMap prod/a ${state}`]);
  });

  test("cannot go to both a name and a server", async () => {
    const spec = {
      source: sourceAt("web"),
      destination: { name: "a", server: "https://a.example", namespace: "prod" },
    };
    expect(await placesIn(against(WEB, spec, A))).toEqual(["app.json:1 build-failure"]);
  });

  test.each([
    ["/mirrors/shop/repo", ["ConfigMap prod/a unchanged"]],
    ["https://git.example/other.git", []],
  ])("in a clone of %s gives %j", async (url, states) => {
    const files = { ...WEB, ".git/config": `[remote "origin"]\nurl = ${url}\n` };
    expect(await inProd(against(files, { source: sourceAt("web") }, A))).toEqual(states);
  });

  test("takes any file with disableExtensionFilter, and a variable as it is written", async () => {
    const source = sourceAt("web", { directory: { disableExtensionFilter: true } });
    expect(await inProd(against({ "web/a": configMap("a", { x: "${X}" }) }, { source }, A))).toEqual([
      "ConfigMap prod/a changed data.x=${X}",
    ]);
  });
});

describe("pruning", () => {
  const tracked = (name, options = "") =>
    applied({
      ...mapIn("prod", name, {}),
      metadata: {
        name,
        namespace: "prod",
        annotations: {
          "argocd.argoproj.io/tracking-id": `shop:/ConfigMap:prod/${name}`,
          "argocd.argoproj.io/sync-options": options,
        },
      },
    });
  const removed = async (files, spec) => {
    const states = await inProd(against(files, spec, tracked("a"), tracked("b"), tracked("kept", "Prune=false")));
    return states.filter((line) => line.endsWith("removed")).map((line) => /\/(\w+)/.exec(line)[1]);
  };
  const automated = { prune: true };

  test.each([
    [{ automated }, ["b"]],
    [{ automated: { ...automated, enabled: false } }, []],
    [{ automated, syncOptions: ["Prune=false"] }, []],
  ])("under %j removes %j", async (syncPolicy, names) => {
    expect(await removed(WEB, { source: sourceAt("web"), syncPolicy })).toEqual(names);
  });

  test.each([
    [false, []],
    [true, ["a", "b"]],
  ])("of everything, with allowEmpty %s", async (allowEmpty, names) => {
    const spec = { source: sourceAt("web"), syncPolicy: { automated: { prune: true, allowEmpty } } };
    expect(await removed({ "web/notes.txt": "" }, spec)).toEqual(names);
  });

  test("leaves what another source has", async () => {
    const spec = { sources: [sourceAt("other"), sourceAt("web")], syncPolicy: { automated } };
    expect(await removed({ ...WEB, "other/c.yaml": configMap("c", {}) }, spec)).toEqual(["b"]);
  });
});

describe("argocd-cm", () => {
  const old = applied(mapIn("prod", "a", { x: "old" }));
  const pointer = "jsonPointers: [/data/x]";

  test.each([
    [{}, "changed data.x=new"],
    [{ "resource.customizations.ignoreDifferences.ConfigMap": pointer }, "unchanged"],
    [{ "resource.customizations.ignoreDifferences.all": pointer }, "unchanged"],
    [{ "resource.customizations.ignoreDifferences.apps_Deployment": pointer }, "changed data.x=new"],
    [{ "resource.customizations": `ConfigMap: { ignoreDifferences: "${pointer}" }` }, "unchanged"],
    [{ "resource.exclusions": "[{ kinds: [ConfigMap], clusters: ['*'] }]" }, "unchanged"],
    [{ "resource.inclusions": "[{ apiGroups: [apps] }]" }, "unchanged"],
  ])("with %j", async (data, state) => {
    expect(await inProd(against({ ...WEB, ...argoCm(data) }, { source: sourceAt("web") }, old))).toEqual([
      `ConfigMap prod/a ${state}`,
    ]);
  });

  test("is also read from the values of Argo CD's chart, and its tracking label is no change", async () => {
    const labelled = applied({
      ...mapIn("prod", "a", { x: "new" }),
      metadata: { name: "a", namespace: "prod", labels: { "my/app": "shop" } },
    });
    const values = { "argocd/values.yaml": "configs:\n  cm:\n    application.instanceLabelKey: my/app\n" };
    expect(await inProd(against({ ...WEB, ...values }, { source: sourceAt("web") }, labelled))).toEqual([
      "ConfigMap prod/a unchanged",
    ]);
  });
});

describeWith(["helm4"], "a chart's source", () => {
  const printed = async (expression, helm, files = {}) => {
    const template = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata: { x: {{ ${expression} | quote }} }\n`;
    const all = { ...SHOP_CHART, "charts/shop/templates/map.yaml": template, ...files };
    const [state] = await inProd(against(all, { source: sourceAt("charts/shop", { helm }) }, A));
    return state.replace("ConfigMap prod/a changed data.x=", "");
  };
  const colours = {
    "charts/shop/env/a.yaml": "colour: a\n",
    "charts/shop/env/b.yaml": "colour: b\n",
    "charts/shop/env/0/c.yaml": "colour: c\n",
  };
  const colour = (value) => ({ parameters: [{ name: "colour", value }] });

  test.each([
    [".Release.Namespace", { namespace: "seen" }, "seen"],
    [".Release.Name", { releaseName: "other" }, "other"],
    [".Capabilities.KubeVersion.Minor", { kubeVersion: "1.27.3" }, "27"],
    ['.Capabilities.APIVersions.Has "a.example/v1"', { apiVersions: ["a.example/v1"] }, "true"],
    ['lookup "v1" "ConfigMap" "prod" "a" | len', {}, "0"],
    [".Values.colour", colour("${ARGOCD_APP_PROJECT_NAME}-$OTHER-$$"), "team--$"],
    [".Values.colour", { valueFiles: ["env/b.yaml", "env/*.yaml"] }, "a"],
    [".Values.colour", { valueFiles: ["env/**/*.yaml"] }, "c"],
    [".Values.colour | trim", { fileParameters: [{ name: "colour", path: "env/a.yaml" }] }, "colour: a"],
  ])("%s under %j", async (expression, helm, expected) => {
    expect(await printed(expression, helm, colours)).toBe(expected);
  });

  test("is overridden by .argocd-source files, the Application's own last", async () => {
    const files = {
      "charts/shop/.argocd-source.yaml": { helm: colour("all") },
      "charts/shop/.argocd-source-shop.yaml": { path: "x", helm: colour("own") },
    };
    expect(await printed(".Values.colour", colour("written"), files)).toBe("own");
    const wrong = { ...SHOP_CHART, "charts/shop/.argocd-source.yaml": "helm:\n  valuesObject:\n    size: big\n" };
    expect(await placesIn(against(wrong, { source: sourceAt("charts/shop") }))).toEqual([
      "charts/shop/.argocd-source.yaml:3 values-schema",
    ]);
  });

  test.each([
    [false, ["ConfigMap prod/a unchanged"]],
    [true, []],
  ])("with skipCrds %s", async (skipCrds, expected) => {
    const files = { "c/Chart.yaml": SHOP_CHART["charts/shop/Chart.yaml"], "c/crds/a.yaml": WEB["web/a.yaml"] };
    const { resources } = await reportOn(against(files, { source: sourceAt("c", { helm: { skipCrds } }) }, A), [
      "app.json",
    ]);
    const maps = resources.filter(({ kind }) => kind === "ConfigMap");
    expect(maps.map(({ namespace, name, comparison }) => `ConfigMap ${namespace}/${name} ${comparison.state}`)).toEqual(
      expected,
    );
  });

  test.each([
    [["charts/shop", "web"], "web"],
    [["web", "charts/shop"], "red"],
  ])("of %j, the later gives an object that both have", async (paths, expected) => {
    const files = { ...SHOP_CHART, "web/a.yaml": configMap("shop", { size: "1", colour: "web" }) };
    const deployed = applied(mapIn("prod", "shop", { size: "1", colour: "old" }));
    const states = await inProd(against(files, { sources: paths.map((path) => sourceAt(path)) }, deployed));
    expect(states).toEqual([`ConfigMap prod/shop changed data.colour=${expected}`]);
  });
});

describeWith(["kustomize"], "Kustomize options", () => {
  const pod = { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "web", image: "web" }] } };
  const FILES = {
    "web/kustomization.yaml": `resources: [web.json]
commonAnnotations: { owner: a }
labels: [{ pairs: { tier: a } }]
images: [{ name: web, newName: reg/web, newTag: "1" }]
replicas: [{ name: web, count: 2 }]
`,
    "web/web.json": JSON.stringify({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web" },
      spec: { selector: { matchLabels: { app: "web" } }, template: pod },
    }),
    "web/extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnameSuffix: -x\n",
  };

  function byKustomize(edit) {
    const cwd = `${folderWith(FILES)}/web`;
    const run = (...args) => execFileSync(findProgram("kustomize"), args, { cwd, encoding: "utf8", stdio: "pipe" });
    try {
      run("edit", ...edit.split(" "));
    } catch {
      return "refused";
    }
    return parseAllDocuments(run("build")).map((document) => document.toJSON());
  }

  const without = { commonLabels: { tier: "b" }, labelWithoutSelector: true };
  test.each([
    [{ images: ["web=*:2"] }, "set image web=*:2"],
    [{ images: ["web:$ARGOCD_APP_NAME"] }, "set image web:shop"],
    [{ images: ["web"] }, "set image web"],
    [{ replicas: [{ name: "web", count: "5" }] }, "set replicas web=5"],
    [{ commonLabels: { tier: "$ARGOCD_APP_NAMESPACE" } }, "add label tier:prod"],
    [without, "add label tier:b --without-selector"],
    [{ ...without, forceCommonLabels: true }, "add label tier:b --without-selector --force"],
    [{ ...without, labelIncludeTemplates: true }, "add label tier:b --without-selector --include-templates"],
    [{ commonAnnotations: { owner: "b" } }, "add annotation owner:b"],
    [{ commonAnnotations: { owner: "$X" }, forceCommonAnnotations: true }, "add annotation owner:$X --force"],
    [{ commonAnnotations: { by: "$ARGOCD_APP_NAME" }, commonAnnotationsEnvsubst: true }, "add annotation by:shop"],
    [{ components: ["extra", "gone"], ignoreMissingComponents: true }, "add component extra"],
    [{ namespace: "other" }, "set namespace other"],
  ])("%j are kustomize edit %s", async (kustomize, edit) => {
    const workspace = repositoryWith({
      ...FILES,
      "app.json": applicationWith({ source: sourceAt("web", { kustomize }) }),
    });
    const { diagnostics, sources } = await reportOn(workspace, ["app.json"]);
    const objects = sources.targets.find(({ folder }) => folder)?.resources.map(({ object }) => object);
    expect(diagnostics.some(({ code }) => code === "build-failure") ? "refused" : objects).toEqual(byKustomize(edit));
  });

  test.each([
    [{}, ["web/kustomization.yaml:1 build-failure"]],
    [{ "kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone" }, []],
  ])("of argocd-cm %j decide whether a file may be outside the folder", async (data, expected) => {
    const files = {
      ...argoCm(data),
      "web/kustomization.yaml": "resources: [../a.yaml]\n",
      "a.yaml": WEB["web/a.yaml"],
    };
    expect(await placesIn(against(files, { source: sourceAt("web") }))).toEqual(expected);
  });

  test.each([
    ["b.yaml", "../out/a.yaml", "b.yaml", true],
    ["in", "../out", "in/a.yaml", true],
    ["in", "../out", "in", false],
    ["b.yaml", "a.yaml", "b.yaml", false],
  ])("restrict loading once the link %s to %s is followed, for %s", async (link, to, entry, isRefused) => {
    const files = {
      ...argoCm({}),
      ...WEB,
      "web/kustomization.yaml": `resources: [${entry}]\n`,
      "out/a.yaml": WEB["web/a.yaml"],
      "out/kustomization.yaml": "resources: [a.yaml]\n",
    };
    const workspace = against(files, { source: sourceAt("web") });
    symlinkSync(to, join(workspace.root, "web", link));
    const { status } = spawnSync(findProgram("kustomize"), ["build", "web"], { cwd: workspace.root });
    const places = await placesIn(workspace, /build-failure/);
    expect([status !== 0, places]).toEqual([isRefused, isRefused ? ["web/kustomization.yaml:1 build-failure"] : []]);
  });

  test.each([
    [{}, ["web/kustomization.yaml:1 build-failure"]],
    [{ "kustomize.buildOptions": "--enable-helm" }, []],
  ])("of argocd-cm %j decide whether Helm may run", async (data, expected) => {
    const files = {
      ...argoCm(data),
      "web/kustomization.yaml": "helmCharts: [{ name: a, repo: https://charts.example }]\n",
    };
    expect(await placesIn(against(files, { source: sourceAt("web") }))).toEqual(expected);
  });

  test("may differ in each of many overlays", async () => {
    const prefixes = ["a", "b", "c", "d", "e", "f"];
    const overlays = prefixes.map((namePrefix) => {
      const patch = JSON.stringify([{ op: "add", path: "/spec/source/kustomize", value: { namePrefix } }]);
      return [
        `${namePrefix}/kustomization.yaml`,
        { resources: ["../base"], patches: [{ target: { kind: "Application" }, patch }] },
      ];
    });
    const base = {
      "base/kustomization.yaml": "resources: [app.json]\n",
      "base/app.json": applicationWith({ source: sourceAt("web") }),
    };
    const { resources } = await reportOn(repositoryWith({ ...FILES, ...base, ...Object.fromEntries(overlays) }), [
      "web/web.json",
    ]);
    expect(resources.map(({ name }) => name).sort()).toEqual(prefixes.map((prefix) => `${prefix}web`));
  });

  test("leave only the field with the revision unknown", async () => {
    const kustomize = { images: ["web:$ARGOCD_APP_REVISION"] };
    const workspace = repositoryWith({
      ...FILES,
      "app.json": applicationWith({ source: sourceAt("web", { kustomize }) }),
    });
    const [{ object }] = (await reportOn(workspace, ["app.json"])).sources.targets.find(
      ({ folder }) => folder,
    ).resources;
    expect(JSON.parse(JSON.stringify(object.spec))).toMatchObject({
      replicas: 2,
      template: { spec: { containers: [{ image: "(unknown)" }] } },
    });
  });
});
