import { join } from "node:path";
import { expect, test } from "vitest";
import { disk } from "../../server/src/io/disk.ts";
import { holdsSecret, publicPart } from "../../server/src/model/secrets/places.ts";
import { isSecretText, withoutSecretText } from "../../server/src/model/secrets/text.ts";
import { withUnknowns } from "../../server/src/syntax/unknowns.ts";
import { loadChart } from "../../server/src/tools/helm/chart/load.ts";
import { isPrintedIntoSecret } from "../../server/src/tools/helm/reads/secret-data.ts";
import { driftlens, folderWith } from "../support/cli.ts";

test.each([
  "DB_PASS=hunter2",
  "DB_PASSWORD_${ENV}=hunter2",
  "password${n}: hunter2",
  "export SECRET_KEY='hunter2'",
  "db.password=$hunter2",
  "run --db-pass=hunter2",
  "run --password hunter2",
  "Authorization: Bearer hunter2",
  "postgres://app:hun/ter2@db/app",
  "app:hunter2@tcp(db:3306)/app",
  "Server=db;Pwd=hunter2;",
  "https://example.com/hook?a=1&token=hunter2",
  "auth:\n  encryptionKey: hunter2\n",
  "auth:\n  password:\n    hunter2\n",
  "env:\n- name: API_TOKEN\n  value: hunter2\n",
  '{"name":"API_TOKEN","value":"hunter2"}',
  '{\\"password\\": \\"hunter2\\"}',
  "<password>hunter2</password>",
  "port 6379\nrequirepass hunter2\n",
  "- op: add\n  path: /stringData/conn\n  value: hunter2\n",
])("%j spells out a secret", (text) => {
  expect(isSecretText(text)).toBe(true);
  expect(withoutSecretText(text)).not.toContain("ter2");
});

test.each([
  "DB_PASS=${DB_PASS}",
  "DB_PASS=$DB_PASS",
  "--password=$(PASSWORD)",
  'password: "{{ .password }}"',
  'password: ""',
  "--token-file=/var/run/token",
  "--token-ttl=5m",
  "secretName: db",
  "secret:\n  secretName: db\n",
  "automountServiceAccountToken: false",
  "proxy_pass: http://web",
  "oci://registry.example.com:5000/app@sha256:0123",
  "postgres://app:$(PASSWORD)@db/app",
  "the bearer token is missing",
])("%j does not", (text) => expect(isSecretText(text)).toBe(false));

test.each(["DB_PASSWORD_PROD", "apiKeyStripe", "pasword", "dbPassword", "auth.token", "example.com/api-key"])(
  "%s holds a secret",
  (key) => expect(holdsSecret({ [key]: "a" }, [key])).toBe(true),
);

test.each([
  "PASSWORD_MIN_LENGTH",
  "tokenTtl",
  "secretName",
  "passwordFile",
  "external-secrets.io/owner",
  "passed",
  "key",
])("%s does not", (key) => expect(holdsSecret({ [key]: "a" }, [key])).toBe(false));

test("in a Secret only the identity and the key names are public", () => {
  const metadata = { name: "db", conn: "a", labels: { "helm.sh/chart": "a", conn: "a" } };
  const root = { apiVersion: "v1", kind: "Secert", type: "Opaque", metadata, conn: "a", data: { "a b": "c" } };
  const paths = [
    ["kind"],
    ["type"],
    ["metadata", "name"],
    ["metadata", "labels", "helm.sh/chart"],
    ["conn"],
    ["metadata", "conn"],
    ["metadata", "labels", "conn"],
  ];
  expect(paths.filter((path) => holdsSecret(root, path))).toEqual(paths.slice(4));
  expect(publicPart(root, ["data", "a b"])).toEqual(["data"]);
  expect(holdsSecret({ valuesFrom: [{ kind: "Secret", name: "db", valuesKey: "a" }] }, ["valuesFrom"])).toBe(false);
});

test("a hidden value leaves the rest of its message whole", async () => {
  const folder = folderWith({
    "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    "chart/values.yaml": "password: 10\n",
    "chart/values-prod.yaml": "password: 1\n",
    "chart/values.schema.json": '{"properties":{"password":{"minimum":10}}}',
  });
  expect((await driftlens(["check", "chart/values-prod.yaml"], folder)).stdout).toContain("at least 10, not (hidden).");
});

test("without Helm, the templates tell which values go into a Secret", async () => {
  const values = (text) =>
    ["title", "mode", "unused", "copied", "helped", "bound"].map((key) => `${key}: ${text}\n`).join("") +
    `extra: {a: ${text}}\n`;
  const folder = folderWith({
    "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    "chart/values.yaml": values("a"),
    "chart/templates/_url.tpl": '{{ define "url" }}{{ if eq .Values.mode "a" }}x{{ end }}{{ .Values.helped }}{{ end }}',
    "chart/templates/secret.yaml": `{{ $a := .Values.bound | b64enc }}{{ $b := .Values.unused | lower }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.title }}{{ $b }}
data:
  {{- if eq .Values.mode "a" }}
  a: {{ .Values.copied | b64enc }}
  {{- end }}
  b: {{ include "url" . | b64enc }}
  c: {{ $a }}
  {{- range $key, $value := .Values.extra }}
  {{ $key }}: {{ $value | b64enc }}
  {{- end }}
`,
  });
  const { chart } = loadChart(join(folder, "chart"), disk, { helm: 4 });
  const paths = [["title"], ["mode"], ["unused"], ["copied"], ["helped"], ["bound"], ["extra", "a"]];
  expect(paths.filter((path) => isPrintedIntoSecret(chart, path))).toEqual(paths.slice(3));
});

test.each([
  ["${APP}_PASSWORD", true],
  ["DB_PASSWORD_${ENV}", true],
  ["${APP}_PASSWORD_FILE", false],
])("a name that is substituted later still tells whether its value is secret: %s", (name, isSecret) => {
  const root = withUnknowns({ env: { name, value: "a" }, args: [`--${name}`, "a"] }, { variables: true });
  expect([holdsSecret(root, ["env", "value"]), holdsSecret(root, ["args", 1])]).toEqual([isSecret, isSecret]);
});
