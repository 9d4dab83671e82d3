import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RULES } from "../../server/src/rules/index.ts";
import { driftlens, folderWith, ROOT } from "../support/cli.ts";

test("every rule has a file of its own name, and is listed once", () => {
  const files = readdirSync(join(ROOT, "server/src/rules")).filter(
    (name) => name.endsWith(".ts") && !/^(index|rule)\./.test(name),
  );
  expect(RULES.map(({ code }) => `${code}.ts`).sort()).toEqual(files.sort());
});

test("only a bug of ours has no example", () => {
  expect(RULES.filter(({ example }) => !example).map(({ code }) => code)).toEqual(["internal-error"]);
});

test.for(RULES.filter(({ example }) => example))(
  "the example of $code reports it",
  async ({ code, severity, example }) => {
    const run = await driftlens(["check", ...(example.args ?? ["."]), "--format", "json"], folderWith(example.files));
    expect(run.json().diagnostics).toContainEqual(expect.objectContaining({ code, severity }));
  },
);
