// The program's entry. Compiling the bundle takes longer than checking a manifest, so the build saves V8's bytecode.
// V8 takes that only from the same version of itself, and otherwise compiles as usual.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "main.js");
const bytecodeFile = join(__dirname, "main.bytecode");

function savedBytecode(): Buffer | undefined {
  try {
    return readFileSync(bytecodeFile);
  } catch {
    return undefined;
  }
}

// The bundle is already wrapped in a function.
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: savedBytecode() });
// Only functions that have run are compiled, so the build saves at the end of a sample run.
if (process.env.DRIFTLENS_SAVE_BYTECODE)
  process.once("exit", () => writeFileSync(bytecodeFile, script.createCachedData()));
(script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
