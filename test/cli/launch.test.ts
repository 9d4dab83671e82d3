import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.ts";

/** A copy of the built program, whose saved bytecode a test may spoil. */
function installation() {
  const cwd = folderWith({ "a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" });
  const dist = join(cwd, "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true });
  const saved = () => readdirSync(dist).filter((name) => name.endsWith(".bytecode"));
  const check = (...flags) =>
    spawnSync(process.execPath, [...flags, "dist/driftlens.js", "check", "a.yaml"], {
      cwd,
      env: { ...process.env, NODE_OPTIONS: "" },
    }).status;
  return { bytecode: join(dist, saved()[0] ?? ""), saved, check };
}

test("bytecode that V8 rejects is replaced, but not by a run with flags of its own", () => {
  const { bytecode, check } = installation();
  truncateSync(bytecode, 5000);
  expect([check("--max-old-space-size=300"), statSync(bytecode).size]).toEqual([0, 5000]);
  expect(check()).toBe(0);
  const { size, ino } = statSync(bytecode);
  expect(size).toBeGreaterThan(5000);
  expect([check(), statSync(bytecode).ino]).toEqual([0, ino]);
});

test("bytecode that cannot be saved leaves no draft behind", () => {
  const { bytecode, saved, check } = installation();
  const before = saved();
  rmSync(bytecode);
  mkdirSync(bytecode);
  expect([check(), saved()]).toEqual([0, before]);
});
