import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApiServer } from "../../../scripts/lab/apiserver.mjs";
import { inTheClear } from "../../../server/src/model/message.ts";
import { formatPath } from "../../../server/src/model/path.ts";
import { describeWith } from "../../support/programs.ts";
import { widget, widgetCrd } from "../schema/widget.ts";
import { PROBES } from "./probes.ts";
import { INTEGER, listOf, objectOf, ruled, TEXT, verdictOn } from "./verdicts.ts";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/** Each rule fails, and its message is the expression's value: so the server tells values, not only verdicts. */
const telling = (expression) => ({
  rule: "false",
  message: "<<error>>",
  messageExpression: `'<<%s>>'.format([dyn(${expression})])`,
});
const toldIn = (message) => /<<(.*)>>/s.exec(message)?.[1].replace(/\s+/g, " ") ?? message;

const ITEM = { ...objectOf({ name: TEXT, n: INTEGER }), required: ["name"] };
const positive = (schema) => ruled(schema, "self > 0");
/** For each field, its schema and the values between which it is updated. */
const UPDATES = {
  fixed: [ruled(TEXT, "self == oldSelf"), "a", "b", undefined],
  defaulted: [ruled({ ...TEXT, default: "a" }, "self == oldSelf"), "a", "b", undefined],
  rising: [ruled(INTEGER, "self > oldSelf"), 1, 2],
  ratcheted: [positive(INTEGER), -1, -2, 1, undefined],
  erring: [ruled(ITEM, "self.n > 0"), { name: "a" }, { name: "a", n: 0 }],
  optional: [ruled(INTEGER, { rule: "self >= oldSelf.orValue(5)", optionalOldSelf: true }), 1, 6, undefined],
  atomic: [listOf(positive(INTEGER)), [-1], [-1, 1], [1]],
  keyed: [
    listOf({ ...ITEM, properties: { name: TEXT, n: ruled(INTEGER, "self > 0", "self <= oldSelf") } }, "map", "name"),
    [{ name: "a", n: -1 }],
    [
      { name: "b", n: 1 },
      { name: "a", n: -1 },
    ],
    [
      { name: "b", n: 2 },
      { name: "c", n: -1 },
    ],
  ],
  set: [ruled(listOf(TEXT, "set"), "self == oldSelf", "size(self) < 2"), ["a", "b"], ["b", "a"], ["a"]],
};

describeWith(["kube-apiserver", "etcd"], "CEL against a real API server", () => {
  let server;
  beforeAll(async () => {
    server = await startApiServer();
  });
  afterAll(() => server?.stop());

  async function install(group, properties) {
    const crd = widgetCrd(properties);
    Object.assign(crd, { metadata: { name: `widgets.${group}` }, spec: { ...crd.spec, group } });
    expect((await server.request("POST", CRDS, crd)).body.message).toBeUndefined();
    const url = `/apis/${group}/v1/namespaces/default/widgets`;
    while ((await server.request("GET", url)).status === 404) await sleep(50);
    return { crd, url, objectWith: (spec, rest) => widget(spec, { apiVersion: `${group}/v1`, ...rest }) };
  }

  test("expressions have the server's values", async () => {
    const probes = PROBES.flatMap(([schema, values, ...lines]) =>
      lines.flat().map((expression) => ({ schema: listOf(ruled(schema, telling(expression))), values, expression })),
    );
    const { crd, url, objectWith } = await install(
      "values.example.com",
      Object.fromEntries(probes.map(({ schema }, i) => [`p${i}`, schema])),
    );
    const differences = [];
    for (const [i, { values, expression }] of probes.entries()) {
      const object = objectWith({ [`p${i}`]: values });
      const { body } = await server.request("POST", `${url}?dryRun=All`, object);
      const theirs = new Map(body.details.causes.map(({ field, message }) => [field, toldIn(message)]));
      const ours = new Map(
        verdictOn(crd, object).map(({ path, message }) => [formatPath(path), toldIn(inTheClear(message))]),
      );
      expect(theirs.size, body.message).toBe(values.length);
      for (const [j, value] of values.entries()) {
        const [expected, actual] = [theirs, ours].map((told) => told.get(`spec.p${i}[${j}]`));
        if (expected !== actual)
          differences.push(`${expression} of ${JSON.stringify(value)}: ${actual}, not ${expected}`);
      }
    }
    expect(differences).toEqual([]);
  });

  test("updates get the server's verdict", async () => {
    const schemas = Object.fromEntries(Object.entries(UPDATES).map(([field, [schema]]) => [field, schema]));
    const withoutRules = JSON.parse(
      JSON.stringify(schemas, (key, value) => (key.endsWith("validations") ? undefined : value)),
    );
    const { crd, url, objectWith } = await install("updates.example.com", withoutRules);
    const specOf = (field, value) => (value === undefined ? {} : { [field]: value });
    const stored = [];
    for (const [field, [, ...values]] of Object.entries(UPDATES)) {
      for (const [i, value] of values.entries()) {
        const object = objectWith(specOf(field, value), { metadata: { name: `${field}-${i}` } });
        stored.push({ field, values, deployed: (await server.request("POST", url, object)).body });
      }
    }
    crd.spec.versions = widgetCrd(schemas).spec.versions;
    const { metadata } = (await server.request("GET", `${CRDS}/${crd.metadata.name}`)).body;
    expect(
      (await server.request("PUT", `${CRDS}/${metadata.name}`, { ...crd, metadata })).body.message,
    ).toBeUndefined();
    while ((await server.request("POST", `${url}?dryRun=All`, objectWith({ ratcheted: 0 }))).status === 201)
      await sleep(50);

    const verdicts = new Set();
    for (const { field, values, deployed } of stored) {
      for (const value of values) {
        const object = { ...deployed, spec: specOf(field, value) };
        const { status, body } = await server.request("PUT", `${url}/${deployed.metadata.name}?dryRun=All`, object);
        const change = `${JSON.stringify(deployed.spec)} to ${JSON.stringify(object.spec)}`;
        expect.soft(verdictOn(crd, object, deployed).length, change).toBe(body.details?.causes.length ?? 0);
        verdicts.add(status);
      }
    }
    expect(verdicts).toEqual(new Set([200, 422]));
  });
});
