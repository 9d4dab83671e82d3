// Bundles the CLI (which is also the language server) and the VS Code client into dist/.
import { spawnSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { packAsText } from "./pack/bundling.mjs";
import { DESCRIPTION_PACKAGES, writeDescriptions } from "./pack/descriptions.mjs";
import { bundledPackages, writeNotices } from "./pack/notices.mjs";
import { writeRulePages } from "./rule-pages.mjs";

const root = join(import.meta.dirname, "..");
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
  metafile: true,
  // Bundles name their modules by path, and a linked node_modules would put its real place there.
  preserveSymlinks: true,
};

// V8 checks only the length of the source that bytecode was made from.
rmSync(join(root, "dist/main.bytecode"), { force: true });
const cli = await build({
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

const extension = await build({
  ...shared,
  entryPoints: ["client/src/extension.ts"],
  outfile: "dist/extension.js",
  external: ["vscode"],
});

writeNotices(
  join(root, "dist/main.NOTICES.txt"),
  "main.js and descriptions.json hold parts of these packages.\nThe descriptions are from Kubernetes' API reference: copyright The Kubernetes Authors, Apache-2.0.",
  [...bundledPackages(root, cli.metafile), ...DESCRIPTION_PACKAGES.map((name) => join(root, "node_modules", name))],
);
writeNotices(
  join(root, "dist/extension.NOTICES.txt"),
  "extension.js holds parts of these packages.",
  bundledPackages(root, extension.metafile),
);

writeDescriptions(root, join(root, "dist"));
await writeRulePages(root, join(root, "dist/rules"));

const sample = [join(root, "dist/driftlens.js"), "check", "deployment.yaml", "--state", "deployed.yaml"];
const env = { ...process.env, DRIFTLENS_SAVE_BYTECODE: "1" };
spawnSync(process.execPath, sample, { cwd: join(root, "examples/deployment"), env });
