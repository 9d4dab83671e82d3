import { duplicateKey } from "./duplicate-key.ts";
import { fieldConflict } from "./field-conflict.ts";
import { internalError } from "./internal-error.ts";
import { invalidChart } from "./invalid-chart.ts";
import { invalidValues } from "./invalid-values.ts";
import { limitExceeded } from "./limit-exceeded.ts";
import { noSchema } from "./no-schema.ts";
import { serverSideRefusal } from "./server-side-refusal.ts";
import { syntaxError } from "./syntax-error.ts";
import { unknownKind } from "./unknown-kind.ts";
import { valuesSchema } from "./values-schema.ts";
import type { Rule } from "./rule.ts";

/** Every rule, by code. */
export const RULES: readonly Rule[] = [
  duplicateKey,
  fieldConflict,
  internalError,
  invalidChart,
  invalidValues,
  limitExceeded,
  noSchema,
  serverSideRefusal,
  syntaxError,
  unknownKind,
  valuesSchema,
];
