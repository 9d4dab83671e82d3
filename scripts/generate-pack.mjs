// Writes the schema packs from real kube-apiservers: the structure of every built-in kind, without descriptions.
// built-in.json is the newest version; built-in-older.json has each older one as its difference from the next newer.
// Usage: scripts/install-programs --all-servers && node scripts/generate-pack.mjs [FOLDER]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startApiServer } from "./lab/apiserver.mjs";
import { findProgram, OLDER_SERVERS } from "./lab/programs.mjs";
import { difference } from "./pack/difference.mjs";
import { EVERY_API, packText, readPack } from "./pack/from-server.mjs";

const names = ["kube-apiserver", ...OLDER_SERVERS.map((version) => `kube-apiserver-${version}`)];
const missing = names.filter((name) => !findProgram(name));
if (missing.length > 0) throw new Error(`Missing ${missing.join(", ")}: run scripts/install-programs --all-servers`);

const packs = [];
for (const name of names) {
  const server = await startApiServer({ program: findProgram(name), flags: EVERY_API });
  try {
    const pack = await readPack(server);
    console.log(`${pack.version}: ${Object.keys(pack.kinds).length} kinds, ${Object.keys(pack.types).length} types`);
    packs.push(pack);
  } finally {
    await server.stop();
  }
}

const folder = process.argv[2] ?? join(import.meta.dirname, "../schemas");
const differences = packs.slice(1).map((pack, i) => packText({ kinds: {}, types: {}, ...difference(packs[i], pack) }));
writeFileSync(join(folder, "built-in.json"), `${packText(packs[0])}\n`);
writeFileSync(join(folder, "built-in-older.json"), `[\n${differences.join(",\n")}\n]\n`);
