import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { git, repositoryWith } from "../cli/repository.ts";
import { eventually, EVERYWHERE, startEditor } from "../lsp/client.ts";
import { driftlens, folderWith, writeFiles } from "../support/cli.ts";
import { describeWith, putOnPath } from "../support/programs.ts";
import { filled, PLACES, SLIPS, withSlip } from "./planted.ts";

const SEED = Number(process.env.SEED ?? 1);
const SLIPS_A_PLACE = Number(process.env.SLIPS ?? 3);
const [OLD, NEW] = ["Marker1old", "Marker2new"];
const LEAK = new RegExp(`.*(?:Marker|${btoa("Marker")}).*`, "g");
const leaksIn = (text) => text.match(LEAK) ?? [];

putOnPath("helm");
putOnPath("kustomize");

/** A repository whose last commit has the old secret in every place, and whose files have the new one and slips. */
function plantedRepository(slipsAPlace) {
  const numbers = fc.sample(fc.nat(), { seed: SEED, numRuns: 5000 });
  const pick = (bound) => numbers.pop() % bound;
  const [before, after, edited] = [{}, {}, []];
  for (const [place, files] of Object.entries(PLACES)) {
    const first = pick(SLIPS.length);
    for (let i = 0; i <= slipsAPlace; i++) {
      // The step shares no factor with the number of slips, so none comes twice.
      const slipped = i === 0 ? files : withSlip(files, SLIPS[(first + 7 * i) % SLIPS.length], pick);
      const folder = `${place}-${i}`;
      Object.assign(before, filled(files, folder, OLD, "plain-old"));
      Object.assign(after, filled(slipped, folder, NEW, `plain-${folder}`));
      edited.push(`${folder}/${Object.keys(files).at(-1)}`);
    }
  }
  const root = repositoryWith(before);
  git(root, "remote", "add", "origin", "https://example.com/app.git");
  writeFiles(root, after);
  return { root, edited };
}

describeWith(["helm", "kustomize"], "a planted secret, with everyday slips around it", () => {
  test("is in no output format, while ordinary values are", { timeout: 300_000 }, async () => {
    const { root } = plantedRepository(SLIPS_A_PLACE);
    const run = (...args) => driftlens(["check", ".", "--state", "git:HEAD", ...args], root);
    for (const format of ["text", "json", "markdown", "github", "gitlab", "sarif", "junit"]) {
      const { stdout, stderr, status } = await run("--format", format);
      expect(status, stderr).toBe(1);
      expect(leaksIn(stdout + stderr), format).toEqual([]);
      if (format !== "json") continue;
      for (const [place, files] of Object.entries(PLACES)) {
        if (/\bP\b/.test(Object.values(files).join())) expect(stdout).toContain(`"plain-${place}-0"`);
      }
    }
    expect((await run("--show-secrets")).stdout).toContain(NEW);
  });

  test("is in no answer or log of the editor", { timeout: 300_000 }, async () => {
    const { root, edited } = plantedRepository(SLIPS_A_PLACE / 3);
    const editor = await startEditor(root, { options: { state: ["git:HEAD"], hasViews: true } });
    const own = (method, name, more) =>
      editor.connection.sendRequest(`driftlens/${method}`, { uri: editor.uri(name), ...more });
    const answers = [];
    for (const name of edited.filter((each) => each.endsWith(".yaml"))) {
      editor.open(name);
      await eventually(() => editor.diagnostics(name)).toBeDefined();
      const lines = readFileSync(join(root, name), "utf8").split("\n");
      const hovers = lines.map((text, line) =>
        editor.ask("hover", name, { position: { line, character: text.search(/\w|$/) } }),
      );
      const context = { diagnostics: editor.diagnostics(name) };
      const actions = await editor.ask("codeAction", name, { range: EVERYWHERE, context });
      answers.push(
        await Promise.all(hovers),
        // An edit goes back into the file that the secret came from, so only its title is shown to anyone.
        actions?.map(({ title }) => title),
        await editor.ask("codeLens", name),
        await editor.ask("inlayHint", name, { range: EVERYWHERE }),
        await own("status", name),
        await own("preview", name, { kind: "values" }),
        await own("preview", name, { kind: "manifests" }),
      );
    }
    await eventually(async () => JSON.stringify(answers[answers.push(await own("overview", ".")) - 1])).toContain(
      "plain-copiedValue-0",
    );
    answers.push(...["textDocument/publishDiagnostics", "window/logMessage", "window/showMessage"].map(editor.sent));
    expect(leaksIn(JSON.stringify(answers, null, 1))).toEqual([]);
  });

  test.each(Object.keys(PLACES).filter((place) => Object.keys(PLACES[place]).join() === "a.yaml"))(
    "is in no snapshot: %s",
    async (place) => {
      const root = folderWith(filled(PLACES[place], "app", NEW, "visible"));
      const { stdout, stderr } = await driftlens(["snapshot", "app", "--state", "app", "-o", "-"], root);
      expect(stdout, stderr).toContain("$digest");
      expect(leaksIn(stdout)).toEqual([]);
    },
  );

  test("is in no snapshot of a release that copies it into a Secret", async () => {
    const root = folderWith(filled(PLACES.copiedValue, "app", "Marker3", "visible"));
    const values = ["-f", "app/chart/values-prod.yaml"];
    const manifest = execFileSync(findProgram("helm"), ["template", "app", "app/chart", ...values], {
      cwd: root,
    }).toString();
    const config = { plain: "visible", stripe: { key: "Marker3" } };
    const chart = { metadata: { name: "app", version: "1.0.0" }, values: { plain: "a" } };
    const release = {
      name: "app",
      namespace: "default",
      version: 1,
      info: { status: "deployed" },
      chart,
      config,
      manifest,
    };
    const labels = { owner: "helm", name: "app", status: "deployed", version: "1" };
    const metadata = { name: "sh.helm.release.v1.app.v1", namespace: "default", labels };
    const data = { release: btoa(btoa(JSON.stringify(release))) };
    writeFiles(root, {
      "state.json": JSON.stringify({ apiVersion: "v1", kind: "Secret", type: "helm.sh/release.v1", metadata, data }),
    });
    const { stdout, stderr } = await driftlens(["snapshot", values[1], "--state", "state.json", "-o", "-"], root);
    expect(stdout, stderr).toContain('"plain": "visible"');
    expect(leaksIn(stdout)).toEqual([]);
  });
});
