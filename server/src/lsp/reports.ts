import { setTimeout as sleep } from "node:timers/promises";
import { bugAt, rate } from "../analysis/diagnostics.ts";
import type { Report } from "../analysis/report.ts";
import { startOf } from "../model/location.ts";
import type { Editor } from "./editor.ts";
import type { Projects } from "./projects.ts";

/**
 * Each file's report, worked out at most once per version of the world. Any edit ends the version,
 * since any file may be another's schema, chart or state; the workspace's caches keep that cheap.
 */
export class Reports {
  private version = new AbortController();
  private readonly current = new Map<string, Promise<Report | undefined>>();

  constructor(
    private readonly editor: Editor,
    private readonly projects: Projects,
  ) {}

  /** Aborted as soon as the reports of this moment are stale. */
  get signal(): AbortSignal {
    return this.version.signal;
  }

  invalidate(): void {
    this.version.abort();
    this.version = new AbortController();
    this.current.clear();
  }

  /** Never stale: work that an edit overtakes is dropped and done again. */
  async of(file: string): Promise<Report> {
    for (;;) {
      const { signal } = this;
      const pending = this.current.get(file) ?? this.check(file, signal);
      this.current.set(file, pending);
      const report = await pending;
      if (report && !signal.aborted) return report;
    }
  }

  private async check(file: string, signal: AbortSignal): Promise<Report | undefined> {
    try {
      const project = await this.projects.projectOf(file);
      // One turn of the event loop lets in the edits that are already waiting, so a burst costs one check.
      await sleep(0);
      return signal.aborted ? undefined : await project.check(file, signal);
    } catch (error) {
      if (signal.aborted) return undefined;
      this.editor.logBug(error);
      return { files: [file], diagnostics: [rate(bugAt(startOf(file), error))], resources: [] };
    }
  }
}
