import { expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { WIDGET_CRD, widget } from "../support/manifests.ts";
import { eventually, startEditor } from "./client.ts";

const SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: 80}]\n";

test("while a large workspace is read, hover and completion say what they know, and diagnostics wait", async () => {
  const many = Array.from({ length: 2000 }, (_, i) => [`many/${i}.yaml`, "a: 1\n"]);
  const editor = await startEditor(folderWith({ ...Object.fromEntries(many), "z/crd.yaml": WIDGET_CRD }));
  editor.open("a.yaml", `${SERVICE}---\n${widget("a", "{size: big}")}`);
  const [onPorts, onSize] = [{ position: { line: 4, character: 3 } }, { position: { line: 10, character: 8 } }];
  const hover = async (place) => (await editor.ask("hover", "a.yaml", place)).contents.value;
  const [ports, size, completion] = await Promise.all([
    hover(onPorts),
    hover(onSize),
    editor.ask("completion", "a.yaml", onPorts),
  ]);
  expect(ports).toMatch(/ServicePort.*still reading/s);
  expect(size).toMatch(/^\*driftlens is still reading/);
  expect(completion).toMatchObject({
    isIncomplete: true,
    items: expect.arrayContaining([expect.objectContaining({ label: "selector" })]),
  });

  await eventually(() => editor.codes("a.yaml")).toEqual(["wrong-type"]);
  expect(editor.pushes("a.yaml")).toHaveLength(1);
  expect(await hover(onSize)).toBe("**size**: `integer`, required");
});
