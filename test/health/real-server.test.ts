import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startApiServer } from "../../scripts/lab/apiserver.mjs";
import { eventually, startEditor } from "../lsp/client.ts";
import { CLI, driftlens, folderWith } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { ago, deployment, object, POD_SPEC, rolling, starting } from "./objects.ts";

const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";

describeWith(["kube-apiserver", "etcd"], "health against a real server", () => {
  let server: Awaited<ReturnType<typeof startApiServer>>;
  beforeAll(async () => void (server = await startApiServer()), 180_000);
  afterAll(() => server?.stop());

  const manifest = (name) => deployment(undefined, {}, { name, namespace: "default", uid: undefined });
  const cluster = () => ["--kubeconfig", server.kubeconfig, "--context", "test"];
  const create = async (name) => expect((await server.request("POST", DEPLOYMENTS, manifest(name))).status).toBe(201);

  /** No controller runs, so the test plays its part. */
  async function setStatus(name, status) {
    const headers = { "content-type": "application/merge-patch+json" };
    expect((await server.request("PATCH", `${DEPLOYMENTS}/${name}/status`, { status }, headers)).status).toBe(200);
  }

  function waitFor(name, resource = manifest(name)) {
    const cwd = folderWith({ "a.json": JSON.stringify(resource) });
    const child = spawn(process.execPath, [CLI, "status", "a.json", "--wait", ...cluster()], { cwd });
    onTestFinished(() => void child.kill());
    const run = { stdout: "", stderr: "", status: once(child, "close").then(([code]) => code) };
    for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => void (run[stream] += text));
    return run;
  }

  test("--wait follows a resource from absent to healthy", async () => {
    const run = waitFor("good");
    await eventually(() => run.stderr).toContain("not deployed");
    await create("good");
    await setStatus("good", rolling(ago(0, Date.now())));
    await eventually(() => run.stderr).toContain("1 of 2 replicas are updated");
    await setStatus("good", { updatedReplicas: 2 });
    expect(await run.status).toBe(0);
    expect(run.stdout).toContain("1 healthy");
  });

  test("--wait does not wait for a status that tells nothing", async () => {
    const ingress = object(
      "networking.k8s.io/v1",
      "Ingress",
      { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
      undefined,
      { namespace: "default" },
    );
    const run = waitFor("web", ingress);
    await eventually(() => run.stderr).toContain("not deployed");
    await server.request("POST", "/apis/networking.k8s.io/v1/namespaces/default/ingresses", ingress);
    expect(await run.status).toBe(0);
    expect(run.stdout).toContain("1 unknown");
  });

  test("--wait with no path covers the namespace, and gives up at its timeout", async () => {
    await create("slow");
    const run = await driftlens(["status", "--wait", "--timeout", "1s", ...cluster()], folderWith({}));
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("Still not healthy after 1s") });
    expect(run.stdout).toMatch(/progressing +Deployment default\/slow/);
    expect(run.stdout).not.toContain("unknown");
  });

  test("a workspace fails by its Pod, in the cluster and in a snapshot of it", async () => {
    const [group, kind] = ["workspace.devfile.io", "DevWorkspace"];
    const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
    const versions = [{ name: "v1alpha2", served: true, storage: true, schema: { openAPIV3Schema } }];
    await server.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
      metadata: { name: `devworkspaces.${group}` },
      spec: { group, scope: "Namespaced", names: { kind, plural: "devworkspaces" }, versions },
    });
    const workspace = { ...starting(1), metadata: { name: "web", namespace: "default" } };
    const workspaces = `/apis/${group}/v1alpha2/namespaces/default/devworkspaces`;
    await eventually(async () => (await server.request("POST", workspaces, workspace)).status).toBe(201);
    const metadata = { name: "pod", labels: { "controller.devfile.io/devworkspace_id": "id-web" } };
    await server.request("POST", "/api/v1/namespaces/default/pods", { metadata, spec: POD_SPEC.template.spec });
    const involvedObject = { kind: "Pod", name: "pod", namespace: "default" };
    await server.request("POST", "/api/v1/namespaces/default/events", {
      metadata,
      involvedObject,
      reason: "FailedScheduling",
    });

    const folder = folderWith({ "a.json": JSON.stringify({ ...workspace, status: undefined }) });
    await driftlens(["snapshot", "a.json", "--output", "saved.json", ...cluster()], folder);
    for (const state of [cluster(), ["--state", "saved.json"]]) {
      const run = await driftlens(["status", "a.json", ...state], folder);
      expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("Its Pod had FailedScheduling.") });
    }
  });

  test("a deadline ends --wait and flips the lens, with no edit and no event", async () => {
    await create("stuck");
    const run = waitFor("stuck");
    const folder = folderWith({ "a.json": JSON.stringify(manifest("stuck")) });
    const editor = await startEditor(folder, { options: { context: "test", kubeconfig: server.kubeconfig } });
    editor.open("a.json");
    await eventually(() => editor.lenses("a.json")).toEqual([expect.stringMatching(/^Progressing: /)]);
    await eventually(() => run.stderr).toContain("progressing");

    await setStatus("stuck", rolling(ago(596, Date.now())));
    await eventually(() => editor.lenses("a.json")).toEqual([expect.stringMatching(/^Progressing: 1 of 2 replicas/)]);
    await eventually(() => editor.codes("a.json")).toEqual(["deployed-stalled"]);
    expect(await editor.lenses("a.json")).toEqual([expect.stringMatching(/^Stalled: No progress for 10m/)]);
    expect(await run.status).toBe(1);
  });
});
