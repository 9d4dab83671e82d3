import { expect, test } from "vitest";
import { WIDGET_CRD, widget } from "../support/manifests.ts";
import { checkAll, workspaceWith } from "../support/workspace.ts";

async function noticesWith(crd, settings) {
  const workspace = workspaceWith({ "crds/widget.yaml": crd, "app.yaml": widget("a", "{size: 1}") }, settings);
  return (await checkAll(workspace, ["app.yaml"])).diagnostics.map(({ message }) => message);
}

const WITH_TAB = WIDGET_CRD.replace("  scope", "\tscope");

test.for([
  ["a tab", WITH_TAB, {}],
  ["a syntax error", WIDGET_CRD.replace("Namespaced", "a: b"), {}],
  ["a tab, where schemas are required", WITH_TAB, { requireSchemas: true }],
])("a CRD with %s is named in the notice of its resources", async ([, crd, settings]) => {
  expect(await noticesWith(crd, settings)).toEqual([expect.stringContaining("cannot be read at crds/widget.yaml:6.")]);
});

test.for([
  ["of another kind", WITH_TAB.replace("kind: Widget", "kind: WidgetSet")],
  ["of another group", WITH_TAB.replace("group: example.com", "group: example.org")],
  ["that is a template", `{{- if .Values.crds }}\n${WIDGET_CRD}{{- end }}\n`],
])("a broken CRD %s is not", async ([, crd]) => {
  expect(await noticesWith(crd)).toEqual([expect.stringContaining("Add its CRD")]);
});
