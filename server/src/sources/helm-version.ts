import { spawnSync } from "node:child_process";
import { once } from "../model/once.ts";
import { findOnPath } from "./program.ts";

/** The major of the `helm` on PATH, asked once. */
export const installedHelmMajor = once((): 3 | 4 | undefined => {
  const helm = findOnPath("helm");
  const run = helm ? spawnSync(helm, ["version", "--short"], { encoding: "utf8", timeout: 5000 }) : undefined;
  const major = /^v?(\d+)\./.exec(run?.stdout ?? "")?.[1];
  return major === undefined ? undefined : major === "3" ? 3 : 4;
});
