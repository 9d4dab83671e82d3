import { execFile, spawn } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { pathWithPrograms } from "../lsp/shop.ts";
import { ROOT, writeFiles } from "../support/cli.ts";

const run = promisify(execFile);

const USER_SETTINGS = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const SERVER_FLAGS = ["telemetry", "update-check", "proxy"].map((name) => `--disable-${name}`);

const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

/** It has the id of Red Hat's extension and its diagnostics' source, and finds fault only with the line `stray`. */
const RED_HAT_STAND_IN = {
  "extensions/redhat.vscode-yaml-1.0.0/package.json": JSON.stringify({
    publisher: "redhat",
    name: "vscode-yaml",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    activationEvents: ["onLanguage:yaml"],
    capabilities: { untrustedWorkspaces: { supported: true } },
  }),
  "extensions/redhat.vscode-yaml-1.0.0/main.js": `const { Diagnostic, languages, Range, workspace } = require("vscode");
exports.activate = () => {
  const found = languages.createDiagnosticCollection("yaml");
  workspace.onDidChangeTextDocument(({ document }) => {
    const line = document.getText().split("\\n").findIndex((text) => text.trim() === "stray");
    const errors = line < 0 ? [] : [new Diagnostic(new Range(line, 0, line, 9), "Implicit keys need a value")];
    found.set(document.uri, errors.map((error) => Object.assign(error, { source: "YAML" })));
  });
};`,
};

/**
 * Packs the extension and installs it into one code-server for the whole suite. The result opens a browser page that
 * shows one file of a folder, or of the `.code-workspace` file `workspace` in it.
 */
export function useVsCode() {
  let [home, address, browser] = [];
  const stops = [];
  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), "driftlens-test-"));
    stops.push(() => rmSync(home, { recursive: true, force: true }));
    writeFiles(home, RED_HAT_STAND_IN);
    const vsix = join(home, "driftlens.vsix");
    await run(process.execPath, [join(ROOT, "scripts/package.mjs"), vsix]);

    const own = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, KUBECONFIG: join(home, "no-kubeconfig") };
    // The launcher takes Node from PATH, and under Node 20 the extension host dies without a word.
    const PATH = dirname(findProgram("code-server")) + delimiter + pathWithPrograms();
    // Without VSCODE_CLI, VS Code takes PATH from a login shell.
    const env = { ...process.env, ...own, PATH, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
    await run(findProgram("code-server"), [...folders, "--install-extension", vsix], { env });
    address = await serve([...folders, ...SERVER_FLAGS, "--auth", "none", "--bind-addr", "127.0.0.1:0"], env, stops);
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args: BROWSER_FLAGS });
    stops.push(() => browser.close());
  }, 360_000);

  return async (folder, file, { settings, machineSettings = {}, workspace, ...pageOptions }) => {
    writeFiles(home, {
      "data/User/settings.json": JSON.stringify({ ...USER_SETTINGS, ...settings }),
      "data/Machine/settings.json": JSON.stringify(machineSettings),
    });
    const page = await browser.newPage(pageOptions);
    page.setDefaultTimeout(90_000);
    onTestFinished(async ({ task }) => {
      if (task.result.state === "fail") {
        cpSync(join(home, "data/logs"), join(ROOT, "test-output/vscode-logs"), { recursive: true });
        await page.screenshot({ path: join(ROOT, `test-output/vscode-failure-${task.id}.png`) });
      }
      await page.close({ runBeforeUnload: false });
    });
    const payload = JSON.stringify([["openFile", `vscode-remote://${address}${join(folder, file)}`]]);
    const opened = workspace ? { workspace: join(folder, workspace) } : { folder };
    const url = `http://${address}/?${new URLSearchParams({ ...opened, payload }).toString()}`;
    // VS Code starts from the browser's copy of a workspace file, which is empty at first. If it reads the real file
    // before its window has a workspace, it only updates the copy, so the folders come with the next load.
    do await page.goto(url);
    while (workspace && (await hasNoFolders(page)));
    return page;
  };
}

/** The Explorer shows one of two headers, and only when VS Code has finished reading the workspace file. */
async function hasNoFolders(page) {
  const header = page.locator(".pane-header", { hasText: /\(Workspace\)|No Folder Opened/ });
  return !(await header.textContent()).includes("(Workspace)");
}

function serve(args, env, stops) {
  // The launcher leaves Node as its child, so it is the whole process group that has to be stopped.
  const server = spawn(findProgram("code-server"), args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise((resolve) => server.on("close", resolve));
  stops.push(async () => {
    if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    await closed;
  });
  return new Promise<string>((resolve, reject) => {
    let log = "";
    const read = (chunk) => {
      log += chunk;
      const [, address] = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec(log) ?? [];
      if (address) resolve(address);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    void closed.then(() => reject(new Error(`code-server ended:\n${log}`)));
  });
}
