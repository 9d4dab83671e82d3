import { spawnSync } from "node:child_process";

/** Runs a program to its end. `cpu` counts all its threads; both times are in seconds. */
export function timeProcess(command, folder) {
  // Extra certificates are read at every start of Node, which would flatter each ratio to it.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: 2 ** 30 };
  const start = performance.now();
  const { stdout, stderr } = spawnSync("bash", ["-c", '"$@"; times >&2', "-", ...command], options);
  const wall = (performance.now() - start) / 1000;
  const [, ...parts] = /(\d+)m([\d.,]+)s (\d+)m([\d.,]+)s\s*$/.exec(stderr);
  const [userMinutes, user, systemMinutes, system] = parts.map((part) => Number(part.replace(",", ".")));
  return { stdout, stderr, wall, cpu: 60 * (userMinutes + systemMinutes) + user + system };
}

/** The medians of each command's times. The commands take turns, so that a busy moment slows all. */
export function race(commands, folder, rounds) {
  const runs = Array.from({ length: rounds }, () => commands.map((command) => timeProcess(command, folder)));
  const median = (i, key) => runs.map((round) => round[i][key]).sort((a, b) => a - b)[Math.floor(rounds / 2)];
  return commands.map((_, i) => ({ ...runs[0][i], cpu: median(i, "cpu"), wall: median(i, "wall") }));
}
