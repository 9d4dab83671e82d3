// The licences of what a bundle holds, which must travel with every copy of it.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)\b/i;

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

function withDependencies(root, folder) {
  const names = Object.keys(manifestOf(folder).dependencies ?? {});
  const folders = names.map((name) => [folder, root].map((from) => join(from, "node_modules", name)).find(existsSync));
  return [folder, ...folders.flatMap((each) => withDependencies(root, each))];
}

/** The folders of the packages that left code in a bundle, by esbuild's metafile. */
export function bundledPackages(root, metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return inputs.flatMap(([file, { bytesInOutput }]) => {
    const folder = PACKAGE_FOLDER.exec(file)?.[0];
    if (!folder || bytesInOutput === 0) return [];
    // A minified entry, such as tar's, is itself a bundle of the package's dependencies.
    return file.endsWith(".min.js") ? withDependencies(root, join(root, folder)) : [join(root, folder)];
  });
}

function notice(folder) {
  const { name, version, license } = manifestOf(folder);
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship with it`);
  const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`==== ${name} ${version} (${license})`, ...texts].join("\n\n");
}

export function writeNotices(file, introduction, folders) {
  const notices = new Set(Array.from(new Set(folders), notice));
  writeFileSync(file, `${[introduction, ...Array.from(notices).sort()].join("\n\n")}\n`);
}
