import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repositoryWith } from "../cli/repository.ts";
import { BASE, CHART, deployment, OVERLAYS, PROGRAMS, settings, VALUES } from "../lsp/shop.ts";
import { folderWith, ROOT, writeFiles } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { useVsCode } from "./code-server.ts";

/** `dark` retakes the manual's pictures; `light` puts the same into test-output/, with each view in both themes. */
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

const VIEWS = { "breadcrumbs.enabled": false, "editor.minimap.enabled": false, "workbench.colorTheme": "Light Modern" };

const PAGE = { viewport: { width: 1360, height: 880 }, deviceScaleFactor: THEME ? 1.5 : 1 };

describeWith(["code-server", "chromium", ...PROGRAMS], "the packaged extension in VS Code", () => {
  const openInVsCode = useVsCode();

  test("shows an error, a lens and the diff, fixes, completes and explains", { timeout: 360_000 }, async () => {
    const folder = join(folderWith({}), "shop");
    cpSync(join(ROOT, "examples/deployment"), folder, { recursive: true });
    cpSync(join(ROOT, "examples/gateway/chart"), join(folder, "chart"), { recursive: true });
    writeFiles(folder, { ".vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }) });
    const page = await openInVsCode(folder, "deployment.yaml", { settings: LOOK, ...PAGE });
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
    page.setDefaultTimeout(45_000);

    // The lens is clicked before the editor loses the focus. When another extension adds lenses, as merge-conflict does
    // after start-up, VS Code redraws ours from its cache, without links. Losing the focus cancels its new request.
    await keyboard.press("Control+B");
    await lens.click();
    await line(side("deployed"), "image: shop/web:1.4").waitFor();
    await line(side("predicted"), "image: shop/web:1.5.0").waitFor();

    await keyboard.press("Control+Shift+M");
    const problem = page.locator(".markers-panel .monaco-list-row", { hasText: "wrong-type" });
    expect(await problem.textContent()).toContain("driftlens");
    await picture(page, "editor", problem, { width: 1360 });

    await toEndOf(source, "replicas");
    await keyboard.press("ArrowLeft");
    await keyboard.press("Control+.");
    const fix = page.locator(".action-widget .monaco-list-row.focused", { hasText: /quotes/ });
    // VS Code cancels the request 750 ms after the cursor moved, and a busy machine may not have answered by then.
    const dropped = page.locator(".monaco-editor-overlaymessage", { hasText: "No code actions" });
    await fix.or(dropped).waitFor();
    if (await dropped.isVisible()) await keyboard.press("Control+.");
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

  test("shows the status, the pending changes and a preview that follows typing", { timeout: 360_000 }, async () => {
    const folder = join(folderWith({}), "gateway");
    cpSync(join(ROOT, "examples/gateway"), folder, { recursive: true });
    writeFiles(folder, { ".vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }) });
    const page = await openInVsCode(folder, "chart/values-prod.yaml", {
      settings: VIEWS,
      viewport: { width: 1440, height: 760 },
    });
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
    if (THEME === "dark") {
      await page.mouse.move(700, 600);
      await page.keyboard.press("Escape");
      await page.waitForTimeout(2000);
      await page.screenshot({ path: join(ROOT, "docs/images/views.png") });
    }

    await status("deployed.yaml, ").click();
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "None" }).click();
    await status("No deployed state").waitFor();
    expect(readFileSync(join(folder, ".vscode/settings.json"), "utf8")).not.toContain("driftlens.state");
  });

  test("follows trust, environments, a restart and a broken line, in a workspace of two folders", {
    timeout: 600_000,
  }, async () => {
    const shop = Object.entries({ ...OVERLAYS, ...CHART }).map(([name, text]) => [`shop/${name}`, text]);
    const folder = repositoryWith({
      ...Object.fromEntries(shop),
      "both.code-workspace": JSON.stringify({ folders: [{ path: "shop" }, { path: "tools" }] }),
      "shop/.vscode/settings.json": JSON.stringify({ "driftlens.state": ["git:HEAD"] }),
      "tools/.vscode/settings.json": JSON.stringify({ "driftlens.state": ["deployed.yaml"] }),
      "tools/deployed.yaml": settings("backup"),
      "tools/backup.yaml": settings("backup", "large"),
      kubeconfig: JSON.stringify({
        "current-context": "lab",
        contexts: [{ name: "lab", context: { cluster: "none" } }],
      }),
    });
    writeFiles(folder, { [`shop/${BASE}`]: deployment({ replicas: 2, memory: "256Mi" }) });
    const page = await openInVsCode(folder, `shop/${BASE}`, {
      workspace: "both.code-workspace",
      settings: {
        "security.workspace.trust.enabled": true,
        "window.autoDetectColorScheme": true,
        "editor.quickSuggestions": { other: "off", strings: "off" },
      },
      machineSettings: { "driftlens.kubeconfig": join(folder, "kubeconfig") },
      viewport: { width: 1200, height: 760 },
    });
    const { keyboard } = page;
    const status = (hasText) => page.locator(".statusbar-item", { hasText });
    const row = (hasText) => page.locator(".customview-tree .monaco-list-row", { hasText }).first();
    const choice = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText }).first();
    const line = (editor, hasText) => page.locator(`.monaco-editor[data-uri${editor}] .view-line`, { hasText }).first();
    const lens = (hasText) => page.locator(".codelens-decoration a", { hasText });
    const problems = (hasText) => page.locator(".markers-panel .monaco-list-row", { hasText });
    const [base, predicted] = ['$="/deployment.yaml"', '^="driftlens:/predicted/"'];
    const typeAfter = async (number, text) => {
      await keyboard.press("Control+1");
      await go(`:${number}`, /Go to line|Press 'Enter'/);
      await keyboard.press("End");
      await keyboard.type(text);
    };
    const go = async (typed, hasText = typed) => {
      await keyboard.press("Control+P");
      await keyboard.type(typed);
      await choice(hasText).click();
    };

    await status("driftlens is limited").waitFor();
    page.setDefaultTimeout(45_000);
    await page.locator(".pane-header", { hasText: "both (Workspace)" }).click({ position: { x: 60, y: 10 } });
    await page.locator(".pane-header", { hasText: "Pending Changes" }).click({ position: { x: 60, y: 10 } });
    await row("Trust this folder").waitFor();
    await inBothThemes(page, "untrusted");
    await row("Trust this folder").click();
    await page
      .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
      .first()
      .click();
    await keyboard.press("Escape");
    await go("deployment.yaml");

    await lens("production: 2 changes · staging: 2 changes").waitFor();
    await line(base, "was 1 (production, staging)").waitFor();
    await row("In staging:").waitFor();
    await row("…requests.memory").waitFor();
    await row('"small" → "large"').waitFor();
    await inBothThemes(page, "environments");
    await lens("production: 2 changes").click();
    await choice("Deployment web (staging)").waitFor();
    await inBothThemes(page, "list");
    await choice("Deployment web (staging)").click();
    await line(predicted, "Compared with git:HEAD").waitFor({ state: "attached" });
    await inBothThemes(page, "diff");

    await go(">driftlens: Restart", "Restart the Language Server");
    await typeAfter(6, "7");
    await line(predicted, "replicas: 27").waitFor();
    await lens(/production: 2 changes(?!.*updating)/).waitFor();

    await typeAfter(6, "\nhalf");
    await lens("Stale").waitFor();
    await keyboard.press("Control+Shift+M");
    await problems("syntax-error").waitFor();
    await page.locator(".statusbar-item.warning-kind", { hasText: "Not compared: deployment.yaml" }).waitFor();
    await row("Not compared").waitFor();
    await inBothThemes(page, "stale");
    await typeAfter(7, "");
    await keyboard.press("Shift+Home");
    await keyboard.type("stray");
    await problems("Implicit keys").waitFor();
    await problems("syntax-error").waitFor({ state: "detached" });
    await keyboard.press("Control+Shift+K");
    await keyboard.press("Control+J");

    await status("All environments").click();
    await choice("production").waitFor();
    await inBothThemes(page, "environment-picker");
    await choice("production").click();
    await lens("production · 2 changes").waitFor();

    // The user's kubeconfig has a current context, which neither choice may fall back to.
    await status("git:HEAD").click();
    await choice("None").waitFor();
    await inBothThemes(page, "state-picker");
    await choice("None").click();
    await status("No deployed state").click();
    await choice("Git revision").click();
    await page.locator(".quick-input-message", { hasText: "A branch" }).waitFor();
    await keyboard.press("Enter");
    await status(/git:HEAD.* · 1 pending/).waitFor();

    await go("backup.yaml");
    await lens("1 change from deployed.yaml").waitFor();
    if (!THEME) return;
    await go(">View: Close Editors in Other Groups", "Close Editors in Other Groups");
    await go(VALUES, "values-production.yaml");
    await line('$="/values-production.yaml"', "size").waitFor();
    await typeAfter(1, "r");
    await lens("1 resource changes").waitFor();
    await inBothThemes(page, "release");
    await page.locator('.editor-actions [aria-label^="Preview the Manifests"]').click();
    await line('^="driftlens-preview:"', "larger").waitFor();
    await keyboard.type(": x");
    await line('^="driftlens-preview:"', "Stale").waitFor();
    await inBothThemes(page, "stale-preview");
    await keyboard.press("Shift+Home");
    await keyboard.insertText('size: "a: b"');
    await line('^="driftlens-preview:"', "What the template printed").waitFor();
    await inBothThemes(page, "failed-preview");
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

async function inBothThemes(page, name) {
  for (const colorScheme of THEME === "light" ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(2000);
    await page.screenshot({ path: join(ROOT, "test-output", `${name}-${colorScheme}.png`) });
  }
}
