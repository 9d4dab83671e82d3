import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

// The runner sets `import.meta.dirname` to bench/ in every module.
const CLI = join(import.meta.dirname, "../dist/driftlens.js");

// On Linux `maxRSS` starts at the parent's, which holds the inputs.
const USAGE = `if (require("worker_threads").isMainThread) process.on("exit", () => {
  const fs = require("fs"), { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const own = process.platform === "linux" && /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1];
  fs.writeSync(3, JSON.stringify({ seconds: (userCPUTime + systemCPUTime) / 1e6, memory: Number(own || maxRSS) }));
});`;

/**
 * The processor seconds and peak memory of one run of the CLI under a 1 GiB heap, whose output must hold `words`.
 * `sizes` pads files with zeros, which take no room on the disk.
 */
export function measure(work, { files, args, sizes = {} }, words) {
  const folder = mkdtempSync(join(tmpdir(), "driftlens-bench-"));
  try {
    for (const [name, content] of Object.entries({ ...files, "usage.cjs": USAGE })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    for (const [name, size] of Object.entries(sizes)) truncateSync(join(folder, name), size);
    const command = ["--max-old-space-size=1024", "--require", "./usage.cjs", CLI, ...args];
    const stdio = ["ignore", "pipe", "pipe", "pipe"];
    const options = {
      cwd: folder,
      env: { PATH: "" },
      stdio,
      maxBuffer: 2 ** 29,
      timeout: 120_000,
      killSignal: "SIGKILL",
    };
    const { output, signal } = spawnSync(process.execPath, command, options);
    const said = `${output[1]}${output[2]}`;
    if (signal || !said.includes(words))
      throw new Error(`${work}: no "${words}" in ${signal ?? ""} ${said.slice(0, 500)}`);
    return JSON.parse(output[3]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
