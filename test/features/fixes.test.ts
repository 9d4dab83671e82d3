import { expect, test } from "vitest";
import { Draft } from "../../server/src/features/fixes/draft.ts";
import { relocate } from "../../server/src/features/fixes/move.ts";
import { RULES } from "../../server/src/rules/index.ts";
import { parseFile } from "../../server/src/syntax/parse.ts";
import { checkAll, workspaceWith } from "../support/workspace.ts";
import { expectLawful, fixesIn } from "./fixing.ts";

const POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n";
const WEB = "spec:\n  containers:\n    - name: web\n      image: web:1\n";
const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "chart/values.yaml": "image:\n  tag: a\n  name: b\n",
  "chart/templates/config.yaml":
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  a: {{ .Values.image.tag }}{{ .Values.image.name }}\n",
};

/** A fixture is a diff: lines that start with `<` are only before the fix, and with `>` only after it. */
const sides = (diff) => [
  diff.replace(/^>.*\n/gm, "").replace(/^</gm, ""),
  diff.replace(/^<.*\n/gm, "").replace(/^>/gm, ""),
];

const REMEDIES = {
  "a quoted key": `${POD}${WEB}<  'hostnam': a # why\n>  'hostname': a # why\n`,
  "a quoted value": `${POD}${WEB}<  restartPolicy: "Nevr"\n>  restartPolicy: "Never"\n`,
  "a number in quotes": `${POD}${WEB}<  priority: "3" # why\n>  priority: 3 # why\n`,
  "a version without quotes": `${POD}<  labels: { v: 1.10 }\n>  labels: { v: "1.10" }\n${WEB}`,
  "a move into a list item": `${POD}${WEB}<  # above\n<  args: # beside\n<    - a # within\n>      # above\n>      args: # beside\n>        - a # within\n`,
  "a move out of one": `${POD}${WEB}<      hostname: a # why\n      tty: true\n>  hostname: a # why\n`,
  "a move of an item's first key": `${POD}spec:\n  containers:\n<    - hostname: a\n<      name: web\n>    - name: web\n      image: web:1\n>  hostname: a\n`,
  "a move to a new parent": `${POD}${WEB}<      limits: { cpu: 1 }\n>      resources:\n>        limits: { cpu: 1 }\n`,
  "a move into empty braces": `${POD}${WEB}<      limits:\n<        cpu: 1\n<      resources: {} # why\n>      resources: # why\n>        limits:\n>          cpu: 1\n`,
  "a move into flow style": `<apiVersion: v1\n>apiVersion: v1\nkind: Pod\n<metadata: { name: web }\n<labels:\n<  a: b # why\n># why\n>metadata: { name: web, labels: { a: b } }\n${WEB}`,
  "a move out of flow style": `${POD}spec:\n  containers:\n<    - { name: web, image: web, hostname: a }\n>    - { name: web, image: web }\n>  hostname: a\n`,
  "a missing field of an item": `${POD}spec:\n  containers:\n    - image: web:1 # why\n>      name: change-me\n`,
  "an item of a List": `apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: a\n<  labels:\n<    a: b\n>    labels:\n>      a: b\n`,
  JSON: `{\n  "apiVersion": "v1",\n  "kind": "ConfigMap",\n  "metadata": {\n<    "name": "a"\n<  },\n<  "labels": {"a": "b"}\n>    "name": "a",\n>    "labels": {"a": "b"}\n>  }\n}\n`,
  "an old API version": `<apiVersion: policy/v1beta1\n>apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata:\n  name: a\nspec:\n  minAvailable: 1\n  selector: { matchLabels: { a: b } }\n`,
  "an idle suppression": `${POD}<# driftlens-ignore wrong-type -- why\n${WEB}`,
};

test.for(Object.entries(REMEDIES))("%s", async ([, diff]) => {
  const variants = [(text) => text, (text) => text.replaceAll("\n", "\r\n"), (text) => text.trimEnd()];
  for (const variant of variants) {
    const [before, after] = sides(diff).map(variant);
    const fixes = await fixesIn({ "a.yaml": before }, "a.yaml");
    expect(fixes.find(({ isPreferred }) => isPreferred)?.text).toBe(after);
    fixes.forEach(expectLawful);
  }
});

test("one fix adds all the fields that are missing at a place", async () => {
  const [fix] = await fixesIn({ "a.yaml": `${POD}${WEB}      volumeMounts:\n        - {}\n` }, "a.yaml");
  expect(fix.diagnostics).toHaveLength(2);
  expect(fix.text).toMatch(/- \{ \w+: change-me, \w+: change-me \}/);
  expectLawful(fix);
});

test("a key is renamed in inline values", async () => {
  const release = `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: app\nspec:\n  interval: 1m\n  chart:\n    spec:\n      chart: ./chart\n      sourceRef: { kind: GitRepository, name: flux-system }\n  values:\n    image:\n      name: x\n      tag: y\n`;
  const [fix] = await fixesIn({ ...CHART, "flux/app.yaml": release.replace("tag:", "tagg:") }, "flux/app.yaml");
  expect(fix.text).toBe(release);
});

test("a value moves under its parent in a values file", async () => {
  const [before, after] = sides("image:\n  name: x\n<# pinned\n<tag: y\n>  # pinned\n>  tag: y\n");
  const fixes = await fixesIn({ ...CHART, "prod.yaml": before }, "prod.yaml");
  expect(fixes[0].text).toBe(after);
  fixes.forEach(expectLawful);
});

test.for([
  ["<hosts:\n<  - a\n>host: a\n"],
  ["<hosts:\n<- a\n>host: a\n"],
  ["<hosts: [a] # why\n>host: a # why\n"],
  ["<hosts:\n<  - a # why\n># why\n>host: a\n"],
])("the one item of a list moves onto its new key's line: %j", ([diff]) => {
  const [before, after] = sides(diff);
  const parsed = parseFile("a.yaml", before);
  expect(relocate(new Draft(parsed, parsed.documents[0]), ["hosts"], ["host"], "item").text).toBe(after);
});

test("required values get placeholders of their schema's types", async () => {
  const properties = { port: { $ref: "#/$defs/port" }, mode: { enum: ["a"] } };
  const $defs = { port: { type: "integer", minimum: 80 } };
  const schema = JSON.stringify({ $defs, properties: { image: { required: ["port", "mode"], properties } } });
  const [fix] = await fixesIn(
    { ...CHART, "chart/values.schema.json": schema, "p.yaml": "image:\n  tag: x\n" },
    "p.yaml",
  );
  expect(fix.text).toBe("image:\n  tag: x\n  port: 80\n  mode: a\n");
  expectLawful(fix);
});

test.for([
  `${POD}  labels: &l { a: 1 }\n  annotations: *l\n${WEB}`,
  `${POD}${WEB}  priority: &p "3"\n  hostname: *p\n`,
  `${POD}spec:\n  containers:\n    - &c { name: a, image: a, tyy: true }\n    - <<: *c\n      name: b\n`,
])("what an alias shares is not edited: %#", async (text) => {
  const fixes = await fixesIn({ "a.yaml": text }, "a.yaml");
  expect(fixes.length).toBeGreaterThan(0);
  expect(fixes.filter(({ isPreferred }) => isPreferred)).toEqual([]);
});

const RESTORED = {
  "a value": `${POD}<  labels: { a: 'new' } # why\n>  labels: { a: 'old' } # why\n${WEB}`,
  "an added field": `${POD}${WEB}<      tty: true # why\n>      # why\n`,
  "an added item": `${POD}${WEB}<    - name: b\n<      image: b\n`,
  "a removed field": `${POD}>  labels:\n>    a: b\n${WEB}`,
  "a removed item": `${POD}${WEB}      env:\n        - name: a\n>        - name: b\n>          value: "1"\n        # last\n        - name: c\n`,
  "a text of several lines": `${POD}  annotations:\n    a: |\n      one\n<      new\n>      old\n${WEB}`,
};

/** The object as kubectl would have left it, with the server's defaults. */
async function stateOf(text) {
  const { value } = parseFile("a.yaml", text).documents[0];
  const other = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: other\n";
  const workspace = workspaceWith(
    { "a.yaml": text, "state.yaml": other },
    { state: ["state.yaml"], showSecrets: true },
  );
  const { predicted } = (await checkAll(workspace)).resources[0].comparison.sides();
  const annotations = {
    ...value.metadata.annotations,
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(value),
  };
  return JSON.stringify({ ...predicted, metadata: { ...value.metadata, namespace: "default", annotations } });
}

test.for(Object.entries(RESTORED))("%s is restored", async ([, diff]) => {
  const [before, after] = sides(diff);
  const fixes = await fixesIn({ "a.yaml": before, "state.json": await stateOf(after) }, "a.yaml", {
    state: ["state.json"],
  });
  const restoring = fixes.filter(({ diagnostics }) => diagnostics.length === 0);
  expect(restoring.map(({ text }) => text)).toEqual([after]);
  restoring.forEach(expectLawful);
});

test("a secret is never restored", async () => {
  const secret = (data) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\ndata:\n  a: ${data}\n`;
  const files = { "a.yaml": secret("bmV3"), "state.json": await stateOf(secret("b2xk")) };
  expect(await fixesIn(files, "a.yaml", { state: ["state.json"] })).toEqual([]);
});

test("the fixes for the rules' own examples are lawful", { timeout: 60_000 }, async () => {
  const fixed = new Set();
  for (const { example } of RULES) {
    const { files = {}, args = [] } = example ?? {};
    const state = args.filter((_, i) => args[i - 1] === "--state");
    for (const name of Object.keys(files).filter((each) => !state.includes(each) && !/templates|Chart/.test(each))) {
      for (const fix of await fixesIn(files, name, { state })) {
        expectLawful(fix);
        if (fix.isPreferred) fixed.add(fix.diagnostics[0].code);
      }
    }
  }
  expect([...fixed]).toEqual(expect.arrayContaining(["unknown-field", "unread-value", "wrong-type", "missing-field"]));
});
