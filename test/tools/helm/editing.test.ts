import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { checkAll, findingsIn, workspaceWith } from "../../support/workspace.ts";
import { chartYaml } from "./release.ts";

function editing(files) {
  const workspace = workspaceWith(
    {
      "Chart.yaml": chartYaml("app"),
      "values.yaml": "size: 1\n",
      "values-prod.yaml": "size: 2\n",
      "templates/a.yaml": "# {{ .Values.size }}\n",
      ...files,
    },
    {},
    { isTrusted: false },
  );
  return {
    workspace,
    type: (name, text) => workspace.setOpenText(join(workspace.root, name), text),
    chart: async () => (await checkAll(workspace, ["values-prod.yaml"])).sources.targets[0].chart,
    unread: async () => (await findingsIn(workspace, ["values-prod.yaml"])).filter((each) => each.includes("unread")),
  };
}

test("an edit to a values file in the chart's folder does not load its templates again", async () => {
  const { type, chart } = editing();
  const { withoutValues } = await chart();
  type("values-prod.yaml", "size: 3\n");
  type("values.yaml", "size: 4\n");
  const edited = await chart();
  expect(edited.withoutValues).toBe(withoutValues);
  expect(edited.defaults.values).toEqual({ size: 4 });
  expect(edited.files.map((file) => file.text())).toEqual(["size: 3\n"]);
  type("templates/a.yaml", "");
  expect((await chart()).withoutValues).not.toBe(withoutValues);
});

test("an edit to a YAML file that a template runs changes which keys are read", async () => {
  const { type, unread } = editing({
    "templates/a.yaml": '{{ tpl (.Files.Get "part.yaml") . }}\n',
    "part.yaml": "# {{ .Values.size }}\n",
  });
  expect(await unread()).toEqual([]);
  type("part.yaml", "# {{ .Values.other }}\n");
  expect(await unread()).toEqual(["values-prod.yaml:1 warning unread-value size"]);
});

test("a new template counts as soon as the editor's watcher tells of it", async () => {
  const { workspace, unread } = editing({ "values-prod.yaml": "other: 2\n" });
  expect(await unread()).toEqual(["values-prod.yaml:1 warning unread-value other"]);
  // The file system's clock moves in steps, and the folder needs a new time.
  await sleep(20);
  const template = join(workspace.root, "templates/b.yaml");
  writeFileSync(template, "# {{ .Values.other }}\n");
  workspace.noticeDiskChange(template);
  expect(await unread()).toEqual([]);
});
