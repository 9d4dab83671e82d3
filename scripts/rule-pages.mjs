import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Writes one page a rule, for diagnostics to link to. */
export async function writeRulePages(root, folder) {
  const entryPoints = [join(root, "server/src/features/rule-pages.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", platform: "node", write: false });
  const { rulePages } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  mkdirSync(folder, { recursive: true });
  for (const [code, page] of rulePages()) writeFileSync(join(folder, `${code}.md`), page);
}
