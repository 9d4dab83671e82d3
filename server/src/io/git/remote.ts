import { readdir, stat } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { gitProtocolOf } from "../../model/git-url.ts";
import { DownloadFailure } from "../cache.ts";
import { runProgram } from "../program.ts";
import { inTemporaryFolder } from "../temporary-folder.ts";
import { blobsIn, LIST_TREE, treeEntriesIn, type TreeEntry } from "./git.ts";

interface GitLimits {
  readonly deadlineMs: number;
  /** For what is downloaded, and again for the files that it unpacks to. */
  readonly bytes: number;
  readonly files: number;
}

export const GIT_LIMITS: GitLimits = {
  /** @limit One run of git that downloads a source. */
  deadlineMs: 180_000,
  /** @limit One git source, packed or unpacked. */
  bytes: 256 * 2 ** 20,
  /** @limit Files of one git source. */
  files: 100_000,
};

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "gc.auto=0",
  "maintenance.auto=false",
  "fetch.unpackLimit=1",
  "transfer.bundleURI=false",
  // This ends git's HTTP helper too, which outlives a git that is killed.
  "http.lowSpeedLimit=1",
  "http.lowSpeedTime=60",
];

/** A hook that runs driftlens sets these to the user's own repository. */
const REPOSITORY_VARIABLES = [
  "DIR",
  "COMMON_DIR",
  "WORK_TREE",
  "INDEX_FILE",
  "OBJECT_DIRECTORY",
  "ALTERNATE_OBJECT_DIRECTORIES",
  "NAMESPACE",
  "SHALLOW_FILE",
  "QUARANTINE_PATH",
];

const ENVIRONMENT = {
  ...Object.fromEntries(REPOSITORY_VARIABLES.map((name) => [`GIT_${name}`, undefined])),
  LC_ALL: "C",
  // Each prompt fails at once. Credential helpers, keys and the SSH agent still apply.
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
};

const ONLY_SECURE = "Git is reached only over HTTPS or SSH.";

/** Another repository, read through an empty bare one. Git checks nothing out, so no filter or hook runs. */
export class Remote {
  private allowsHttp = false;

  private constructor(
    private readonly url: string,
    private readonly folder: string,
    private readonly signal: AbortSignal,
    readonly limits: GitLimits,
  ) {}

  static async use<Result>(
    url: string,
    signal: AbortSignal,
    work: (remote: Remote) => Promise<Result>,
    limits = GIT_LIMITS,
  ): Promise<Result> {
    if (!gitProtocolOf(url)) throw new DownloadFailure(ONLY_SECURE);
    return inTemporaryFolder("git", async (folder) => {
      const remote = new Remote(url, folder, signal, limits);
      await remote.git(["init", "--quiet", "--bare", "--template="]);
      // The user's `insteadOf` may rewrite the URL. This command applies it, and opens no connection.
      const rewritten = await remote.git(["ls-remote", "--get-url", "--", url]);
      remote.allowsHttp = gitProtocolOf(rewritten.toString().trim()) === "http";
      return work(remote);
    });
  }

  /** The whole names of its branches and tags. */
  async refs(): Promise<string[]> {
    const output = await this.git(["ls-remote", "--heads", "--tags", "--refs", "--", this.url]);
    return Array.from(output.toString().matchAll(/\t(.+)/g), ([, name = ""]) => name);
  }

  /** Downloads `HEAD` or a ref that starts with `refs/`, and returns its commit. */
  async fetchRef(name: string): Promise<string> {
    const refspec = `${name}:refs/fetched`;
    await this.fetch(["--depth=1"], [refspec]).catch((error: Error) => {
      if (!/does not support shallow/i.test(error.message)) throw error;
      return this.fetch([], [refspec]);
    });
    return this.commitOf("refs/fetched");
  }

  /** An abbreviated commit, or one that the server does not give by its id, is looked for in the whole history. */
  async fetchCommit(id: string): Promise<string> {
    const fetchAll = () => this.fetch([], ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"]);
    if (id.length < 40) await fetchAll();
    else {
      await this.fetch(["--depth=1"], [id]).catch((error: Error) => {
        if (!/does not support shallow|unadvertised object|not our ref/i.test(error.message)) throw error;
        return fetchAll();
      });
    }
    return this.commitOf(id).catch(() => Promise.reject(new DownloadFailure("The repository has no such commit.")));
  }

  async entriesOf(commit: string): Promise<TreeEntry[]> {
    return treeEntriesIn(await this.git([...LIST_TREE, commit]));
  }

  /** The content of these files, by id. */
  async read(entries: readonly TreeEntry[]): Promise<Map<string, Buffer>> {
    if (entries.length > this.limits.files) throw new DownloadFailure(`It has more than ${this.limits.files} files.`);
    if (entries.reduce((sum, { bytes }) => sum + bytes, 0) > this.limits.bytes) throw this.tooLarge();
    return blobsIn(await this.git(["cat-file", "--batch"], { input: entries.map(({ id }) => `${id}\n`).join("") }));
  }

  private async commitOf(name: string): Promise<string> {
    return (await this.git(["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`])).toString().trim();
  }

  /** Git has no limit on what it fetches, so its folder is measured while it runs. */
  private async fetch(options: readonly string[], refspecs: readonly string[]): Promise<void> {
    const limit = new AbortController();
    const measure = async () => (await sizeOf(join(this.folder, "objects"))) > this.limits.bytes && limit.abort();
    const timer = setInterval(() => void measure(), 200);
    try {
      const args = [
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-recurse-submodules",
        ...options,
        "--",
        this.url,
        ...refspecs,
      ];
      await this.git(args, { signal: AbortSignal.any([this.signal, limit.signal]) });
      await measure();
    } catch (error) {
      if (!limit.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
    }
    if (limit.signal.aborted) throw this.tooLarge();
  }

  private tooLarge(): DownloadFailure {
    return new DownloadFailure(`It is larger than ${this.limits.bytes / 2 ** 20} MiB.`);
  }

  private async git(args: readonly string[], { signal = this.signal, input = "" } = {}): Promise<Buffer> {
    // Plain HTTP could be redirected away from loopback.
    const settings = [...SETTINGS, `http.followRedirects=${this.allowsHttp ? "false" : "initial"}`];
    // This variable overrides the user's config, and holds for redirects and `insteadOf` too.
    const env = { ...ENVIRONMENT, GIT_ALLOW_PROTOCOL: this.allowsHttp ? "http" : "https:ssh" };
    const { deadlineMs, bytes } = this.limits;
    const all = [`--git-dir=${this.folder}`, ...settings.flatMap((each) => ["-c", each]), ...args];
    const result = await runProgram("git", all, {
      cwd: this.folder,
      env,
      signal,
      input,
      deadlineMs,
      mostBytes: bytes + 2 ** 24,
    });
    if (result.kind === "unavailable") throw new DownloadFailure(result.reason);
    if (result.status !== 0) throw new DownloadFailure(explain(result.stderr));
    return result.stdout;
  }
}

function explain(stderr: string): string {
  if (/transport '\w+' not allowed|Protocol "?\w+"? (?:not supported|(?:is )?disabled)/.test(stderr))
    return `${ONLY_SECURE} A redirect or an insteadOf setting leads elsewhere.`;
  if (/terminal prompts disabled|Authentication failed/.test(stderr))
    return "It needs a login, or does not exist. Give git one through a credential helper.";
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !/^(?:warning|hint|remote):/i.test(line));
  const said = (lines[0] ?? "it failed").replace(/^(?:fatal|error): /, "").slice(0, 300);
  return `git says: ${said.replace(/\.$/, "")}.`;
}

/** Git renames its files as it goes, so one that is gone counts for nothing. */
async function sizeOf(folder: string): Promise<number> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const all = await Promise.all(names.map((name) => stat(join(folder, name)).catch(() => undefined)));
  return all.reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}
