import { duplicateKey } from "./duplicate-key.ts";
import { fieldConflict } from "./field-conflict.ts";
import { limitExceeded } from "./limit-exceeded.ts";
import type { Rule } from "./rule.ts";
import { serverSideRefusal } from "./server-side-refusal.ts";
import { syntaxError } from "./syntax-error.ts";
import { unknownKind } from "./unknown-kind.ts";

/** Every rule, one a line, by code. */
export const RULES: readonly Rule[] = [
  // The formatter keeps this list one a line.
  duplicateKey,
  fieldConflict,
  limitExceeded,
  serverSideRefusal,
  syntaxError,
  unknownKind,
];
