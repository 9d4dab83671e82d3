// Installs the dependencies when they are missing or older than the lockfile, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // `npm ci` builds too, through `prepare`. On Windows npm is a batch file, which only a shell can start.
  const options = { cwd: root, stdio: ["ignore", 2, 2], shell: process.platform === "win32" };
  process.exitCode = spawnSync("npm", ["ci"], options).status ?? 1;
} else {
  await import("./build.mjs");
}
