import { afterAll, beforeAll, expect, test } from "vitest";
import { startApiServer } from "../../../scripts/lab/apiserver.mjs";
import { findProgram, SERVER_MINOR } from "../../../scripts/lab/programs.mjs";
import { builtInKind } from "../../../server/src/kubernetes/schema/builtin.ts";
import { validateObject } from "../../../server/src/kubernetes/schema/validate.ts";
import { refuses } from "../../../server/src/kubernetes/stage.ts";
import { storedForm } from "../../../server/src/kubernetes/stored/index.ts";
import { validateWrite } from "../../../server/src/kubernetes/validate.ts";
import { formatPath } from "../../../server/src/model/path.ts";
import { Unknown } from "../../../server/src/model/value.ts";
import { describeWith } from "../../support/programs.ts";
import { withValue } from "../../support/values.ts";
import { collectionOf } from "../schema/required-probe.ts";
import { CONTAINER_CASES } from "./workloads-containers.ts";
import { CONTROLLER_CASES } from "./workloads-controllers.ts";
import { POD_CASES } from "./workloads-pods.ts";
import { table } from "./workloads-table.ts";

const CASES = [...CONTAINER_CASES, ...POD_CASES, ...CONTROLLER_CASES];
const kindOf = ({ apiVersion, kind }, minor = SERVER_MINOR) => builtInKind(apiVersion, kind, minor);

/** The cases that use no field which that version lacks. */
function casesFor(minor) {
  const isKnown = (object) =>
    validateObject(object, kindOf(object, minor)).every(({ code }) => code !== "unknown-field");
  const isOlder = minor < SERVER_MINOR;
  return CASES.filter(
    ({ object, update, needs }) =>
      !isOlder || (needs <= minor && isKnown(object) && isKnown(update?.(object) ?? object)),
  );
}

function faults(manifest, deployed, minor = SERVER_MINOR) {
  const kind = kindOf(manifest, minor);
  const stored = storedForm(manifest, kind, deployed);
  return validateWrite({ manifest, stored, deployed, kind, manifestPath: (path) => path })
    .filter(refuses)
    .map(({ path }) => formatPath(path));
}

function submissionOf({ object, update }, minor) {
  const deployed = update && storedForm(object, kindOf(object, minor), undefined);
  return [update ? update(deployed) : object, deployed];
}

test.each([29, 30, 31, 32, 33, 34])("one mistake gives one finding, at its place, in 1.%i", (minor) => {
  for (const each of casesFor(minor)) {
    expect.soft(faults(...submissionOf(each, minor), minor), `1.${minor} ${each.title}`).toEqual(each.faultsIn(minor));
  }
});

test("a mount is not blamed for volumes that are misspelt or misplaced", () => {
  const mount = "containers.0.volumeMounts: [{name: a, mountPath: /a}]";
  const lines = ["volume", "containers.0.volumes", "/spec.volumes"].map((key) => `${key}: [{name: a}] => ${key}`);
  for (const { object, faultsIn } of table("Deployment", "spec.template.spec", mount, lines.join("\n"))) {
    expect(faults(object)).toEqual(faultsIn(SERVER_MINOR));
  }
});

test("a default that the deployed object lacks is no change", () => {
  for (const { title, object } of CASES.filter(({ update }) => update)) {
    expect.soft(faults(object, object), title).toEqual([]);
  }
});

function placesIn(value, path) {
  if (typeof value !== "object" || value instanceof Unknown) return [path];
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return [path, ...steps.flatMap((step) => placesIn(value[step], [...path, step]))];
}

test("no value of a sound object causes a finding by being unknown", () => {
  for (const each of CASES.filter(({ faultsIn }) => faultsIn(SERVER_MINOR).length === 0)) {
    const [manifest, deployed] = submissionOf(each);
    for (const path of placesIn(manifest, []).filter(({ length }) => length > 1)) {
      const found = faults(withValue(manifest, path, new Unknown("a variable")), deployed);
      expect.soft(found, `${each.title}, with ${formatPath(path)} unknown`).toEqual([]);
    }
  }
});

// This server would not store these, so it cannot be asked. Older ones did.
test("an update is forgiven a fault that the deployed object has, where the server forgives it", () => {
  const required = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";
  const forgiven = [
    table(
      "Deployment",
      "spec.template.spec",
      "",
      `
      containers.0.resources.limits: {cpu: 1, hugepages-2Mi: 3Mi} -> hostname: a => ok
      volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: /a}}]}}] -> hostname: a => ok
      hostNetwork: true, securityContext.sysctls: [{name: net.a, value: a}] -> hostname: a => ok
      ${required}.nodeSelectorTerms.0.matchExpressions: [{key: a, operator: In, values: [a b]}] -> hostname: a => ok
      containers.0.name: A -> hostname: a => containers.0.name
    `,
    ),
    table("StatefulSet", "spec", "", "serviceName: A, template.spec.containers.0.name: A -> replicas: 2 => ok"),
    table(
      "CronJob",
      "spec",
      "",
      `
      schedule: "TZ=UTC 0 3 * * *" -> schedule: "CRON_TZ=CET 0 4 * * *" => ok
      schedule: "TZ=UTC 0 3 * * *" -> timeZone: UTC => schedule
      timeZone: Middle/Nowhere, /metadata.name: ${"a".repeat(53)} -> suspend: true => ok
    `,
    ),
  ];
  for (const each of forgiven.flat())
    expect(faults(...submissionOf(each)), each.title).toEqual(each.faultsIn(SERVER_MINOR));
});

// The newest and the oldest. To ask others: WORKLOAD_SERVERS="kube-apiserver-1.31 kube-apiserver-1.32".
const SERVERS = (process.env.WORKLOAD_SERVERS ?? "kube-apiserver kube-apiserver-1.29").split(" ");

for (const program of SERVERS)
  describeWith([program, "etcd"], `the workload cases against ${program}`, () => {
    let server;
    beforeAll(async () => {
      server = await startApiServer({ program: findProgram(program) });
    });
    afterAll(() => server?.stop());

    test("it refuses what we do, and nothing else", async () => {
      const minor = Number((await server.request("GET", "/version")).body.minor);
      const query = "?dryRun=All&fieldValidation=Strict";
      for (const [i, { title, object, update, faultsIn }] of casesFor(minor).entries()) {
        const collection = collectionOf(kindOf(object));
        let answer;
        if (update) {
          const created = await server.request("POST", collection, withValue(object, ["metadata", "name"], `web-${i}`));
          expect(created.status, `${title}: ${created.body.message}`).toBe(201);
          const manifest = update(created.body);
          expect.soft(faults(manifest, created.body, minor), title).toEqual(faultsIn(minor));
          answer = await server.request("PUT", `${collection}/web-${i}${query}`, manifest);
        } else {
          answer = await server.request("POST", collection + query, object);
        }
        const expected = faultsIn(minor).length === 0 ? [200, 201] : [403, 422];
        expect.soft(expected, `1.${minor} ${title}: ${answer.body.message}`).toContain(answer.status);
      }
    }, 120_000);
  });
