import { execFile } from "node:child_process";
import { basename, delimiter, dirname } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { startApiServer } from "../../../scripts/lab/apiserver.mjs";
import { findProgram } from "../../../scripts/lab/programs.mjs";
import { withoutBookkeeping } from "../../../server/src/diff/changes.ts";
import { compareValues } from "../../../server/src/kubernetes/compare.ts";
import { builtInKind } from "../../../server/src/kubernetes/schema/builtin.ts";
import { formatPath } from "../../../server/src/model/path.ts";
import { driftlens, folderWith, writeFiles } from "../../support/cli.ts";
import { describeWith } from "../../support/programs.ts";
import { findingsOf, newChart, OLD_CHART, runWith } from "./bump.ts";
import { chartYaml } from "./release.ts";

const named = (kind, name, annotations = "{}") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: {{ .Release.Name }}-${name}\n  annotations: ${annotations}\n`;

const CHART = {
  "chart/Chart.yaml": chartYaml("shop"),
  "chart/values.yaml": stringify({
    replicas: 1,
    tag: "1",
    env: [{ name: "A", value: "a" }],
    resources: { limits: { cpu: "500m", memory: "1Gi" } },
    settings: { level: "info", colour: "blue" },
    service: { enabled: true, port: 80 },
    archive: true,
    tier: "web",
  }),
  "chart/templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {tier: {{ .Values.tier }}}
  template:
    metadata:
      labels: {tier: {{ .Values.tier }}}
      annotations:
        checksum: {{ toYaml .Values.settings | sha256sum }}
    spec:
      containers:
        - name: web
          image: "web:{{ .Values.tag }}"
          env: {{ toJson .Values.env }}
          resources: {{ toJson .Values.resources }}
`,
  "chart/templates/settings.yaml": `${named("ConfigMap", "settings")}data: {{ toJson .Values.settings }}\n`,
  "chart/templates/service.yaml": `{{ if .Values.service.enabled }}\n${named("Service", "web")}spec:\n  ports: [{port: {{ .Values.service.port }}}]\n{{ end }}\n`,
  "chart/templates/archive.yaml": `{{ if .Values.archive }}\n${named("ConfigMap", "archive", "{helm.sh/resource-policy: keep}")}{{ end }}\n`,
  "chart/templates/hook.yaml": `${named("ServiceAccount", "hook", "{helm.sh/hook: pre-upgrade}")}`,
  "chart/templates/login.yaml": `${named("Secret", "login")}data:\n  word: {{ randAlphaNum 12 | b64enc }}\n`,
};

/** Each is the whole values file, after the one before. */
const EDITS = [
  {},
  { replicas: 3, tag: "2", resources: { limits: { cpu: 0.5, memory: "1024Mi" } } },
  { env: [{ name: "B", value: "b" }], settings: { colour: null }, service: { port: 81 } },
  { service: { enabled: false }, archive: false, resources: { limits: null } },
  { archive: false },
];

/** Helm's own validation reads the server's whole OpenAPI document, and changes nothing that is stored. */
const UNVALIDATED = "--disable-openapi-validation";
const LISTS = ["apis/apps/v1/deployments", "api/v1/services", "api/v1/configmaps", "api/v1/secrets"];

describeWith(["kube-apiserver", "etcd", "helm3", "helm4"], "what a real helm upgrade changes", () => {
  let server;
  beforeAll(async () => {
    server = await startApiServer();
  });
  afterAll(() => server?.stop());

  test("a lost setting is found from the cluster's record of the old chart, and from a snapshot", async () => {
    const values = "replicaCount: 4\ningress:\n  hosts: [shop.example.org]\n  path: /\n";
    const folder = folderWith({ ...OLD_CHART, "prod.yaml": values });
    const env = { KUBECONFIG: server.kubeconfig };
    const install = ["install", "bumped", "chart", "-f", "prod.yaml", "-n", "default", UNVALIDATED];
    await promisify(execFile)(findProgram("helm4"), install, { cwd: folder, env: { ...process.env, ...env } });
    writeFiles(folder, newChart());
    const run = (command, ...args) =>
      runWith("helm4", [command, "prod.yaml", "--chart", "chart", "--release", "bumped", ...args], folder, env);
    const moved = [
      expect.stringMatching(/^1 lost-setting .* was "4", and is now "1". Move it to "web.replicas"/),
      expect.stringMatching(/^3 lost-setting .* was "shop.example.org".* to "ingress.hostname"/),
    ];
    expect(findingsOf(await run("check", "--context", "test", "--format", "json"))).toEqual([
      ...moved,
      expect.stringMatching(/^4 unread-value .* is the same without it/),
    ]);
    await run("snapshot", "--context", "test", "--output", "state.json");
    expect(findingsOf(await run("check", "--state", "state.json", "--format", "json"))).toEqual([
      ...moved,
      expect.stringMatching(/^4 lost-setting .*"ingress.path". Look for its successor/),
    ]);
  });

  test.for(["helm3", "helm4"])("is what we said: %s", { timeout: 300_000 }, async (program) => {
    const folder = folderWith({ ...CHART, "prod.yaml": "{}" });
    const env = { KUBECONFIG: server.kubeconfig, PATH: dirname(findProgram(program)) + delimiter + process.env.PATH };
    const listed = async (path) => {
      const { body } = await server.request("GET", `/${dirname(path)}/namespaces/${program}/${basename(path)}`);
      return body.items.map((item) => ({ apiVersion: body.apiVersion, kind: body.kind.replace(/List$/, ""), ...item }));
    };
    const everything = async () => (await Promise.all(LISTS.map(listed))).flat();
    const diff = async (items) => {
      writeFiles(folder, { "state.json": JSON.stringify({ kind: "List", items }) });
      const args = ["diff", "prod.yaml", "--chart", "chart", "--state", "state.json", "--format", "json"];
      return (await driftlens(args, folder, { env: { PATH: env.PATH } })).json();
    };
    const flags = ["--install", "--create-namespace", "-n", program, "-f", "prod.yaml", UNVALIDATED];
    const options = { cwd: folder, env: { ...process.env, ...env } };
    const upgrade = () => promisify(execFile)(findProgram(program), ["upgrade", "shop", "chart", ...flags], options);
    await upgrade();

    let before = await everything();
    for (const values of EDITS) {
      writeFiles(folder, { "prod.yaml": stringify(values) });
      const [live, recorded] = [await diff(before), await diff(before.filter(isRecord))];
      await upgrade();
      const after = await everything();
      expect(live.diagnostics).toEqual([]);
      expect(said(live)).toEqual(happened(before, after));
      expect(said(recorded)).toEqual(said(live));
      before = after;
    }

    writeFiles(folder, { "prod.yaml": "archive: false\ntier: api\n" });
    const { diagnostics, resources } = await diff(before);
    expect(diagnostics).toMatchObject([{ code: "immutable-field", file: "prod.yaml" }]);
    expect(resources[0].effect).toBe("1 value changes: 1 resource changes, 1 restarts, 1 needs a re-create");
    await expect(upgrade()).rejects.toThrow("immutable");
  });
});

const isRecord = ({ metadata }) => metadata.labels?.owner === "helm";

function said({ resources }) {
  return resources
    .filter(({ kind, state }) => kind !== "Release" && state !== "unchanged")
    .flatMap(({ name, state, changes }) =>
      state === "changed" ? changes.map(({ op, path }) => `${name} ${op} ${path}`) : `${name} ${state}`,
    )
    .sort();
}

/** The random password changes every time, which is unknown to us and no change. */
function happened(before, after) {
  const byName = (objects) =>
    new Map(objects.filter(({ kind }) => kind !== "Secret").map((each) => [each.metadata.name, each]));
  const [old, now] = [byName(before), byName(after)];
  const lines = [...old.keys()].filter((name) => !now.has(name)).map((name) => `${String(name)} removed`);
  for (const [name, object] of now) {
    if (!old.has(name)) lines.push(`${String(name)} new`);
    const sides = [old.get(name) ?? object, object].map(withoutBookkeeping);
    for (const { op, path } of compareValues(...sides, builtInKind(object.apiVersion, object.kind).root)) {
      lines.push(`${String(name)} ${op} ${formatPath(path)}`);
    }
  }
  return lines.sort();
}
