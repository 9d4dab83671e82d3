import { delimiter, dirname } from "node:path";
import { describe } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";

/** A suite that needs real programs. Without them it is skipped by name, except in CI, where it fails. */
export function describeWith(programs, title, body) {
  const missing = programs.filter((name) => !findProgram(name)).join(", ");
  if (missing && process.env.CI) throw new Error(`"${title}" needs ${missing}: run scripts/install-programs`);
  if (missing) describe.skip(`${title} (needs ${missing})`, body);
  else describe(title, body);
}

/** For a test file whose workspaces run in its own process, and so look for programs on its PATH. */
export function putOnPath(name) {
  const program = findProgram(name);
  if (program) process.env.PATH = dirname(program) + delimiter + process.env.PATH;
}
