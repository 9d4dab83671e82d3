import { TooManyReferences } from "../../../kubernetes/schema/json-schema/budget.ts";
import { type CompiledSchema, compileSchema, type SchemaNote } from "../../../kubernetes/schema/json-schema/compile.ts";
import { findingsOf } from "../../../kubernetes/schema/json-schema/messages.ts";
import { certainFailures } from "../../../kubernetes/schema/json-schema/unknown-values.ts";
import { type Finding, findingAt, type PlacedFinding } from "../../../model/finding.ts";
import { type Location, startOf } from "../../../model/location.ts";
import { say } from "../../../model/message.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import { isMap, type Value, valueAt } from "../../../model/value.ts";
import { count } from "../../../model/wording.ts";
import { firstOfEach } from "../../../runtime/collections.ts";
import { LIMITS, showBytes } from "../../../runtime/limits.ts";
import { RecentlyUsed } from "../../../runtime/memoize.ts";
import { codePointName, FALSE_SPACE } from "../../../syntax/characters.ts";
import { parseFile } from "../../../syntax/parse.ts";
import { type ChartFile, type HelmMajor, invalidChart } from "../chart/chart.ts";
import type { Resolution, ResolvedChart } from "./resolution.ts";

const compiledSchemas = new RecentlyUsed<CompiledSchema>(200);

function compileText(text: string): CompiledSchema {
  let schema: Value;
  try {
    schema = JSON.parse(text) as Value;
  } catch {
    const space = FALSE_SPACE.exec(text.replace(/"(?:[^"\\\n]|\\.)*"?/g, ""))?.[0];
    const cause = space ? `takes no ${codePointName(space)} for a space` : "has no comments or trailing commas";
    return { kind: "refused", message: `it is not JSON, which ${cause}`, path: [] };
  }
  try {
    return compileSchema(schema);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { kind: "unchecked", message: `it is nested far deeper than ${count(LIMITS.nesting, "level")}`, path: [] };
  }
}

function placeInSchema(file: ChartFile, path: Path): Location {
  const [document] = parseFile(file.file, file.text() ?? "").documents;
  return (
    document?.problems.find(({ code }) => code === "syntax-error")?.location ??
    document?.locate(path, "value") ??
    startOf(file.file)
  );
}

function refused(file: ChartFile, { message, path }: SchemaNote): PlacedFinding {
  return invalidChart(`Helm cannot use this schema: ${message}.`, placeInSchema(file, path));
}

function unchecked(file: ChartFile, { message, path }: SchemaNote): PlacedFinding {
  return { ...findingAt(placeInSchema(file, path), "values-schema", message), severity: "info", side: "value" };
}

function gapsIn(schema: CompiledSchema & { kind: "compiled" }, file: ChartFile, helm: HelmMajor): PlacedFinding[] {
  const urn = schema.outsideReferences.find(({ text }) => text.startsWith("urn:"));
  if (urn && helm === 3) return [refused(file, { message: "Helm 3 cannot follow a $ref to a URN", path: urn.path })];
  const [first, ...others] = schema.outsideReferences;
  if (!first) return [];
  const more = others.length > 0 ? ` and ${count(others.length, "more reference")}` : "";
  const message = `Values were not checked against ${first.text}${more}: driftlens downloads nothing that a schema names.`;
  return [unchecked(file, { message, path: first.path })];
}

/** A missing key is the fault of the null that deleted it, if there is one. */
function placeViolation(
  finding: Finding,
  chart: ResolvedChart,
  file: ChartFile,
  resolution: Resolution,
): PlacedFinding {
  const { path, side, fix } = finding;
  if (
    chart.path.length > 0 &&
    side === "key" &&
    fix?.kind !== "add" &&
    formatPath(path.slice(chart.path.length)) === "global"
  ) {
    const message = `Helm gives every subchart the key "global", which the schema of ${chart.name} does not allow. Add it to the schema.`;
    return { code: finding.code, message, path, side, location: placeInSchema(file, ["additionalProperties"]) };
  }
  const deleter = fix?.kind === "add" ? resolution.settersOf(path).find(({ won }) => won) : undefined;
  if (!deleter) return { ...finding, location: resolution.origin(path, side) };
  const message = say`${finding.message} Helm takes a null for no value: set one here.`;
  return { code: finding.code, message, path, side: "value", location: deleter.location };
}

function checkChart(chart: ResolvedChart, resolution: Resolution, helm: HelmMajor): PlacedFinding[] {
  const file = chart.chart.schema;
  const values = valueAt(resolution.values, chart.path);
  if (!file || !isMap(values)) return [];
  const text = file.text();
  if (text === undefined) {
    const message = `it cannot be read, or is larger than the limit of ${showBytes(LIMITS.fileBytes)}`;
    return [refused(file, { message, path: [] })];
  }
  const schema = compiledSchemas.get(text, () => compileText(text));
  const notChecked = ({ message, path }: SchemaNote) => [
    unchecked(file, { message: `Values were not checked against this schema: ${message}.`, path }),
  ];
  if (schema.kind !== "compiled") return schema.kind === "refused" ? [refused(file, schema)] : notChecked(schema);
  try {
    const findings = findingsOf(certainFailures(schema, values, chart.path));
    return [
      ...findings.map((finding) => placeViolation(finding, chart, file, resolution)),
      ...gapsIn(schema, file, helm),
    ];
  } catch (error) {
    if (error instanceof TooManyReferences) {
      const message = `its $refs branch so often that they pass the limit of ${count(LIMITS.schemaReferences, "step")}`;
      return notChecked({ message, path: [] });
    }
    if (!(error instanceof RangeError)) throw error;
    return [refused(file, { message: "a $ref in it leads back to itself", path: [] })];
  }
}

/** Checks the merged values against the values.schema.json of each chart that is certainly enabled. */
export function checkSchemas(resolution: Resolution, helm: HelmMajor): PlacedFinding[] {
  const check = (chart: ResolvedChart): PlacedFinding[] =>
    chart.isMaybeEnabled ? [] : [...checkChart(chart, resolution, helm), ...chart.subcharts.flatMap(check)];
  // One line can break several schemas: a global, or a value that parent and subchart both describe.
  return firstOfEach(check(resolution.root), ({ location, path, fix }) =>
    JSON.stringify([location, fix?.kind === "add" ? path : path.at(-1)]),
  );
}
