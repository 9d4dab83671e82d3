// npm run fuzz -- [NAME…] [--seconds N] [--seed N] [--corpus DIR]…
// Fuzzes each of targets/, or those named, for N seconds, and prints the finds and a table.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { fuzz, TARGETS } from "./fuzz.mjs";

function refuse(message) {
  console.error(`${message}\nUsage: npm run fuzz -- [NAME…] [--seconds N] [--seed N] [--corpus DIR]…`);
  console.error(`Names: ${[...TARGETS.keys()].join(", ")}`);
  process.exit(2);
}

function readArguments() {
  const options = { seconds: { type: "string" }, seed: { type: "string" }, corpus: { type: "string", multiple: true } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values, positionals } = readArguments();
const seconds = Number(values.seconds ?? 10);
const seed = Number(values.seed ?? Date.now() % 1_000_000);
if (!(seconds > 0)) refuse("--seconds takes a number above zero.");
if (!Number.isInteger(seed)) refuse("--seed takes a whole number.");
for (const name of positionals) if (!TARGETS.has(name)) refuse(`There is no target "${name}".`);
for (const folder of values.corpus ?? []) if (!existsSync(folder)) refuse(`There is no folder ${folder}.`);

const rows = [];
for (const name of positionals.length > 0 ? positionals : TARGETS.keys()) {
  const { tried, accepted, finds } = await fuzz(TARGETS.get(name), { seed, seconds, corpus: values.corpus });
  for (const { kind, input, detail } of finds) console.log(`${name}: ${kind} on ${JSON.stringify(input)}\n${detail}\n`);
  rows.push(`| ${name} | ${tried} | ${accepted} | ${finds.length} |`);
  if (finds.length > 0) process.exitCode = 1;
}
console.log(`Seed ${seed}\n\n| target | inputs | well-formed | finds |\n|---|---|---|---|\n${rows.join("\n")}`);
