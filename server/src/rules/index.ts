import { duplicateKey } from "./duplicate-key.ts";
import { fieldConflict } from "./field-conflict.ts";
import { invalidChart } from "./invalid-chart.ts";
import { invalidValues } from "./invalid-values.ts";
import { limitExceeded } from "./limit-exceeded.ts";
import type { Rule } from "./rule.ts";
import { serverSideRefusal } from "./server-side-refusal.ts";
import { syntaxError } from "./syntax-error.ts";
import { unknownKind } from "./unknown-kind.ts";
import { valuesSchema } from "./values-schema.ts";

/** Every rule, one a line, by code. */
export const RULES: readonly Rule[] = [
  // The formatter keeps this list one a line.
  duplicateKey,
  fieldConflict,
  invalidChart,
  invalidValues,
  limitExceeded,
  serverSideRefusal,
  syntaxError,
  unknownKind,
  valuesSchema,
];
