import { HIDDEN } from "../model/message.ts";
import type { Path } from "../model/path.ts";
import { isSecretText } from "../model/secrets/text.ts";
import { perObject } from "../runtime/memoize.ts";
import type { Chart } from "../tools/helm/chart/chart.ts";

const COMMENT = /^\s*#+ ?(.*)$/;
const KEY = /^[\s-]*["']?([^\s"':#]+)["']?:(?:\s|$)/;
/** helm-docs begins a key's description with `# --`, or with `# path.to.key --`. */
const HELM_DOCS = /^(?:[\w.]+ )?--(?: +|$)(.*)$/;
/** Bitnami's `## @param path.to.key [modifiers] description`. */
const PARAM = /^@(?:param|extra) +(\S+) *(?:\[[^\]]*\] *)?(.*)$/;

const linesOf = perObject(({ defaults }: Chart) => defaults.spelling?.text.split(/\r\n?|\n/) ?? []);

/** The comment that documents a key of a chart's values.yaml: the one right above it, or else the one beside it. */
export function commentOn(chart: Chart, path: Path): string | undefined {
  const [lines, { line }] = [linesOf(chart), chart.defaults.origin(path, "key").range.start];
  const description = bitnamiParamOf(lines, line) ?? descriptionIn(commentAbove(lines, line));
  const beside = /\s#+ *(?:-- +)?(.*)$/.exec((lines[line] ?? "").replace(/"[^"]*"|'[^']*'/g, '""'))?.[1];
  const comment = description.join("\n").trim() || beside?.trim() || undefined;
  // An example that was commented out may hold a real password.
  return comment?.replace(/.+/g, (text) => (isSecretText(text) ? HIDDEN : text));
}

function commentAbove(lines: readonly string[], line: number): string[] {
  const depth = (lines[line] ?? "").search(/\S/);
  const block: string[] = [];
  for (let at = line - 1; at >= 0; at--) {
    const text = lines[at] ?? "";
    const comment = COMMENT.exec(text)?.[1];
    // A deeper comment is an example of the previous key's content.
    if (comment === undefined || text.indexOf("#") > depth) break;
    block.push(comment.trimEnd());
  }
  return block.reverse();
}

/** The `@param` lines of a whole map often stand together above that map. */
function bitnamiParamOf(lines: readonly string[], line: number): string[] | undefined {
  const name: string[] = [];
  const blocks: string[][] = [];
  for (let at = line, depth = Infinity; at >= 0 && depth > 0; at--) {
    const text = lines[at] ?? "";
    const key = text.search(/\S/) < depth ? KEY.exec(text)?.[1] : undefined;
    if (key === undefined) continue;
    depth = text.search(/\S/);
    name.unshift(key);
    blocks.push(commentAbove(lines, at));
  }
  for (const block of blocks) {
    const start = block.findIndex((each) => PARAM.exec(each)?.[1] === name.join("."));
    if (start >= 0) return [PARAM.exec(block[start] ?? "")?.[2] ?? "", ...untilTag(block.slice(start + 1))];
  }
  return undefined;
}

function descriptionIn(block: readonly string[]): string[] {
  const start = block.findLastIndex((each) => HELM_DOCS.test(each));
  if (start < 0) return block.filter((each) => !each.startsWith("@"));
  return [HELM_DOCS.exec(block[start] ?? "")?.[1] ?? "", ...untilTag(block.slice(start + 1))];
}

function untilTag(block: readonly string[]): readonly string[] {
  const end = block.findIndex((each) => each.startsWith("@"));
  return end < 0 ? block : block.slice(0, end);
}
