import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { fileOf } from "../../server/src/lsp/uri.ts";
import { folderWith, writeFiles } from "../support/cli.ts";
import { eventually, startEditor } from "./client.ts";
import { configMap, widget, widgetCrd } from "./fixtures.ts";

const FILES = { "a.yaml": configMap("a: new"), "old.yaml": configMap("a: old"), "same.yaml": configMap("a: new") };
const CONFIGURES = { textDocument: { inlayHint: {} }, workspace: { configuration: true, workspaceFolders: true } };

test("settings come from workspace/configuration, and are asked for again when they change", async () => {
  let settings = { state: ["old.yaml"], namespace: "", helm: "" };
  const answers = { "workspace/configuration": () => [settings] };
  const editor = await startEditor(folderWith(FILES), { capabilities: CONFIGURES, answers });
  editor.open("a.yaml");
  expect(await editor.lenses("a.yaml")).toEqual(["1 change from old.yaml, under 1 min old"]);
  settings = { state: ["same.yaml"] };
  editor.notify("workspace/didChangeConfiguration", { settings: null });
  expect(await editor.lenses("a.yaml")).toEqual([]);
  expect(editor.messages()).toEqual([]);
});

test("settings that a client pushes override its initialization options", async () => {
  const editor = await startEditor(folderWith(FILES), { options: { driftlens: { state: ["same.yaml"] } } });
  editor.open("a.yaml");
  expect(await editor.lenses("a.yaml")).toEqual([]);
  editor.notify("workspace/didChangeConfiguration", { settings: { driftlens: { state: ["old.yaml"] } } });
  expect(await editor.lenses("a.yaml")).toContain("1 change from old.yaml, under 1 min old");
});

test("a setting of the wrong type is named, and the others hold", async () => {
  const editor = await startEditor(folderWith(FILES), { options: { state: ["old.yaml"], apply: "both" } });
  editor.open("a.yaml");
  expect(await editor.lenses("a.yaml")).toContain("1 change from old.yaml, under 1 min old");
  expect(editor.messages()).toEqual([
    'driftlens: The setting driftlens.apply must be "client" or "server", not "both".',
  ]);
});

test("missing state is told once, hides no error, doesn't look clean, and is picked up when it appears", async () => {
  const folder = folderWith({});
  const editor = await startEditor(folder, { options: { state: ["gone.yaml"] } });
  editor.open("a.yaml", configMap("a: 1"));
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  editor.edit("a.yaml", configMap("a: new"));
  expect(await editor.lenses("a.yaml")).toEqual([expect.stringMatching(/^Not compared .*gone\.yaml/)]);
  expect(editor.messages()).toEqual([expect.stringContaining("gone.yaml")]);
  writeFiles(folder, { "gone.yaml": configMap("a: old") });
  await eventually(() => editor.lenses("a.yaml")).toContain("1 change from gone.yaml, under 1 min old");
});

test("missing schemas are told, and cost neither errors nor changes", async () => {
  const editor = await startEditor(folderWith(FILES), { options: { schemas: ["crds"], state: ["old.yaml"] } });
  editor.open("a.yaml", configMap("a: 1"));
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  expect(await editor.lenses("a.yaml")).toContain("1 change from old.yaml, under 1 min old");
  expect(editor.messages()).toEqual([expect.stringContaining("crds")]);
});

test("each folder has its own settings, and folders may be added", async () => {
  const folder = folderWith({ "one/old.yaml": FILES["old.yaml"], "two/other.yaml": configMap("a: new", "elsewhere") });
  const [one, two] = ["one", "two"].map((name) => ({ name, uri: `file://${folder}/${name}` }));
  const editor = await startEditor(folder, {
    capabilities: CONFIGURES,
    initialize: { workspaceFolders: [one] },
    answers: {
      "workspace/configuration": ({ items }) => [
        { state: [items[0].scopeUri === one.uri ? "old.yaml" : "other.yaml"] },
      ],
    },
  });
  editor.open("one/a.yaml", FILES["a.yaml"]);
  editor.open("two/a.yaml", FILES["a.yaml"]);
  editor.notify("workspace/didChangeWorkspaceFolders", { event: { added: [two], removed: [] } });
  expect(await editor.lenses("one/a.yaml")).toEqual(["1 change from old.yaml, under 1 min old"]);
  expect(await editor.lenses("two/a.yaml")).toEqual(["New: not in other.yaml, under 1 min old"]);
});

test("without a root, the project is found from the file's path", async () => {
  const folder = folderWith({ ".git/HEAD": "", "crds/crd.yaml": widgetCrd("string"), "apps/w.yaml": widget(3) });
  const editor = await startEditor(folder, { initialize: { rootUri: null } });
  editor.open("apps/w.yaml");
  await eventually(() => editor.codes("apps/w.yaml")).toEqual(["wrong-type"]);
});

test("a client that refuses every request is still served", async () => {
  const dynamic = { dynamicRegistration: true };
  const workspace = { ...CONFIGURES.workspace, didChangeWatchedFiles: dynamic, didChangeConfiguration: dynamic };
  const editor = await startEditor(folderWith(FILES), {
    capabilities: { workspace },
    options: { state: ["old.yaml"] },
  });
  editor.open("a.yaml");
  expect(await editor.lenses("a.yaml")).toContain("1 change from old.yaml, under 1 min old");
  expect(editor.sent("client/registerCapability")).toHaveLength(2);
});

test("a request that waits for a silent client can be cancelled, and the wait ends by itself", async () => {
  const answers = { "workspace/configuration": () => new Promise(() => {}) };
  const editor = await startEditor(folderWith({}), { capabilities: CONFIGURES, answers });
  editor.open("a.yaml", configMap("a: 1"));
  const source = new CancellationTokenSource();
  const lenses = editor.ask("codeLens", "a.yaml", {}, source.token);
  source.cancel();
  await expect(lenses).rejects.toMatchObject({ code: -32800 });
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
});

test.for([
  ["file:///c%3A/My%20Work/a.yaml", "C:\\My Work\\a.yaml"],
  ["file:///C:/My%20Work/a.yaml", "C:\\My Work\\a.yaml"],
  ["file://host/share/a.yaml", "\\\\host\\share\\a.yaml"],
  ["untitled:Untitled-1", "untitled:Untitled-1"],
])("on Windows %s is %s", ([uri, file]) => {
  expect(fileOf(uri, true)).toBe(file);
});
