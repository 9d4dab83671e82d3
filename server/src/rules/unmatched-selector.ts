import type { Rule } from "./rule.ts";

export const unmatchedSelector: Rule = {
  code: "unmatched-selector",
  severity: "warning",
  summary: "The selector of a Service, PodDisruptionBudget or NetworkPolicy matches no pods.",
  explanation: `The server accepts it, and then the Service has no endpoints, or the budget or policy protects nothing.
Make the selector agree with the labels of the pod template.

Pods may be deployed from elsewhere, so this is reported only when mending one misspelt label would match pods that are
deployed with it, or when a live cluster has no such pods and no file here could create them.`,
  example: {
    files: {
      "app.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: checkout
  labels: { app: checkout }
spec:
  containers:
    - { name: checkout, image: "checkout:1" }
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector: { app: chekout }
  ports:
    - port: 80
`,
    },
  },
};
