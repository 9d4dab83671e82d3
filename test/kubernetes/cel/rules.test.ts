import { expect, test } from "vitest";
import { inTheClear } from "../../../server/src/model/message.ts";
import { Digest, Unknown } from "../../../server/src/model/value.ts";
import { driftlens, folderWith } from "../../support/cli.ts";
import { applied } from "../../support/manifests.ts";
import { brief, widget, widgetCrd } from "../schema/widget.ts";
import { INTEGER, listOf, objectOf, ruled, TEXT, verdictOn } from "./verdicts.ts";

const FIELDS = objectOf({
  min: INTEGER,
  max: { ...INTEGER, minimum: 0 },
  host: TEXT,
  password: TEXT,
  tags: listOf(TEXT),
});
const crdWith = (...rules) => widgetCrd({ pool: ruled(FIELDS, ...rules) });
const findings = (rules, pool, old, kind) =>
  verdictOn(crdWith(...rules), widget({ pool }), old && widget({ pool: old }), kind);
const messages = (...args) => findings(...args).map(({ message }) => inTheClear(message));

test("a finding names its field, and quotes the message or else the rule", () => {
  const rules = [
    "self.min <= self.max",
    { rule: "self.min < 5", message: "too many", fieldPath: ".min" },
    { rule: "false", message: "unused", messageExpression: "'%d is over %d!'.format([self.min, self.max])" },
    { rule: "false", message: "fallback", messageExpression: "self.host", fieldPath: "['host']" },
    "self.host != ''",
    "self.host != 'a'",
  ];
  expect(messages(rules, { min: 7, max: 3 })).toEqual([
    '"pool" breaks a rule of its CRD: `self.min <= self.max` must be true.',
    '"min" breaks a rule of its CRD: too many.',
    '"pool" breaks a rule of its CRD: 7 is over 3!',
    '"host" breaks a rule of its CRD: fallback.',
    '"pool" makes a rule of its CRD fail, because "host" is not set. The rule is `self.host != \'\'`.',
  ]);
});

test("a wrong type or an unknown field stops the rules, and a bound does not", () => {
  expect(brief(findings(["false"], { min: "1" }))).toEqual(["wrong-type spec.pool.min"]);
  expect(brief(findings(["false"], { mni: 1 }))).toEqual(["unknown-field spec.pool.mni"]);
  expect(brief(findings(["false"], { max: -1 }))).toEqual(["invalid-value spec.pool.max", "cel-rule spec.pool"]);
});

test.for([
  ["self.host == 'a'", 0],
  ["self.host == 'a' || self.max > 0", 0],
  ["self.tags.exists(t, t == 'b')", 0],
  ["sets.contains(self.tags, ['b'])", 0],
  ["self.host == 'a' && self.min > 1", 1],
  ["self.tags.all(t, t == 'b')", 1],
  ["!has(self.host)", 1],
  ["size(self.tags) == 1", 1],
])("with unknown leaves, %s gives %d findings", ([rule, amount]) => {
  for (const leaf of [new Unknown("a variable"), new Digest("hash", String)]) {
    expect(findings([rule], { host: leaf, min: 1, tags: [leaf, "a"] })).toHaveLength(amount);
  }
});

test("no message shows a secret", () => {
  const rules = [
    { rule: "false", message: "too weak", messageExpression: "self.password.upperAscii()" },
    { rule: "false", messageExpression: "'%s'.format([dyn(self)])" },
    { rule: "self.password == oldSelf.password", messageExpression: "oldSelf.password" },
    "int(self.password) > 0",
    "{'a': true}[self.password]",
  ];
  const said = messages(rules, { password: "hunter2" }, { password: "hunter1" });
  expect(said).toHaveLength(5);
  expect(said.join()).not.toMatch(/hunter/i);
});

test("a computed message gives way to the fixed one where a report hides its values", () => {
  const [{ message }] = findings([{ rule: "false", message: "bad", messageExpression: "self.host" }], { host: "a" });
  expect(message).toMatchObject({ hidden: '"pool" breaks a rule of its CRD: bad.', values: ["a"] });
});

test("a rule that holds a field to its old value reports that field as immutable", () => {
  const rules = ["!has(oldSelf.host) || self.host == oldSelf.host", "self.min >= oldSelf.min"];
  const [pool, old] = [
    { host: "b", min: 1 },
    { host: "a", min: 2 },
  ];
  expect(brief(findings(rules, pool, old))).toEqual(["immutable-field spec.pool.host", "cel-rule spec.pool"]);
  expect(findings(rules, pool)).toEqual([]);
});

test("ratcheting came with 1.30", () => {
  expect([29, 30].map((minor) => findings(["false"], {}, {}, { minor }).length)).toEqual([1, 0]);
});

test("an item with an unknown key is ratcheted where it may be a deployed one", () => {
  const item = ruled(objectOf({ name: TEXT, min: INTEGER, max: { ...INTEGER, minimum: 0 } }), "self.min >= 0");
  const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
  const crd = widgetCrd({ pools: { ...listOf({ ...item, required: ["name"] }), ...keyed } });
  const good = { name: "b", min: 0, max: 0 };
  const deployed = widget({ pools: [{ name: "a", min: -1, max: -1 }] });
  const verdict = (fields) =>
    brief(verdictOn(crd, widget({ pools: [good, { name: new Unknown("a variable"), ...fields }] }), deployed));
  expect(verdict({ min: -1, max: -1 })).toEqual([]);
  expect(verdict({ min: -2, max: 0 })).toEqual(["cel-rule spec.pools[1]"]);
  expect(verdict({ min: 0, max: -2 })).toEqual(["invalid-value spec.pools[1].max"]);
});

test("rules see the resource's kind and name, and a generated name is unknown", () => {
  const crd = widgetCrd({});
  const { schema } = crd.spec.versions[0];
  schema.openAPIV3Schema = ruled(schema.openAPIV3Schema, "self.kind == 'Widget' && self.metadata.name == 'b'");
  const amounts = [{ name: "a" }, { name: "b" }, { generateName: "a" }].map(
    (metadata) => verdictOn(crd, widget({}, { metadata })).length,
  );
  expect(amounts).toEqual([1, 0, 0]);
});

// Kubernetes 1.34 evaluates these, but takes no new CRD that uses them, so the real server cannot be asked.
test.for([
  "[3, 1, 2].sort() == [1, 2, 3] && ['b', 'a'].sort() == ['a', 'b']",
  "['bb', 'a'].sortBy(s, size(s)) == ['a', 'bb']",
  "[1, 2, 1].distinct() == [1, 2] && [[1], [1]].distinct() == [[1]]",
  "[1, 2, 3].slice(1, 3).reverse() == [3, 2]",
  "[[1], [[2]]].flatten() == [1, [2]] && [[[1]]].flatten(2) == [1]",
  "lists.range(3) == [0, 1, 2]",
])("%s", (rule) => {
  expect(brief(findings([rule, `!(${rule})`], {}))).toEqual(["cel-rule spec.pool"]);
  expect(findings([rule], {})).toEqual([]);
});

test.for([
  ["self.min.isPrime()", "does not have the function isPrime()"],
  ["self.nothing > 1", 'it reads "nothing"'],
  ["self.min >", "it does not parse"],
  ["lists.range(9999999999) == []", "too many steps"],
  ["lists.range(9999).all(a, lists.range(9999).all(b, 1 / 0 > 0)) || true", "too many steps"],
  [`['ab']${".map(s, s + s)".repeat(60)} == []`, "too many steps"],
  [`[[1]]${".map(l, [l, l])".repeat(60)}.all(l, l == l)`, "too many steps"],
])("%s is unchecked", ([rule, cause]) => {
  expect(findings([rule], { min: 1 })).toMatchObject([
    { code: "unchecked-rule", message: expect.stringContaining(cause) },
  ]);
});

test("the command says an unchecked rule once, and the diff knows what needs a re-create", async () => {
  const named = (name, host) => widget({ pool: { host } }, { metadata: { name } });
  const files = {
    "crd.json": crdWith("self.host.isNice()", "self.host == oldSelf.host"),
    "a.json": named("a", "new"),
    "b.json": named("b", "new"),
    "state.json": applied(named("a", "old")),
  };
  const folder = folderWith(
    Object.fromEntries(Object.entries(files).map(([name, each]) => [name, JSON.stringify(each)])),
  );
  const args = ["a.json", "b.json", "--schema", "crd.json", "--state", "state.json"];
  const { diagnostics } = (await driftlens(["check", ...args, "--format", "json"], folder)).json();
  expect(diagnostics.map(({ code }) => code)).toEqual(["unchecked-rule", "immutable-field"]);
  expect((await driftlens(["diff", ...args], folder)).stdout).toContain("needs a re-create");
});
