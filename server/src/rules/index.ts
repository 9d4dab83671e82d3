import type { Rule } from "./rule.ts";

/** Every rule, one a line, by code. */
export const RULES: readonly Rule[] = [
  // The formatter keeps this list one a line.
];
