import type { Rule } from "./rule.ts";

export const invalidDuration: Rule = {
  code: "invalid-duration",
  severity: "warning",
  summary: "A field that its CRD describes as a Go duration holds something else.",
  explanation: `The schema only asks for a string, so the server stores it. The operator then fails to read it, or falls
back to its default. Go's units are \`h\`, \`m\`, \`s\`, \`ms\`, \`us\` and \`ns\`: write \`5m\` for \`5min\`, and \`24h\` for \`1d\`.

A field with a pattern or format of its own is left to that.`,
  example: {
    files: {
      "kiln.yaml": "apiVersion: example.com/v1\nkind: Kiln\nmetadata:\n  name: small\ntimeout: 5min\n",
      "crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Kiln, plural: kilns }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            timeout: { type: string, description: "How long a firing may take, as a Go duration." }
`,
    },
  },
};
