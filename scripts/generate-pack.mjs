// Writes schemas/built-in.json from a real kube-apiserver: the structure of every built-in kind, without descriptions.
// Usage: node scripts/generate-pack.mjs [OUTPUT]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startApiServer } from "./lab/apiserver.mjs";
import { packText, readPack } from "./pack/from-server.mjs";

// A user's cluster may have switched on any alpha or beta API, so the pack holds them all.
const server = await startApiServer({
  flags: ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"],
});
try {
  const pack = await readPack(server);
  writeFileSync(process.argv[2] ?? join(import.meta.dirname, "../schemas/built-in.json"), packText(pack));
  console.log(`${pack.version}: ${Object.keys(pack.kinds).length} kinds, ${Object.keys(pack.types).length} types`);
} finally {
  await server.stop();
}
