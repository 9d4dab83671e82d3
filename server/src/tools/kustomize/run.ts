import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { cachedRun, digestOfInputs } from "../../io/cached-run.ts";
import { findOnPath, runProgram, SHORT_GO_RUN } from "../../io/program.ts";
import { inTemporaryFolder, notCopied, writeAll } from "../../io/temporary-folder.ts";

/** All that Kustomize can read in one build, but for remote bases. */
interface BuildFiles {
  /** All the paths are absolute, and within this folder. */
  readonly top: string;
  readonly folder: string;
  readonly files: ReadonlyMap<string, Uint8Array | string>;
  /** Symbolic links to folders, with where they lead. */
  readonly links: ReadonlyMap<string, string>;
}

interface KustomizeRun extends BuildFiles {
  /** As `withDigest` gives it. */
  readonly digest: string;
  readonly hasRemotes?: boolean;
  readonly isKept: boolean;
}

type KustomizeResult =
  | { readonly kind: "built"; readonly text: string }
  /** `error` is one line, and names the files by their own paths. */
  | { readonly kind: "failed"; readonly error: string }
  | { readonly kind: "unavailable"; readonly reason: string };

const COMMANDS = [
  ["kustomize", "build", []],
  ["kubectl", "kustomize", ["--client"]],
] as const;

/** Builds a private copy of the files, with plugins and Helm left off. */
export async function kustomizeBuild(run: KustomizeRun, signal: AbortSignal): Promise<KustomizeResult> {
  const command = COMMANDS.find(([name]) => findOnPath(name));
  if (!command)
    return {
      kind: "unavailable",
      reason: 'Neither "kustomize" nor "kubectl" is on PATH. Install one to have it built.',
    };
  const [program, verb, versionFlags] = command;
  const args = [verb, "--load-restrictor=LoadRestrictionsNone"];
  const shown = `${program} ${verb} ${relative(run.top, run.folder) || "."}`;
  const build = () =>
    inTemporaryFolder("kustomize", async (home) => {
      const copy = join(home, "copy");
      const inCopy = (path: string) => join(copy, relative(run.top, path));
      writeCopy(run, inCopy);
      const env = {
        ...(run.hasRemotes ? { GIT_TERMINAL_PROMPT: "0", TMPDIR: home } : {}),
        KUBECONFIG: join(home, "none"),
        KUBERC: "off",
        ...SHORT_GO_RUN,
      };
      const ended = await runProgram(program, [...args, inCopy(run.folder)], { signal, cwd: home, env, shown });
      return ended.kind === "ended" ? { ...ended, stderr: ended.stderr.replaceAll(copy, () => run.top) } : ended;
    }).catch((error: unknown) => notCopied(error, "Its files", "Kustomize"));
  const digest = `${args.join(" ")} ${run.digest}`;
  // A remote base can change while the files stay the same.
  const result = await (run.hasRemotes
    ? build()
    : cachedRun({ program, shown, versionFlags, digest, isKept: run.isKept }, build));
  if (result.kind === "unavailable") return result;
  if (result.status === 0) return { kind: "built", text: result.stdout.toString() };
  const error = result.stderr
    .replace(/^# Warning.*$/gm, "")
    .trim()
    .replace(/^error: /i, "");
  return { kind: "failed", error: error.replace(/\s+/g, " ") };
}

/** The digest is the key of the build's job and of its kept output. Kustomize's own variables count too. */
export function withDigest(build: BuildFiles): BuildFiles & { readonly digest: string } {
  const { top, folder, files, links } = build;
  const named = (path: string) => (path.startsWith(top + sep) ? path.slice(top.length) : relative(top, path));
  const variables = Object.keys(process.env).filter((name) => name.startsWith("KUSTOMIZE_"));
  const layout = [named(folder), [...links].flat().map(named), variables.map((name) => [name, process.env[name]])];
  const contents = [...files].flatMap(([path, content]) => [named(path), content]);
  return { ...build, digest: digestOfInputs([JSON.stringify(layout), ...contents]) };
}

function writeCopy({ files, links }: BuildFiles, inCopy: (path: string) => string): void {
  for (const [link, folder] of links) {
    for (const each of [inCopy(folder), dirname(inCopy(link))]) mkdirSync(each, { recursive: true });
    symlinkSync(inCopy(folder), inCopy(link), "junction");
  }
  writeAll(Array.from(files, ([file, content]) => [inCopy(file), content]));
}
