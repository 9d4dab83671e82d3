import { expect, test } from "vitest";
import { writeFiles } from "../../support/cli.ts";
import { describeWith, putOnPath } from "../../support/programs.ts";
import { checkAll, findingsIn } from "../../support/workspace.ts";
import { configMap, gitRepository, installed, kustomization, workspaceWith, yamlOf } from "./fixtures.ts";

putOnPath("kustomize");

const SETTINGS = { "app/settings.yaml": yamlOf(configMap("settings", { a: "b" })) };
const sync = (spec, ...beside) => ({ "sync.yaml": yamlOf(kustomization(spec), ...beside) });
const lines = async (workspace, paths) =>
  (await findingsIn(workspace, paths)).filter((line) => !line.includes(" info "));
const problems = (files, paths) => lines(workspaceWith(files), paths);

/** The objects that targets other than lone files would create. */
async function deployed(files) {
  const all = { ...files, "state.yaml": yamlOf(configMap("other", {})) };
  const workspace = workspaceWith(all, { state: ["state.yaml"] });
  const { resources } = await checkAll(
    workspace,
    Object.keys(files).filter((name) => name.endsWith(".yaml")),
  );
  return resources.filter(({ target }) => target.includes(" "));
}
const namesOf = async (files) => (await deployed(files)).map(({ name }) => name).sort();

describeWith(["kustomize"], "the artifact of a GitRepository", () => {
  const MORE = { ...SETTINGS, "app/tests/more.yaml": yamlOf(configMap("more", {})) };

  test.each([
    ["no pattern", {}, {}, ["more", "settings"]],
    [".sourceignore", { ".sourceignore": "tests/\r\n" }, {}, ["settings"]],
    ["one in a folder", { "app/.sourceignore": "/settings.yaml\n" }, {}, ["more"]],
    ["ignore, which comes last", { ".sourceignore": "/*\n" }, { ignore: "!/app/tests\n" }, ["more"]],
    ["sparseCheckout", {}, { sparseCheckout: ["app/tests"] }, ["more"]],
  ])("%s", async (_name, files, source, expected) => {
    expect(await namesOf({ ...MORE, ...files, ...sync({}, gitRepository(source)) })).toEqual(expected);
  });

  test.each([
    ["a byte order mark", "\ufefftests/\n", true],
    ["lone CRs", "# Fixtures\rtests/\r", true],
    ["UTF-16", Buffer.from("\ufefftests/\r\n", "utf16le"), true],
    ["a byte order mark before a comment", "\ufeff# Fixtures\ntests/\n", false],
    ["a CR at its end", "tests/\r", false],
  ])("a .sourceignore with %s is read as Flux reads it", async (_name, text, isMisread) => {
    const files = { ...SETTINGS, "app/tests/a.yaml": "a: b\n", ".sourceignore": text, ...sync({}, gitRepository()) };
    const misread = [".sourceignore:1 warning syntax-error", "app/tests/a.yaml:1 error build-failure"];
    expect(await problems(files)).toEqual(isMisread ? misread : []);
  });

  test("any pattern switches the default exclusions off, and an edit to one is seen", async () => {
    const files = {
      ...SETTINGS,
      "app/.sops.yaml": "creation_rules: []\n",
      "docs/a.yaml": "",
      "docs/.sourceignore": "",
    };
    const workspace = workspaceWith({ ...files, ...sync({}, gitRepository()) });
    expect(await lines(workspace)).toEqual([]);
    writeFiles(workspace.root, { "docs/.sourceignore": "*.md\n" });
    workspace.noticeDiskChange(`${workspace.root}/docs/.sourceignore`);
    expect(await lines(workspace)).toEqual(["app/.sops.yaml:1 error build-failure"]);
  });

  test("a file that is listed and left out is an error on its entry", async () => {
    const files = {
      ...SETTINGS,
      "app/kustomization.yaml": "resources:\n  - settings.yaml\n",
      ".sourceignore": "settings.yaml",
    };
    expect(await problems({ ...files, ...sync({}, gitRepository()) })).toEqual([
      "app/kustomization.yaml:2 error build-failure",
    ]);
  });

  test("foreign YAML is no error while the GitRepository, which may ignore it, is in no file", async () => {
    expect(await problems({ ...SETTINGS, "app/notes.yaml": "a: b\n", ...sync() })).toEqual([]);
  });

  test("a field that is not followed makes the resources unknown, and is named", async () => {
    const files = {
      ...SETTINGS,
      ...sync({ buildMetadata: ["originAnnotations"] }, gitRepository({ include: [{ repository: { name: "more" } }] })),
    };
    const [{ comparison }] = await deployed(files);
    expect(comparison.state).toBe("unknown");
    const { diagnostics } = await checkAll(workspaceWith(files));
    const notices = diagnostics
      .filter(({ code }) => code === "unchecked-source")
      .map(({ message }) => /spec\.\w+/.exec(message)[0]);
    expect(notices).toEqual(["spec.buildMetadata", "spec.include"]);
  });
});

describeWith(["kustomize"], "kustomize-controller", () => {
  test("a namespaced object needs a namespace", async () => {
    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "reader" } };
    const files = {
      "app/all.yaml": yamlOf({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" } }, role),
    };
    expect(await problems({ ...files, ...sync() })).toEqual(["app/all.yaml:3 error missing-field metadata.namespace"]);
    expect(await problems({ ...files, ...sync({ targetNamespace: "shop" }) })).toEqual([]);
  });

  test("mistakes in the folder's own kustomization that Flux passes over are warnings", async () => {
    const files = {
      ...SETTINGS,
      "app/kustomization.yaml": "resources: []\nresources: [settings.yaml]\nnamePrefx: a-\n",
      ...sync(),
    };
    expect(await problems(files)).toEqual([
      "app/kustomization.yaml:2 warning duplicate-key resources",
      "app/kustomization.yaml:3 warning unknown-field namePrefx",
    ]);
    expect(await namesOf(files)).toEqual(["settings"]);
  });

  test("ciphertext needs decryption, which a Kustomization may patch into itself", async () => {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "login", namespace: "shop" },
      sops: { mac: "ENC[AES256_GCM,data:x]" },
    };
    const files = { "app/login.yaml": yamlOf(secret), "app/sync.yaml": yamlOf(kustomization()) };
    expect(await problems(files)).toEqual(["app/login.yaml:6 error missing-decryption"]);
    const patches = [
      { target: { kind: "Kustomization" }, patch: "- {op: add, path: /spec/decryption, value: {provider: sops}}" },
    ];
    expect(
      await problems({
        ...files,
        "app/kustomization.yaml": yamlOf({ resources: ["login.yaml", "sync.yaml"], patches }),
      }),
    ).toEqual([]);
  });

  test("a Kustomization that the root does not reach is not blamed for what a patch would give it", async () => {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "login" },
      sops: { mac: "ENC[AES256_GCM,data:x]" },
    };
    const files = { "app/login.yaml": yamlOf(secret), ...sync() };
    expect(await problems(files)).toHaveLength(2);
    expect(
      await problems({ ...files, "root/sync.yaml": yamlOf(kustomization({ path: "./root" }, "flux-system")) }),
    ).toEqual([]);
  });

  test("an object that nothing deploys is not blamed for what a patch gives to its whole kind", async () => {
    const { interval: _interval, ...spec } = gitRepository().spec;
    const schema = {
      type: "object",
      properties: { spec: { type: "object", required: ["interval"], "x-kubernetes-preserve-unknown-fields": true } },
    };
    const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: schema } }];
    const names = { kind: "GitRepository", plural: "gitrepositories" };
    const files = (target) => ({
      "crd.yaml": yamlOf({
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        metadata: { name: "gitrepositories.source.toolkit.fluxcd.io" },
        spec: { group: "source.toolkit.fluxcd.io", scope: "Namespaced", names, versions },
      }),
      "off/source.yaml": yamlOf({ ...gitRepository(), spec }),
      "on/source.yaml": yamlOf({ ...gitRepository(), metadata: { name: "on" }, spec }),
      "on/kustomization.yaml": yamlOf({
        resources: ["source.yaml"],
        patches: [{ target, patch: "- { op: add, path: /spec/interval, value: 1m }\n" }],
      }),
    });
    expect(await problems(files({ kind: "GitRepository" }))).toEqual([]);
    expect(await problems(files({ kind: "GitRepository", name: "on" }))).toEqual([
      "off/source.yaml:6 error missing-field spec.interval",
    ]);
  });

  const instance = (version) => ({
    apiVersion: "fluxcd.controlplane.io/v1",
    kind: "FluxInstance",
    metadata: { name: "flux", namespace: "flux-system" },
    spec: { distribution: { version } },
  });

  test.each([
    ["2.8", "warning", installed("8.5")],
    ["2.8 in strict mode", "error", installed("8.5", ["--feature-gates=StrictPostBuildSubstitutions=true"])],
    ["2.9", "error", installed("9.0")],
    ["the operator's 2.7.x", "warning", instance("2.7.x")],
    ["the operator's 2.x", "error", instance("2.x")],
  ])("an unset variable under %s is a(n) %s", async (_name, severity, flux) => {
    const files = {
      "app/a.yaml": yamlOf(configMap("a", { run: "cd ${HOME}\nls\n", zone: "a${ZONE}" })),
      ...sync({ postBuild: { substitute: { A: "a" } } }, flux),
    };
    expect(await problems(files)).toEqual([
      `app/a.yaml:8 ${severity} unset-variable data.run`,
      `app/a.yaml:10 ${severity} unset-variable data.zone`,
    ]);
  });

  test("substituteStrategy: Always fills defaults in without any variable", async () => {
    const files = {
      "app/a.yaml": yamlOf(configMap("${NAME:=filled}", {})),
      ...sync({ postBuild: { substituteStrategy: "Always" } }),
    };
    expect(await namesOf(files)).toEqual(["filled"]);
  });

  test.each([
    ["2.9.2 replaces", [installed("9.3")], "mirror/web:1"],
    ["2.9.3 merges", [installed("9.4")], "mirror/web:2"],
    ["an unknown version leaves it unknown", [], "(unknown)"],
  ])("an entry of images: %s", async (_name, flux, image) => {
    const pod = {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "web", namespace: "shop" },
      spec: { containers: [{ name: "web", image: "web:1" }] },
    };
    const [{ comparison }] = await deployed({
      "app/pod.yaml": yamlOf(pod),
      "app/kustomization.yaml": yamlOf({ resources: ["pod.yaml"], images: [{ name: "web", newTag: "2" }] }),
      ...sync({ images: [{ name: "web", newName: "mirror/web" }] }, ...flux),
    });
    expect(JSON.stringify(comparison.sides().predicted.spec.containers[0].image)).toBe(`"${image}"`);
  });
});

describeWith(["kustomize"], "a path that is not known until it is built", () => {
  const service = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "web", namespace: "shop" },
    spec: { type: "ClusterIP" },
  };
  const patches = [{ target: { kind: "Service" }, patch: "- {op: add, path: /spec/ports, value: [{port: 80}]}" }];
  const repository = (root, path = "./apps/${ENV}") => ({
    "clusters/prod/kustomization.yaml": "resources: [root.yaml, apps.yaml]\n",
    "clusters/prod/root.yaml": yamlOf(
      kustomization({ path: "./clusters/prod", postBuild: { substitute: { ENV: "prod" } }, ...root }, "root"),
    ),
    "clusters/prod/apps.yaml": yamlOf(kustomization({ path, patches }, "apps")),
    "apps/prod/kustomization.yaml": "resources: [web.yaml]\n",
    "apps/prod/web.yaml": yamlOf(service),
  });
  const targetsOfService = async (files) =>
    (await deployed(files)).filter(({ kind }) => kind === "Service").map(({ target }) => target.split(" ")[0]);

  test.each([
    ["a variable of the Kustomization above", repository({})],
    ["a variable of its own", repository({ path: "./clusters/${ENV}" })],
    ["a variable with a slash", repository({ postBuild: { substitute: { APP: "apps/prod" } } }, "./${APP}")],
    [
      "a patch",
      {
        ...repository({}, "./elsewhere"),
        "clusters/prod/kustomization.yaml": "resources: [root.yaml, apps.yaml]\npatches: [{path: patch.yaml}]\n",
        "clusters/prod/patch.yaml": yamlOf({ ...kustomization({}, "apps"), spec: { path: "./apps/prod" } }),
      },
    ],
  ])("%s", async (_name, files) => {
    expect(await targetsOfService(files)).toEqual(["apps"]);
    expect(await problems(files, ["apps/prod/web.yaml"])).toEqual([]);
  });

  test("a folder that the variable does not name is checked, but may lack what a patch adds", async () => {
    const dev = {
      "apps/dev/kustomization.yaml": "resources: [web.yaml]\n",
      "apps/dev/web.yaml": `${yamlOf(service)}  tpye: x\n`,
    };
    expect(await problems({ ...repository({}), ...dev })).toEqual([
      "apps/dev/web.yaml:8 error unknown-field spec.tpye",
    ]);
  });

  test("under a variable from the cluster, a folder may lack what a patch adds, and is checked for the rest", async () => {
    const files = repository({ postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "cluster" }] } });
    files["apps/prod/web.yaml"] += "  tpye: x\n";
    const { "apps/prod/kustomization.yaml": _listing, ...bare } = files;
    for (const each of [files, bare])
      expect(await problems(each)).toEqual(["apps/prod/web.yaml:8 error unknown-field spec.tpye"]);
  });

  test("a patch to all Kustomizations, which has no path, does not deploy the repository", async () => {
    const { path: _path, ...spec } = kustomization().spec;
    const files = {
      ...repository({ path: "./clusters/${ENV}" }),
      "clusters/prod/kustomization.yaml": yamlOf({
        resources: ["root.yaml", "apps.yaml"],
        patches: [{ path: "../all.yaml", target: { kind: "Kustomization" } }],
      }),
      "clusters/all.yaml": yamlOf({ ...kustomization({}, "any"), spec }),
      "apps/unlisted.yaml": yamlOf({ ...kustomization({}, "apps"), spec: { force: true } }),
    };
    expect(await targetsOfService(files)).toEqual(["apps"]);
    expect(await problems(files)).toEqual([]);
  });

  test("nor does it where the kustomization that lists it cannot be built", async () => {
    const { path: _path, ...spec } = kustomization().spec;
    const files = {
      ".git/config": '[remote "origin"]\n\turl = https://git.example.com/shop\n',
      ".git/HEAD": "ref: refs/heads/main\n",
      "notes.yaml": "not: kubernetes\n",
      "cluster/kustomization.yaml": yamlOf({
        resources: ["sync.yaml", "https://git.example.com/other.yaml"],
        patches: [{ path: "all.yaml", target: { kind: "Kustomization" } }],
      }),
      "cluster/sync.yaml": yamlOf(gitRepository(), kustomization()),
      "cluster/all.yaml": yamlOf({ ...kustomization({}, "any"), spec }),
    };
    expect(await problems(files)).toEqual([]);
  });
});

describeWith(["kustomize"], "a ResourceSet", () => {
  const metadata = { name: "tenants", namespace: "flux-system" };
  const set = (spec, ...beside) => ({
    "set.yaml": yamlOf({ apiVersion: "fluxcd.controlplane.io/v1", kind: "ResourceSet", metadata, spec }, ...beside),
  });
  const template = configMap("<< inputs.name | slugify >>", { size: "<< inputs.size >>" });
  const provider = (type) => ({
    apiVersion: "fluxcd.controlplane.io/v1",
    kind: "ResourceSetInputProvider",
    metadata,
    spec: { type, defaultValues: { name: "c", size: "s" } },
  });
  const inputs = [{ name: "A b", size: "small" }];

  test("renders its templates for each input, and keeps the first of one identity", async () => {
    const resourcesTemplate = `<<- range list "x" "z" >>\n---\n${yamlOf(configMap("<< . >>", {}))}<<- end >>\n`;
    const spec = {
      inputs,
      inputsFrom: [{ name: "tenants" }],
      resources: [template],
      resourcesTemplate,
      commonMetadata: { labels: { team: "a" } },
    };
    const resources = await deployed(set(spec, provider("Static")));
    expect(resources.map(({ name }) => name).sort()).toEqual(["a-b", "c", "x", "z"]);
    expect(resources[0].comparison.sides().predicted.metadata.labels).toMatchObject({
      team: "a",
      "resourceset.fluxcd.controlplane.io/name": "tenants",
    });
    expect(await namesOf(set({ inputs, steps: [{ name: "first", resources: [template] }] }))).toEqual(["a-b"]);
  });

  test("a finding lands on the input, and a missing input on the template", async () => {
    expect(await problems(set({ inputs: [{ name: "a", size: 3 }], resources: [template] }))).toEqual([
      "set.yaml:9 error wrong-type data.size",
    ]);
    expect(await problems(set({ inputs: [{ name: "a" }], resources: [template] }))).toEqual([
      "set.yaml:10 error template-failure",
    ]);
  });

  test.each([
    ["inputs from a forge", { inputsFrom: [{ name: "tenants" }] }],
    ["permuted inputs", { inputs, inputStrategy: { name: "Permute" } }],
  ])("%s are said to be unchecked", async (_name, spec) => {
    const files = set({ ...spec, resources: [template] }, provider("GitHubPullRequest"));
    expect((await findingsIn(workspaceWith(files))).filter((line) => !line.includes("no-schema"))).toEqual([
      expect.stringContaining("info unchecked-source"),
    ]);
    expect(await namesOf(files)).toEqual([]);
  });

  test("an input that holds a variable is printed as unknown, and decides nothing", async () => {
    const unknown = [{ name: "a", size: "${SIZE}" }];
    const [{ comparison }] = await deployed(
      set({ inputs: unknown, resources: [configMap("a", { size: "<< inputs.size >>" })] }),
    );
    expect(comparison.sides().predicted.data.size.reason).toContain("variable");
    expect(
      await namesOf(set({ inputs: unknown, resources: [configMap("a", { size: "<< if inputs.size >>x<< end >>" })] })),
    ).toEqual([]);
  });

  test("a Kustomization that it makes is followed", async () => {
    const files = {
      ...SETTINGS,
      ...set({
        inputs: [{ folder: "app" }],
        resources: [kustomization({ path: "./<< inputs.folder >>", namePrefix: "p-" })],
      }),
    };
    expect(await namesOf(files)).toEqual(["p-settings", "shop"]);
  });
});
