import type { Rule } from "./rule.ts";

export const noSchema: Rule = {
  code: "no-schema",
  severity: "info",
  summary: "A resource went unchecked because there is no schema for its kind.",
  explanation: `Said once for each kind, and counted in the summary. Keep the CRD anywhere in the workspace, or name a
file or folder of CRDs with \`--schema\`. \`kubectl get crds -o yaml\` prints those of a cluster.`,
  example: { files: { "widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: blue\n" } },
};
