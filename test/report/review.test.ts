import { expect, test } from "vitest";
import { uncheckedIn } from "../../server/src/report/summary.ts";
import { RULES } from "../../server/src/rules/index.ts";
import { repositoryWith } from "../cli/repository.ts";
import { driftlens, writeFiles } from "../support/cli.ts";

const deployment = (name, { version = "1", image = "web:1", replicas = 1, namespace = "shop" } = {}) =>
  JSON.stringify({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels: { "helm.sh/chart": `web-${version}` } },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: {
          labels: { app: name },
          annotations: { "checksum/config": name === "checked" ? `sum-${version}` : "same" },
        },
        spec: { containers: [{ name, image }] },
      },
    },
  });
const account = (name, version = "1") =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name, labels: { "app.kubernetes.io/version": version } },
  });

async function diffOf(before, after) {
  const asFile = (objects) => ({ "all.yaml": objects.join("\n---\n") });
  const folder = repositoryWith(asFile(before));
  writeFiles(folder, asFile(after));
  return async (...flags) => (await driftlens(["diff", "--state", "git:HEAD", ...flags], folder)).stdout;
}
const headingsIn = (text) => text.match(/^[-+~?] [^(]*\w/gm);

test("a bump of labels and an image takes a few lines, and --full and JSON have all", async () => {
  const all = (version) => [
    ...Array.from({ length: 30 }, (_, i) => account(`a${i}`, version)),
    ...["a", "b", "c"].map((name) => deployment(name, { version, image: `web:${version}` })),
    deployment("checked", { version }),
  ];
  const diff = await diffOf(all("1"), all("2"));
  expect((await diff()).split("\n").slice(0, 4)).toEqual([
    "~ 3 resources changed (Deployment shop/a, shop/b and shop/c)",
    "    ~ spec.template.spec.containers[*].image: web:1 → web:2  (restarts pods)",
    "",
    "31 resources change only in version labels or checksums, which restarts the pods of Deployment shop/checked. --full prints all.",
  ]);
  expect(await diff("--format=markdown")).toContain("31 resources change only");
  expect(headingsIn(await diff("--full"))).toHaveLength(34);
  expect(JSON.parse(await diff("--format=json")).summary.changes).toBe(38);
});

test("what is removed comes first, then what restarts, then the rest", async () => {
  const diff = await diffOf(
    [deployment("scaled"), deployment("updated"), account("gone")],
    [account("fresh"), deployment("scaled", { replicas: 2 }), deployment("updated", { image: "web:2" })],
  );
  expect(headingsIn(await diff())).toEqual([
    "- ServiceAccount default/gone removed",
    "~ Deployment shop/updated changed",
    "~ Deployment shop/scaled changed",
    "+ ServiceAccount default/fresh new",
  ]);
});

const resource = (apiVersion, kind, spec) => JSON.stringify({ apiVersion, kind, metadata: { name: "web" }, spec });
const ingress = (...hosts) => resource("networking.k8s.io/v1", "Ingress", { rules: hosts.map((host) => ({ host })) });
const route = (...hostnames) => resource("gateway.networking.k8s.io/v1", "HTTPRoute", { hostnames });
const budget = (selector) => resource("policy/v1", "PodDisruptionBudget", { minAvailable: 1, selector });
const labels = (matchLabels) => budget({ matchLabels });
const among = (...values) => budget({ matchExpressions: [{ key: "app", operator: "In", values }] });

test.each([
  [ingress("a.example"), ingress("b.example"), "stops serving a host"],
  [ingress("a.example", "b.example"), ingress("b.example"), "stops serving a host"],
  [route("a.example"), route("b.example"), "stops serving a host"],
  [ingress("a.example", "b.example"), ingress("b.example", "a.example"), undefined],
  [ingress("a.example"), ingress("*.example"), undefined],
  [ingress("a.example"), ingress(undefined), undefined],
  [route("a.example"), route(), undefined],
  [budget({}), labels({ app: "web" }), "selects less"],
  [labels({ app: "web" }), labels({ app: "web", tier: "front" }), "selects less"],
  [labels({ app: "web" }), labels({ name: "web" }), undefined],
  [budget(undefined), labels({ app: "web" }), undefined],
  [among("a"), among("a", "b"), undefined],
])("%s to %s comes before a restart if it %s", async (before, after, loss) => {
  const diff = await diffOf([deployment("web"), before], [deployment("web", { image: "web:2" }), after]);
  const consequences = (await diff()).match(/(?<= {2}\().*(?=\)$)/gm);
  expect(consequences).toEqual([...(loss ? [loss] : []), "restarts pods"]);
});

test("a short review in Markdown is one open diff", async () => {
  const diff = await diffOf([deployment("web"), account("gone")], [deployment("web", { replicas: 2 })]);
  expect((await diff("--format=markdown")).split("### Changes\n\n")[1].split("\n")).toEqual([
    "```diff",
    "@@ ServiceAccount default/gone removed (all.yaml:1) @@",
    "@@ Deployment shop/web changed (all.yaml:1) @@",
    "! spec.replicas: 1 → 2",
    "```",
    "",
  ]);
});

test.each(["text", "markdown"])("a review in %s only counts the many notices of one file", async (format) => {
  const unknown = ["Kiln", "Wheel", "Shelf"].map((kind) => resource("example.com/v1", kind, {}));
  const diff = await diffOf([deployment("web"), ...unknown], [deployment("web", { replicas: 2 }), ...unknown]);
  const [brief, full] = [await diff("--format", format), await diff("--format", format, "--full")];
  expect(brief).toContain("all.yaml: 3 notices [no-schema]");
  expect([brief, full].map((text) => text.includes("No schema for Wheel"))).toEqual([false, true]);
});

test("every notice that something went unchecked reaches the editor's status", () => {
  const codes = RULES.map(({ code }) => code).filter((code) => code.startsWith("unchecked-"));
  expect(codes).toContain("unchecked-webhook");
  expect(uncheckedIn({ diagnostics: codes.map((code) => ({ code, message: code })), resources: [] })).toEqual(codes);
});

test("a restart is not lost with the checksum that causes it", async () => {
  const diff = await diffOf([deployment("checked")], [deployment("checked", { version: "2", replicas: 2 })]);
  expect(await diff()).toMatch(/spec\.replicas: 1 → 2\n.*checksum restarts pods/);
});

test("one change to two environments is said once, and hidden values never are", async () => {
  const secret = (namespace, token) =>
    JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata: { name: "s", namespace }, stringData: { token } });
  const all = (replicas) =>
    ["dev", "prod"].flatMap((namespace) => [
      deployment("web", { namespace, replicas }),
      secret(namespace, namespace + replicas),
    ]);
  const diff = await diffOf(all(1), all(2));
  expect(headingsIn(await diff())).toEqual([
    "~ 2 resources changed",
    "~ Secret dev/s changed",
    "~ Secret prod/s changed",
  ]);
});

test("a custom resource of the kind Release is reviewed as a resource, and not as a Helm release", async () => {
  const release = (chart) => resource("helm.example.com/v1", "Release", { chart });
  const diff = await diffOf([release("a"), account("gone")], [release("b")]);
  expect(headingsIn(await diff())).toEqual(["- ServiceAccount default/gone removed", "~ Release default/web changed"]);
});
