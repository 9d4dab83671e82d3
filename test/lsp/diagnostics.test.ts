import { expect, test } from "vitest";
import { folderWith, writeFiles } from "../support/cli.ts";
import { eventually, startEditor } from "./client.ts";
import { configMap, range, widget, widgetCrd } from "./fixtures.ts";

const PULLS = { textDocument: { diagnostic: {} }, workspace: { diagnostics: { refreshSupport: true } } };

test("an error appears after emoji at its UTF-16 place, and an incremental edit clears it", async () => {
  const editor = await startEditor(folderWith({ "a.yaml": configMap('{ a: "😀😀", b: 1 }') }));
  editor.open("a.yaml");
  await eventually(() => editor.diagnostics("a.yaml")).toMatchObject([
    { code: "wrong-type", severity: 1, source: "driftlens", range: range(6, 18, 19) },
  ]);
  editor.edit("a.yaml", "one", range(6, 18, 19));
  await eventually(() => editor.codes("a.yaml")).toEqual([]);
});

test("closing a file takes its diagnostics away", async () => {
  const editor = await startEditor(folderWith({ "a.yaml": configMap("a: 1") }));
  editor.open("a.yaml");
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  editor.close("a.yaml");
  await eventually(() => editor.codes("a.yaml")).toEqual([]);
});

test("a burst of edits is coalesced, and each push is true of its version", async () => {
  const editor = await startEditor(folderWith({}));
  const isWrong = (version) => version % 2 === 1;
  editor.open("a.yaml", configMap("a: 1"));
  for (let version = 2; version <= 301; version++) editor.edit("a.yaml", configMap(isWrong(version) ? "a: 1" : "a: b"));
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  const pushes = editor.pushes("a.yaml");
  expect(pushes.length).toBeLessThan(301);
  for (const { version, diagnostics } of pushes) expect(diagnostics).toHaveLength(isWrong(version) ? 1 : 0);
});

test("an unsaved edit of a CRD reaches the other open files, until it is discarded", async () => {
  const editor = await startEditor(folderWith({ "crd.yaml": widgetCrd("integer"), "w.yaml": widget(3) }));
  editor.open("w.yaml");
  editor.open("crd.yaml");
  await eventually(() => editor.codes("w.yaml")).toEqual([]);
  editor.edit("crd.yaml", widgetCrd("string"));
  await eventually(() => editor.codes("w.yaml")).toEqual(["wrong-type"]);
  editor.close("crd.yaml");
  await eventually(() => editor.codes("w.yaml")).toEqual([]);
});

test("a client that pulls gets no push, and is told to pull again when a neighbour changes", async () => {
  const folder = folderWith({ "crd.yaml": widgetCrd("integer"), "w.yaml": widget(3) });
  const editor = await startEditor(folder, { capabilities: PULLS });
  editor.open("w.yaml");
  expect(await editor.ask("diagnostic", "w.yaml")).toEqual({ kind: "full", items: [] });
  editor.open("crd.yaml", widgetCrd("string"));
  await eventually(() => editor.sent("workspace/diagnostic/refresh")).not.toEqual([]);
  expect((await editor.ask("diagnostic", "w.yaml")).items).toMatchObject([{ code: "wrong-type" }]);
  expect(editor.sent("textDocument/publishDiagnostics")).toEqual([]);
});

test("a CRD that changes on disk is noticed without a watcher", async () => {
  const folder = folderWith({ "crd.yaml": widgetCrd("integer"), "w.yaml": widget(3) });
  const editor = await startEditor(folder);
  editor.open("w.yaml");
  await eventually(() => editor.codes("w.yaml")).toEqual([]);
  writeFiles(folder, { "crd.yaml": widgetCrd("string") });
  await eventually(() => editor.codes("w.yaml")).toEqual(["wrong-type"]);
});

test("a watcher's event takes effect before the next answer", async () => {
  const folder = folderWith({ "w.yaml": widget(3) });
  const editor = await startEditor(folder, { capabilities: PULLS });
  const codes = async () => (await editor.ask("diagnostic", "w.yaml")).items.map(({ code }) => code);
  editor.open("w.yaml");
  expect(await codes()).not.toContain("wrong-type");
  writeFiles(folder, { "crd.yaml": widgetCrd("string") });
  editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: editor.uri("crd.yaml"), type: 1 }] });
  expect(await codes()).toEqual(["wrong-type"]);
});

test.for([{}, PULLS])("a fault that a layer reveals in its chart's defaults shows there, once (%j)", async (can) => {
  const schema = { properties: { port: { type: "integer" } } };
  const folder = folderWith({
    "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "web/values.yaml": "port: eighty\nname: a\n",
    "web/values.schema.json": JSON.stringify(schema),
    "web/values-prod.yaml": "name: b\n",
    "web/values-test.yaml": "name: c\n",
  });
  const editor = await startEditor(folder, { capabilities: can });
  editor.open("web/values-prod.yaml");
  editor.open("web/values-test.yaml");
  await eventually(() => editor.diagnostics("web/values.yaml")).toMatchObject([{ range: range(0, 6, 12) }]);
  editor.close("web/values-prod.yaml");
  editor.close("web/values-test.yaml");
  await eventually(() => editor.diagnostics("web/values.yaml")).toEqual([]);
});

test.for(["untitled:Untitled-1", "file://host/share/a.yaml", "file:///c%3A/My%20Work/a.yaml"])(
  "%s is checked, and answered under the editor's own spelling",
  async (uri) => {
    const editor = await startEditor(folderWith({}));
    editor.open(uri, configMap("a: 1"));
    await eventually(() => editor.codes(uri)).toEqual(["wrong-type"]);
  },
);
