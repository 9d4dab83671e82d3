import type { ParsedFile } from "../../syntax/document.ts";

/** For each line of what `helm template` printed, the template that its document's `# Source:` comment names. */
export function templatesByLine({ text }: ParsedFile): (string | undefined)[] {
  if (!text.includes("# Source: ")) return [];
  let template: string | undefined;
  let isAtStart = true;
  return text.split(/\r\n?|\n/).map((line) => {
    if (/^---(?:\s|$)/.test(line)) {
      isAtStart = true;
      // Of a file in crds/, Helm names only the first document.
      if (!template?.includes("/crds/")) template = undefined;
    } else if (isAtStart && line.trim() !== "") {
      template = /^# Source: (\S.*)/.exec(line)?.[1] ?? template;
      isAtStart = false;
    }
    return template;
  });
}
