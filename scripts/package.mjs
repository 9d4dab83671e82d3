// Packs the built extension. Usage: node scripts/package.mjs [FILE.vsix]
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";

const root = join(import.meta.dirname, "..");

await createVSIX({
  cwd: root,
  packagePath: resolve(process.argv[2] ?? join(root, "driftlens.vsix")),
  // The bundles hold their dependencies.
  dependencies: false,
  // Without a public repository there is nowhere for the README's links to point.
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
