import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { describeWith, putOnPath } from "../../support/programs.ts";
import { checkAll, findingsIn, workspaceWith as workspaceFor } from "../../support/workspace.ts";
import { CHART, configMap, helmRelease, kustomization, workspaceWith, yamlOf } from "./fixtures.ts";

putOnPath("kustomize");

function record(name, manifest = "") {
  const chart = { metadata: { name: "pier", version: "1.0.0" }, values: { colour: "blue", size: "small" } };
  const release = {
    name,
    namespace: "shop",
    version: 1,
    info: { status: "deployed" },
    chart,
    config: {},
    manifest,
  };
  const labels = { owner: "helm", name, status: "deployed", version: "1" };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { name: `sh.helm.release.v1.${name}.v1`, namespace: "shop", labels },
    data: { release: btoa(gzipSync(JSON.stringify(release)).toString("base64")) },
  };
}

async function deploy(objects, files = {}, deployed = "pier") {
  const all = { ...CHART, ...files, "pier.yaml": yamlOf(...objects), "state.yaml": yamlOf(record(deployed)) };
  const { resources, diagnostics } = await checkAll(workspaceWith(all, { state: ["state.yaml"] }), ["pier.yaml"]);
  const release = resources.find(({ kind }) => kind === "Release");
  const changes = Object.fromEntries(release.comparison.changes.map(({ path, after }) => [path.join("."), after]));
  return { release, changes, rendered: resources.find(({ template }) => template), diagnostics };
}

async function problems(files, paths) {
  return (await findingsIn(workspaceWith({ ...CHART, ...files }), paths)).filter((line) => !line.includes(" info "));
}

const FROM = { kind: "ConfigMap", name: "values" };

test("valuesFrom goes under the inline values, and so does a targetPath at the top", async () => {
  const values = configMap("values", { "values.yaml": "colour: red\nsize: large\n", size: "huge" });
  const inline = { colour: "green" };
  expect((await deploy([helmRelease({ valuesFrom: [FROM], values: inline }), values])).changes).toEqual({
    colour: "green",
    size: "large",
  });
  const valuesFrom = [{ ...FROM, valuesKey: "size", targetPath: "size" }];
  expect((await deploy([helmRelease({ valuesFrom, values: { size: "tiny" } }), values])).changes).toEqual({
    size: "tiny",
  });
  expect((await deploy([helmRelease({ valuesFrom }), values])).changes).toEqual({ size: "huge" });
});

describeWith(["kustomize"], "the file of a Kustomization", () => {
  const patch = "- { op: add, path: /spec/wait, value: true }";
  const files = {
    ...CHART,
    "sync.yaml": yamlOf(kustomization({ path: "./teams", patches: [{ patch, target: { name: "shop" } }] }, "teams")),
    "teams/shop.yaml": yamlOf(kustomization()),
    "app/pier.yaml": yamlOf(helmRelease({ values: { color: "red" } })),
  };
  async function releases(options) {
    const workspace = workspaceFor(files, {}, options);
    const { sources } = await workspace.check([`${workspace.root}/sync.yaml`], { waits: true });
    return sources.targets.filter((each) => each.package);
  }

  test.each([
    ["check", { isForOneRun: true }],
    ["fix and status --wait, which follow changes", { waits: true }],
  ])("stands for all that is deployed below it in %s", async (_, options) => {
    expect(await releases(options)).toMatchObject([{ release: "pier" }]);
  });

  test("does not make an editor build all that", async () => {
    expect(await releases({})).toEqual([]);
  });
});

describeWith(["helm4"], "unknown values", () => {
  test("values that cannot be read are no change", async () => {
    const secret = { kind: "Secret", name: "elsewhere" };
    expect((await deploy([helmRelease({ valuesFrom: [secret] })])).release.comparison.state).toBe("unknown");
    const one = await deploy([helmRelease({ valuesFrom: [{ ...secret, targetPath: "size" }] })]);
    expect(one.release.comparison.state).toBe("unchanged");
  });
});

test("a finding lands on its line inside a ConfigMap", async () => {
  const values = configMap("values", { "values.yaml": "size: large\ncolur: red\n" });
  const files = { "values.yaml": yamlOf(values), "pier.yaml": yamlOf(helmRelease({ valuesFrom: [FROM] })) };
  expect(await problems(files)).toEqual(["values.yaml:9 warning unread-value colur"]);
});

test("valuesFiles replace the defaults, and a missing one is an error", async () => {
  const files = { "prod.yaml": "colour: red\n" };
  const listing = (...valuesFiles) => [helmRelease({}, { valuesFiles })];
  expect((await deploy(listing("chart/values.yaml", "prod.yaml"), files)).changes).toStrictEqual({ colour: "red" });
  expect((await deploy(listing("./prod.yaml"), files)).changes).toStrictEqual({ colour: "red", size: undefined });
  expect(await problems({ "pier.yaml": yamlOf(...listing("prod.yaml")) })).toEqual([
    "pier.yaml:14 error invalid-values",
  ]);
});

describeWith(["helm4"], "the release", () => {
  test("a release has Flux's name, and is found in the HelmRelease's namespace", async () => {
    const { release } = await deploy([helmRelease({ targetNamespace: "docks" })], {}, "docks-pier");
    expect(release).toMatchObject({ name: "docks-pier", comparison: { state: "unchanged" } });
    const long = await deploy([helmRelease({ releaseName: "a".repeat(54) })]);
    expect(long.release.name).toMatch(/^a{40}-[0-9a-f]{12}$/);
  });
});

test("without a namespace its state is unknown, not new", async () => {
  expect((await deploy([helmRelease({}, {}, { name: "other" })])).release.comparison.state).toBe("unknown");
});

test("a remote chart that is not fetched is said to be unchecked", async () => {
  const source = {
    apiVersion: "source.toolkit.fluxcd.io/v1",
    kind: "OCIRepository",
    metadata: { name: "quay", namespace: "shop" },
    spec: { url: "oci://charts.example/all/quay", ref: { tag: "1.0.0" } },
  };
  const release = { ...helmRelease(), spec: { chartRef: { kind: "OCIRepository", name: "quay" } } };
  const { diagnostics } = await checkAll(workspaceWith({ "pier.yaml": yamlOf(release, source) }));
  expect(diagnostics.find(({ code }) => code === "unchecked-source").message).toMatch(/quay.*driftlens fetch/);
});

describeWith(["helm4"], "rendering", () => {
  test.each([
    [{}, []],
    [{ colour: "red" }, ["data.colour", "data.size"]],
  ])("with the values %j, ignored drift is written as %j", async (values, paths) => {
    const settings = (size) => ({
      ...configMap("pier", { colour: "blue", size }),
      metadata: { name: "pier", namespace: "shop" },
    });
    const files = {
      ...CHART,
      "pier.yaml": yamlOf(helmRelease({ values, driftDetection: { ignore: [{ paths: ["/data/size"] }] } })),
      "state.yaml": yamlOf(record("pier", yamlOf(settings("small"))), settings("drifted")),
    };
    const { resources } = await checkAll(workspaceWith(files, { state: ["state.yaml"] }));
    const { changes } = resources.find(({ template }) => template).comparison;
    expect(changes.map(({ label }) => label)).toEqual(paths);
  });

  test("resources go to the target namespace", async () => {
    const moved = await deploy([helmRelease({ targetNamespace: "docks" })], {}, "docks-pier");
    expect(moved.rendered).toMatchObject({ namespace: "docks", comparison: { state: "new" } });
  });
});

describeWith(["kustomize"], "a generated ConfigMap", () => {
  test("has its findings in the values file, also when only that is checked", async () => {
    const files = {
      "sync.yaml": yamlOf(kustomization({ targetNamespace: "shop" })),
      "app/kustomization.yaml": yamlOf({
        resources: ["pier.yaml"],
        configMapGenerator: [
          { name: "values", files: ["values.yaml=prod.yaml"], options: { disableNameSuffixHash: true } },
        ],
      }),
      "app/pier.yaml": yamlOf(helmRelease({ valuesFrom: [FROM] })),
      "app/prod.yaml": "size: large\ncolur: red\n",
    };
    expect(await problems(files, ["app/prod.yaml"])).toEqual(["app/prod.yaml:2 warning unread-value colur"]);
  });
});
