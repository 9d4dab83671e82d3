import { expect, test } from "vitest";
import { describeWith, putOnPath } from "../../support/programs.ts";
import { checkAll, findingsIn } from "../../support/workspace.ts";
import { applied, configMap, kustomization, SOURCE, workspaceWith, yamlOf } from "./fixtures.ts";

putOnPath("kustomize");

const ASKED = ["app", "sync.yaml"];
const REGION = { postBuild: { substitute: { REGION: "north", PORT: "80" } } };
const FROM = (kind) => ({ postBuild: { substituteFrom: [{ kind, name: "vars" }] } });
const settings = (data, metadata) => configMap("settings", data, metadata);
const annotated = (name, value) => ({ annotations: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } });
const vars = (data) => configMap("vars", data, { namespace: "flux-system" });

function repository(spec, object, { beside = [], deployed } = {}) {
  const files = { "sync.yaml": yamlOf(kustomization(spec), ...beside), "app/app.yaml": yamlOf(object) };
  if (!deployed) return workspaceWith(files);
  return workspaceWith({ ...files, "state.yaml": yamlOf(...deployed) }, { state: ["state.yaml"] });
}

async function problems(...args) {
  return (await findingsIn(repository(...args), ASKED)).filter((line) => !line.includes(" info "));
}

async function states(...args) {
  const { resources } = await checkAll(repository(...args), ASKED);
  const deployed = resources.filter(({ target }) => target === "shop (sync.yaml)");
  return Object.fromEntries(deployed.map(({ name, comparison }) => [name, comparison.state]));
}

describeWith(["kustomize"], "a Flux Kustomization", () => {
  test.for([
    ["resources: [gone.yaml]\nnamespac: a\n", ["build-failure", "unknown-field"]],
    ["kind: Kustomization\n", []],
  ])("%j, which Flux reads leniently, gets %j", async ([text, codes]) => {
    const workspace = workspaceWith({ "sync.yaml": yamlOf(kustomization()), "app/kustomization.yaml": text });
    const { diagnostics } = await checkAll(workspace, ASKED);
    expect(diagnostics.filter(({ severity }) => severity !== "info").map(({ code }) => code)).toEqual(codes);
  });

  test("an empty kustomization is no error where a path with a variable may lead to it", async () => {
    const files = { "sync.yaml": yamlOf(kustomization({ path: "./app/${ENV}" })), "app/prod/kustomization.yaml": "" };
    expect((await findingsIn(workspaceWith(files), ASKED)).filter((line) => !line.includes(" info "))).toEqual([]);
  });

  test("a variable without a value is one error, with the near name", async () => {
    const { diagnostics } = await checkAll(repository(REGION, settings({ region: "${REGOIN}" })));
    expect(diagnostics.filter(({ severity }) => severity !== "info")).toMatchObject([
      {
        code: "unset-variable",
        message: expect.stringContaining("${REGION}"),
        location: { range: { start: { line: 6 } } },
      },
    ]);
  });

  test.each([
    ["a script's variable", REGION, { run: "cd ${HOME}\nls\n" }, ["app/app.yaml:8 warning unset-variable data.run"]],
    ["a number", REGION, { port: "${PORT}" }, ["app/app.yaml:7 error wrong-type data.port"]],
    ["a shell's array", REGION, { run: "echo ${a[0]}" }, ["app/app.yaml:7 error bad-substitution data.run"]],
    ["an escape and a default", REGION, { a: "$${HOME}", b: "${ZONE:=a}" }, []],
    ["no variables at all", {}, { a: "${HOME} ${a[0]}" }, []],
    ["variables from elsewhere", FROM("Secret"), { a: "${ANY}" }, []],
  ])("%s", async (_name, spec, data, expected) => {
    expect(await problems(spec, settings(data))).toEqual(expected);
  });

  test("an object may opt out of substitution", async () => {
    expect(await problems(REGION, settings({ a: "${a[0]}" }, annotated("substitute", "disabled")))).toEqual([]);
  });

  test("variables come from a ConfigMap in the repository", async () => {
    const around = { beside: [vars({ REGION: "north" })], deployed: [applied(settings({ a: "south" }))] };
    expect(await states(FROM("ConfigMap"), settings({ a: "${REGION}" }), around)).toEqual({ settings: "changed" });
    expect(await problems(FROM("ConfigMap"), settings({ a: "${ZONE}" }), around)).toHaveLength(1);
  });

  test("a Secret's value is compared and never shown, and ciphertext is no change", async () => {
    const around = (WORD) => ({
      beside: [{ ...vars({}), kind: "Secret", stringData: { WORD } }],
      deployed: [applied(settings({ a: "is-old" }))],
    });
    const object = settings({ a: "is-${WORD}" });
    const { resources } = await checkAll(repository(FROM("Secret"), object, around("swordfish")), ASKED);
    const { comparison } = resources.find(({ name }) => name === "settings");
    expect(comparison.changes).toMatchObject([{ masked: true }]);
    expect(JSON.stringify([comparison, comparison.sides()])).not.toContain("swordfish");
    expect(await states(FROM("Secret"), object, around("ENC[AES256_GCM,data:x]"))).toEqual({ settings: "unchanged" });
  });

  test("the spec gives objects their namespace, name and labels", async () => {
    const spec = { targetNamespace: "prod", namePrefix: "p-", commonMetadata: { labels: { team: "a" } } };
    const deployed = [applied(configMap("p-settings", { a: "b" }, { namespace: "prod", labels: { team: "a" } }))];
    expect(await states(spec, settings({ a: "b" }), { deployed })).toEqual({ "p-settings": "unchanged" });
    expect(await problems({ commonMetadata: { labels: { team: "a b" } } }, settings({}))).toEqual([
      "sync.yaml:15 error invalid-value metadata.labels.team",
    ]);
  });

  test("a label that is no string is a warning", async () => {
    expect(await problems({}, settings({}, { labels: { a: true } }))).toEqual([
      "app/app.yaml:7 warning wrong-type metadata.labels.a",
    ]);
  });

  test.each([
    ["the CLI", 'run: |\n  flux push artifact oci://a/b:1 \\\n    --path="./deploy"\n'],
    ["an action", "uses: controlplaneio-fluxcd/distribution/actions/push@main\nwith:\n  path: deploy\n"],
  ])("an OCI artifact that a workflow publishes with %s is followed", async (_way, step) => {
    const workspace = workspaceWith({
      ".github/workflows/push.yaml": step,
      "sync.yaml": yamlOf(kustomization({ ...REGION, sourceRef: { kind: "OCIRepository", name: "all" } })),
      "deploy/app/app.yaml": yamlOf(settings({ a: "${NONE}" })),
    });
    expect(await findingsIn(workspace)).toContain("deploy/app/app.yaml:7 error unset-variable data.a");
  });

  test("what Flux re-creates or leaves alone is not refused", async () => {
    const around = { deployed: [applied({ ...settings({ a: "old" }), immutable: true })] };
    const edited = (metadata) => ({ ...settings({ a: "new" }, metadata), immutable: true });
    expect(await problems({}, edited(), around)).toEqual([expect.stringContaining("error immutable-field")]);
    expect(await problems({ force: true }, edited(), around)).toEqual([]);
    expect(await problems({}, edited(annotated("force", "Enabled")), around)).toEqual([]);
    expect(await problems({}, edited(annotated("ssa", "IfNotPresent")), around)).toEqual([]);
    expect(await states({}, edited(annotated("reconcile", "disabled")), around)).toEqual({ settings: "unchanged" });
  });

  test("an ArtifactGenerator that keeps the layout is followed, and another source is unchecked", async () => {
    const generator = {
      apiVersion: "source.extensions.fluxcd.io/v1beta1",
      kind: "ArtifactGenerator",
      metadata: { name: "parts", namespace: "flux-system" },
      spec: {
        sources: [{ alias: "repo", ...SOURCE }],
        artifacts: [{ name: "app", copy: [{ from: "@repo/app/**", to: "@artifact/" }] }],
      },
    };
    const spec = (kind) => ({ ...REGION, path: "./", sourceRef: { kind, name: "app" } });
    const object = settings({ a: "${NONE}" });
    expect(await problems(spec("ExternalArtifact"), object, { beside: [generator] })).toHaveLength(1);
    expect(await findingsIn(repository(spec("Bucket"), object))).toContain("sync.yaml:8 info unchecked-source");
  });
});

describeWith(["kustomize"], "pruning", () => {
  const kept = settings({ a: "b" });
  const old = (name, metadata) => applied(configMap(name, {}, metadata));
  const deployed = [
    applied(kept),
    old("dropped"),
    old("spared", annotated("prune", "disabled")),
    old("owned", { ownerReferences: [{ apiVersion: "v1", kind: "Pod", name: "a", uid: "2" }] }),
    applied(configMap("anothers", {}), "other"),
  ];

  test("what bears the Kustomization's labels and is no longer built is removed", async () => {
    expect(await states({}, kept, { deployed })).toEqual({ settings: "unchanged", dropped: "removed" });
  });

  test("nothing is removed without prune, in another cluster, or once another target has it", async () => {
    expect(await states({ prune: false }, kept, { deployed })).toEqual({ settings: "unchanged" });
    expect(await states({ kubeConfig: { secretRef: { name: "far" } } }, kept, { deployed })).toEqual({
      settings: "unknown",
    });
    expect(await states({}, kept, { deployed, beside: [configMap("dropped", {})] })).toEqual({ settings: "unchanged" });
  });

  test("nothing is removed while the build fails or a name is not known", async () => {
    const vague = configMap("${NAME}", {});
    expect(Object.values(await states(FROM("Secret"), vague, { deployed }))).toEqual(["unknown"]);
    expect(Object.values(await states({ components: ["../none"] }, kept, { deployed }))).not.toContain("removed");
  });

  test("the deployed inventory decides where there is one", async () => {
    const entries = ["settings", "listed", "anothers", "gone"].map((name) => ({
      id: `shop_${name}__ConfigMap`,
      v: "v1",
    }));
    const root = { ...applied(kustomization(), "flux-system"), status: { inventory: { entries } } };
    expect(await states({}, kept, { deployed: [...deployed, old("listed"), root] })).toEqual({
      settings: "unchanged",
      listed: "removed",
    });
  });

  test("Argo CD prunes what its tracking id names, not what copied it", async () => {
    const tracked = (name, id, more = {}) =>
      configMap(name, {}, { annotations: { "argocd.argoproj.io/tracking-id": `shop:/ConfigMap:shop/${id}`, ...more } });
    const application = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: "shop", namespace: "argocd" },
      spec: {
        source: { repoURL: "https://git.example/shop.git", path: "app" },
        destination: { server: "https://kubernetes.default.svc", namespace: "shop" },
        syncPolicy: { automated: { prune: true } },
      },
    };
    const state = yamlOf(
      tracked("dropped", "dropped"),
      tracked("copy", "dropped"),
      tracked("spared", "spared", { "argocd.argoproj.io/sync-options": "Prune=false" }),
      configMap("helms", {}, { labels: { "app.kubernetes.io/instance": "shop" } }),
    );
    const files = { "sync.yaml": yamlOf(application), "app/app.yaml": yamlOf(kept), "state.yaml": state };
    const { resources } = await checkAll(workspaceWith(files, { state: ["state.yaml"] }), ASKED);
    expect(resources.filter(({ comparison }) => comparison.state === "removed")).toMatchObject([{ name: "dropped" }]);
  });
});
