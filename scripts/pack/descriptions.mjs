// The descriptions of built-in fields are Kubernetes' own sentences, so they are not committed. The build takes them
// from the doc comments in the declaration files of kubernetes-models.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const DESCRIPTION_PACKAGES = ["kubernetes-models", "@kubernetes-models/apimachinery"];
const COMMENT = String.raw`/\*\*\n((?:\s*\*(?!/).*\n)*)\s*\*/\n`;
const TYPE = new RegExp(
  String.raw`(?:${COMMENT})?export (?:interface|type) I\w+ (?:extends \w+ )?(?:\{\n([^]*?)^\})?`,
  "m",
);
const FIELD = new RegExp(String.raw`${COMMENT} {4}"([^"]+)"\??:`, "g");
/** Each file also exports its type under its OpenAPI name, in one word. */
const ALIAS = /\bI\w+ as I(IoK8s\w+)/;

const prose = (comment) =>
  comment
    .replace(/^\s*\* ?/gm, (start) => start.replace(/[^\n]/g, ""))
    .replaceAll("\\*", "*")
    .trim();

/** `{ "core.v1.Pod": { "": "about the type", spec: "about the field" } }`, for the types that `typeNames` lists. */
function readDescriptions(modules, typeNames) {
  const descriptions = {};
  const byAlias = new Map(typeNames.map((name) => [name.replaceAll(".", "").toLowerCase(), name]));
  for (const folder of DESCRIPTION_PACKAGES.map((name) => join(modules, name))) {
    for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
      if (!/[A-Z]\w*\.d\.ts$/.test(file) || /^(_|node_modules)/.test(file)) continue;
      const text = readFileSync(join(folder, file), "utf8");
      const alias = ALIAS.exec(text)?.[1].replace(/^IoK8s(?:\w+?PkgApis|\w+?Pkg(?:Api|Util)?|Api)/, "");
      const name = byAlias.get(alias?.toLowerCase());
      const [, about, body = ""] = TYPE.exec(text) ?? [];
      if (!name) continue;
      const fields = Array.from(body.matchAll(FIELD), ([, comment, field]) => [field, prose(comment)]);
      descriptions[name] = Object.fromEntries(about ? [["", prose(about)], ...fields] : fields);
    }
  }
  return descriptions;
}

export function writeDescriptions(root, folder) {
  const { types } = JSON.parse(readFileSync(join(root, "schemas/built-in.json"), "utf8"));
  const descriptions = readDescriptions(join(root, "node_modules"), Object.keys(types));
  writeFileSync(join(folder, "descriptions.json"), JSON.stringify(descriptions));
}
