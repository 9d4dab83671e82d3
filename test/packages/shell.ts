import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";

/** Runs a script as CI systems do, never with the user's kubeconfig or the prefix of the npm that runs the tests. */
export function bash(script, cwd, variables = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_(\w+_)?prefix$/.test(name));
  const env = { ...Object.fromEntries(inherited), KUBECONFIG: join(cwd, "no-kubeconfig"), ...variables };
  return new Promise((resolve) => {
    execFile(
      "bash",
      ["--noprofile", "--norc", "-eo", "pipefail", "-c", script],
      { cwd, env },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** The output of a script that must succeed. */
export async function outputOf(script, cwd, variables = {}) {
  const { status, stdout, stderr } = await bash(script, cwd, variables);
  expect(status, stderr).toBe(0);
  return stdout;
}
