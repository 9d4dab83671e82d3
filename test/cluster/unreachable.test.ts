import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { eventually, startEditor } from "../lsp/client.ts";
import { driftlens, folderWith } from "../support/cli.ts";
import { asYaml, configMap } from "./audited-cluster.ts";

const APP = asYaml(configMap("web", "red"), configMap("shop", "red"));

test("a server that never answers costs one request and one message", async () => {
  const asked = [];
  const silent = createServer(({ url }) => asked.push(url)).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  const kubeconfig = JSON.stringify({
    clusters: [{ name: "silent", cluster: { server: `http://127.0.0.1:${silent.address().port}` } }],
    contexts: [{ name: "silent", context: { cluster: "silent" } }],
  });
  const args = ["check", "--kubeconfig", "kubeconfig", "--context", "silent"];
  const run = await driftlens(args, folderWith({ "app.yaml": APP, kubeconfig }), { env: { DRIFTLENS_TIMEOUT: "0.5" } });
  expect(run).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^driftlens: .*did not answer.*\n$/),
  });
  expect(asked).toEqual(["/version"]);
});

test("a cluster and other state are not combined", async () => {
  const run = await driftlens(["diff", ".", "--context", "a", "--state", "b.yaml"], folderWith({ "app.yaml": APP }));
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("Name only one") });
});

test.each([
  [{ title: "Connect" }, 2],
  [{ title: "Not now" }, 0],
])("the editor asks once about a suggested context: %o", async (choice, unknown) => {
  const folder = folderWith({ "app.yaml": APP, ".driftlens.yaml": "context: prod\n" });
  const editor = await startEditor(folder, { answers: { "window/showMessageRequest": () => choice } });
  editor.open("app.yaml");
  await eventually(() => editor.sent("window/showMessageRequest")).toHaveLength(1);
  editor.edit("app.yaml", `${APP}\n`);
  await eventually(() => editor.lenses("app.yaml")).toEqual(Array(unknown).fill(expect.stringContaining("kubeconfig")));
  expect(editor.sent("window/showMessageRequest")).toHaveLength(1);
});
