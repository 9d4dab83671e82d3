import type { Report } from "../analysis/report.ts";
import type { Files, FileStore } from "./files.ts";
import type { Jobs } from "./jobs.ts";

interface Shelf {
  readonly files: Files;
  isUsed?: true;
  report?: Report;
}

const shelfFor = (files: Files): Shelf => ({ files });

/** Each open file's report, kept until something that it read changes. So an edit re-checks what it feeds, and no more. */
export class KeptReports {
  constructor(
    private readonly store: FileStore,
    private readonly jobs: Jobs,
  ) {}

  /** `check` must read all through the files that it is given. */
  async of(file: string, check: (files: Files) => Promise<Report>): Promise<Report> {
    let shelf = this.store.files.ask(shelfFor, file);
    if (shelf.report) return shelf.report;
    if (shelf.isUsed) {
      this.drop(file);
      shelf = this.store.files.ask(shelfFor, file);
    }
    shelf.isUsed = true;
    const { misses } = this.jobs;
    const report = await check(shelf.files);
    if (this.jobs.misses === misses) shelf.report = report;
    return report;
  }

  drop(file: string): void {
    this.store.memo.forget(shelfFor, file);
  }
}
