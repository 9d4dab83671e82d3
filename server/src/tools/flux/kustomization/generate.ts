import { join, relative } from "node:path";
import { manifestsIn } from "../../../deploy/manifests.ts";
import { isIgnoredByGit } from "../../../io/walk.ts";
import { entriesIn } from "../../../model/file-tree.ts";
import { findingAt } from "../../../model/finding.ts";
import { entriesOf } from "../../../model/nodes.ts";
import type { Path } from "../../../model/path.ts";
import { nearestName } from "../../../model/suggest.ts";
import { hasKeys, isMap, listAt, mapAt, stringAt, type Value, type ValueMap } from "../../../model/value.ts";
import { STRUCTS } from "../../kustomize/fields.ts";
import { documentsIn, type Inputs } from "../../kustomize/inputs.ts";
import type { Located } from "../../kustomize/layer.ts";
import type { RootGenerator } from "../../kustomize/plan.ts";
import { KUSTOMIZATION_FILES } from "../../kustomize/read-kustomization.ts";
import { startIn } from "../../kustomize/resources.ts";
import { type Artifact, whyLeftOut } from "../artifact.ts";

/** The kustomization that kustomize-controller writes into the folder before it adds the Kustomization's fields. */
export const generateKustomization: RootGenerator = (inputs, folder, options, whole) => {
  const artifact = options.artifact as Artifact | undefined;
  inputs.whyLeftOut = artifact && whyLeftOut(inputs.files, artifact, inputs.warnings);
  const file = kustomizationKept(inputs, folder);
  if (file) return rewritten(inputs, file, whole);
  const paths = manifestsBelow(inputs, folder, artifact?.isCertain === true);
  return { ...whole, value: { resources: paths.map((path) => `./${relative(folder, path)}`) } };
};

function kustomizationKept(inputs: Inputs, folder: string): string | undefined {
  const paths = KUSTOMIZATION_FILES.map((name) => join(folder, name));
  return paths.find((file) => inputs.files.kindOf(file) === "file" && !inputs.whyLeftOut?.(file));
}

/**
 * A folder that has a kustomization stands for itself. Flux fails on YAML that is not Kubernetes, so such a file is
 * skipped only where it is not certain to be in the artifact. No artifact has symbolic links.
 */
function manifestsBelow(inputs: Inputs, folder: string, isCertain: boolean): string[] {
  const { files } = inputs;
  return entriesIn(files, folder).flatMap(({ name, kind, isLink }) => {
    const path = join(folder, name);
    if (isLink || name === ".git" || name === "node_modules") return [];
    if (kind === "folder") {
      if (!isCertain && (name === ".github" || files.kindOf(join(path, "Chart.yaml")))) return [];
      return kustomizationKept(inputs, path) ? [path] : manifestsBelow(inputs, path, isCertain);
    }
    const read = /\.ya?ml$/.test(name) && !inputs.whyLeftOut?.(path) ? files.parse(path) : undefined;
    if (read?.kind !== "read") return [];
    const { resources, problems } = manifestsIn(read.content);
    if (resources.length + problems.length > 0) return [path];
    if (!isCertain || isIgnoredByGit(files, path)) return [];
    const foreign = documentsIn(read.content).find(({ value }) => !isResource(value));
    const broken = read.content.documents.find(({ value }) => value === undefined)?.problems[0];
    const location = foreign ? startIn(foreign) : broken?.location;
    if (!location) return documentsIn(read.content).length > 0 ? [path] : [];
    inputs.paths.add(path);
    const message =
      "This is no Kubernetes object, so Flux cannot build the folder that holds it. List the file in .sourceignore, or give the folder a kustomization.yaml.";
    inputs.refuse(() => location, message);
    return [];
  });
}

function isResource(value: Value): boolean {
  if (Array.isArray(value)) return value.length === 0;
  const kind = stringAt(value, "kind");
  return kind ? kind.endsWith("List") || !!stringAt(value, "metadata", "name") : isMap(value) && !hasKeys(value);
}

/** The places where Go's decoder knows that a string is wanted, and turns a number or a boolean into one. */
const TEXT =
  /^(?:name(?:Prefix|Suffix|space)|(?:commonLabels|commonAnnotations|images|resources|components|labels\.pairs|generatorOptions\.(?:labels|annotations))\b.*|replicas\.name)$/;

/** Flux decodes the file leniently and prints it again, so it accepts mistakes that Kustomize refuses. */
function rewritten(inputs: Inputs, file: string, whole: Located): Located<ValueMap> {
  const read = inputs.take(file, whole) ? inputs.files.parse(file) : undefined;
  const [document] = read?.kind === "read" ? read.content.documents.filter(({ value }) => value !== null) : [];
  const origin = document?.locate ?? whole.origin;
  for (const problem of document?.problems ?? []) {
    if (problem.code === "duplicate-key") inputs.warnings.push({ ...problem, severity: "warning" });
    else inputs.blockers.push(() => problem);
  }

  const knownName = (known: readonly string[], key: string, path: Path) => {
    const name = known.find((each) => each.toLowerCase() === key.toLowerCase());
    if (name) return name;
    const near = nearestName(key, known);
    const message = `A kustomization has no field "${key}" here, so Flux drops it.${near ? ` Did you mean "${near}"?` : ""}`;
    const finding = findingAt(origin(path, "key"), "unknown-field", message);
    inputs.warnings.push({ ...finding, path, severity: "warning", ...(near && { fix: { kind: "rename", to: near } }) });
    return undefined;
  };
  const decoded = (value: Value, path: Path): Value => {
    const field = path.filter((step) => typeof step === "string").join(".");
    if (Array.isArray(value)) return value.map((item, i) => decoded(item, [...path, i]));
    if (!isMap(value)) return typeof value !== "object" && TEXT.test(field) ? String(value) : value;
    const known = STRUCTS.get(field);
    const entries = entriesOf(value).flatMap(([key, item]) => {
      const name = known ? knownName(known, String(key), [...path, key]) : key;
      return name === undefined ? [] : [[name, decoded(item, [...path, name])] as const];
    });
    return Object.fromEntries(entries);
  };
  const fields = mapAt(decoded(document?.value ?? null, [])) ?? {};
  // Flux keeps Kustomize from calling such a file empty in this way, and the annotations are deployed.
  if (listAt(fields, "resources").length === 0) fields.buildMetadata = ["originAnnotations"];
  return { file, origin, value: fields };
}
