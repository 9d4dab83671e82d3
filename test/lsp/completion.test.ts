import { expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { eventually, startEditor } from "./client.ts";

const SNIPPETS = { textDocument: { completion: { completionItem: { snippetSupport: true, tagSupport: {} } } } };
const POD = "apiVersion: v1\nkind: Pod\nspec:\n  cont\n";

test.each([
  [SNIPPETS, "containers:\n  - name: $1\n    image: $2"],
  [{}, "containers:"],
])("a key replaces the half-typed word, as a snippet where the client takes one", async (capabilities, newText) => {
  const editor = await startEditor(folderWith({ "a.yaml": POD }), { capabilities });
  editor.open("a.yaml");
  const position = { line: 3, character: 6 };
  const items = await editor.ask("completion", "a.yaml", { position });
  expect(items[0].textEdit).toEqual({ range: { start: { line: 3, character: 2 }, end: position }, newText });
  expect(items[0].documentation).toContain("containers");
  expect(items.filter((item) => item.deprecated ?? item.tags).map(({ label }) => label)).toEqual(["serviceAccount"]);
});

const application = (values) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: app
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://example.com/repo.git
    path: chart
    helm:
      valuesObject:
        replicas: 2
${values}`;

test("inline values are completed while their holder does not parse", async () => {
  const editor = await startEditor(
    folderWith({
      "app.yaml": application(""),
      "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
      "chart/values.yaml": "replicas: 1\nimage: web\nport: 80\n",
    }),
  );
  editor.open("app.yaml");
  await eventually(() => editor.codes("app.yaml")).toBeDefined();
  editor.edit("app.yaml", application("        im\n        port: 1\n"));
  const items = await editor.ask("completion", "app.yaml", { position: { line: 12, character: 10 } });
  expect(items.map(({ label }) => label)).toEqual(["image"]);
});
