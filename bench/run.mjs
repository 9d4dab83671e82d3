// Runs every bench/*.bench.ts (or those whose name holds an argument), each in its own process, and prints one table.
// A benchmark's default export returns rows of { work, measured, unit, target? }; the target is an upper bound.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

const folder = import.meta.dirname;
const output = join(folder, "../test-output/bench");
const wanted = process.argv.slice(2);
const names = readdirSync(folder).filter(
  (name) => name.endsWith(".bench.ts") && (wanted.length === 0 || wanted.some((word) => name.includes(word))),
);

async function rowsOf(name) {
  const outfile = join(output, name.replace(/ts$/, "cjs"));
  const contents = `import run from "./${name}"; Promise.resolve(run()).then((rows) => console.log(JSON.stringify(rows)));`;
  const define = { "import.meta.dirname": JSON.stringify(folder) };
  await build({ stdin: { contents, resolveDir: folder }, outfile, define, bundle: true, platform: "node" });
  const options = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] };
  return JSON.parse(execFileSync(process.execPath, ["--expose-gc", outfile], options));
}

mkdirSync(output, { recursive: true });
console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${cpus()[0].model}\n`);
console.log("| work | measured | target | |\n|---|---|---|---|");
for (const name of names) {
  for (const { work, measured, unit, target } of await rowsOf(name)) {
    const verdict = target === undefined ? "" : measured <= target ? "met" : "MISSED";
    const bound = target === undefined ? "" : `${target} ${unit}`;
    console.log(`| ${work} | ${Number(measured.toPrecision(3))} ${unit} | ${bound} | ${verdict} |`);
    if (verdict === "MISSED") process.exitCode = 1;
  }
}
