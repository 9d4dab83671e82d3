import type { Path, Step } from "./path.ts";
import { Digest, isMap, setKey, stringAt, type Value, type ValueMap, valueAt } from "./value.ts";

// Keys are judged by their last word, so `dbPassword` is secret and `passwordFile` is not.
const SECRET_WORDS =
  "pass(?:word|wd|phrase)?|pwd|secret|token|credential|creds|dsn|connection_?string|cookie|salt|authorization|" +
  "(?:api|access|secret|private|license|licence|encryption|signing|master|session|client|auth|ssh|tls|app)_?key";
const SECRET_KEY = new RegExp(
  `(?:(?:^|_)(?:${SECRET_WORDS})|password|secret|token)s?(?:_(?:data|value|hash|base|\\d+))?$`,
);
/** Keys that name or describe a secret without holding it. */
const REFERENCE_KEY = /^existing_|pull_secrets?$|(?:^|_)(?:name|namespace|ref|path|file|mode|enabled|create)$/;
const SECRET_TEXT = new RegExp(
  `-----BEGIN [A-Z ]{0,20}PRIVATE KEY|://[^\\s/:@]{0,200}:[^\\s/@]{1,200}@|` +
    `(?:password|passwd|secret|token|api[-_]?key|access[-_]?key)["']?[ \\t]{0,4}[:=][ \\t]{0,4}["']?[^\\s"'$<{]`,
  "i",
);
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

function words(key: string): string {
  return key
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .toLowerCase();
}

/** Free text that shows a secret: a private key, a URL with a password, `token=…`. */
export function isSecretText(text: string): boolean {
  return SECRET_TEXT.test(text);
}

/** `certain` covers everything below it; `likely` yields to a key that only names a secret. */
type Secrecy = "none" | "likely" | "certain";

function secrecyBelow(parent: Value | undefined, step: Step, secrecy: Secrecy): Secrecy {
  if (secrecy === "certain" || typeof step === "number") return secrecy;
  // The annotation repeats the whole object, secrets included.
  if (step === LAST_APPLIED) return "certain";
  if ((step === "data" || step === "stringData") && stringAt(parent, "kind") === "Secret") return "certain";
  // An environment variable or a parameter is as secret as its name.
  const key = words(step === "value" ? (stringAt(parent, "name") ?? step) : step);
  if (REFERENCE_KEY.test(key)) return "none";
  return SECRET_KEY.test(key) ? "likely" : secrecy;
}

function isSecretLeaf(leaf: Value, secrecy: Secrecy): boolean {
  if (leaf instanceof Digest) return true;
  if (typeof leaf === "string") return secrecy !== "none" || isSecretText(leaf);
  if (typeof leaf === "boolean") return secrecy === "certain";
  return secrecy !== "none" && (typeof leaf === "number" || typeof leaf === "bigint");
}

function secrecyAt(root: Value | undefined, path: Path): Secrecy {
  let secrecy: Secrecy = "none";
  let value = root;
  for (const step of path) {
    secrecy = secrecyBelow(value, step, secrecy);
    value = valueAt(value, [step]);
  }
  return secrecy;
}

function holds(value: Value, secrecy: Secrecy): boolean {
  if (Array.isArray(value)) return value.some((item) => holds(item, secrecy));
  if (!isMap(value)) return isSecretLeaf(value, secrecy);
  return Object.entries(value).some(([key, item]) => holds(item, secrecyBelow(value, key, secrecy)));
}

/** Whether `value`, standing at `path` in `root` (an object or a chart's values), is or holds a secret. */
export function holdsSecret(root: Value | undefined, path: Path, value = valueAt(root, path)): boolean {
  return value !== undefined && holds(value, secrecyAt(root, path));
}

/** Tells of secrets that no key gives away: a password that a template copied into an argument. */
export type SecretTest = (path: Path, value: Value) => boolean;

export function eitherSecret(a: SecretTest | undefined, b: SecretTest | undefined): SecretTest | undefined {
  return a && b ? (path, value) => a(path, value) || b(path, value) : (a ?? b);
}

/** `root` with every secret leaf replaced. */
export function replaceSecrets(root: Value, replace: (leaf: Value, path: Path) => Value, also?: SecretTest): Value {
  const path: Step[] = [];
  const child = (parent: Value, step: Step, item: Value, secrecy: Secrecy): Value => {
    path.push(step);
    const result = visit(item, secrecyBelow(parent, step, secrecy));
    path.pop();
    return result;
  };
  const visit = (value: Value, secrecy: Secrecy): Value => {
    if (Array.isArray(value)) return value.map((item, i) => child(value, i, item, secrecy));
    if (!isMap(value)) return isSecretLeaf(value, secrecy) || also?.(path, value) ? replace(value, [...path]) : value;
    const copy: ValueMap = {};
    for (const [key, item] of Object.entries(value)) setKey(copy, key, child(value, key, item, secrecy));
    return copy;
  };
  return visit(root, "none");
}

/** Whether any word of this text would be a secret-looking key. */
export function mayNameSecret(text: string): boolean {
  return text.split(/[^\w.-]+/).some((word) => secrecyBelow(undefined, word, "none") !== "none");
}
