import type { PlacedFinding } from "../../../model/finding.ts";
import { type Origin, startOf } from "../../../model/location.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import { isMap, type Value, valueAt } from "../../../model/value.ts";
import { describeType, showValue } from "../../../model/wording.ts";
import type { ParsedFile } from "../../../syntax/document.ts";
import { misleadingWarningsIn } from "../../../syntax/misreading.ts";
import { type ChartMetadata, type Dependency, invalidChart, type ValueImport } from "./chart.ts";
import { isVersion } from "./version-range.ts";

const TEXT_FIELDS = ["home", "description", "icon", "condition", "tags"];

/** Reads Chart.yaml as Go fills a struct from it: a number or boolean passes for a string, null for anything. */
class Fields {
  readonly origin: Origin;
  private readonly root: Value | undefined;

  constructor(
    parsed: ParsedFile,
    private readonly problems: PlacedFinding[],
  ) {
    const [document] = parsed.documents;
    this.root = document?.value;
    this.origin = document?.locate ?? (() => startOf(parsed.file));
    if (this.root === undefined) problems.push(...(document?.problems ?? []));
    else this.expect([], "a map", isMap);
  }

  get isReadable(): boolean {
    return this.root === null || isMap(this.root);
  }

  /** Go matches field names whatever their case. */
  at(path: Path): Value {
    return path.reduce<Value>((parent, step) => {
      const isSame = (key: string) => key.toLowerCase() === String(step).toLowerCase();
      const exact = valueAt(parent, [step]);
      if (exact !== undefined || !isMap(parent)) return exact ?? null;
      return Object.entries(parent).find(([key]) => isSame(key))?.[1] ?? null;
    }, this.root ?? null);
  }

  refuse(path: Path, message: string): void {
    this.problems.push({ ...invalidChart(message, this.origin(path, "value")), path });
  }

  expect(path: Path, wanted: string, fits: (value: Value) => boolean): boolean {
    const value = this.at(path);
    if (value === null) return false;
    if (!fits(value))
      this.refuse(path, `${formatPath(path) || "This file"} must be ${wanted}, not ${describeType(value)}.`);
    return fits(value);
  }

  text(...path: Path): string {
    const value = this.at(path);
    this.expect(path, "a string", (each) => typeof each !== "object");
    return typeof value === "object" ? "" : String(value).replace(/\s/g, " ");
  }

  items(...path: Path): Path[] {
    const value = this.at(path);
    this.expect(path, "a list", Array.isArray);
    return Array.isArray(value) ? value.map((_, i) => [...path, i]) : [];
  }

  maps(key: string): Path[] {
    return this.items(key).filter((path) => {
      if (this.at(path) === null) this.refuse(path, `${formatPath(path)} is empty. Fill it in or remove it.`);
      return this.expect(path, "a map", isMap);
    });
  }
}

function readImport(fields: Fields, path: Path): ValueImport[] {
  const entry = fields.at(path);
  if (typeof entry === "string") return [{ child: `exports.${entry}`, parent: "." }];
  if (!isMap(entry)) return [];
  // Helm prints each side with Go's %v, so a missing one names the key "<nil>".
  const side = (key: string) => {
    const value = valueAt(entry, [key]) ?? null;
    return typeof value === "object" ? "<nil>" : String(value);
  };
  return [{ child: side("child"), parent: side("parent") }];
}

function readDependencies(fields: Fields): Dependency[] | undefined {
  if (fields.at(["dependencies"]) === null) return undefined;
  const names = new Set<string>();
  return fields.maps("dependencies").map((path) => {
    const name = fields.text(...path, "name");
    const alias = fields.text(...path, "alias");
    if (!/^[\w-]*$/.test(alias))
      fields.refuse([...path, "alias"], 'An alias may hold only letters, digits, "-" and "_".');
    if (names.has(alias || name)) {
      const message = `Another dependency is already called ${showValue(alias || name)}. Give each its own alias.`;
      fields.refuse([...path, alias ? "alias" : "name"], message);
    }
    names.add(alias || name);
    fields.expect([...path, "enabled"], "a boolean", (value) => typeof value === "boolean");
    return {
      name,
      alias,
      version: fields.text(...path, "version"),
      repository: fields.text(...path, "repository"),
      condition: fields.text(...path, "condition"),
      tags: fields.items(...path, "tags").map((tag) => fields.text(...tag)),
      imports: fields.items(...path, "import-values").flatMap((entry) => readImport(fields, entry)),
      get location() {
        return fields.origin([...path, "name"], "value");
      },
    };
  });
}

/** Fields that have no bearing on values, but for which Helm refuses the chart all the same. */
function checkOtherFields(fields: Fields): void {
  for (const key of TEXT_FIELDS) fields.text(key);
  for (const path of [...fields.items("sources"), ...fields.items("keywords")]) fields.text(...path);
  fields.maps("maintainers");
  fields.expect(["deprecated"], "a boolean", (value) => typeof value === "boolean");
  fields.expect(["annotations"], "a map", isMap);
  const annotations = fields.at(["annotations"]);
  for (const key of isMap(annotations) ? Object.keys(annotations) : []) fields.text("annotations", key);
}

/** Undefined if the chart has no readable name. What Helm would refuse is added to `problems`. */
export function readMetadata(
  chartYaml: ParsedFile,
  requirementsYaml: ParsedFile | undefined,
  problems: PlacedFinding[],
): ChartMetadata | undefined {
  const fields = new Fields(chartYaml, problems);
  const warnings = chartYaml.documents.slice(0, 1).flatMap((document) => misleadingWarningsIn(chartYaml, document));
  if (!fields.isReadable) return void problems.push(...warnings);
  const [name, version, type] = [fields.text("name"), fields.text("version"), fields.text("type")];
  if (name === "" || (name.includes("/") && name !== "/"))
    fields.refuse(["name"], 'A chart needs a name, without "/".');
  if (!isVersion(version)) fields.refuse(["version"], 'A chart needs a semantic version, such as "1.0.0".');
  if (!["", "application", "library"].includes(type)) {
    fields.refuse(["type"], 'The type must be "application" or "library".');
  }
  const kubeVersion = fields.text("kubeVersion");
  checkOtherFields(fields);
  const dependencies =
    (requirementsYaml && readDependencies(new Fields(requirementsYaml, problems))) ?? readDependencies(fields);
  if (name === "") return void problems.push(...warnings);
  const [apiVersion, appVersion] = [fields.text("apiVersion") || "v1", fields.text("appVersion")];
  return {
    apiVersion,
    name,
    version,
    appVersion,
    kubeVersion,
    isLibrary: type === "library",
    dependencies,
    origin: fields.origin,
    warnings,
  };
}
