import type { Finding } from "../model/finding.ts";
import { formatPath, type Path } from "../model/path.ts";
import { valueAt, type ValueMap } from "../model/value.ts";
import type { ApplyMode } from "./apply/applier.ts";
import { pathsInto } from "./apply/manifest-path.ts";
import { checkCelRules } from "./cel/check.ts";
import { checkKindRules } from "./kinds/index.ts";
import type { KindSchema } from "./schema/schema.ts";
import { type SchemaFinding, validateObject } from "./schema/validate.ts";
import { isRatcheted } from "./schema/validation/ratchet.ts";
import { type Refusal, refuses, type StageResult, type WriteRequest } from "./stage.ts";
import { asReadBack, storedForm } from "./stored/index.ts";
import { checkDeprecation } from "./versions/deprecation.ts";

interface ValidationInput {
  readonly manifest: ValueMap;
  /** What the apply would leave: the manifest merged over `deployed`, with defaults. */
  readonly stored: ValueMap;
  /** Undefined for a create. */
  readonly deployed: ValueMap | undefined;
  readonly kind: KindSchema;
  readonly isMutated?: boolean | undefined;
  /** The manifest's path for one of `stored`, or its nearest parent that the manifest has. */
  readonly manifestPath: (storedPath: Path) => Path;
  readonly mode?: ApplyMode;
}

/** The validation stage. A kind without a schema passes. */
export function validate(request: WriteRequest): StageResult {
  const { manifest, object, schema: kind, isMutated } = request;
  if (!kind) return { object, findings: [] };
  if (request.isPartial) return { object, findings: validateObject(manifest, kind, { partial: true }) };
  const deployed = request.isSuccessor ? undefined : request.deployed;
  const manifestPath = pathsInto(manifest, object, kind.root);
  const input = { manifest, stored: object, deployed, kind, manifestPath, isMutated, mode: request.applier.mode };
  return { object, findings: validateWrite(input) };
}

/** All that the server would refuse, and then the warnings, which carry their `severity`. */
export function validateWrite(input: ValidationInput): Refusal[] {
  const { manifest, stored, deployed, kind } = input;
  let refused = refusals(input);
  // A deployed object that was taken as stored may have been trimmed by hand, and lack its defaults.
  if (refused.length > 0 && stored === deployed) {
    refused = refusals({ ...input, stored: storedForm(deployed, kind, deployed) });
  }
  return refused.concat(checkDeprecation(manifest, kind));
}

function refusals(input: ValidationInput): Refusal[] {
  const { kind } = input;
  const bySchema = schemaFindings(input);
  const byRules = ruleFindings(input).map((finding) => inManifest(finding, input));
  const findings: Refusal[] =
    byRules.length === 0 ? bySchema : [...bySchema, ...withoutConsequences(byRules, bySchema)];
  return kind.isBuiltIn ? findings : findings.concat(celFindings(input, bySchema));
}

function ruleFindings({ manifest, stored, deployed, kind, manifestPath, mode }: ValidationInput): Finding[] {
  const isWritten = (path: Path) => {
    const written = manifestPath(path);
    return written.length === path.length && valueAt(manifest, written) !== null;
  };
  const apply = { isWritten, removesNulls: mode === "client" };
  const findings = checkKindRules(stored, deployed, kind, apply);
  if (!deployed || !kind.isBuiltIn || !findings.some(({ code }) => code === "immutable-field")) return findings;
  // A missing default is no change. Only an object that seems to be refused pays for filling them in.
  return checkKindRules(stored, asReadBack(deployed, kind), kind, apply);
}

/** Two broken rules on one value are two findings, but a value that the schema refuses gets no CEL finding. */
function celFindings(input: ValidationInput, bySchema: readonly SchemaFinding[]): Refusal[] {
  const { stored, deployed, kind } = input;
  const findings = checkCelRules(stored, deployed, kind, bySchema);
  if (findings.length === 0) return findings;
  const faulty = new Set(bySchema.map(({ path }) => formatPath(path)));
  return findings.map((finding) => inManifest(finding, input)).filter(({ path }) => !faulty.has(formatPath(path)));
}

/** Decoding looks at what was sent. Validation looks at the merged object, which may get a field from the deployed one. */
function schemaFindings(input: ValidationInput): SchemaFinding[] {
  const { manifest, stored, deployed, kind } = input;
  const written = validateObject(manifest, kind);
  if (!deployed && !input.isMutated) return written;
  const isDecoding = ({ keyword, path }: SchemaFinding) =>
    keyword === "properties" ||
    ((kind.isBuiltIn || path[0] === "metadata") && (keyword === "type" || keyword === "decoding"));
  // An object that the apply leaves unchanged has passed validation before, or is ratcheted.
  const isForgiven = stored === deployed && written.length === 0;
  const ofStored = isForgiven ? [] : validateObject(stored, kind);
  if (written.length + ofStored.length === 0) return written;
  const ratcheted = deployed && isRatcheted(stored, deployed, kind);
  const merged = ofStored.filter((finding) => !isDecoding(finding) && !ratcheted?.(finding));
  return [...written.filter(isDecoding), ...merged.map((finding) => inManifest(finding, input))];
}

function inManifest<Found extends Finding>(
  finding: Found,
  { manifest, manifestPath }: ValidationInput,
): Found & Refusal {
  const written = manifestPath(finding.path);
  const path = [...written, ...finding.path.slice(written.length)];
  const fix = finding.fix?.kind === "replace" && valueAt(manifest, path) === undefined ? undefined : finding.fix;
  return { ...finding, path, fix, storedPath: finding.path };
}

/** One mistake gives one finding: a field that could not be decoded, or is misspelt, is not also reported by a kind's rules. */
function withoutConsequences(findings: readonly Refusal[], bySchema: readonly SchemaFinding[]): Refusal[] {
  const faulty = new Set<string>();
  const holdsFaulty = new Set<string>();
  for (const { path, fix } of bySchema) {
    const meant =
      fix?.kind === "rename"
        ? [...path.slice(0, -1), fix.to]
        : fix?.kind === "move"
          ? [...fix.under, ...path.slice(-1)]
          : path;
    for (const place of [path, meant]) {
      faulty.add(formatPath(place));
      for (const parent of prefixesOf(place)) holdsFaulty.add(parent);
    }
  }
  const seen = new Set<string>();
  const refused = new Set(findings.filter(refuses).map(({ path }) => formatPath(path)));
  return findings.filter((finding) => {
    const { path, restsOn } = finding;
    if (restsOn?.some((other) => faulty.has(formatPath(other)))) return false;
    const place = formatPath(path);
    if (holdsFaulty.has(place) || prefixesOf(path).some((parent) => faulty.has(parent))) return false;
    return (refuses(finding) || !refused.has(place)) && seen.size < seen.add(place).size;
  });
}

function prefixesOf(path: Path): string[] {
  return path.map((_, i) => formatPath(path.slice(0, i + 1)));
}
