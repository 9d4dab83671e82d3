import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { atExit } from "./at-exit.ts";

export interface TemporaryFolder {
  readonly path: string;
  remove(): void;
}

/** A private folder that goes at the latest when the process does. */
export function temporaryFolder(purpose: string): TemporaryFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `driftlens-${purpose}-`)));
  const forget = atExit(remove);
  function remove(): void {
    forget();
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
  return { path, remove };
}
