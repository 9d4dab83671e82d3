import { posix } from "node:path";
import type ignore from "ignore";
import type { GitSource } from "../model/download.ts";
import { LONGEST_IGNORE_PATTERN } from "../model/glob.ts";
import { remembered } from "../runtime/memoize.ts";

const ALWAYS_IGNORED = ".gitignore .gitmodules .gitattributes";
/** source-controller drops these only where no pattern is given. */
const IGNORED_BY_DEFAULT = `*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml
  .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml
  .sops.yaml .flux.yaml`;

/**
 * Whether Flux puts a file into a GitRepository's artifact. `ignoreFiles` holds each `.sourceignore` by its path, read
 * as UTF-8 and with any byte order mark.
 * Unlike in git, the last pattern that matches decides even below a folder that is ignored.
 */
export function artifactFilter(
  artifact: NonNullable<GitSource["artifact"]>,
  ignoreFiles: ReadonlyMap<string, string>,
): (path: string) => boolean {
  const outermostFirst = [...ignoreFiles].sort(([a], [b]) => a.length - b.length);
  const given = [
    ...outermostFirst.flatMap(([file, text]) => rulesIn(patternsIn(text), file.replace(/[^/]*$/, ""))),
    ...rulesIn(patternsIn(artifact.ignore)),
  ];
  const rules = [
    ...rulesIn(ALWAYS_IGNORED.split(" ")),
    ...(given.length > 0 ? given : rulesIn(IGNORED_BY_DEFAULT.split(/\s+/))),
  ];
  const folders = artifact.sparseCheckout.map((folder) => posix.join("/", folder, "/"));
  return (path) =>
    (folders.length === 0 || folders.some((folder) => `/${path}`.startsWith(folder))) &&
    (rules.findLast(({ matches }) => matches(path))?.keeps ?? true);
}

const patternOf = remembered((line) =>
  (require("ignore") as typeof ignore)({ ignorecase: false, allowRelativePaths: true }).add(line),
);

/** The lines that source-controller takes for patterns. Go's scanner ends a line only at LF. */
export function patternsIn(text: string): string[] {
  return text.split(/\r?\n|\r$/).filter((line) => /[^ \t\r]/.test(line) && !line.startsWith("#"));
}

function rulesIn(patterns: readonly string[], folder = "") {
  return patterns.map((line) => {
    // To Flux these characters are a part of the name, where the library would trim them.
    const matchesNothing = /[\ufeff\r]/.test(line) || line.length > LONGEST_IGNORE_PATTERN;
    const pattern = matchesNothing ? undefined : patternOf(line.replace(/^!/, ""));
    const matches = (path: string) => path.startsWith(folder) && pattern?.ignores(path.slice(folder.length));
    return { matches, keeps: line.startsWith("!") };
  });
}
