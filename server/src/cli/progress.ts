import type { Jobs } from "../engine/jobs.ts";
import { atExit } from "../io/at-exit.ts";
import { runLog } from "../io/program.ts";
import { beforeTerminalLoan, isTerminalLent } from "../io/terminal-loan.ts";
import { stderr } from "./streams.ts";
import { escapeControls } from "./terminal.ts";

const QUIET_MS = 1000;
const TICK_MS = 250;
const ERASE_LINE = "\r\x1b[K";

type Screen = Pick<typeof stderr, "isTTY" | "write">;

/** Shows what `work` waits for on one line of a terminal, and erases it afterwards. It prints nothing to logs. */
export async function withProgress<Result>(
  jobs: Pick<Jobs, "titles">,
  work: () => Promise<Result>,
  screen: Screen = stderr,
): Promise<Result> {
  // The lines of `--verbose` would be drawn into this one.
  if (!screen.isTTY || process.env.TERM === "dumb" || runLog.write) return work();
  const start = Date.now();
  let isShown = false;
  const timer = setInterval(() => {
    const elapsed = Date.now() - start;
    if (elapsed < QUIET_MS || isTerminalLent()) return;
    const [title = "Checking", ...others] = jobs.titles;
    const line = `${Math.floor(elapsed / 1000)} s  ${escapeControls(title)}${others.length > 0 ? `, and ${others.length} more` : ""}`;
    // A line that wraps could not be erased, so wrapping is off while it is drawn.
    screen.write(`${ERASE_LINE}\x1b[?7l${line}\x1b[?7h`);
    isShown = true;
  }, TICK_MS).unref();
  const erase = () => {
    if (isShown) screen.write(ERASE_LINE);
    isShown = false;
  };
  const stopListening = beforeTerminalLoan(erase);
  const forget = atExit(erase);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    forget();
    stopListening();
    erase();
  }
}
