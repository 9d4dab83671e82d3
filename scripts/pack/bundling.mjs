import { readFileSync } from "node:fs";

/** An esbuild plugin. V8 reads the pack several times faster as JSON text than as an object literal. */
export const packAsText = {
  name: "pack-as-text",
  setup(build) {
    build.onLoad({ filter: /schemas[\\/]built-in(-older)?\.json$/ }, ({ path }) => ({
      contents: `module.exports = JSON.parse(${JSON.stringify(readFileSync(path, "utf8"))});`,
    }));
  },
};
