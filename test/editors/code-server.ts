import { execFile, spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { folderWith, ROOT } from "../support/cli.ts";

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
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const SERVER_FLAGS = ["telemetry", "update-check", "proxy", "workspace-trust"].map((name) => `--disable-${name}`);

const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

/** Packs the extension, installs it into a fresh code-server, and gives a browser page that shows one file. */
export async function openInVsCode(folder, file, settings, pageOptions) {
  const home = folderWith({ "data/User/settings.json": JSON.stringify({ ...USER_SETTINGS, ...settings }) });
  const vsix = join(home, "driftlens.vsix");
  await run(process.execPath, [join(ROOT, "scripts/package.mjs"), vsix]);

  const own = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, KUBECONFIG: join(home, "no-kubeconfig") };
  // The launcher takes Node from PATH, and under Node 20 the extension host dies without a word.
  const PATH = dirname(findProgram("code-server")) + delimiter + process.env.PATH;
  const env = { ...process.env, ...own, PATH, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
  await run(findProgram("code-server"), [...folders, "--install-extension", vsix], { env });
  const address = await serve([...folders, ...SERVER_FLAGS, "--auth", "none", "--bind-addr", "127.0.0.1:0"], env);

  const browser = await chromium.launch({ executablePath: findProgram("chromium"), args: BROWSER_FLAGS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(pageOptions);
  page.setDefaultTimeout(90_000);
  onTestFinished(async ({ task }) => {
    if (task.result.state !== "fail") return;
    cpSync(join(home, "data/logs"), join(ROOT, "test-output/vscode-logs"), { recursive: true });
    await page.screenshot({ path: join(ROOT, "test-output/vscode-failure.png") });
  });
  const payload = JSON.stringify([["openFile", `vscode-remote://${address}${join(folder, file)}`]]);
  await page.goto(`http://${address}/?${new URLSearchParams({ folder, payload }).toString()}`);
  return page;
}

function serve(args, env) {
  // The launcher leaves Node as its child, so it is the whole process group that has to be stopped.
  const server = spawn(findProgram("code-server"), args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise((resolve) => server.on("close", resolve));
  onTestFinished(async () => {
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
