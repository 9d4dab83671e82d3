import type { Finding } from "../../model/finding.ts";
import { sideFor } from "../../model/location.ts";
import { formatPath, type Path } from "../../model/path.ts";
import type { RuleCode } from "../../model/rule-code.ts";
import { isOpaque, stringAt, valueAt, type ValueMap } from "../../model/value.ts";
import { checkHeap } from "../../runtime/heap.ts";
import { OLDEST_MINOR } from "../versions/supported.ts";
import { withSchemaDefaults } from "./defaulting.ts";
import { type KindSchema, type Schema, schemaAt } from "./schema.ts";
import { checkDecoding } from "./validation/decoding.ts";
import { explain } from "./validation/messages.ts";
import { checkFields, checkStructure } from "./validation/structural.ts";
import { fitsBits, isWhole } from "./validation/types.ts";
import { explainUnknownField, type Subject } from "./validation/unknown-field.ts";
import { type Keyword, type Violation, ViolationCollector } from "./validation/violation.ts";

export interface SchemaFinding extends Finding {
  readonly keyword: Keyword;
}

interface ValidationOptions {
  /** The object is a strategic merge patch: only unknown fields and types are checked. */
  readonly partial?: boolean;
}

/** What the server would refuse in a manifest, by its schema alone, under strict field validation. */
export function validateObject(object: ValueMap, kind: KindSchema, options?: ValidationOptions): SchemaFinding[] {
  const mode = options?.partial ? "patch" : "whole";
  const collector = new ViolationCollector(kind.minor);
  if (kind.isBuiltIn) checkDecoding(object, kind.root, mode, collector);
  else if (mode === "patch") checkStructure(object, kind.root, mode, collector);
  else checkCustomResource(object, kind, collector);
  if (collector.failures === 0) return [];
  const violations = collector.violations.filter((violation) => mode === "whole" || !isQuotedByKustomize(violation));
  return withoutConsequences(violations.map((violation) => toFinding(violation, { object, root: kind.root, kind })));
}

/** Validates a file of driftlens's own settings, with the messages used for manifests. */
export function validateSettings(settings: ValueMap, root: Schema): Finding[] {
  const collector = new ViolationCollector(OLDEST_MINOR);
  checkStructure(settings, root, "whole", collector);
  return withoutConsequences(collector.violations.map((violation) => toFinding(violation, { object: settings, root })));
}

/** Kustomize rewrites a resource's own annotations as strings, whatever scalars a patch gave it. */
function isQuotedByKustomize({ path, value }: Violation): boolean {
  return path.length === 3 && path[0] === "metadata" && path[1] === "annotations" && typeof value !== "object";
}

const CODES: Partial<Record<Keyword, RuleCode>> = {
  type: "wrong-type",
  required: "missing-field",
  listType: "duplicate-item",
};

function toFinding(violation: Violation, subject: Subject): SchemaFinding {
  checkHeap();
  const { keyword, path, value } = violation;
  if (violation.finding) return { ...violation.finding, keyword, path };
  if (keyword === "properties") {
    return { code: "unknown-field", keyword, path, side: "key", ...explainUnknownField(violation, subject) };
  }
  const side = keyword === "type" ? "value" : sideFor(value);
  return { code: CODES[keyword] ?? "invalid-value", keyword, path, side, ...explain(violation) };
}

const ABOUT_FIELDS = new Set<Keyword>(["anyOf", "oneOf", "not", "maxProperties"]);

/**
 * One mistake gives one finding. A misspelt or misplaced field is not also missing where it belongs, a map with a
 * faulty field is not also blamed as a whole, and two constraints do not both report one path.
 */
function withoutConsequences(findings: readonly SchemaFinding[]): SchemaFinding[] {
  const supplied = new Set<string>();
  const explained = new Set<string>();
  for (const { path, fix, keyword } of findings) {
    const parent = path.slice(0, -1);
    if (keyword === "properties" || keyword === "type") explained.add(formatPath(parent));
    if (fix?.kind === "rename") supplied.add(formatPath([...parent, fix.to]));
    if (fix?.kind !== "move") continue;
    const home: Path = [...fix.under, ...path.slice(-1)];
    supplied.add(formatPath(home)).add(formatPath(fix.under));
  }
  const seen = new Set<string>();
  return findings.filter(({ path, keyword, code }) => {
    const place = formatPath(path);
    if (keyword === "required" ? supplied.has(place) : ABOUT_FIELDS.has(keyword) && explained.has(place)) return false;
    return seen.size < seen.add(`${code} ${place}`).size;
  });
}

/** Finds what the server refuses in a whole custom resource, taking its steps in the server's order. */
function checkCustomResource(manifest: ValueMap, kind: KindSchema, collector: ViolationCollector): void {
  const object = withSchemaDefaults(manifest, kind);
  if (kind.hasStatusSubresource && object.status !== undefined) {
    // With the subresource on, the server looks for unknown fields in `status`, and then drops it.
    const { status, ...rest } = object;
    checkStructure(rest, kind.root, "whole", collector);
    checkFields({ status }, kind.root, "discarded", collector, kind.root.preserveUnknownFields);
  } else {
    checkStructure(object, kind.root, "whole", collector);
  }
  checkGeneratedName(object, kind, collector);
  if (kind.replicasPath) checkReplicas(object, kind.replicasPath, collector);
}

const RANDOM_CHARACTERS = 5;
const LONGEST_GENERATED_NAME = 63;

function checkGeneratedName(object: ValueMap, kind: KindSchema, collector: ViolationCollector): void {
  const prefix = stringAt(object, "metadata", "generateName");
  if (!prefix || valueAt(object, ["metadata", "name"])) return;
  const name = schemaAt(schemaAt(kind.root, ["metadata"])?.allOf?.[0], ["name"]);
  const most = name?.maxLength ?? Infinity;
  if (most >= Math.min(prefix.length + RANDOM_CHARACTERS, LONGEST_GENERATED_NAME)) return;
  const schema = { maxLength: Math.max(0, most - RANDOM_CHARACTERS) };
  collector.addAt(["metadata", "generateName"], "maxLength", prefix, schema);
}

function checkReplicas(object: ValueMap, path: readonly string[], collector: ViolationCollector): void {
  const replicas = valueAt(object, path) ?? 0;
  if (isOpaque(replicas) || (isWhole(replicas) && replicas >= 0 && fitsBits(replicas, 32))) return;
  const isReported = collector.violations.some((each) => each.path.join() === path.join());
  if (!isReported) collector.addAt(path, "scale", replicas, {}, { wanted: "an integer between 0 and 2147483647" });
}
