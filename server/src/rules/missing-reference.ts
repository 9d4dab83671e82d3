import type { Rule } from "./rule.ts";

export const missingReference: Rule = {
  code: "missing-reference",
  severity: "warning",
  summary: "A resource names an object, a key or a port that is not there.",
  explanation: `The server accepts it, and then the pod does not start or the route has no backend. Correct the name,
create what is missing, or mark the reference \`optional: true\`.

An object may be deployed from elsewhere, so it is reported only when one with nearly that name is deployed with the
resource, or when a live cluster lacks it and no file here could create it. A key or a port is reported whenever its
object is at hand.`,
  example: {
    files: {
      "app.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: web-settings
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web:1
      envFrom:
        - configMapRef: { name: web-setings }
`,
    },
  },
};
