import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, startEditor } from "../lsp/client.ts";
import { driftlens, folderWith, ROOT } from "../support/cli.ts";
import { describeWith, putOnPath } from "../support/programs.ts";

const SEVERITIES = [undefined, "error", "warning", "info"];
const MISTAKES = [
  ["apps/shop/base/service.yaml", "port: 80", "port: 80\n      protocoll: TCP"],
  ["apps/shop/production/replicas.yaml", "replicas: 5", 'replicas: "5"'],
  ["clusters/production/mailer.yaml", "sender:", "sendr:"],
  ["charts/mailer/templates/deployment.yaml", "env:", "envv:"],
];

// The CLI says once for the run that a kind has no schema, and the editor once in each file.
const inOrder = (findings) =>
  findings
    .filter(({ code }) => code !== "no-schema")
    .map(
      ({ file, range: { start, end }, severity, code, message }) =>
        `${file}:${start.line}:${start.character}-${end.line}:${end.character} ${severity} ${code} ${message}`,
    )
    .sort();

describeWith(["helm4", "kustomize"], "the editor and the CLI", () => {
  test("find the same in one repository", async () => {
    putOnPath("helm4");
    const folder = folderWith({});
    cpSync(join(ROOT, "examples/gitops"), folder, { recursive: true });
    for (const [file, right, wrong] of MISTAKES)
      writeFileSync(join(folder, file), readFileSync(join(folder, file), "utf8").replace(right, wrong));

    const { diagnostics } = (await driftlens(["check", "--state", "deployed.yaml", "--format", "json"], folder)).json();
    const messages = diagnostics.map(({ message }) => message).join("\n");
    for (const word of ["protocoll", '"5"', "sendr", "envv"]) expect(messages).toContain(word);

    const editor = await startEditor(folder, { options: { state: ["deployed.yaml"] } });
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => /\/.*\.yaml$/.test(file));
    for (const file of files) editor.open(file);
    await eventually(() => files.filter((file) => !editor.diagnostics(file))).toEqual([]);
    const shown = (file) =>
      editor.diagnostics(file).map((each) => ({ ...each, file, severity: SEVERITIES[each.severity] }));
    await eventually(() => inOrder(files.flatMap(shown))).toEqual(inOrder(diagnostics));
  });
});
