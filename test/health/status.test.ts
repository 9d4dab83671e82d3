import { expect, test } from "vitest";
import { driftlens, folderWith } from "../support/cli.ts";
import { ago, condition, deployment, list, object, rolling } from "./objects.ts";

const STATE = ["--state", "state.json"];
const healths = (run) => run.json().resources.map(({ kind, health }) => `${kind} ${health}`);

function record(version, status, manifest = "") {
  const release = { chart: { metadata: { name: "shop" } }, info: { last_deployed: ago(900) }, manifest };
  const labels = { owner: "helm", name: "shop", version: `${version}`, status };
  return {
    ...object("v1", "ConfigMap", undefined, undefined, { name: `v${version}`, labels }),
    data: { release: btoa(JSON.stringify(release)) },
  };
}

test("a file's clock is its newest timestamp, unless --now says otherwise", async () => {
  const folder = folderWith({
    "state.json": list(deployment(rolling(ago(0)))),
    "web.json": JSON.stringify(deployment()),
  });
  const [frozen, late, checked] = await Promise.all([
    driftlens(["status", ...STATE], folder),
    driftlens(["status", "web.json", ...STATE, "--now", ago(-660)], folder),
    driftlens(["check", "web.json", ...STATE, "--now", ago(-660), "--format", "json"], folder),
  ]);
  expect(frozen).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/progressing +Deployment shop\/web +1 of 2/),
  });
  expect(late).toMatchObject({ status: 1, stdout: expect.stringContaining("No progress for 11m") });
  expect(checked.status).toBe(0);
  expect(checked.json().diagnostics).toMatchObject([
    { code: "deployed-stalled", severity: "warning", file: "web.json" },
  ]);
  expect(healths(checked)).toEqual(["Deployment stalled"]);
});

test("everything includes releases, and leaves out records and the failed Pods of a Job", async () => {
  const job = object("batch/v1", "Job", {}, { conditions: [condition("Complete", "True")] });
  const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name: "web" }];
  const pod = object("v1", "Pod", {}, { phase: "Failed" }, { ownerReferences });
  const folder = folderWith({
    "state.json": list(job, pod, record(1, "deployed"), record(2, "pending-upgrade")),
    ".driftlens.yaml": "timeouts:\n  - {kind: Release, timeout: 1h}\n  - {kind: Release, name: sh*, timeout: 10m}\n",
  });
  const run = await driftlens(["status", ...STATE, "--now", ago(0), "--format", "json"], folder);
  expect([run.status, healths(run)]).toEqual([1, ["Job healthy", "Release stalled"]]);
  expect(run.json().resources[1].healthReason).toContain("timeouts[1] of .driftlens.yaml");
});

test("a failed install is the release's health, and a recorded stand-in has none", async () => {
  const manifest = JSON.stringify(deployment());
  const chart = {
    "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "chart/templates/web.yaml": manifest,
  };
  const [failed, recorded] = await Promise.all(
    ["failed", "deployed"].map((status) =>
      driftlens(
        ["status", "--chart", "chart", ...STATE, "--format", "json"],
        folderWith({ ...chart, "state.json": list(record(1, status, manifest)) }),
      ),
    ),
  );
  expect([failed.status, healths(failed)[0]]).toEqual([1, "Release failed"]);
  expect(healths(recorded).filter((line) => !line.endsWith("undefined"))).toEqual(["Release healthy"]);
});

test.each([
  [[], "There is nothing to judge"],
  [[...STATE, "--wait"], "--wait follows a cluster"],
  [[...STATE, "--timeout", "1m"], "--timeout limits --wait"],
  [[...STATE, "--now", "yesterday"], "RFC 3339"],
  [STATE, ".driftlens.yaml:1: The timeout must be a duration", "timeouts: [{timeout: 1d}]"],
])("status %j cannot be done", async (args, message, config = "") => {
  const run = await driftlens(["status", ...args], folderWith({ "state.json": list(), ".driftlens.yaml": config }));
  expect(run).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});
