import { createHash } from "node:crypto";
import { join } from "node:path";
import { cacheFolder } from "./cache.ts";
import { programVersion } from "./program-version.ts";
import { findOnPath, type ProgramResult, runLog } from "./program.ts";
import { cacheSecret, SealedStore } from "./sealed-store.ts";

/** A run of a program whose output follows from its inputs alone. */
interface PureRun {
  readonly program: string;
  readonly shown: string;
  readonly versionFlags?: readonly string[];
  /** `digestOfInputs` of all that the program reads, without the paths of this machine. */
  readonly digest: string;
  /** The output may be kept on disk. Otherwise it is only shared within this process. */
  readonly isKept: boolean;
}

const MOST_BYTES_IN_MEMORY = 32 * 2 ** 20;

const running = new Map<string, Promise<unknown>>();
const inMemory = { outputs: new Map<string, Buffer>(), bytes: 0 };
const stores = new Map<string, SealedStore | undefined>();

export function digestOfInputs(inputs: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${Buffer.byteLength(input)}:`).update(input);
  return hash.digest("hex");
}

/** Gives what an equal run has printed, or else calls `run`. A failure is never kept, since it may be the machine's. */
export async function cachedRun(pure: PureRun, run: () => Promise<ProgramResult>): Promise<ProgramResult> {
  const path = findOnPath(pure.program);
  const version = path && (await programVersion(path, pure.versionFlags));
  if (!version) return run();
  const key = `${pure.program} ${version} ${pure.digest}`;
  // An equal run may be cancelled or fail, so its result is not taken, but looked for once it has ended.
  while (running.has(key)) await running.get(key);
  const store = pure.isKept ? outputStore() : undefined;
  const stdout = store ? store.get(key) : inMemory.outputs.get(key);
  if (stdout) {
    runLog.write?.(`kept ${pure.shown}: from ${store ? "the cache" : "an equal run"}`);
    return { kind: "ended", status: 0, stdout, stderr: "" };
  }

  const result = run()
    .then((ended) => {
      if (ended.kind !== "ended" || ended.status !== 0) return ended;
      if (store) store.set(key, ended.stdout);
      else keepInMemory(key, ended.stdout);
      return ended;
    })
    .finally(() => running.delete(key));
  running.set(key, Promise.allSettled([result]));
  return result;
}

function outputStore(): SealedStore | undefined {
  const folder = join(cacheFolder(), "outputs");
  if (!stores.has(folder)) {
    const secret = cacheSecret();
    stores.set(folder, secret === undefined ? undefined : new SealedStore(folder, secret));
  }
  return stores.get(folder);
}

function keepInMemory(key: string, output: Buffer): void {
  inMemory.outputs.set(key, output);
  inMemory.bytes += output.length;
  for (const [oldest, { length }] of inMemory.outputs) {
    if (inMemory.bytes <= MOST_BYTES_IN_MEMORY) break;
    inMemory.outputs.delete(oldest);
    inMemory.bytes -= length;
  }
}
