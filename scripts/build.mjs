// Bundles the CLI (which is also the language server) and the VS Code client into dist/.
import { spawnSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { packAsText } from "./pack/bundling.mjs";
import { writeDescriptions } from "./pack/descriptions.mjs";
import { writeRulePages } from "./rule-pages.mjs";

const root = join(import.meta.dirname, "..");
const shared = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", logLevel: "warning" };

// V8 checks only the length of the source that bytecode was made from.
rmSync(join(root, "dist/main.bytecode"), { force: true });
await build({
  ...shared,
  entryPoints: ["server/src/cli/main.ts"],
  outfile: "dist/main.js",
  banner: { js: '(function (require, __dirname) { "use strict";' },
  footer: { js: "})" },
  minifyWhitespace: true,
  legalComments: "none",
  plugins: [packAsText],
});
await build({
  ...shared,
  entryPoints: ["server/src/cli/launch.ts"],
  outfile: "dist/driftlens.js",
  banner: { js: "#!/usr/bin/env node" },
});
chmodSync(join(root, "dist/driftlens.js"), 0o755);

await build({
  ...shared,
  entryPoints: ["client/src/extension.ts"],
  outfile: "dist/extension.js",
  external: ["vscode"],
});

writeDescriptions(root, join(root, "dist"));
await writeRulePages(root, join(root, "dist/rules"));

const sample = [join(root, "dist/driftlens.js"), "check", "deployment.yaml", "--state", "deployed.yaml"];
const env = { ...process.env, DRIFTLENS_SAVE_BYTECODE: "1" };
spawnSync(process.execPath, sample, { cwd: join(root, "examples/deployment"), env });
