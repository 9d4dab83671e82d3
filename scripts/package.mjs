// Packs what is built in dist/, and never rebuilds it. Usage: node scripts/package.mjs [FILE.vsix] [FILE.tgz]
// With no FILE, both land in the checkout.
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";

const root = join(import.meta.dirname, "..");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const tarballName = `${manifest.name}-${manifest.version}.tgz`;

async function packExtension(packagePath) {
  const { createVSIX } = await import("@vscode/vsce");
  await createVSIX({
    cwd: root,
    packagePath,
    // The bundles hold their dependencies.
    dependencies: false,
    // Without a public repository there is nowhere for the README's links to point.
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
}

/** Packs a copy without scripts, since some versions of npm run `prepare` even under --ignore-scripts. */
function packTarball(file) {
  const copy = mkdtempSync(join(tmpdir(), "driftlens-pack-"));
  try {
    for (const name of ["dist", "schemas", "README.md", "LICENSE", ".npmignore"])
      cpSync(join(root, name), join(copy, name), { recursive: true });
    const published = { ...manifest, scripts: undefined, devDependencies: undefined };
    writeFileSync(join(copy, "package.json"), JSON.stringify(published, null, 2));
    execSync("npm pack --loglevel=error", { cwd: copy });
    cpSync(join(copy, tarballName), file);
    console.log(`Packaged: ${file}`);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

const PACKERS = { ".vsix": packExtension, ".tgz": packTarball };
const named = process.argv.slice(2);
if (!named.every((file) => PACKERS[extname(file)])) {
  console.error("Usage: node scripts/package.mjs [FILE.vsix] [FILE.tgz]");
  process.exit(2);
}
for (const file of named.length > 0 ? named : [join(root, tarballName), join(root, "driftlens.vsix")])
  await PACKERS[extname(file)](resolve(file));
