const MANY_FILES = 200;

/**
 * A run of seconds would spend a third of its processor time in V8's optimising compiler, mostly on inlining. The flags
 * belong to one version of V8: later ones have a cheaper compiler in between, and complain of flags that they lack.
 */
export function tuneCompilerFor(files: number): void {
  if (files < MANY_FILES || !process.versions.v8.startsWith("11.3.")) return;
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  setFlagsFromString(process.env.TUNE ?? "--max-inlined-bytecode-size-cumulative=120 --interrupt-budget=300000");
}
