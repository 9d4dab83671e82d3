import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT, writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { openInVsCode } from "./code-server.ts";

/** Only what the picture is about. */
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
  "workbench.colorTheme": "Dark Modern",
  "workbench.statusBar.visible": false,
};

const PAGE = { viewport: { width: 1360, height: 880 }, deviceScaleFactor: 1.5 };

describeWith(["code-server", "chromium"], "the packaged extension in VS Code", () => {
  test("shows an error, a lens, a hint and the diff, and follows typing", { timeout: 360_000 }, async () => {
    const folder = join(folderWith({}), "shop");
    cpSync(join(ROOT, "examples/deployment"), folder, { recursive: true });
    writeFiles(folder, { ".vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }) });
    const page = await openInVsCode(folder, "deployment.yaml", LOOK, PAGE);
    const source = page.locator('.monaco-editor[data-uri$="/deployment.yaml"]');
    const line = (editor, text) => editor.locator(".view-line", { hasText: text });
    const side = (name) => page.locator(`.monaco-editor[data-uri^="driftlens:/${name}/"]`);

    const squiggle = source.locator(".squiggly-error");
    const lens = source.locator(".codelens-decoration a", { hasText: "from deployed.yaml" });
    await squiggle.waitFor({ state: "attached" });
    await lens.waitFor();
    await line(source, 'was "shop/web:').waitFor();

    await page.keyboard.press("Control+B");
    await page.keyboard.press("Control+Shift+M");
    const problem = page.locator(".markers-panel .monaco-list-row", { hasText: "wrong-type" });
    expect(await problem.textContent()).toContain("driftlens");

    await lens.click();
    await line(side("deployed"), "image: shop/web:1.4").waitFor();
    await line(side("predicted"), "image: shop/web:1.5.0").waitFor();
    if (process.env.DRIFTLENS_SCREENSHOT) await takeScreenshot(page, problem);

    await line(source, "replicas").click({ position: { x: 300, y: 8 } });
    await page.keyboard.press("End");
    for (let i = 0; i < '"3"'.length; i++) await page.keyboard.press("Backspace");
    await page.keyboard.type("7");
    await line(side("predicted"), "replicas: 7").waitFor();
    await squiggle.waitFor({ state: "detached" });
  });
});

/** From the tabs down to the problem's row. */
async function takeScreenshot(page, problem) {
  await page.mouse.move(0, 0);
  await page.locator(".monaco-diff-editor .char-insert").first().waitFor({ state: "attached" });
  await page.waitForTimeout(1500);
  const [top, bottom] = [await page.locator(".part.editor").boundingBox(), await problem.boundingBox()];
  const clip = { ...top, height: bottom.y + bottom.height + 12 - top.y };
  await page.screenshot({ path: join(ROOT, "docs/images/editor.png"), clip });
}
