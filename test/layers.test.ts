import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.ts";

const PURE = ["model", "syntax", "schema", "values", "diff", "rules", "analysis", "features"];
const LAYERS = [...PURE, "sources", "workspace", "lsp", "cli"];
const SOURCE = join(ROOT, "server/src");
/** Node's modules that compute and do no I/O. */
const PURE_MODULES = ["node:path", "node:crypto", "node:util", "node:v8", "node:vm"];

/** The libraries of which the same is known. */
const PURE_LIBRARIES = /^(?:ajv(?:-draft-04|-formats)?|diff|re2js|semver|yaml)(?:\/|$)/;

const layerOf = (file) => relative(SOURCE, file).split(sep)[0];
const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => {
    const file = join(SOURCE, name);
    return { name, file, layer: layerOf(file), text: readFileSync(file, "utf8") };
  });
const imports = files.flatMap(({ name, file, layer, text }) => {
  const matches = text.matchAll(
    /(?:^(?:import .*|export .*|\} )from |^import |(?<![\w.])(?:require|import)\()"([^"]+)"/gm,
  );
  return [...matches].map(([, target]) => ({ name, file, layer, target }));
});
const describeAll = (found) => found.map(({ name, target }) => `${name} imports ${target}`);

test("every source file lies in a layer", () => {
  expect(new Set(files.map(({ layer }) => layer))).toEqual(new Set(LAYERS));
});

test("imports point up the list of layers, never down", () => {
  const downward = imports.filter(({ file, layer, target }) => {
    return target.startsWith(".") && LAYERS.indexOf(layerOf(join(dirname(file), target))) > LAYERS.indexOf(layer);
  });
  expect(describeAll(downward)).toEqual([]);
});

test("the analysis does no I/O", () => {
  const impure = imports.filter(({ layer, target }) => {
    const isPure = target.startsWith(".") || PURE_MODULES.includes(target) || PURE_LIBRARIES.test(target);
    return PURE.includes(layer) && !isPure;
  });
  expect(describeAll(impure)).toEqual([]);
  const reachesOut = ({ layer, text }) =>
    PURE.includes(layer) && /(?<![\w.])(?:(?:process|console)\.\w|fetch\()/.test(text);
  expect(files.filter(reachesOut).map(({ name }) => name)).toEqual([]);
});

test("only lsp/ knows the protocol", () => {
  expect(describeAll(imports.filter(({ layer, target }) => target.startsWith("vscode") && layer !== "lsp"))).toEqual(
    [],
  );
});
