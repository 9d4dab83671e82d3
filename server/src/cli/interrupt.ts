/** The status that a shell gives for each. */
const STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** Dying of a signal would leave Helm running and its folders behind. Exiting runs what `atExit` holds. */
export function exitOnSignals(): void {
  for (const [signal, status] of Object.entries(STATUSES)) process.once(signal, () => process.exit(status));
}
