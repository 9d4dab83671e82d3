import { cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { folderWith, ROOT, writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { openInVsCode } from "./code-server.ts";

const LOOK = { "breadcrumbs.enabled": false, "editor.minimap.enabled": false, "workbench.colorTheme": "Light Modern" };

describeWith(["code-server", "chromium", "helm4"], "the extension's views in VS Code", () => {
  test("shows the status, the pending changes and a preview that follows typing", { timeout: 360_000 }, async () => {
    vi.stubEnv("PATH", dirname(findProgram("helm4")) + delimiter + process.env.PATH);
    // Otherwise VS Code takes PATH from a login shell.
    vi.stubEnv("VSCODE_CLI", "1");
    onTestFinished(() => void vi.unstubAllEnvs());
    const folder = join(folderWith({}), "gateway");
    cpSync(join(ROOT, "examples/gateway"), folder, { recursive: true });
    writeFiles(folder, { ".vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }) });
    const page = await openInVsCode(folder, "chart/values-prod.yaml", LOOK, { viewport: { width: 1440, height: 760 } });
    const status = (hasText) => page.locator(".statusbar-item", { hasText });
    const row = (hasText) => page.locator(".customview-tree .monaco-list-row", { hasText }).first();
    const line = (editor, hasText) => page.locator(`.monaco-editor[data-uri${editor}] .view-line`, { hasText }).first();

    await status("deployed.yaml, ").waitFor();
    page.setDefaultTimeout(25_000);
    await page.locator(".pane-header", { hasText: "gateway" }).click();
    await page.locator(".pane-header", { hasText: "Pending Changes" }).click({ position: { x: 60, y: 10 } });
    await row("Release").waitFor();

    await page.locator('.editor-actions [aria-label^="Preview the Manifests"]').click();
    await line('^="driftlens-preview:"', "kind:").waitFor();
    await line('$="/values-prod.yaml"', "format").click();
    await page.keyboard.press("End");
    await page.keyboard.type("lines");
    await row("jsonlines").waitFor();
    await line('^="driftlens-preview:"', "jsonlines").waitFor();
    if (process.env.DRIFTLENS_SCREENSHOT) {
      await page.mouse.move(700, 600);
      await page.keyboard.press("Escape");
      await page.waitForTimeout(2000);
      await page.screenshot({ path: join(ROOT, "docs/images/views.png") });
    }

    await status("deployed.yaml, ").click();
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "None" }).click();
    await status("No baseline").waitFor();
    expect(readFileSync(join(folder, ".vscode/settings.json"), "utf8")).not.toContain("driftlens.state");
  });
});
