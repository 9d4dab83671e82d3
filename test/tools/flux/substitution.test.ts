import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { findProgram } from "../../../scripts/lab/programs.mjs";
import { manifestsIn } from "../../../server/src/deploy/manifests.ts";
import { parseFile } from "../../../server/src/syntax/parse.ts";
import { expand } from "../../../server/src/tools/flux/kustomization/envsubst.ts";
import { substituted } from "../../../server/src/tools/flux/kustomization/substitution.ts";
import { folderWith } from "../../support/cli.ts";
import { describeWith, putOnPath } from "../../support/programs.ts";
import { findingsIn } from "../../support/workspace.ts";
import { installed, kustomization, workspaceWith, yamlOf } from "./fixtures.ts";

putOnPath("kustomize");

const VALUES = { A: "north.example.com", B: "Pier", EMPTY: "", N: "8080", Q: '"8080"', L: "[a, b]", Y: "yes" };
const known = (name) => VALUES[name] ?? null;

const FORMS = {
  "${A} $A $$ $${A} $$${B}": "north.example.com $A $ ${A} $Pier",
  "${NONE:=x} ${EMPTY:-x} ${B=x} ${NONE:-a${B}b} ${NONE:=}": "x x Pier aPierb ",
  "${B:+x} ${NONE:+x} ${NONE:?x}": "Pier x x",
  "${B^^} ${B,,} ${B,} ${A^} ${#B}": "PIER pier pier North.example.com 4",
  "${A:6} ${A:0:5} ${A:40} ${A:x}": "example.com north  north.example.com",
  "${A#*.} ${A##*.} ${A%.*} ${A%%.*} ${A#x}": "example.com com north.example north north.example.com",
  "${A/./-} ${A//./-} ${A//./} ${A/#north/n} ${A/%com/org}":
    "north-example.com north-example-com northexamplecom n.example.com north.example.org",
};
const MALFORMED = [
  "${",
  "${}",
  "${A",
  "${A[0]}",
  "${a.b}",
  "${A-x}",
  "${ A }",
  "${{ x }}",
  "${A/x}",
  "${A:-x",
  "${!A}",
];

test.each(Object.entries(FORMS))("expands %s", (source, text) => {
  expect(expand(source, known)).toEqual({ kind: "expanded", text, unset: [] });
});

test.each([...MALFORMED, "${A:-".repeat(100_000)])("refuses malformed text %#", (source) => {
  expect(expand(source, known).kind).toBe("malformed");
});

test("a default is no help where the variable may have a value", () => {
  expect(expand("${A:=x}", () => undefined).text).toBeUndefined();
});

describeWith(["flux"], "the real flux", () => {
  const env = { PATH: process.env.PATH, KUBECONFIG: "/dev/null", ...VALUES };
  const envsubst = (input) => spawnSync(findProgram("flux"), ["envsubst"], { input, env, encoding: "utf8" });

  test("expands and refuses the same forms", () => {
    expect(envsubst(`${Object.keys(FORMS).join("\n")}\n`).stdout).toBe(`${Object.values(FORMS).join("\n")}\n`);
    expect(MALFORMED.filter((source) => envsubst(source).status === 0)).toEqual([]);
  });

  test("gives the results the same types", () => {
    const text = `apiVersion: example.com/v1
kind: Kiln
metadata: { name: small, namespace: shop }
spec:
  plain: \${N}
  quoted: "\${N}"
  ownQuotes: \${Q}
  quotedDefault: \${NONE:="1"}
  list: \${L}
  word: \${Y}
  empty: \${EMPTY}
  joined: \${N}0
  needsQuotes: "*\${N}"
  colon: "a: \${N}"
  \${B}: key
  lines: |
    \${N}
    $\${HOME}
`;
    const folder = folderWith({
      "app/kiln.yaml": text,
      "sync.yaml": yamlOf(kustomization({ postBuild: { substitute: VALUES } })),
    });
    const args = ["build", "kustomization", "shop", "--path=app", "--kustomization-file=sync.yaml", "--dry-run"];
    const [real] = parseFile(
      "",
      execFileSync(findProgram("flux"), args, { cwd: folder, env, encoding: "utf8" }),
    ).documents;
    const byName = new Map(Object.entries(VALUES).map(([name, value]) => [name, { text: value, isSecret: false }]));
    const [resource] = manifestsIn(parseFile("kiln.yaml", text)).resources;
    expect(substituted(resource, { byName, isOpen: false }, []).object.spec).toEqual(real.value.spec);
  });
});

describeWith(["kustomize"], "while files are edited", () => {
  test("an unchanged object is filled in again when a variable or Flux's version changes", async () => {
    const sync = (substitute) => yamlOf(kustomization({ postBuild: { substitute } }));
    const workspace = workspaceWith({
      "sync.yaml": sync({ NAME: "pier" }),
      "flux.yaml": yamlOf(installed("8.5")),
      "app/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  namespace: shop\n  name: a${NAME}\n",
    });
    const after = (file, text) => {
      workspace.setOpenText(`${workspace.root}/${file}`, text);
      return findingsIn(workspace, ["app"]);
    };
    expect(await findingsIn(workspace, ["app"])).toEqual([]);
    expect(await after("sync.yaml", sync({ NAME: "_" }))).toEqual(["app/a.yaml:5 error invalid-value metadata.name"]);
    const unset = (severity) => [`app/a.yaml:5 ${severity} unset-variable metadata.name`];
    expect(await after("sync.yaml", sync({ OTHER: "x" }))).toEqual(unset("warning"));
    expect(await after("flux.yaml", yamlOf(installed("9.0")))).toEqual(unset("error"));
    expect(await after("sync.yaml", sync({ NAME: "pier" }))).toEqual([]);
  });
});
