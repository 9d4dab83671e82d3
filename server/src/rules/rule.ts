import type { Severity } from "../model/finding.ts";

/** What the user can read about one finding code. The rule reference is generated from these. */
export interface Rule {
  readonly code: string;
  readonly severity: Severity;
  /** One line. */
  readonly summary: string;
  /** Markdown: when it is reported, why it matters, and what to do. */
  readonly explanation: string;
  /** `driftlens check ARGS` reports the rule in a folder that holds these files. A test runs it. */
  readonly example?: {
    readonly files: Readonly<Record<string, string>>;
    /** By default, `.`. */
    readonly args?: readonly string[];
  };
}
