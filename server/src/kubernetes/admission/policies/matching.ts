// Which requests a policy's `matchConstraints` and a binding's `matchResources` select.
import {
  holdsOpaque,
  isOpaque,
  listAt,
  mapAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { perObject } from "../../../runtime/memoize.ts";
import { Undecided } from "../../cel/errors-and-budget.ts";
import { UNKNOWN } from "../../cel/schema-values.ts";
import type { OtherVersion } from "./conversion.ts";

/** What is the same for all requests of one kind. */
export interface Resource {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
  /** Undefined where it may be either. */
  readonly operation: "CREATE" | "UPDATE" | undefined;
}

type Truth = boolean | Undecided;
/** Looks up one label. */
export type Labels = (key: string) => string | undefined | Undecided;

/** What differs between requests of one kind. */
export interface Attributes {
  readonly name: Value | undefined;
  /** The new object's and, for an update, the old one's. */
  readonly labels: readonly Labels[];
  /** Undefined for a cluster-scoped object, which every namespace selector matches. */
  namespaceLabels(): Labels | undefined;
  /** Undefined where the server does not serve the kind in that version. */
  otherVersion(version: string): OtherVersion | Undecided | undefined;
}

/** `version` is set where only a rule for another version of the kind matches. */
export interface Match {
  readonly version?: OtherVersion | undefined;
  readonly doubt?: Undecided | undefined;
}
export type Matcher = (request: Attributes) => Match | undefined;

const MATCH: Match = {};
export const NO_OPERATION = new Undecided("it is not known whether the resource is deployed already");
const UNKNOWN_RULE = new Undecided("its rules hold a value that is not known");

/** Undefined where no request for the resource can match. */
export function matcherFor(criteria: ValueMap | undefined, resource: Resource): Matcher | undefined {
  const isEquivalent = criteria?.matchPolicy !== "Exact";
  const rulesIn = (list: string) =>
    listAt(criteria, list).flatMap((rule) => ruleFor(rule, resource, isEquivalent) ?? []);
  const [included, excluded] = [rulesIn("resourceRules"), rulesIn("excludeResourceRules")];
  const takesAll = listAt(criteria, "resourceRules").length === 0;
  if (included.length === 0 && !takesAll) return undefined;
  const ofObject = selectorOf(criteria?.objectSelector);
  const namespaceSelector = selectorOf(criteria?.namespaceSelector);
  const ofNamespace = namespaceSelector && perObject(namespaceSelector);
  const isSure =
    takesAll || included.some((rule) => !rule.doubt && rule.names.length + rule.otherVersions.length === 0);
  if (isSure && excluded.length === 0 && !ofObject && !ofNamespace) return () => MATCH;
  return (request) => {
    const match = isSure ? MATCH : firstMatch(included, request);
    const exclusion = match && excluded.length > 0 ? firstMatch(excluded, request) : undefined;
    if (!match || (exclusion && !exclusion.doubt)) return undefined;
    const byObject = !ofObject || some(request.labels, ofObject);
    if (!byObject) return undefined;
    const labels = ofNamespace && request.namespaceLabels();
    const byNamespace = !labels || ofNamespace(labels);
    if (!byNamespace) return undefined;
    const doubt = exclusion?.doubt ?? doubtOf(byObject) ?? doubtOf(byNamespace);
    return doubt ? { ...match, doubt } : match;
  };
}

interface Rule {
  readonly names: readonly Value[];
  /** Empty where the rule names the request's own version. */
  readonly otherVersions: readonly string[];
  readonly doubt: Undecided | undefined;
}

function ruleFor(rule: Value, resource: Resource, isEquivalent: boolean): Rule | undefined {
  const lists = (field: string, wanted: string) =>
    listAt(rule, field).some((item) => item === "*" || item === wanted || isOpaque(item));
  const { group, version, plural, isNamespaced, operation } = resource;
  const operations = (operation ? [operation] : ["CREATE", "UPDATE"]).map((each) => lists("operations", each));
  const isNamed = lists("resources", plural) || lists("resources", `${plural}/*`) || lists("resources", "*/*");
  const isInScope = stringAt(rule, "scope") !== (isNamespaced ? "Cluster" : "Namespaced");
  if (!isNamed || !isInScope || !operations.includes(true) || !lists("apiGroups", group)) return undefined;
  const isOwnVersion = lists("apiVersions", version);
  const otherVersions = isOwnVersion ? [] : listAt(rule, "apiVersions").filter((each) => typeof each === "string");
  if (!isOwnVersion && !(isEquivalent && otherVersions.length > 0)) return undefined;
  const doubt = holdsOpaque(rule) ? UNKNOWN_RULE : operations.includes(false) ? NO_OPERATION : undefined;
  return { names: listAt(rule, "resourceNames"), otherVersions, doubt };
}

/** A rule for the request's own version comes before any for an equivalent one. */
function firstMatch(rules: readonly Rule[], request: Attributes): Match | undefined {
  let fallback: Match | undefined;
  for (const { names, otherVersions, doubt: ofRule } of rules) {
    const isNameUnknown = names.length > 0 && (isOpaque(request.name) || names.some(isOpaque));
    if (names.length > 0 && !isNameUnknown && !names.includes(request.name ?? "")) continue;
    const doubt = ofRule ?? (isNameUnknown ? UNKNOWN : undefined);
    if (otherVersions.length === 0) {
      if (!doubt) return MATCH;
      fallback ??= { doubt };
    }
    for (const name of otherVersions) {
      const version = request.otherVersion(name);
      if (version) fallback ??= version instanceof Undecided ? { doubt: version } : { version, doubt };
    }
  }
  return fallback;
}

export function doubtOf(truth: Truth): Undecided | undefined {
  return typeof truth === "boolean" ? undefined : truth;
}

function some<Item>(items: readonly Item[], test: (item: Item) => Truth): Truth {
  let result: Truth = false;
  for (const item of items) {
    const truth = test(item);
    if (truth === true) return true;
    result ||= truth;
  }
  return result;
}

export function labelsOf(object: Value | undefined): Labels {
  const labels = valueAt(object, ["metadata", "labels"]);
  return (key) => {
    const label = isOpaque(labels) ? labels : valueAt(labels, [key]);
    return label === undefined || typeof label === "string" ? label : UNKNOWN;
  };
}

/** A `LabelSelector` as a test. Undefined for an empty one, which selects everything. */
export function selectorOf(selector: Value | undefined): ((labels: Labels) => Truth) | undefined {
  if (holdsOpaque(selector)) return () => UNKNOWN_RULE;
  const terms = [
    ...Object.entries(mapAt(selector, "matchLabels") ?? {}).map(([key, value]) => ({
      key,
      operator: "In",
      values: [value],
    })),
    ...listAt(selector, "matchExpressions").map((term) => ({
      key: stringAt(term, "key") ?? "",
      operator: stringAt(term, "operator"),
      values: listAt(term, "values"),
    })),
  ];
  if (terms.length === 0) return undefined;
  return (labels) => {
    const isBroken = some(terms, ({ key, operator, values }) => {
      const label = labels(key);
      if (label instanceof Undecided) return label;
      const isListed = label !== undefined && (values.length === 0 || values.includes(label));
      return isListed !== (operator === "In" || operator === "Exists");
    });
    return typeof isBroken === "boolean" ? !isBroken : isBroken;
  };
}
