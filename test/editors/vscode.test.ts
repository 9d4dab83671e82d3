import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT, writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { openInVsCode } from "./code-server.ts";

/** `dark` retakes the manual's pictures; `light` puts the same into test-output/. */
const THEME = process.env.DRIFTLENS_SCREENSHOT;

/** Only what the pictures are about. */
const LOOK = {
  "breadcrumbs.enabled": false,
  "diffEditor.renderGutterMenu": false,
  "diffEditor.renderOverviewRuler": false,
  "diffEditor.useInlineViewWhenSpaceIsLimited": false,
  "editor.folding": false,
  "editor.glyphMargin": false,
  "editor.inlayHints.padding": true,
  "editor.lightbulb.enabled": "off",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.renderLineHighlight": "none",
  "editor.scrollbar.horizontal": "hidden",
  "editor.scrollbar.vertical": "hidden",
  "editor.stickyScroll.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": THEME === "light" ? "Light Modern" : "Dark Modern",
  "workbench.statusBar.visible": false,
};

const PAGE = { viewport: { width: 1360, height: 880 }, deviceScaleFactor: THEME ? 1.5 : 1 };

describeWith(["code-server", "chromium"], "the packaged extension in VS Code", () => {
  test("shows an error, a lens and the diff, fixes, completes and explains", { timeout: 360_000 }, async () => {
    const folder = join(folderWith({}), "shop");
    cpSync(join(ROOT, "examples/deployment"), folder, { recursive: true });
    cpSync(join(ROOT, "examples/gateway/chart"), join(folder, "chart"), { recursive: true });
    writeFiles(folder, { ".vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }) });
    const page = await openInVsCode(folder, "deployment.yaml", LOOK, PAGE);
    const { keyboard } = page;
    const editorOf = (name) => page.locator(`.monaco-editor[data-uri$="/${name}"]`);
    const source = editorOf("deployment.yaml");
    const line = (editor, text) => editor.locator(".view-line", { hasText: text });
    const side = (name) => page.locator(`.monaco-editor[data-uri^="driftlens:/${name}/"]`);
    const toEndOf = async (editor, text) => {
      await line(editor, text)
        .first()
        .click({ position: { x: 4, y: 8 } });
      await keyboard.press("End");
    };

    const squiggle = source.locator(".squiggly-error");
    const lens = source.locator(".codelens-decoration a", { hasText: "from deployed.yaml" });
    await squiggle.waitFor({ state: "attached" });
    await lens.waitFor();
    await line(source, 'was "shop/web:').waitFor();

    await keyboard.press("Control+B");
    await keyboard.press("Control+Shift+M");
    const problem = page.locator(".markers-panel .monaco-list-row", { hasText: "wrong-type" });
    expect(await problem.textContent()).toContain("driftlens");

    await lens.click();
    await line(side("deployed"), "image: shop/web:1.4").waitFor();
    await line(side("predicted"), "image: shop/web:1.5.0").waitFor();
    await picture(page, "editor", problem, { width: 1360 });

    await toEndOf(source, "replicas");
    await keyboard.press("ArrowLeft");
    await keyboard.press("Control+.");
    const fix = page.locator(".action-widget .monaco-list-row.focused", { hasText: /quotes/ });
    await fix.waitFor();
    await picture(page, "quick-fix", page.locator(".action-widget").first());
    await keyboard.press("Enter");
    await squiggle.waitFor({ state: "detached" });
    await line(side("predicted"), "replicas: 3").waitFor();

    await toEndOf(source, "replicas");
    await keyboard.type("\nminRea");
    await keyboard.press("Control+Space");
    await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "minReadySeconds" }).waitFor();
    await picture(page, "completion", line(source, "containers"));
    await keyboard.press("Tab");
    await keyboard.type("7");
    await line(source, /minReadySeconds:\s7\s*new/).waitFor();

    await keyboard.press("Control+P");
    await keyboard.type("values-prod.yaml");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "values-prod.yaml" }).first().click();
    await toEndOf(editorOf("values-prod.yaml"), "format:");
    await keyboard.press("ArrowLeft");
    await keyboard.press("Control+K");
    await keyboard.press("Control+I");
    const hover = page.locator(".monaco-hover", { hasText: "values-prod.yaml" });
    expect(await hover.textContent()).toContain("values.yaml");
    await picture(page, "hover", line(editorOf("values-prod.yaml"), "format:"), { height: 520 });
  });
});

/** From the tabs down to `last`. */
async function picture(page, name, last, size = {}) {
  if (!THEME) return;
  await page.waitForTimeout(1500);
  const [top, bottom] = [await page.locator(".part.editor").boundingBox(), await last.boundingBox()];
  const clip = { ...top, width: 900, height: bottom.y + bottom.height + 12 - top.y, ...size };
  await page.screenshot({ path: join(ROOT, THEME === "light" ? "test-output" : "docs/images", `${name}.png`), clip });
}
