import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { driftlens, ROOT } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";

async function report(PATH) {
  const args = ["check", ".", "--state", "deployed.yaml", "--format", "json"];
  const { diagnostics, resources } = (await driftlens(args, join(ROOT, "examples/gitops"), { env: { PATH } })).json();
  return { resources, diagnostics, faults: diagnostics.filter(({ severity }) => severity !== "info") };
}

describeWith(["helm4", "kubectl"], "the gitops example", () => {
  test("a wrong port in staging, and more replicas in production", async () => {
    const { faults, resources } = await report(dirname(findProgram("helm4")));
    expect(faults).toMatchObject([{ code: "missing-reference", file: "apps/shop/staging/ingress.yaml" }]);
    expect(resources.filter(({ state }) => state !== "unchanged")).toMatchObject([
      { namespace: "production", name: "shop", changes: [{ path: "spec.replicas", before: 3, after: 5 }] },
    ]);
    expect(resources).toContainEqual(expect.objectContaining({ kind: "Release", name: "mailer" }));
  });
});

test("without Helm and Kustomize, the gitops example says what is missing and invents nothing", async () => {
  const { faults, diagnostics, resources } = await report("");
  expect(faults).toEqual([]);
  expect(diagnostics.map(({ message }) => message).join()).toMatch(/kustomize.*PATH/i);
  expect(new Set(resources.map(({ state }) => state))).toEqual(new Set(["unchanged", "unknown"]));
});
