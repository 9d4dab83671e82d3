import { join } from "node:path";
import { pathToFileURL } from "node:url";

const links = new Map<string, string>();

/** A rule's entry, which the build puts beside the bundle: it opens offline, and matches the installed version. */
export function ruleLink(code: string): string {
  const link = links.get(code) ?? pathToFileURL(join(__dirname, "rules", `${code}.md`)).href;
  links.set(code, link);
  return link;
}
