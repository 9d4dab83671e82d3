import type { Change } from "../model/change.ts";
import type { Finding } from "../model/finding.ts";
import { canonicalJson } from "../model/json.ts";
import { holdsSecret, replaceSecrets, type SecretTest } from "../model/secrecy.ts";
import { Digest, isEqual, type Value, valueAt } from "../model/value.ts";
import { showValue } from "../model/wording.ts";

const HIDDEN = "(hidden)";

/** The change without its values, where either holds a secret. */
export function maskChange<Full extends Change>(
  change: Full,
  deployed: Value | undefined,
  predicted: Value,
  also?: SecretTest,
): Full {
  const { before, after } = change;
  const holds = (root: Value | undefined, value: Value | undefined) =>
    value !== undefined && (holdsSecret(root, change.path, value) || also?.(change.path, value));
  const isSecret = holds(deployed, before) || holds(predicted, after);
  return isSecret ? { ...change, before: undefined, after: undefined, masked: true } : change;
}

/** The finding without the secret that it quotes, and marked so that its line is not quoted either. */
export function maskFinding<Full extends Finding>(
  finding: Full,
  root: Value,
  also?: SecretTest,
): Full & { isOnSecret?: true } {
  const value = valueAt(root, finding.path);
  if (value === undefined || !(holdsSecret(root, finding.path, value) || also?.(finding.path, value))) return finding;
  const fix = finding.fix?.kind === "replace" ? undefined : finding.fix;
  const quotes = typeof value === "object" ? [showValue(value)] : [showValue(String(value)), showValue(value)];
  const message = quotes.reduce((text, quote) => text.replaceAll(quote, HIDDEN), finding.message);
  return { ...finding, message, fix, isOnSecret: true };
}

/** One object or one set of values, with its secrets hidden. */
export function maskValue(value: Value, also?: SecretTest): Value {
  return replaceSecrets(value, () => HIDDEN, also);
}

/** Both sides with their secrets hidden, yet different wherever a secret changes. */
export function maskSides(deployed: Value | undefined, predicted: Value | undefined, also?: SecretTest) {
  const known = new Set<string>();
  const hiddenDeployed =
    deployed &&
    replaceSecrets(
      deployed,
      (leaf, path) => {
        if (!(leaf instanceof Digest)) known.add(placeless(path, leaf));
        return HIDDEN;
      },
      also,
    );
  const hiddenPredicted =
    predicted &&
    replaceSecrets(
      predicted,
      (leaf, path) => {
        const isSame =
          typeof leaf === "object" || known.has(placeless(path, leaf)) || isEqual(valueAt(deployed, path), leaf);
        return isSame || deployed === undefined ? HIDDEN : "(hidden, changed)";
      },
      also,
    );
  return { deployed: hiddenDeployed, predicted: hiddenPredicted };
}

/** Leaves out list indexes, so that a secret that only moved within its list does not look changed. */
function placeless(path: Change["path"], leaf: Value): string {
  return canonicalJson([...path.filter((step) => typeof step === "string"), leaf]);
}
