import type { Files } from "../../../deploy/files.ts";
import type { Resource } from "../../../deploy/resource.ts";
import { type Finding, findingAt, place, type PlacedFinding } from "../../../model/finding.ts";
import { CRD } from "../../../model/identity.ts";
import { hashOfJson } from "../../../model/json.ts";
import type { Location, Side } from "../../../model/location.ts";
import { forEachNode } from "../../../model/nodes.ts";
import { type Path, startsWith, type Step } from "../../../model/path.ts";
import { holdsSecret, type SecretTest } from "../../../model/secrets/places.ts";
import { nearestName } from "../../../model/suggest.ts";
import {
  isMap,
  isOpaque,
  listAt,
  mapAt,
  setKey,
  stringAt,
  Unknown,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import { once, perObject, RecentlyUsed } from "../../../runtime/memoize.ts";
import { parseFile } from "../../../syntax/parse.ts";
import { toYaml } from "../../../syntax/print.ts";
import { sourceOf, Substituted } from "../../../syntax/unknowns.ts";
import { fluxSettings } from "../apply-and-prune.ts";
import { entriesOf, entrySource, type FluxDeclaration, ifAllAgree, resolveReference } from "../references.ts";
import { type Environment, expand } from "./envsubst.ts";
import { installedFlux } from "./installed.ts";

interface Variable {
  /** Undefined where it is not known. */
  readonly text: string | undefined;
  readonly isSecret: boolean;
  /** Its source text, such as ciphertext, for comparing with git. */
  readonly source?: string;
}

export interface Variables {
  readonly byName: ReadonlyMap<string, Variable>;
  /** Some variables come from an object outside the repository, so any name may have a value. */
  readonly isOpen: boolean;
  /** Whether a variable without a value fails the build. Undefined where Flux's version is not known. */
  isStrict(): boolean | undefined;
  /** The findings for the names that Flux refuses. */
  readonly problems: readonly PlacedFinding[];
}

const VALID_NAME = /^[A-Za-z_]\w*$/;

/** A Kustomization's variables. Undefined where it has none, since Flux then leaves every `$` as it is. */
export function variablesOf(declaration: FluxDeclaration): Variables | undefined {
  const postBuild = valueAt(declaration.resource.object, ["spec", "postBuild"]);
  const byName = new Map<string, Variable>();
  let isOpen = [postBuild, valueAt(postBuild, ["substitute"]), valueAt(postBuild, ["substituteFrom"])].some(isOpaque);
  const problems: PlacedFinding[] = [];
  const checkName = (name: string, { origin }: Resource, path: Path) => {
    const message = `Flux fails the whole Kustomization on the variable name ${showValue(name)}. Use only letters, digits and underscores, and no digit first.`;
    if (!VALID_NAME.test(name)) problems.push(findingAt(origin([...path, name], "key"), "bad-substitution", message));
  };
  const define = (name: string, text: string | undefined, isInSecret: boolean, source: string) => {
    const isSecret = isInSecret || holdsSecret({}, [name], text);
    byName.set(name, { text: text?.replaceAll("\n", ""), isSecret, source: text ?? source });
  };
  for (const reference of listAt(postBuild, "substituteFrom")) {
    const objects = resolveReference(declaration, reference);
    const candidates = objects.map((each) => entriesOf(declaration, each));
    // An empty or absent object is filled in the cluster, and may then override every earlier variable.
    if (candidates.length === 0 || candidates.some(({ size }) => size === 0)) {
      isOpen = true;
      byName.clear();
    }
    for (const name of new Set(candidates.flatMap((entries) => [...entries.keys()]))) {
      const text = ifAllAgree(candidates, (entries) => entries.get(name));
      define(name, text, stringAt(reference, "kind") === "Secret", entrySource(objects, name));
      const [first] = objects;
      if (first && candidates.every((entries) => entries.has(name)))
        checkName(name, first, [valueAt(first.object, ["stringData", name]) === undefined ? "data" : "stringData"]);
    }
  }
  for (const [name, value] of Object.entries(mapAt(postBuild, "substitute") ?? {})) {
    define(name, stringAt(value), false, sourceOf(value));
    checkName(name, declaration.resource, ["spec", "postBuild", "substitute"]);
  }
  if (!isOpen && byName.size === 0 && stringAt(postBuild, "substituteStrategy") !== "Always") return undefined;
  // A patch may hold a variable of the Kustomization above, which is filled in before this one's are.
  forEachNode(valueAt(declaration.resource.object, ["spec", "patches"]) ?? null, (node) => {
    if (!(node instanceof Unknown) || !declaration.holder) return;
    for (const [, name = ""] of node.text.matchAll(/(?<!\$)\$\{#?(\w+)/g))
      if (!byName.has(name)) define(name, undefined, false, node.source);
  });
  return { byName, isOpen, problems, isStrict: once(() => installedFlux(declaration).isStrict) };
}

/** These kinds pass values on to other targets, which would not know to mask a secret variable. */
const PASS_VALUES_ON = new Set(["HelmRelease", "Kustomization", "Application"]);
const ESCAPE = "If it is not meant for Flux, write $${…}.";

interface Substitution {
  readonly result: Value;
  readonly secrets: readonly { readonly path: Path; readonly value: Value }[];
  /** `name` is that of a variable inside a text of several lines. */
  readonly findings: readonly { readonly finding: Finding; readonly name: string | undefined }[];
  /** A variable had no value, so the result holds only while `isStrict` stays the same. */
  readonly hasUnset: boolean;
  readonly isStrict: boolean | undefined;
}

const keyOf = perObject(({ byName, isOpen }: Variables) => hashOfJson([isOpen, ...byName]));

/** An editor asks again on every keystroke, for each cluster that takes the object. */
const substitutionsOf = perObject<ValueMap, RecentlyUsed<Substitution>>(() => new RecentlyUsed(16));

/** A resource after Flux's post-build substitution. What is wrong with it is added to `problems`. */
export function substituted(
  resource: Resource,
  variables: Variables,
  problems: PlacedFinding[],
  files?: Files,
): Resource {
  const { object, origin } = resource;
  if (fluxSettings(object, "substitute").includes("disabled")) return resource;
  const afresh = () => substitute(object, variables);
  const known = files?.isForOneRun === false ? substitutionsOf(object).get(keyOf(variables), afresh) : afresh();
  const { result, secrets, findings } = known.hasUnset && known.isStrict !== variables.isStrict() ? afresh() : known;
  for (const { finding, name } of findings) {
    const placed = place(finding, origin, { root: object });
    problems.push(name && files ? { ...placed, location: useOf(name, placed.location, files) } : placed);
  }
  if (!isMap(result)) return resource;
  if (secrets.length === 0) return { ...resource, object: result };
  const isSecretAt: SecretTest = (at, value) =>
    secrets.some((secret) => startsWith(at, secret.path) || holds(value, secret.value)) ||
    (resource.isSecretAt?.(at, value) ?? false);
  return { ...resource, object: result, isSecretAt };
}

function substitute(object: ValueMap, variables: Variables): Substitution {
  const path: Step[] = [];
  const secrets: Substitution["secrets"][number][] = [];
  const findings: Substitution["findings"][number][] = [];
  let hasUnset = false;
  const report = (side: Side, finding: Omit<Finding, "path" | "side">, name?: string) =>
    findings.push({ finding: { ...finding, path: [...path], side }, name });

  const inText = (source: string, side: Side): Value => {
    if (!source.includes("${") && !source.includes("$$")) return source;
    const read = { secret: false, source };
    const valueOf = (name: string) => {
      const variable = variables.byName.get(name);
      read.secret ||= variable?.isSecret ?? false;
      if (variable?.source) read.source += `\0${variable.source}`;
      return variable ? variable.text : variables.isOpen ? undefined : null;
    };
    const expansion = expand(source, valueOf);
    const unknown = new Substituted("it holds a variable whose value is not known here", source, read.source);
    if (expansion.kind === "malformed") {
      const message = `Flux cannot read a \${…} here, and fails the whole Kustomization. ${ESCAPE}`;
      report(side, { code: "bad-substitution", message });
      return unknown;
    }
    const { text, unset } = expansion;
    const isScript = source.includes("\n") || path.some((step) => step === "command" || step === "args");
    hasUnset ||= unset.length > 0;
    const isStrict = unset.length > 0 && variables.isStrict();
    // Flux's own CRDs have "${var}" in their descriptions, where nobody minds that it is emptied.
    const isHarmless = !isStrict && object.kind === CRD && path.at(-1) === "description";
    for (const name of isHarmless ? [] : unset)
      report(side, unsetVariable(name, variables, isScript), source.includes("\n") ? name : undefined);
    if (text === undefined || (isStrict ?? !isScript)) return unknown;
    const cannotBeMasked = side === "key" || path[0] === "metadata" || PASS_VALUES_ON.has(stringAt(object.kind) ?? "");
    if (read.secret && cannotBeMasked) return new Substituted("it holds a secret variable", source, read.source);
    const value = retyped(source, text, valueOf);
    if (value === undefined) {
      const message = "With its variables filled in, this is no longer YAML. Put quotes inside the variable's value.";
      report(side, { code: "bad-substitution", message });
      return unknown;
    }
    if (read.secret) secrets.push({ path: [...path], value });
    return value;
  };

  const under = (step: Step, work: () => Value): Value => {
    path.push(step);
    const result = work();
    path.pop();
    return result;
  };
  const inMap = (map: ValueMap): Value => {
    const copy: ValueMap = {};
    let unknown: Value | undefined;
    for (const [written, item] of Object.entries(map)) {
      const key = under(written, () => inText(written, "key"));
      const value = under(written, () => visit(item));
      if (typeof key !== "object") setKey(copy, String(key), value);
      else
        unknown = new Substituted("one of its keys holds a variable whose value is not known here", "", sourceOf(map));
    }
    return unknown ?? copy;
  };
  const visit = (value: Value): Value => {
    if (typeof value === "string") return inText(value, "value");
    if (Array.isArray(value)) return value.map((item, i) => under(i, () => visit(item)));
    return isMap(value) ? inMap(value) : value;
  };

  const result = visit(object);
  return { result, secrets, findings, hasUnset, isStrict: hasUnset && variables.isStrict() };
}

/** Where a variable is first used in the text of several lines that begins at `start`. */
function useOf(name: string, start: Location, files: Files): Location {
  const read = files.parse(start.file);
  if (read.kind !== "read") return start;
  const use = new RegExp(`(?<!\\$)\\$\\{#?${name}\\b\\}?`, "g");
  use.lastIndex = read.content.offsetAt(start.range.start);
  const match = use.exec(read.content.text);
  return match ? { file: start.file, range: read.content.rangeOf({ start: match.index, end: use.lastIndex }) } : start;
}

function holds(value: Value, secret: Value): boolean {
  if (value === secret) return true;
  return (Array.isArray(value) || isMap(value)) && Object.values<Value>(value).some((item) => holds(item, secret));
}

function unsetVariable(name: string, variables: Variables, isScript: boolean): Omit<Finding, "path" | "side"> {
  const near = nearestName(name, variables.byName.keys());
  const advice = near ? `Did you mean \${${near}}?` : `Define it under postBuild. ${ESCAPE}`;
  const isStrict = variables.isStrict();
  const outcome = isStrict
    ? "fails the whole Kustomization"
    : `leaves it empty${isStrict === false ? "" : " or, from 2.9, fails"}`;
  const message = `\${${name}} has no value, so Flux ${outcome}. ${advice}`;
  return { code: "unset-variable", message, severity: (isStrict ?? !isScript) ? "error" : "warning" };
}

/**
 * Flux substitutes in YAML that it printed itself, where the file's quotes are gone: `"${PORT}"` becomes a number.
 * Undefined where the result cannot be read.
 */
function retyped(source: string, text: string, environment: Environment): Value | undefined {
  const read = (scalar: string) => mapAt(parseFile("", `value: ${scalar}\n`).documents[0]?.value)?.value;
  const readQuoted = (scalar: string) => {
    const expansion = expand(scalar, environment);
    return expansion.kind === "expanded" && expansion.text !== undefined ? read(expansion.text) : text;
  };
  if (NEEDS_ESCAPES.test(source)) return /["\\]/.test(text) ? readQuoted(JSON.stringify(source)) : text;
  if (source.includes("\n")) {
    // A block keeps the empty lines at its end only if it had some before.
    if (source.endsWith("\n\n")) return text;
    let end = text.length;
    while (text[end - 1] === "\n") end--;
    return text.slice(0, end) + (end > 0 && source.endsWith("\n") ? "\n" : "");
  }
  if (toYaml(source) === `${source}\n`) return read(text);
  return text.includes("'") ? readQuoted(`'${source.replaceAll("'", "''")}'`) : text;
}

/** Go prints such text in double quotes. */
const NEEDS_ESCAPES = /[\t\r\u{10000}-\u{10ffff}]| \n|\n.* $/u;
