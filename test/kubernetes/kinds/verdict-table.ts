import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { startApiServer } from "../../../scripts/lab/apiserver.mjs";
import { SERVER_MINOR } from "../../../scripts/lab/programs.mjs";
import { pathsInto } from "../../../server/src/kubernetes/apply/manifest-path.ts";
import { builtInKind } from "../../../server/src/kubernetes/schema/builtin.ts";
import { refuses } from "../../../server/src/kubernetes/stage.ts";
import { storedForm } from "../../../server/src/kubernetes/stored/index.ts";
import { validateWrite } from "../../../server/src/kubernetes/validate.ts";
import { formatPath, parsePath } from "../../../server/src/model/path.ts";
import { Unknown } from "../../../server/src/model/value.ts";
import { describeWith } from "../../support/programs.ts";
import { withValue } from "../../support/values.ts";
import { collectionOf } from "../schema/required-probe.ts";

/** `"ab"*3` stands for "ababab", and `[x]*3` for a list of three. */
function valueOf(text) {
  const [, unit, times] = /^(.*)\*(\d+)$/.exec(text) ?? [];
  if (!unit) return text === "-" ? undefined : parse(text);
  const value = parse(unit);
  return Array.isArray(value) ? Array(Number(times)).fill(value[0]) : value.repeat(Number(times));
}

function casesOf({ base, under, cases }, minor) {
  const pathOf = (text) => parsePath(text.startsWith("/") ? text.slice(1) : under ? `${under}.${text}` : text);
  const editsOf = (text) => (text ? text.split("; ") : []).map((edit) => /^(.+?)=(.*)$/.exec(edit).slice(1));
  const edited = (object, text) =>
    editsOf(text).reduce((result, [path, value]) => withValue(result, pathOf(path), valueOf(value)), object);
  const original = parse(base);
  const kind = builtInKind(original.apiVersion, original.kind, minor);
  const lines = [
    "ok",
    ...cases
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean),
  ];
  return lines.map((line) => {
    const [, verdict, first, edits] = /^(\S+) *(?:(.*?) ?>> ?)?(.*)$/.exec(line);
    const before = first === undefined ? undefined : edited(original, first);
    const blamed = verdict === "ok" ? [] : [verdict === "no" ? editsOf(edits).at(-1)[0] : verdict];
    const expected = blamed.map((path) => formatPath(pathOf(path)));
    return { title: `${kind.kind}: ${line}`, kind, before, manifest: edited(before ?? original, edits), expected };
  });
}

function refusedPaths(manifest, kind, deployed, counts = () => true) {
  const stored = storedForm(manifest, kind, deployed);
  const findings = validateWrite({
    manifest,
    stored,
    deployed,
    kind,
    manifestPath: pathsInto(manifest, stored, kind.root),
  });
  return findings.filter((finding) => refuses(finding) && counts(finding)).map(({ path }) => formatPath(path));
}

/** A key is known, and may be at fault, whatever its value. */
const isOnValue = ({ message }) => !String(message).startsWith("The key");

function leavesOf(value, path = []) {
  if (typeof value !== "object" || value === null) return [path];
  const steps = Array.isArray(value) ? [...value.keys()].slice(0, 3) : Object.keys(value);
  return steps.flatMap((step) => leavesOf(value[step], [...path, step]));
}

const offline = ({ before, kind }) =>
  before &&
  withValue(
    { ...storedForm(before, kind, undefined), ...(before.status && { status: before.status }) },
    ["metadata", "uid"],
    "deployed",
  );

/** The server's answer, and ours given the object that it really stored. */
async function ask(server, { kind, before, manifest }) {
  const [collection, dryRun] = [collectionOf(kind), "?dryRun=All&fieldValidation=Strict"];
  if (!before) return { answer: await server.request("POST", collection + dryRun, manifest) };
  const url = `${collection}/${before.metadata.name}`;
  const merge = { "content-type": "application/merge-patch+json" };
  let stored = await server.request("POST", collection, before);
  if (stored.status < 300 && before.status)
    stored = await server.request("PATCH", `${url}/status`, { status: before.status }, merge);
  if (stored.status >= 300) return { problem: `cannot be deployed: ${stored.body.message}` };
  const update = withValue(manifest, ["metadata", "resourceVersion"], stored.body.metadata.resourceVersion);
  const answer = await server.request("PUT", url + dryRun, update);
  await server.request("PATCH", url, { metadata: { finalizers: null } }, merge);
  await server.request("DELETE", `${url}?gracePeriodSeconds=0&propagationPolicy=Background`);
  return { answer, paths: refusedPaths(manifest, kind, stored.body) };
}

/**
 * Holds the rules of built-in kinds to a table, and the table to a real server. A suite is a valid `base` in YAML and
 * `cases`, one a line:
 *
 *     ok     replicas=0                  accepted
 *     no     replicas=-1                 refused, with one finding, at the last path edited
 *     ports  type=NodePort; ports=-      refused, with one finding, at `ports`; `-` removes
 *     no     type=A >> type=B            an update: the edits before `>>` make the deployed object
 *
 * Values are YAML. Paths are below the suite's `under`, unless they start with `/`. `flags` are the server's.
 * With a later `minor` than the server's, they switch on the feature gates that it has on by default.
 */
export function verdictTable(suites, flags = [], minor = SERVER_MINOR) {
  const tables = suites.map((suite) => {
    const cases = casesOf(suite, minor);
    return { name: cases[0].kind.kind, cases };
  });

  describe.for(tables)("$name", ({ cases }) => {
    test("each case gets its one finding, or none", () => {
      for (const each of cases) {
        expect.soft(refusedPaths(each.manifest, each.kind, offline(each)), each.title).toEqual(each.expected);
      }
    });

    test("a leaf that is unknown causes no finding", () => {
      for (const each of cases) {
        const deployed = offline(each);
        for (const path of leavesOf(each.manifest).filter(([key]) => key !== "apiVersion" && key !== "kind")) {
          const found = refusedPaths(
            withValue(each.manifest, path, new Unknown("test")),
            each.kind,
            deployed,
            isOnValue,
          );
          const isInnocent = found.length <= each.expected.length && !found.includes(formatPath(path));
          if (!isInnocent) expect.soft(found, `${each.title}, with ${formatPath(path)} unknown`).toEqual([]);
        }
      }
    });
  });

  describeWith(["kube-apiserver", "etcd"], "a real API server", () => {
    let server;
    beforeAll(async () => {
      server = await startApiServer({ flags });
    });
    afterAll(() => server?.stop());

    test.for(tables)("agrees on $name", async ({ cases }) => {
      const disagreements = [];
      for (const each of cases) {
        const { answer, problem, paths = each.expected } = await ask(server, each);
        if (problem) disagreements.push(`${each.title}: ${problem}`);
        else if (answer.status < 300 !== (each.expected.length === 0))
          disagreements.push(`${each.title}: ${answer.body.message ?? "accepted"}`);
        else if (String(paths) !== String(each.expected)) disagreements.push(`${each.title}: we found [${paths}]`);
      }
      expect(disagreements).toEqual([]);
    });
  });
}
