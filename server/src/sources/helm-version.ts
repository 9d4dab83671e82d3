import { spawnSync } from "node:child_process";
import { findOnPath } from "./program.ts";

let installed: { readonly major: 3 | 4 | undefined } | undefined;

/** The major of the `helm` on PATH, asked once. */
export function installedHelmMajor(): 3 | 4 | undefined {
  if (!installed) {
    const helm = findOnPath("helm");
    const run = helm ? spawnSync(helm, ["version", "--short"], { encoding: "utf8", timeout: 5000 }) : undefined;
    const major = /^v?(\d+)\./.exec(run?.stdout ?? "")?.[1];
    installed = { major: major === undefined ? undefined : major === "3" ? 3 : 4 };
  }
  return installed.major;
}
