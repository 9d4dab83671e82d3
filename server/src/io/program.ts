import { spawn, type StdioOptions } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { atExit } from "./at-exit.ts";

interface ProgramRun {
  readonly signal?: AbortSignal;
  readonly cwd?: string;
  /** Added to this process's environment. Undefined removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string | Uint8Array;
  readonly deadlineMs?: number;
  readonly mostBytes?: number;
  /** The command as `--verbose` prints it. By default it is the name and the verb, since arguments can hold secrets. */
  readonly shown?: string;
  /** Connects standard input and standard error otherwise than to pipes. */
  readonly stdio?: readonly [stdin: "inherit" | "ignore", stderr: "inherit" | "ignore"];
  /** On Windows the program may have any extension in PATHEXT, as in Go. Without this it is an `.exe`. */
  readonly mayBeScript?: boolean;
}

export type ProgramResult =
  | { readonly kind: "ended"; readonly status: number; readonly stdout: Buffer; readonly stderr: string }
  /** The program could not be run, or did not finish. `reason` is a sentence. */
  | { readonly kind: "unavailable"; readonly reason: string };

/** The files that a program's name may stand for, in the order in which Go's `exec.LookPath` tries them. */
function fileNamesOf(name: string, mayBeScript: boolean): string[] {
  if (process.platform !== "win32") return [name];
  const extensions = mayBeScript ? (process.env.PATHEXT || ".com;.exe;.bat;.cmd").split(";") : [".exe"];
  const extended = extensions.filter(Boolean).map((extension) => name + extension.toLowerCase());
  return /\.\w+$/.test(name) ? [name, ...extended] : extended;
}

/** Relative entries of PATH are skipped: a repository must not be able to supply the program. */
export function findOnPath(name: string, mayBeScript = false): string | undefined {
  const files = fileNamesOf(name, mayBeScript);
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const paths = isAbsolute(name) ? files : folders.flatMap((folder) => files.map((file) => join(folder, file)));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

/** A Go program that ends within a second gains nothing by collecting garbage. The limit is for one that does not. */
export const SHORT_GO_RUN = { GOGC: "800", GOMEMLIMIT: "1GiB" };

/** `--verbose` listens here, to a line for each program that was run or whose output was at hand. */
export const runLog: { write?: (line: string) => void } = {};

/** No other program gets the secret of the cache. */
export function environmentWith(added: ProgramRun["env"]): NodeJS.ProcessEnv {
  return { ...process.env, DRIFTLENS_CACHE_KEY: undefined, ...added };
}

const MOST_OF_STDERR = 64 * 1024;

/**
 * Runs an outside program with an argument list, never through a shell. The exception is a batch file, which Windows
 * can run only through cmd.exe: cross-spawn escapes its arguments.
 */
export async function runProgram(name: string, args: readonly string[], run: ProgramRun = {}): Promise<ProgramResult> {
  const start = performance.now();
  const result = await runToEnd(name, args, run);
  const { shown = [basename(name), ...args.slice(0, 1).filter((verb) => /^[a-z-]{2,12}$/.test(verb))].join(" ") } = run;
  const outcome = result.kind === "ended" ? `status ${result.status}` : result.reason;
  runLog.write?.(`ran ${shown}: ${outcome} (${Math.round(performance.now() - start)} ms)`);
  return result;
}

async function runToEnd(name: string, args: readonly string[], run: ProgramRun): Promise<ProgramResult> {
  const { signal, cwd, input = "", deadlineMs = 60_000, mostBytes = 256 * 2 ** 20 } = run;
  const path = findOnPath(name, run.mayBeScript);
  if (!path) return { kind: "unavailable", reason: `"${name}" is not on PATH.` };
  const isBatchFile = process.platform === "win32" && /\.(?:cmd|bat)$/i.test(path);
  // cmd.exe has no escape for a line break.
  if (isBatchFile && [path, ...args].some((text) => /[\r\n]/.test(text))) {
    return {
      kind: "unavailable",
      reason: `"${name}" is a batch file, which cannot take an argument with a line break.`,
    };
  }
  const start = isBatchFile ? (await import("cross-spawn")).default : spawn;
  const stdio: StdioOptions = run.stdio ? [run.stdio[0], "pipe", run.stdio[1]] : "pipe";
  const env = environmentWith(run.env);
  return new Promise((resolve) => {
    const child = start(path, args, { cwd, signal, killSignal: "SIGKILL", env, stdio });
    const forget = atExit(() => child.kill("SIGKILL"));
    child.once("exit", forget).once("error", forget);
    const giveUp = (why: string) => {
      clearTimeout(deadline);
      child.kill("SIGKILL");
      // Its own children may hold the pipes open.
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      resolve({ kind: "unavailable", reason: `"${name}" ${why}.` });
    };
    const deadline = setTimeout(() => giveUp(`did not end within ${deadlineMs / 1000} s`), deadlineMs);
    const chunks: Buffer[] = [];
    let [size, stderr] = [0, ""];
    child.stdout?.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > mostBytes) giveUp(`printed more than ${mostBytes / 2 ** 20} MiB`);
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-MOST_OF_STDERR)));
    child.on("error", (error) => giveUp(signal?.aborted ? "was cancelled" : `could not be run: ${error.message}`));
    child.on("close", (status, killedBy) => {
      if (status === null) return giveUp(`was ended by ${killedBy}`);
      clearTimeout(deadline);
      resolve({ kind: "ended", status, stdout: Buffer.concat(chunks), stderr });
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}
