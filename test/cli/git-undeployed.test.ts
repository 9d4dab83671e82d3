import { dirname } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { applicationWith, REPO, sourceAt } from "../tools/argo/support.ts";
import { configMap, helmRelease, kustomization, yamlOf } from "../tools/flux/fixtures.ts";
import { chartYaml } from "../tools/helm/release.ts";
import { pathWith } from "../tools/kustomize/overlay.ts";
import { diff, git, repositoryWith } from "./repository.ts";

const CHART = {
  "web/Chart.yaml": chartYaml("web"),
  "web/values.yaml": "{}",
  "web/templates/a.yaml": 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "{{ .Release.Name }}-a"\n',
};
const PLAIN = { "web/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n" };
const OVERLAY = { ...PLAIN, "web/kustomization.yaml": "resources: [a.yaml]" };
const application = (source = {}) => yamlOf(applicationWith({ source: sourceAt("web", source) }));
const FLUX = yamlOf(kustomization({ path: "./web", prune: true, targetNamespace: "shop" }));

/** What a diff shows as `file` goes from one text to the other, and what it shows on the way back. */
async function thereAndBack(files, file, [one, other], paths = ["."]) {
  const folder = repositoryWith({ ...files, [file]: one });
  git(folder, "remote", "add", "origin", REPO);
  const shown = async (text) => {
    writeFiles(folder, { [file]: text });
    const run = await diff(folder, paths, { PATH: `${dirname(findProgram("helm4"))}:${pathWith("kustomize")}` });
    git(folder, "commit", "-qam", "Deploy");
    const changed = run.json().resources.filter(({ state }) => state && state !== "unchanged");
    const warnings = run.json().diagnostics.filter(({ code }) => code === "destructive-change");
    return [
      ...changed.map(({ state, kind, name }) => `${state} ${kind} ${name}`).sort(),
      ...warnings.map(({ code }) => code),
    ];
  };
  return [await shown(other), await shown(one)];
}

describeWith(["helm4", "kustomize"], "against git, what gains or loses its only declaration", () => {
  const layered = { ...CHART, "web/values-prod.yaml": "{}" };
  test.for([
    [
      "a HelmRelease's chart",
      CHART,
      "d.yaml",
      yamlOf(helmRelease({}, { chart: "./web" })),
      ["ConfigMap pier-a", "HelmRelease pier"],
      ["Release pier"],
    ],
    [
      "an Application's values",
      layered,
      "d.yaml",
      application({ helm: { valueFiles: ["values-prod.yaml"] } }),
      ["Application shop", "ConfigMap shop-a"],
      ["Release shop"],
    ],
    [
      "a helmfile's chart",
      CHART,
      "helmfile.yaml",
      "releases: [{ name: pier, chart: ./web }]",
      ["ConfigMap pier-a"],
      ["Release pier"],
    ],
    ["a Kustomization's overlay", OVERLAY, "d.yaml", FLUX, ["ConfigMap a", "Kustomization shop"], []],
    ["an Application's manifest", PLAIN, "d.yaml", application(), ["Application shop", "ConfigMap a"], []],
  ])("shows only what that deploys: %s", async ([, files, file, text, objects, releases]) => {
    expect(await thereAndBack(files, file, ["", text])).toEqual([
      [...objects, ...releases].map((each) => `new ${each}`),
      objects.map((each) => `removed ${each}`),
    ]);
  });

  test("stays as it is where the same objects are taken over, or are left in the cluster", async () => {
    const files = { "web/a.yaml": yamlOf(configMap("a", {}, { namespace: "shop" })) };
    expect(await thereAndBack(files, "d.yaml", ["", application()])).toEqual([
      ["new Application shop"],
      ["removed Application shop"],
    ]);
    expect(await thereAndBack(files, "d.yaml", ["", FLUX])).toEqual([
      ["new Kustomization shop"],
      ["removed ConfigMap a", "removed Kustomization shop"],
    ]);
  });

  test("takes all below it along, where a kustomization starts or stops listing it", async () => {
    const files = {
      "cluster/root.yaml": yamlOf(kustomization({ path: "./cluster", prune: true }, "root")),
      "cluster/shop.yaml": FLUX,
      "web/a.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: a }\n",
    };
    const lists = ["resources: [root.yaml]", "resources: [root.yaml, shop.yaml]"];
    expect(await thereAndBack(files, "cluster/kustomization.yaml", lists)).toEqual([
      ["new Kustomization shop", "new PersistentVolumeClaim a"],
      ["removed Kustomization shop", "removed PersistentVolumeClaim a", "destructive-change"],
    ]);
    expect(await thereAndBack(files, "cluster/kustomization.yaml", lists, ["web"])).toEqual([
      ["new PersistentVolumeClaim a"],
      ["removed PersistentVolumeClaim a", "destructive-change"],
    ]);
  });

  test("loses its data where an overlay stops listing it, whichever folder is compared", async () => {
    const files = {
      "d.yaml": FLUX,
      "web/db/kustomization.yaml": "resources: [a.yaml]",
      "web/db/a.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: a }\n",
      "web/b.yaml": yamlOf(configMap("b", {})),
    };
    const lists = ["resources: [b.yaml, db]", "resources: [b.yaml]"];
    const removedIn = async (path) => (await thereAndBack(files, "web/kustomization.yaml", lists, [path]))[0];
    expect(await removedIn("web/db")).toEqual(["removed PersistentVolumeClaim a", "destructive-change"]);
    expect(await removedIn("web/b.yaml")).toEqual([]);
  });

  test("is unknown where it could not be compared", async () => {
    const texts = ["", "releases: [{ name: pier, namespace: shop, chart: ./web }]"];
    expect((await thereAndBack(PLAIN, "helmfile.yaml", texts)).flat()).toEqual(Array(2).fill("unknown ConfigMap a"));
  });
});
