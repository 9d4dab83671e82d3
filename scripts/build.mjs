// Bundles the CLI (which is also the language server) and the VS Code client into dist/.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { packAsText } from "./pack/bundling.mjs";
import { writeDescriptions } from "./pack/descriptions.mjs";
import { writeRulePages } from "./rule-pages.mjs";

const root = join(import.meta.dirname, "..");
const shared = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", logLevel: "warning" };

await build({
  ...shared,
  entryPoints: ["server/src/cli/main.ts"],
  outfile: "dist/driftlens.js",
  banner: { js: "#!/usr/bin/env node" },
  plugins: [packAsText],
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
