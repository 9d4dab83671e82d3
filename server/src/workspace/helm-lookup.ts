import type { Files, Query } from "../deploy/files.ts";
import type { InstalledHelm } from "../deploy/scope.ts";
import type { FileStore } from "../engine/file-store.ts";
import type { Jobs } from "../engine/jobs.ts";
import { stampOf } from "../io/disk.ts";
import { programVersion, programVersionSync } from "../io/program-version.ts";
import { findOnPath } from "../io/program.ts";

const POLL_MS = 3000;
/** A version manager's shim fails until Helm is installed, and does not change then. */
const RETRY_MS = 30_000;

const MISSING: InstalledHelm = {
  kind: "unavailable",
  reason: '"helm" is not on PATH. Install it to have templates rendered.',
};

function helmThatPrinted(output: string | undefined): InstalledHelm {
  const major = /(\d+)\.\d/.exec(output ?? "")?.[1];
  if (major) return { kind: "found", major: major === "3" ? 3 : 4 };
  const reason =
    'The "helm" on PATH does not work: "helm version" printed no version. With a version manager, set a global one.';
  return { kind: "unavailable", reason };
}

/** Finds the `helm` on PATH when a chart first needs it. The editor does not wait for it, and notices a new one. */
export class HelmLookup {
  private helm: InstalledHelm = { kind: "pending" };
  /** The file that `helm` describes, and when it was run. */
  private probed: { readonly stamp: string; readonly at: number } | undefined;
  private probing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;
  /** Reading through a query makes each cached report depend on the answer. */
  private readonly query: Query<InstalledHelm> = () => this.helm;

  constructor(
    private readonly store: FileStore,
    private readonly jobs: Jobs,
    private readonly options: { readonly waits: boolean; onChange(): void },
  ) {}

  ask(files: Files): InstalledHelm {
    if (this.options.waits) return this.helm.kind === "pending" ? (this.helm = this.probeNow()) : this.helm;
    if (!this.timer) {
      this.timer = setInterval(() => this.poll(), POLL_MS).unref();
      this.poll();
    }
    if (this.helm.kind === "pending" && this.probing) this.jobs.lack("Looking for Helm", this.probing);
    return files.ask(this.query, "");
  }

  dispose(): void {
    clearInterval(this.timer);
    this.isDisposed = true;
  }

  private probeNow(): InstalledHelm {
    const path = findOnPath("helm");
    return path ? helmThatPrinted(programVersionSync(path)) : MISSING;
  }

  private poll(): void {
    if (this.probing || this.isDisposed) return;
    const path = findOnPath("helm");
    const stamp = path ? `${path} ${stampOf(path)}` : "";
    const isSettled = this.helm.kind === "found" || performance.now() < (this.probed?.at ?? 0) + RETRY_MS;
    if (stamp === this.probed?.stamp && isSettled) return;
    this.probed = { stamp, at: performance.now() };
    if (!path) return this.settle(MISSING);
    this.probing = programVersion(path).then((version) => {
      this.probing = undefined;
      if (!this.isDisposed) this.settle(helmThatPrinted(version));
    });
  }

  private settle(helm: InstalledHelm): void {
    const before = this.helm;
    if (JSON.stringify(helm) === JSON.stringify(before)) return;
    this.helm = helm;
    this.store.cache.forget(this.query, "");
    // The first answer is announced by `jobs`, if anything waited for it.
    if (before.kind !== "pending") this.options.onChange();
  }
}
