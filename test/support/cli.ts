import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/driftlens.js");

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A new folder that holds `files` (name to content) until the current test ends. */
export function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "driftlens-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Runs the built CLI, never with the user's own kubeconfig. `json` parses what it printed. */
export function driftlens(args, cwd, { env = {}, input = "" } = {}) {
  const options = { cwd, maxBuffer: 2 ** 28, env: { ...process.env, KUBECONFIG: join(cwd, "no-kubeconfig"), ...env } };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) => {
      resolve({ status: error ? error.code : 0, stdout, stderr, json: () => JSON.parse(stdout) });
    });
    // The CLI may end without reading its input.
    child.stdin.on("error", () => {}).end(input);
  });
}
