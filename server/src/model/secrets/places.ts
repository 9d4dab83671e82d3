import { perObject, remembered } from "../../runtime/memoize.ts";
import type { Path, Step } from "../path.ts";
import { mayBeNear } from "../suggest.ts";
import {
  asString,
  asWritten,
  childOf,
  Digest,
  isMap,
  setKey,
  Unknown,
  type Value,
  valueAt,
  type ValueMap,
} from "../value.ts";
import { isSpeltLike, namesSecret, roleOfKey } from "./key-names.ts";
import { isSecretText } from "./text.ts";

// Which places of a document hold secrets. A document may be halfway through an edit, so misspelt and misplaced
// fields are judged as what they were meant to be.

/** Detects a secret under a key that does not look secret, such as a password that a template put in an argument. */
export type SecretTest = (path: Path, value: Value) => boolean;

export function eitherSecret(a: SecretTest | undefined, b: SecretTest | undefined): SecretTest | undefined {
  return a && b ? (path, value) => a(path, value) || b(path, value) : (a ?? b);
}

/**
 * - `likely`: below a secret-looking key. A key that only names a secret ends it.
 * - `certain`: all below it is secret.
 * - `text`: a secret text belongs here, so even keys are parts of it.
 * - `secret`, `metadata`, `labels`: in a Secret, where only its identity is not secret.
 * - `generator`: in a kustomization's `secretGenerator`.
 */
type Secrecy = "none" | "likely" | "certain" | "text" | "secret" | "metadata" | "labels" | "generator";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const IDENTITY_FIELDS = new Set(["apiVersion", "kind", "type", "immutable"]);
const GENERATOR_FIELDS = new Set(["name", "namespace", "type", "behavior", "env", "envs"]);
const METADATA_FIELDS = new Set(
  `name generateName namespace uid resourceVersion generation selfLink creationTimestamp deletionTimestamp
  deletionGracePeriodSeconds ownerReferences finalizers managedFields`.split(/\s+/),
);
/** The labels and annotations by which deploy tools and the server tell whose object it is. */
const OWNER_KEY = /^(?:[\w.-]+\.)?(?:kubernetes\.io|helm\.sh|argoproj\.io|fluxcd\.io)\//;
const WORD = /^[\w./-]*$/;

const FIELD_NAMES = ["stringData", "secretGenerator", "metadata", "data", "kind", "name", "value"];
/** The field that a key is, or is a misspelling of. */
const meantBy = remembered((key) => FIELD_NAMES.find((name) => isSpeltLike(key, name)) ?? key);

// Each path is followed from the root, so a wide map's keys are gone through only once.
const fieldKeysOf = perObject((map: ValueMap) =>
  Object.keys(map).filter((key) => FIELD_NAMES.some((name) => mayBeNear(key, name) && meantBy(key) === name)),
);
const hasOneKey = perObject((map: ValueMap) => Object.keys(map).length === 1);

function fieldOf(map: Value | undefined, name: string): Value | undefined {
  if (!isMap(map)) return undefined;
  return childOf(map, name) ?? childOf(map, fieldKeysOf(map).find((key) => meantBy(key) === name) ?? name);
}

const isSecretKind = (kind: Value | undefined) => typeof kind === "string" && isSpeltLike(kind, "Secret");

/** A reference such as `{kind: Secret, name: db}` has no body, and is no Secret. */
const isMeantAsSecret = perObject((map: ValueMap): boolean => {
  const has = (field: string) => fieldOf(map, field) !== undefined;
  const kind = fieldOf(map, "kind");
  if (isSecretKind(kind)) return has("metadata") || has("data") || has("stringData");
  if (!has("metadata") || (typeof kind === "string" && isSpeltLike(kind, "ConfigMap"))) return false;
  return (has("data") || has("stringData")) && (kind === undefined || (map.apiVersion ?? "v1") === "v1");
});

/** A name with a `${VAR}` in it is an unknown leaf, and still tells what it names. */
const writtenText = (value: Value = null) => asString(asWritten(value));

/** An environment variable, a parameter or a JSON patch operation whose `value` is as secret as its name. */
function namesItsSecret(pair: Value | undefined): boolean {
  const pointer = childOf(pair, "op") === undefined ? undefined : writtenText(childOf(pair, "path"));
  if (pointer && /^\/(?:data|stringData)\b/i.test(pointer)) return true;
  const name = pointer?.split("/").at(-1) ?? writtenText(fieldOf(pair, "name")) ?? writtenText(childOf(pair, "key"));
  return name !== undefined && namesSecret(name);
}

/** A secret variable whose `value` is missing, probably because it is wrongly indented. */
function lacksItsValue(item: Value | undefined): boolean {
  return isMap(item) && hasOneKey(item) && namesItsSecret(item);
}

function secrecyOfItem(list: Value | undefined, index: number, secrecy: Secrecy): Secrecy {
  if (secrecy !== "none") return secrecy;
  const [previous, item] = [childOf(list, index - 1), childOf(list, index)];
  if (lacksItsValue(previous) && fieldOf(item, "name") === undefined) return "likely";
  const flag = writtenText(previous) ?? "";
  const isFlagValue = /^--?[\w.${}-]+$/.test(flag) && !writtenText(item)?.startsWith("-");
  return isFlagValue && namesSecret(flag) ? "text" : "none";
}

function secrecyOfEntry(map: Value | undefined, key: string, value: Value | undefined, secrecy: Secrecy): Secrecy {
  const field = meantBy(key);
  // The annotation repeats the whole object, secrets included.
  if (key === LAST_APPLIED || field === "stringData") return "certain";
  if (field === "secretGenerator") return "generator";
  if (key.startsWith("patch") && isSecretKind(fieldOf(childOf(map, "target"), "kind"))) return "certain";
  if (field === "value") {
    const env = childOf(map, "env");
    if (namesItsSecret(map) || (Array.isArray(env) && env.some(lacksItsValue))) return "likely";
  }
  const role = roleOfKey(key === "value" ? (writtenText(childOf(map, "name")) ?? key) : key);
  if (role === "reference") return "none";
  return role === "secret" || (role === "secretText" && !isMap(value)) ? "likely" : secrecy;
}

function secrecyBelow(parent: Value | undefined, step: Step, value: Value | undefined, secrecy: Secrecy): Secrecy {
  if (secrecy === "certain" || secrecy === "text") return secrecy;
  if (typeof step === "number") return secrecyOfItem(parent, step, secrecy);
  if (secrecy === "labels") return OWNER_KEY.test(step) && step !== LAST_APPLIED ? "none" : "certain";
  if (secrecy === "generator") return GENERATOR_FIELDS.has(step) ? "none" : "certain";
  if (secrecy === "metadata") {
    if (step === "labels" || step === "annotations") return "labels";
    return METADATA_FIELDS.has(step) ? "none" : "certain";
  }
  if (secrecy !== "secret" && !(isMap(parent) && isMeantAsSecret(parent))) {
    return secrecyOfEntry(parent, step, value, secrecy);
  }
  if (meantBy(step) === "metadata") return "metadata";
  // A line that was indented too far continues the text above it.
  const isWord = typeof value !== "object" && WORD.test(String(value ?? ""));
  return (IDENTITY_FIELDS.has(step) || meantBy(step) === "kind") && isWord ? "none" : "certain";
}

/** At the top of a document, the kind alone makes a Secret. */
const secrecyOfRoot = (root: Value | undefined): Secrecy => (isSecretKind(fieldOf(root, "kind")) ? "secret" : "none");

function isSecretLeaf(leaf: Value, secrecy: Secrecy): boolean {
  if (leaf instanceof Digest) return true;
  // An unknown leaf is printed as its text, which may hold a secret beside a variable.
  if (leaf instanceof Unknown) return isSecretLeaf(leaf.text, secrecy);
  if (typeof leaf === "string") return secrecy !== "none" || isSecretText(leaf);
  if (typeof leaf === "boolean") return secrecy === "certain";
  return secrecy !== "none" && (typeof leaf === "number" || typeof leaf === "bigint");
}

/** Whether a key is most likely a secret that YAML read as a key: `password: {hunter2}`, `{password:hunter2}`. */
function isSecretKey(map: Value | undefined, key: string, secrecy: Secrecy): boolean {
  if (secrecy === "text") return true;
  const isWord = WORD.test(key);
  if (!isWord && (isSecretText(key) || (key.startsWith("value") && namesItsSecret(map)))) return true;
  if (secrecy === "none") return false;
  if (!isWord) return !/^\$\w+$/.test(key);
  if (!isMap(map) || childOf(map, key) !== null) return false;
  return secrecy === "certain" || /\d/.test(key) || (secrecy === "likely" && hasOneKey(map));
}

/** Follows a path down. `shown` is how many of its steps are not themselves secret. */
function follow(root: Value | undefined, path: Path, last?: Value): { secrecy: Secrecy; shown: number } {
  let secrecy = secrecyOfRoot(root);
  let parent = root;
  for (const [i, step] of path.entries()) {
    if (typeof step === "string" && isSecretKey(parent, step, secrecy)) return { secrecy: "certain", shown: i };
    const value = i === path.length - 1 && last !== undefined ? last : childOf(parent, step);
    secrecy = secrecyBelow(parent, step, value, secrecy);
    parent = value;
  }
  return { secrecy, shown: path.length };
}

function holds(value: Value, secrecy: Secrecy): boolean {
  if (Array.isArray(value)) return value.some((item, i) => holds(item, secrecyBelow(value, i, item, secrecy)));
  if (!isMap(value)) return isSecretLeaf(value, secrecy);
  return Object.entries(value).some(
    ([key, item]) => isSecretKey(value, key, secrecy) || holds(item, secrecyBelow(value, key, item, secrecy)),
  );
}

/** Whether `value`, standing at `path` in `root` (an object or a chart's values), is or holds a secret. */
export function holdsSecret(root: Value | undefined, path: Path, value = valueAt(root, path)): boolean {
  return value !== undefined && holds(value, follow(root, path, value).secrecy);
}

/** `path`, cut short before a key that is itself a secret. */
export function publicPart(root: Value | undefined, path: Path): Path {
  const { shown } = follow(root, path);
  return shown === path.length ? path : path.slice(0, shown);
}

/** `root` with every secret leaf replaced. A key that is a secret goes to `replace` too, and its entry is left out. */
export function replaceSecrets(root: Value, replace: (leaf: Value, path: Path) => Value, also?: SecretTest): Value {
  const path: Step[] = [];
  const child = (parent: Value, step: Step, item: Value, secrecy: Secrecy): Value => {
    path.push(step);
    const result = visit(item, secrecyBelow(parent, step, item, secrecy));
    path.pop();
    return result;
  };
  const visit = (value: Value, secrecy: Secrecy): Value => {
    if (Array.isArray(value)) return value.map((item, i) => child(value, i, item, secrecy));
    if (!isMap(value)) return isSecretLeaf(value, secrecy) || also?.(path, value) ? replace(value, [...path]) : value;
    const copy: ValueMap = {};
    for (const [key, item] of Object.entries(value)) {
      if (isSecretKey(value, key, secrecy) || (item === null && also?.([...path, key], key)))
        replace(key, [...path, key]);
      else setKey(copy, key, child(value, key, item, secrecy));
    }
    return copy;
  };
  return visit(root, secrecyOfRoot(root));
}

/** The text of every secret in `root`. */
export function secretsIn(root: Value | undefined, also?: SecretTest): string[] {
  const texts: string[] = [];
  const note = (value: Value) => {
    const leaf = asWritten(value);
    return typeof leaf === "object" ? leaf : texts.push(String(leaf));
  };
  replaceSecrets(root ?? null, note, also);
  return texts;
}
