import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { driftlens, folderWith, ROOT } from "../support/cli.ts";
import { applied, configMap, listOf } from "../support/manifests.ts";

const object = (kind, name, rest, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, ...metadata },
  ...rest,
});
const diff = (manifest, deployed, ...flags) =>
  driftlens(
    ["diff", "a.yaml", "--state", "state.json", ...flags],
    folderWith({ "a.yaml": manifest, "state.json": listOf(...deployed) }),
  );
const FLAGS = applied(object("ConfigMap", "flags", { data: { theme: "dark", legacy: "on" } }));

describe("diff", () => {
  test("exits with 0 when nothing changes", async () => {
    const run = await diff(configMap("flags", FLAGS.data), [FLAGS]);
    expect([run.status, run.stdout]).toEqual([
      0,
      expect.stringContaining("Against state.json, under 1 min old: 1 unchanged."),
    ]);
  });

  test("lists changes and removals, and exits with 1", async () => {
    const run = await diff(configMap("flags", { theme: "light" }), [FLAGS], "--format", "json");
    expect(run.status).toBe(1);
    expect(run.json().resources).toMatchObject([
      { file: "a.yaml", target: "a.yaml", namespace: "default", state: "changed" },
    ]);
    expect(new Set(run.json().resources[0].changes)).toEqual(
      new Set([
        { op: "replace", path: "data.theme", before: "dark", after: "light" },
        { op: "remove", path: "data.legacy", before: "on" },
      ]),
    );
  });

  test("shows only the edited lines of a long string", async () => {
    const lines = Array.from({ length: 30 }, (_, i) => `line ${i}\n`).join("");
    const deployed = applied(object("ConfigMap", "conf", { data: { text: lines } }));
    const run = await diff(configMap("conf", { text: lines.replace("line 15", "edited") }), [deployed]);
    expect(run.stdout).toMatch(/line 14\n +- line 15\n +\+ edited\n +line 16\n/);
    expect(run.stdout).not.toContain("line 3\n");
  });

  test("a new resource points at its namesake in another namespace, which -n selects", async () => {
    const deployed = applied(object("ConfigMap", "flags", { data: { a: "b" } }, { namespace: "shop" }));
    expect((await diff(configMap("flags", { a: "b" }), [deployed])).stdout).toMatch(/flags new .*\n.*deployed in shop/);
    expect((await diff(configMap("flags", { a: "b" }), [deployed], "-n", "shop")).status).toBe(0);
  });

  test("says that removals cannot be known without a record of ownership", async () => {
    const deployed = object("ConfigMap", "flags", { data: FLAGS.data }, { namespace: "default" });
    expect((await diff(configMap("flags", { theme: "dark" }), [deployed])).stdout).toContain(
      "Removals cannot be known",
    );
  });

  test("a variable is no change, and is said to be unknown", async () => {
    const run = await diff(configMap("flags", { theme: "${THEME}", legacy: "on" }), [FLAGS]);
    expect([run.status, run.stdout]).toEqual([0, expect.stringMatching(/Not compared .*data\.theme/)]);
  });

  test("a script whose variables were deployed as they stand is compared as text", async () => {
    const deployed = applied(object("ConfigMap", "job", { data: { run: "cd ${HOME}" } }));
    const run = await diff(configMap("job", { run: "cd ${HOME}/bin" }), [deployed]);
    expect([run.status, run.stdout]).toEqual([1, expect.stringContaining("cd ${HOME} → cd ${HOME}/bin")]);
  });
});

describe("secrets", () => {
  const deployed = applied(object("Secret", "login", { type: "Opaque", data: { word: btoa("old-sesame") } }));
  const manifest =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {word: new-sesame, pin: 987654}\n";

  test.for(["text", "json"])("stay out of %s, messages and source lines included", async (format) => {
    const { stdout } = await diff(manifest, [deployed], "--format", format);
    expect(stdout).toContain("data.word");
    expect(stdout).toContain("wrong-type");
    for (const secret of ["sesame", btoa("old-sesame"), btoa("new-sesame"), "987654"])
      expect(stdout).not.toContain(secret);
  });

  test("stay out of a syntax error's source line", async () => {
    const { stdout } = await diff("apiVersion: v1\nkind: Secret\nstringData:\n  word: open: sesame\n", [deployed]);
    expect(stdout).toContain("a.yaml:4:");
    expect(stdout).not.toContain("sesame");
  });

  test("stay out of a source line that has one in its comment", async () => {
    const { stdout } = await diff(`${configMap("a", {})}immutable: maybe # was DB_PASS=sesame\n`, [deployed]);
    expect(stdout).toContain("wrong-type");
    expect(stdout).not.toContain("sesame");
  });

  test("are shown on request", async () => {
    expect((await diff(manifest, [deployed], "--show-secrets")).stdout).toContain(btoa("new-sesame"));
  });
});

describe("the examples", () => {
  const report = async (name) =>
    (
      await driftlens(["check", ".", "--state", "deployed.yaml", "--format", "json"], join(ROOT, "examples", name))
    ).json();
  const changesOf = ({ resources }, kind) => resources.find((resource) => resource.kind === kind).changes;

  test("deployment: a wrong type and a new image, and no change for respelt quantities", async () => {
    const found = await report("deployment");
    expect(found.diagnostics).toMatchObject([{ code: "wrong-type", path: "spec.replicas" }]);
    expect(changesOf(found, "Deployment").map(({ path }) => path)).toEqual([
      "spec.replicas",
      "spec.template.spec.containers[0].image",
    ]);
  });

  test("pipeline: one renamed step, whatever the operator wrote back", async () => {
    expect(changesOf(await report("pipeline"), "Pipeline")).toEqual([
      { op: "replace", path: "spec.tasks[0].taskSpec.steps[1].name", before: "test", after: "unit-tests" },
    ]);
  });

  test("gateway: one value, eight levels deep", async () => {
    expect(changesOf(await report("gateway"), "Release")).toEqual([
      {
        op: "replace",
        path: "proxy.listeners.public.http.options.accessLog.file.format",
        before: "text",
        after: "json",
      },
    ]);
  });
});
