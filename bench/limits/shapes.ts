import {
  archive,
  CHART,
  check,
  custom,
  DIRECTIVE,
  dataKeys,
  diff,
  listOf,
  manifest,
  mapOf,
  nested,
  packedValues,
  pod,
  repeated,
  upgrade,
  values,
} from "../../test/support/large-inputs.ts";

const CLEAN = " 0 errors";
const TOO_MUCH_DATA = "at most 1 MiB";
const SUGGESTION = "imagePullPolicy";

const scalar = (text, kind) => check(manifest(`data:\n  a: ${text}\n`, { kind }));
const variables = (size, value, place = (i) => i) =>
  pod(`  - name: a\n    image: a\n    env:\n${repeated(size, (i) => `    - {name: E${place(i)}, value: ${value}}\n`)}`);
const containers = (size, fields) => pod(repeated(size, (i) => `  - {name: c${i}, ${fields}}\n`));
const documents = (size, body) => repeated(size, (i) => manifest(`${body}\n---\n`, { name: `app${i}` }));
const misspelt = (size) => containers(size, "image: a, imagePulPolicy: Always");
const towers = (depth, leaf) =>
  `{apiVersion: example.com/v1, kind: Widget, metadata: {name: app, namespace: default}, spec: ${JSON.stringify(listOf(300, () => nested(depth, (a) => ({ a }), leaf)))}}`;
const numbered = (size, name) => mapOf(size, (i) => [`${name}${i}`, 1]);
const umbrella = (size) => ({
  files: {
    "Chart.yaml": `${CHART}dependencies:\n${repeated(size, (i) => `- {name: s${i}, version: "*"}\n`)}`,
    "values.yaml": repeated(size, (i) => `s${i}: {a${i}: 1}\n`),
    ...mapOf(size, (i) => [`charts/s${i}/Chart.yaml`, `${CHART.replace("shop", `s${i}`)}dependencies: []\n`]),
  },
  args: ["check"],
});
const pods = { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "a", image: "a" }] } };
const service = { selector: pods.metadata.labels, ports: [{ port: 80, targetPort: "http" }] };
const served = (i) =>
  `${JSON.stringify({ apiVersion: "v1", kind: "Pod", ...pods, metadata: { ...pods.metadata, name: `p${i}` } })}\n---\n` +
  manifest(`spec: ${JSON.stringify(service)}\n---\n`, { kind: "Service", name: `s${i}` });
const labelled = (app, name) => ({ ...pods, metadata: { name, namespace: "default", labels: { app } } });
const workloads = (app, i) => [
  { apiVersion: "v1", kind: "Pod", ...labelled(`${app}${i}`, `${app}${i}`) },
  {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: `${app}${i}`, namespace: "default" },
    spec: { selector: { matchLabels: { app: `${app}${i}` } }, template: labelled(`${app}${i}`) },
  },
];
const stream = (objects) => objects.map((object) => JSON.stringify(object)).join("\n---\n");
const misselecting = (i) =>
  manifest(`spec: {selector: {app: stroe${i}}, ports: [{port: 80}]}\n---\n`, { kind: "Service", name: `s${i}` });
const slips = (size) => ({
  files: {
    "app.yaml": repeated(size, misselecting) + stream(listOf(size, (i) => workloads("store", i)[0])),
    ".state/live": stream(listOf(size, (i) => workloads("other", i)).flat()),
  },
  args: ["check", "app.yaml", "--state", ".state/live"],
});
const helmfile = (size) => ({
  files: {
    "shop/Chart.yaml": CHART,
    "helmfile.yaml": `releases:\n${repeated(size, (i) => `- {name: r${i}, chart: ./shop, values: [v/${i}.yaml]}\n`)}`,
    ...mapOf(size, (i) => [`v/${i}.yaml`, "{}"]),
  },
  args: ["check"],
});
const rule = (text) => ({ "x-kubernetes-validations": [{ rule: text }] });

/** Each is the work, the larger size, the input of a size, and words that its output must hold. */
export const SHAPES = [
  ["levels, diff", 250, (n) => diff(towers(n, 1), towers(n, 2)), "1 changed"],
  ["keys", 100_000, (n) => check(manifest(dataKeys(n))), CLEAN],
  ["keys, unusual YAML", 30_000, (n) => check(DIRECTIVE + manifest(dataKeys(n))), CLEAN],
  ["keys, diff", 20_000, (n) => diff(manifest(dataKeys(n)), manifest(dataKeys(n, "w"))), "1 changed"],
  ["keys, JSON values", 100_000, (n) => values(JSON.stringify(numbered(n, "k"))), "k7: 1"],
  [
    "keys, config",
    20_000,
    (n) => ({ files: { ".driftlens.yaml": repeated(n, (i) => `k${i}: 1\n`) }, args: ["check"] }),
    '"k7"',
  ],
  [
    "variables in another order, diff",
    20_000,
    (n) =>
      diff(
        variables(n, "v"),
        variables(n, "w", (i) => n - i),
      ),
    "1 changed",
  ],
  ["containers", 20_000, (n) => check(containers(n, "image: a")), CLEAN],
  ["documents", 50_000, (n) => check(documents(n, "")), CLEAN],
  ["documents, diff", 10_000, (n) => diff(documents(n, "data: {a: b}"), documents(n, "data: {a: c}")), "000 changed."],
  ["documents, values", 30_000, (n) => values(repeated(n, (i) => `k${i}: 1\n---\n`)), "k7: 1"],
  ["a plain scalar", 30e6, (n) => scalar("a".repeat(n)), TOO_MUCH_DATA],
  ["a quoted scalar", 6e6, (n) => scalar(`"${"a\\n".repeat(n)}"`), TOO_MUCH_DATA],
  ["a block scalar", 6e6, (n) => scalar(`|\n${"    a\n".repeat(n)}`), TOO_MUCH_DATA],
  ["base64 in a Secret", 7e6, (n) => scalar("QUJD".repeat(n), "Secret"), TOO_MUCH_DATA],
  [
    "merge keys",
    20_000,
    (n) => check(pod(`  - &c {name: a, image: a}\n${repeated(n, (i) => `  - {<<: *c, name: c${i}}\n`)}`)),
    CLEAN,
  ],
  ...["text", "json", "sarif", "junit", "github", "gitlab", "markdown"].map((format) => [
    `unknown fields, ${format}`,
    10_000,
    (n) => check(misspelt(n), "--format", format),
    SUGGESTION,
  ]),
  ["duplicate keys on one line", 20_000, (n) => check(manifest(`data: {${"a: b, ".repeat(n)}}`)), "Duplicate key"],
  ["syntax errors", 20_000, (n) => check(documents(n, "a: b: c")), "syntax-error"],
  [
    "suppressions",
    10_000,
    (n) => check(manifest("# driftlens-ignore wrong-type\n".repeat(n) + dataKeys(n, "1"))),
    CLEAN,
  ],
  [
    "unknown fields and a CRD's fields",
    20_000,
    (n) =>
      custom(
        { type: "object", properties: mapOf(n, (i) => [`setting${i}`, { type: "integer" }]) },
        numbered(n, "settign"),
      ),
    "Unknown field",
  ],
  [
    "wrong values and a CRD's enum",
    50_000,
    (n) =>
      custom(
        { type: "array", items: { type: "string", enum: listOf(n, (i) => `a${i}`) } },
        listOf(n, (i) => `b${i}`),
      ),
    'must be "a0"',
  ],
  [
    "text for a nested pattern",
    5e6,
    (n) => custom({ type: "string", pattern: "^(a+)+$" }, `${"a".repeat(n)}!`),
    "must match",
  ],
  [
    "items for a cubic CEL rule",
    10_000,
    (n) =>
      custom(
        { type: "array", items: { type: "integer" }, ...rule("self.all(a, self.all(b, self.all(c, a + b + c >= 0)))") },
        listOf(n, Number),
      ),
    "too many steps",
  ],
  [
    "values that fail a $ref",
    20_000,
    (n) =>
      values(JSON.stringify(numbered(n, "k")), {
        additionalProperties: { $ref: "#/$defs/a" },
        $defs: { a: { type: "string" } },
      }),
    "must be a string",
  ],
  [
    "values that must be unique",
    50_000,
    (n) => values(JSON.stringify({ a: listOf(n, (b) => ({ b })) }), { properties: { a: { uniqueItems: true } } }),
    "b: 7",
  ],
  ["files in a packed chart", 30_000, (n) => packedValues(archive(mapOf(n, (i) => [`files/${i}`, "a"]))), "{}"],
  [
    "subcharts in a packed chart",
    3000,
    (n) => packedValues(archive(mapOf(n, (i) => [`charts/s${i}/Chart.yaml`, CHART.replace("shop", `s${i}`)]))),
    "s7:",
  ],
  ["subcharts with dependencies, and values that nothing reads", 4000, umbrella, 'reads "s7"'],
  ["Services that select the same pods", 10_000, (n) => check(repeated(n, served)), 'has no port "http"'],
  ["misspelt selectors and deployed workloads", 5000, slips, 'Did you mean "store7"'],
  ["releases in one helmfile", 5000, helmfile, CLEAN],
  ["values in a release record", 20_000, (n) => upgrade({ config: numbered(n, "k") }), "1 changed"],
];
