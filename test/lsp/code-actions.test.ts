import { expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { eventually, startEditor } from "./client.ts";
import { configMap, range } from "./fixtures.ts";

const textDocument = { codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } } };

test.for([true, false])("a quick fix clears its finding (versioned edits: %s)", async (documentChanges) => {
  const capabilities = { textDocument, workspace: { workspaceEdit: { documentChanges } } };
  const editor = await startEditor(folderWith({ "a.yaml": configMap("port: 80") }), { capabilities });
  editor.open("a.yaml");
  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  const ask = (only) =>
    editor.ask("codeAction", "a.yaml", { range: range(6, 0, 0), context: { diagnostics: [], only } });
  expect(await ask(["source"])).toEqual([]);

  const [fix, suppress] = await ask(["quickfix"]);
  const [uri, edits] = [editor.uri("a.yaml"), [{ range: range(6, 8, 10), newText: '"80"' }]];
  expect(fix).toEqual({
    title: "Put the value in quotes",
    kind: "quickfix",
    isPreferred: true,
    diagnostics: editor.diagnostics("a.yaml"),
    edit: documentChanges
      ? { documentChanges: [{ textDocument: { uri, version: 1 }, edits }] }
      : { changes: { [uri]: edits } },
  });
  const [edit] = documentChanges ? suppress.edit.documentChanges[0].edits : edits;
  editor.edit("a.yaml", edit.newText, edit.range);
  await eventually(() => editor.codes("a.yaml")).toEqual([]);
});
