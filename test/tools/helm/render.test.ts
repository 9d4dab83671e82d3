import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { findProgram } from "../../../scripts/lab/programs.mjs";
import { parsePath } from "../../../server/src/model/path.ts";
import { Unknown } from "../../../server/src/model/value.ts";
import { withUnknowns } from "../../../server/src/syntax/unknowns.ts";
import { chartTarget } from "../../../server/src/tools/helm/create-target.ts";
import { render } from "../../../server/src/tools/helm/render/render.ts";
import { resolveValues } from "../../../server/src/tools/helm/values/resolve.ts";
import { flagLayer } from "../../../server/src/tools/helm/values/set-flag.ts";
import { Workspace } from "../../../server/src/workspace/workspace.ts";
import { folderWith } from "../../support/cli.ts";
import { describeWith } from "../../support/programs.ts";
import { chartYaml } from "./release.ts";

const unknown = expect.any(Unknown);
const configMap = (...lines) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n${lines.map((line) => `  ${line}\n`).join("")}`;
const at = (location) => location && `${basename(location.file)}:${location.range.start.line + 1}`;

for (const helm of [3, 4]) {
  function release(
    template,
    values = "",
    { files, layers = "whole", deployedValues, set = [], cluster = { minor: 33 }, keepsNoRecord } = {},
  ) {
    const all = { "c/Chart.yaml": chartYaml("app"), "c/templates/t.yaml": template, "prod.yaml": values, ...files };
    const workspace = new Workspace({ root: folderWith(all), settings: { helm }, waits: true });
    const ask = (scope = workspace.scope) => {
      const flags = set.map((text) => flagLayer("set", text, { helm }));
      const inputs = { chart: join(workspace.root, "c"), files: [join(workspace.root, "prod.yaml")], flags };
      const target = chartTarget(scope, inputs, layers);
      const files = target.inputs.files.map((each) => ({
        ...each,
        values: withUnknowns(each.values, { variables: true }),
      }));
      const resolution = resolveValues(target.chart, { files, flags }, helm);
      return render(
        { target: { ...target, scope, keepsNoRecord }, resolution, release: "web", namespace: "shop", deployedValues },
        cluster,
      );
    };
    const settled = async () => {
      ask();
      await workspace.jobs.idle();
      return ask();
    };
    return { workspace, ask, settled, edit: (name, text) => workspace.setOpenText(join(workspace.root, name), text) };
  }
  const rendered = (...args) => release(...args).settled();
  const dataOf = async (...args) => (await rendered(...args)).resources[0].object.data;
  const failureOf = async (...args) => {
    const [{ location, severity = "error", message }] = (await rendered(...args)).problems;
    return `${at(location)} ${severity} ${message}`;
  };

  describeWith([`helm${helm}`], `rendering with Helm ${helm}`, () => {
    beforeAll(() => {
      vi.stubEnv("PATH", dirname(findProgram(`helm${helm}`)) + delimiter + process.env.PATH);
    });
    afterAll(() => vi.unstubAllEnvs());

    test("a vendor's suffix is in the version, except for a tool that runs helm template", async () => {
      const template = configMap('a: "{{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.KubeVersion.Minor }}"');
      const cluster = {
        minor: 31,
        state: { minor: 31, server: { version: { gitVersion: "v1.31.4-gke.1", minor: "31+" } } },
      };
      expect(await dataOf(template, "", { cluster })).toEqual({ a: "v1.31.4-gke.1 31+" });
      expect(await dataOf(template, "", { cluster, keepsNoRecord: true })).toEqual({ a: "v1.31.4 31" });
    });

    test("gives Helm the release, the version and each number in its own type", async () => {
      const template = configMap(
        'a: "{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.IsUpgrade }} {{ .Capabilities.KubeVersion.Minor }}"',
        'b: "{{ .Values.file }} {{ .Values.flag }} {{ index .Values "a.b" 0 }} {{ len .Values.text }}"',
      );
      const set = ["flag=1000000,a\\.b[0]=9007199254740993"];
      expect(await dataOf(template, 'file: 1000000\ntext: "\\x85\\x7f"', { set, deployedValues: {} })).toEqual({
        a: "web shop true 33",
        b: "1e+06 1000000 9007199254740993 3",
      });
    });

    test("renders unsaved text, not again for a comment, and leaves no copy", async () => {
      const { ask, settled, edit } = release(configMap("a: {{ .Values.a }}"), "", {
        files: { "c/values.yaml": "a: x" },
      });
      const scratch = folderWith({});
      const before = process.env.TMPDIR;
      vi.stubEnv("TMPDIR", scratch);
      const first = await settled();
      vi.stubEnv("TMPDIR", before);
      expect(readdirSync(scratch)).toEqual([]);
      edit("prod.yaml", "# nothing\n");
      edit("c/values.yaml", "# why\na: x\n");
      expect(ask().resources[0].object).toBe(first.resources[0].object);
      expect(at(ask().resources[0].causeOf(["data", "a"], "value"))).toBe("values.yaml:2");
      edit("c/templates/t.yaml", configMap("b: {{ .Values.a }}"));
      expect(ask().kind).toBe("pending");
      expect((await settled()).resources[0].object.data).toEqual({ b: "x" });
    });

    test("tells resources, hooks and CRDs apart, in a packed and aliased subchart too", async () => {
      const { workspace, settled } = release(
        "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: test}",
        "store:\n  size: 10Gi",
        {
          files: {
            "c/Chart.yaml": chartYaml("app", "dependencies: [{name: db, version: 1.0.0, alias: store}]"),
            "c/crds/a.yaml": "kind: A\n---\nkind: B\n",
            "c/charts/db/Chart.yaml": chartYaml("db"),
            "c/charts/db/templates/db.yaml": configMap("storage: {{ .Values.size }}"),
          },
        },
      );
      const cwd = join(workspace.root, "c/charts");
      execFileSync("tar", ["czf", "db-1.0.0.tgz", "db"], { cwd });
      rmSync(join(cwd, "db"), { recursive: true });
      const { resources } = await settled();
      expect(resources.map(({ role, template }) => `${role} ${template}`)).toEqual([
        "crd crds/a.yaml",
        "crd crds/a.yaml",
        "resource charts/store/templates/db.yaml",
        "hook templates/t.yaml",
      ]);
      expect(at(resources[2].causeOf(["data", "storage"], "value"))).toBe("prod.yaml:2");
    });

    test("chance, time, the revision and unknown values are unknown wherever they flow", async () => {
      const template = configMap(
        "random: {{ randAlphaNum 16 | sha256sum }}",
        'year: "{{ now | date "2006" }}"',
        'revision: "{{ $.Release.Revision }}"',
        "encoded: {{ .Values.password | required `Set it` | b64enc }}",
        'count: "{{ int .Values.count }}"',
        "plain: now {{ .Values.plain }}",
      );
      const values = `password: ENC[AES256_GCM,data:eA==,type:str]\ncount: \${COUNT}\nplain: x`;
      expect(await dataOf(template, values, { deployedValues: {} })).toEqual({
        ...Object.fromEntries(["random", "year", "revision", "encoded", "count"].map((key) => [key, unknown])),
        plain: "now x",
      });
    });

    test("the time is unknown where a date stands for it, and in any text that tpl runs", async () => {
      const template = configMap(
        'absent: "{{ date "2006" .Release.Time }}"',
        'piped: "{{ .Values.date | htmlDate }}"',
        'zoned: "{{ dateInZone "2006" "" "UTC" }}"',
        'fixed: "{{ cat (date "Jan 2" 0) (0 | date "15:04") }} {{ htmlDateInZone 0 "America/Lima" }}"',
        "default: {{ tpl (toYaml .Values.stamp) . }}",
        'file: "{{ tpl (.Files.Get "stamp.gotmpl") . }}"',
        'verbatim: {{ print .Values.stamp (.Files.Get "stamp.gotmpl") .Values.argo | quote }}',
      );
      const stamp = '{{ now | date "2006" }}';
      const files = { "c/values.yaml": `date: "2020-01-01"\nstamp: '${stamp}'`, "c/stamp.gotmpl": `${stamp}.` };
      vi.stubEnv("TZ", "Asia/Tokyo");
      expect(await dataOf(template, 'argo: "{{values.revision}}"', { files })).toEqual({
        ...Object.fromEntries(["absent", "piped", "zoned", "default", "file"].map((key) => [key, unknown])),
        fixed: "Jan 1 00:00 1969-12-31",
        verbatim: `${stamp}${stamp}.{{values.revision}}`,
      });
    });

    test("a text that tpl runs sees the cluster's capabilities, and one that is only copied stays as it is", async () => {
      const has = '{{ .Capabilities.APIVersions.Has "policy/v1beta1" }} {{ $.Capabilities.KubeVersion.Minor }}';
      const template = configMap(
        'default: "{{ tpl .Values.has . }}"',
        'file: "{{ tpl (.Files.Get "has.txt") . }}"',
        'nested: "{{ tpl .Values.nested . }}"',
        "folded: {{ tpl (toYaml .Values.long) . | nindent 4 }}",
        "verbatim: {{ .Values.own | quote }}",
      );
      const padding = "word ".repeat(13);
      const defaults = JSON.stringify({ has, nested: "{{ tpl .Values.has . }}", long: padding + has });
      const files = { "c/values.yaml": defaults, "c/has.txt": has };
      const version = { gitVersion: "v1.31.4-gke.1", minor: "31+" };
      const cluster = {
        minor: 31,
        state: { minor: 31, server: { version, apiVersions: () => ({ kind: "notDeployed" }) } },
      };
      const own = `${has} {{ keys .labels }}`;
      expect(await dataOf(template, JSON.stringify({ own }), { files, cluster })).toEqual({
        ...Object.fromEntries(["default", "file", "nested"].map((key) => [key, "false 31+"])),
        folded: `${padding}false 31+`,
        verbatim: own,
      });
      expect(await failureOf(template, "own: a\nhas: 3", { files, cluster })).toMatch(
        /^prod.yaml:2 error .*got a number/,
      );
    });

    test("a kubeVersion that is not met is an error only where the version is known", async () => {
      const outcomeOf = async (range, cluster, keepsNoRecord = false) => {
        const files = { "c/Chart.yaml": chartYaml("app", `kubeVersion: "${range}"`) };
        const template = configMap("a: {{ .Capabilities.KubeVersion.Version }}");
        const made = await rendered(template, "", { files, cluster, keepsNoRecord });
        return made.problems?.[0].message ?? made.reason ?? made.resources[0].object.data.a;
      };
      const eks = {
        minor: 31,
        state: { minor: 31, server: { version: { gitVersion: "v1.31.4-eks-1", minor: "31+" } } },
      };
      expect(await outcomeOf("<1.31.0", { minor: 33 })).toMatch(/^The chart needs .*Helm refuses it on 1.33\./);
      expect(await outcomeOf("<1.31.0", {})).toMatch(/^It needs .* was assumed/);
      expect(await outcomeOf(">1.33.2", { minor: 33 })).toBe("v1.33.3");
      for (const range of ["newest", ">=1.20.0-00", ">=1.20.0 || >1.0.0-a.01"])
        expect(await outcomeOf(range, {})).toMatch(/is no range/);
      expect(await outcomeOf(">=1.31.5-0", eks)).toMatch(/Helm refuses it on v1.31.4-eks-1\. Use/);
      expect(await outcomeOf(">=1.20.0", eks)).toMatch(/needs "-0"/);
      expect(await outcomeOf(">=1.20.0-0", eks)).toBe("v1.31.4-eks-1");
      expect(await outcomeOf(">=1.20.0", eks, true)).toBe("v1.31.4");
    });

    test("an unknown value causes no refusal", async () => {
      const template = '{{ if ne .Values.mode "a" }}{{ fail "bad mode" }}{{ end }}';
      expect((await rendered(template, `mode: \${MODE}`)).kind).toBe("unavailable");
    });

    test("what a lookup decides is unknown, and a failure for want of it is none", async () => {
      const lookup = '{{ $old := lookup "v1" "Secret" .Release.Namespace "app" }}\n';
      const kept = configMap('a: {{ if $old }}{{ index $old.data "a" }}{{ else }}new{{ end }}', "b: same");
      expect(await dataOf(lookup + kept)).toEqual({ a: unknown, b: "same" });
      const digs = configMap("a: {{ if $old }}{{ $old.spec.x.y.z }}{{ else }}new{{ end }}");
      expect(await dataOf(lookup + digs)).toEqual({ a: unknown });
      const insists = '{{ if and .Release.IsUpgrade (not $old) }}{{ fail "Give the password" }}{{ end }}\n';
      const upgrade = await rendered(lookup + insists + kept, "", { deployedValues: {} });
      expect(upgrade.resources[0].object.data).toEqual({ a: unknown, b: "same" });
      expect(upgrade.uncertaintyOf("templates/t.yaml")).toMatch(/lookup/);
      expect(await failureOf(`${lookup}{{ required "Set a" .Values.a }}`, "", { deployedValues: {} })).toMatch(
        /error.*Set a/,
      );
    });

    test("built-in APIs are the version's, and others are in doubt", async () => {
      const has = (api) => `.Capabilities.APIVersions.Has "${api}"`;
      const { resources, uncertaintyOf } = await rendered(
        configMap(
          ...["policy/v1/PodDisruptionBudget", "policy/v1beta1", "a.io/v1"].map((api, i) => `k${i}: {{ ${has(api)} }}`),
        ),
        "",
        { files: { "c/templates/m.yaml": `{{ if ${has("a.io/v1")} }}kind: Monitor{{ end }}` } },
      );
      expect(resources.map(({ object }) => object.data)).toEqual([{ k0: true, k1: false, k2: unknown }]);
      expect([uncertaintyOf("templates/m.yaml"), uncertaintyOf("templates/t.yaml")]).toEqual([
        expect.any(String),
        undefined,
      ]);
      expect((await rendered(`{{ if not (${has("a.io/v1")}) }}{{ fail "No CRD" }}{{ end }}`)).kind).toBe("rendered");
    });

    test("a failure lands on the value that caused it", async () => {
      const files = {
        "c/templates/_h.tpl":
          '{{ define "h" }}\n{{ with .Values.db }}{{ required "Set the host" .host }}{{ end }}{{ end }}',
      };
      const values = "a: 1\ndb:\n  port: 1\n  mode: odd";
      expect(await failureOf('{{ include "h" . }}', values, { files })).toBe(
        "prod.yaml:2 error The chart refuses these values (templates/_h.tpl:2): Set the host.",
      );
      expect(await failureOf('{{ include "h" . }}', values, { files, layers: "guessed" })).toMatch(
        /^prod.yaml:2 info .*Unless/,
      );
      expect(
        await failureOf('{{ if eq .Values.db.mode "odd" }}\n{{ fail "No" }}{{ end }}', values, { layers: "guessed" }),
      ).toBe("prod.yaml:4 error The chart refuses these values (templates/t.yaml:2): No.");
      expect(await failureOf("{{ .Values.db.tls.on }}", values)).toMatch(/^prod.yaml:2 error .*reads "on" of a value/);
      expect(await failureOf("{{ .Values.db.port | upper }}", values)).toMatch(/^prod.yaml:3 error .*got a number/);
      expect(await failureOf("a: b: c", values)).toMatch(/^prod.yaml:1 error .*\(templates\/t.yaml\): mapping values/);
    });

    test("a secret is recognised in other fields and in messages", async () => {
      const values = "db:\n  password: hunter2-x\n  host: db.local";
      const template = configMap(
        'a: "-p {{ .Values.db.password }}"',
        'b: {{ printf "u:%s" .Values.db.password | b64enc }}',
        "c: {{ .Values.db.host }}",
      );
      const [{ isSecretAt }] = (await rendered(template, values, { deployedValues: { token: "former-one" } }))
        .resources;
      expect(["a", "b", "c"].map((key) => isSecretAt(["data", key]))).toEqual([true, true, false]);
      expect(isSecretAt(["data", "c"], "x former-one")).toBe(true);
      expect(await failureOf('{{ fail (printf "%s is weak" .Values.db.password) }}', values)).toMatch(
        /: \(hidden\) is weak/,
      );
    });

    test("finds the values line behind a field, or none", async () => {
      const template = `kind: Pod
spec:
  replicas: {{ .Values.replicaCount }}
  fixed: 3
  image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
  resources: {{ toJson .Values.resources }}
  ports: {{ toJson .Values.ports }}`;
      const values = `replicaCount: 3
image:
  repository: nginx
  tag: "2"
other:
  limit: {cpu: 1}
resources:
  limit:
    cpu: 1
ports:
  - name: http`;
      const deployedValues = { image: { repository: "nginx", tag: "1" } };
      const [{ causeOf }] = (await rendered(template, values, { deployedValues })).resources;
      const lines = {
        replicas: 1,
        fixed: undefined,
        image: 4,
        "resources.limit": 8,
        "resources.limit.cpu": 9,
        "ports[0].containerPort": 11,
      };
      for (const [path, line] of Object.entries(lines)) {
        expect(at(causeOf(parsePath(`spec.${path}`), "value")), path).toBe(line && `prod.yaml:${line}`);
      }
    });

    test("says why it does not run Helm", () => {
      const withChart = (more) => release("", "", { files: { "c/Chart.yaml": chartYaml("app", more) } }).ask().reason;
      expect(withChart("type: library")).toMatch(/library/);
      expect(withChart("dependencies: [{name: db, version: 1.0.0}]")).toMatch(/helm dependency build/);
      const { workspace, ask } = release("");
      expect(ask({ ...workspace.scope, isTrusted: false }).reason).toMatch(/untrusted/);
      expect(ask({ ...workspace.scope, helm: () => 7 - helm }).reason).toContain(`is Helm ${helm}`);
      expect(workspace.jobs.titles).toEqual([]);
    });
  });
}
