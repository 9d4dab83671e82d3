import { findingAt, type PlacedFinding } from "../../model/finding.ts";
import type { Location } from "../../model/location.ts";
import { type Message, say } from "../../model/message.ts";
import { forEachNode } from "../../model/nodes.ts";
import type { Path } from "../../model/path.ts";
import { CopiedSecrets } from "../../model/secrets/find-copies.ts";
import { secretsIn } from "../../model/secrets/places.ts";
import { certaintyOf, nearestName } from "../../model/suggest.ts";
import { mapAt, stringAt } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { FIELDS } from "./fields.ts";
import { itemsOf, type Layer, layersOf, type Located } from "./layer.ts";
import { startIn } from "./resources.ts";
import type { Tracing } from "./trace/trace.ts";
import { adviceOn, explainMiss } from "./unmatched-patches.ts";

interface Failure {
  /** What Kustomize printed, on one line, with the workspace's paths. */
  readonly error: string;
  /** The innermost kustomization that the error names, then those below it. */
  readonly layers: readonly Layer[];
  readonly tracing: Tracing;
}

const failureAt = (location: Location, message: Message) => findingAt(location, "build-failure", message);

/** Kustomize's error, as one finding on the line that causes it. `shorten` makes paths fit to show. */
export function explainFailure(
  error: string,
  root: Layer,
  tracing: Tracing,
  shorten: (text: string) => string,
): PlacedFinding {
  const named = layersOf(root).map((layer) => ({ layer, at: error.lastIndexOf(`'${layer.folder}'`) }));
  const { layer } = named.reduce((last, each) => (each.at > last.at ? each : last));
  const failure = { error, layers: layersOf(layer), tracing };
  return (
    unknownField(failure) ??
    wrongType(failure) ??
    missingTarget(failure) ??
    duplicate(failure) ??
    failedOperation(failure) ??
    failureAt(
      placeOf(failure) ?? startIn(layer),
      say`Kustomize cannot build this: ${secretsOf(root).inOutput(shorten(causeIn(error)))}.`,
    )
  );
}

/** All the secrets that Kustomize has read for this build. */
function secretsOf(root: Layer): CopiedSecrets {
  const texts = layersOf(root).flatMap(({ members, generators, patches }) => {
    const documents = members.filter((member) => !("members" in member)).map(({ value }) => value);
    const edits = patches.flatMap(({ entry, bodies }) =>
      bodies.map(({ value }) => ({ target: mapAt(entry.value, "target") ?? null, patch: value })),
    );
    const lines = generators
      .flatMap(({ kind, contents }) => (kind === "Secret" ? contents : []))
      .flatMap((text) => text.split("\n"));
    return [...secretsIn([...documents, ...edits]), ...lines.map((line) => line.replace(/^[\w.-]+=/, ""))];
  });
  return new CopiedSecrets(texts);
}

/** The root cause in Kustomize's error, without the objects and patches that it quotes, which may hold secrets. */
function causeIn(error: string): string {
  const cause = error.replace(
    /^.*(?:recursed accumulation of path|recursed merging from path|accumulating resources from) '[^']*': /,
    "",
  );
  return cause
    .replace(/': must build at directory.*/, "")
    .replace(/^(?:accumulating \w+: |accumulateDirectory: "?)+/, "")
    .replace(/(?:\[?patch: |map\[|\{|\[[^\]]*=|with value|node contents:|apiVersion:|`).*/, "…")
    .replace(/(literal source|invalid literal|utf8 bytes).*/, "$1 …")
    .slice(0, 300)
    .replace(/[.:"'\s]+$/, (end) => end.replace(/[.:\s]/g, ""));
}

function find(written: Located, isIt: (path: Path, node: unknown) => boolean): Path | undefined {
  let found: Path | undefined;
  forEachNode(written.value, (node, path) => {
    if (!found && isIt(path, node)) found = [...path];
  });
  return found;
}

function unknownField({ error, layers }: Failure): PlacedFinding | undefined {
  const field = /unknown field \\*"([^"\\]+)/.exec(error)?.[1];
  for (const layer of field === undefined ? [] : layers) {
    const path = find(layer, (each) => each.at(-1) === field);
    if (!path || field === undefined) continue;
    const near = FIELDS.includes(field) ? undefined : nearestName(field, FIELDS);
    const message = `A kustomization has no field "${field}" here.${near ? ` Did you mean "${near}"?` : ""}`;
    const finding = findingAt(layer.origin(path, "key"), "unknown-field", message);
    return {
      ...finding,
      path,
      subject: { root: layer.value },
      ...(near && { fix: { kind: "rename", to: near, certainty: certaintyOf(field, near, FIELDS) } }),
    };
  }
  return undefined;
}

const GO_TYPES: [RegExp, string][] = [
  [/^\[\]/, "a list"],
  [/^string$/, "a string"],
  [/^int/, "an integer"],
  [/^bool$/, "true or false"],
];

function wrongType({ error, layers }: Failure): PlacedFinding | undefined {
  const [, found, field = "", type = ""] =
    /cannot unmarshal (\w+).*? into Go struct field \w*\.(\S+) of type ([^\s'"]+)/.exec(error) ?? [];
  const typeOf = (node: unknown) => (Array.isArray(node) ? "array" : (typeof node).replace("boolean", "bool"));
  // Go names embedded structs among the fields, and no indexes or keys of maps.
  const wanted = field
    .split(".")
    .filter((step) => /^[a-z]/.test(step))
    .join(".");
  const nameOf = (path: Path) => path.filter((step) => typeof step === "string").join(".");
  const expected = GO_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? "a map";
  for (const layer of found ? layers : []) {
    const isAt = (own: (path: Path) => Path) =>
      find(layer, (path, node) => typeOf(node) === found && nameOf(own(path)) === wanted);
    const path = isAt((each) => each) ?? isAt((each) => each.slice(0, -1));
    if (!path) continue;
    const isQuotable = type === "string" && (found === "number" || found === "bool");
    const finding = findingAt(
      layer.origin(path, "value"),
      "wrong-type",
      `Kustomize wants ${expected} here.${isQuotable ? " Put it in quotes." : ""}`,
    );
    return { ...finding, path, side: "value", ...(isQuotable && { fix: { kind: "quote", certainty: "sure" } }) };
  }
  return undefined;
}

function missingTarget({ error, tracing }: Failure): PlacedFinding | undefined {
  if (!/no matches for|no resource matches|failed to find unique target/.test(error)) return undefined;
  const lost = tracing.patches.find(({ patch, body, matches }) => {
    const name = stringAt(body.value, "metadata", "name");
    return matches.length === 0 && !mapAt(patch.entry.value, "target") && error.includes(`/${name}.`);
  });
  if (!lost) return undefined;
  const { body, selector, missed = [] } = lost;
  const miss = explainMiss(selector, missed);
  const path = miss.field === "kind" ? ["kind"] : miss.field === "group" ? ["apiVersion"] : ["metadata", miss.field];
  const what = `${stringAt(body.value, "kind") ?? "object"} ${showValue(stringAt(body.value, "metadata", "name") ?? "")}`;
  return failureAt(body.origin(path, "value"), `The build has no ${what} for this patch to change.${adviceOn(miss)}`);
}

function duplicate({ error, tracing }: Failure): PlacedFinding | undefined {
  const [, kind, rest = ""] = /already registered id: (\w+)\.[^/]*\/(\S+)/.exec(error) ?? [];
  const duplicates = tracing.traces.filter(
    (trace) => trace.kind === kind && trace.names.some((name) => rest.startsWith(`${name}.`)),
  );
  const [first, last] = [duplicates[0], duplicates.at(-1)];
  if (!first || !last) return undefined;
  const message = `The build already has the ${kind} ${showValue(last.names[0] ?? "")}. Rename or drop one of them, or list this one under "patches".`;
  if (first.source.value !== last.source.value)
    return failureAt(last.source.origin(["metadata", "name"], "value"), message);
  return undefined;
}

function failedOperation({ error, tracing }: Failure): PlacedFinding | undefined {
  if (!/operation|testing value|for path/.test(error)) return undefined;
  const operations = tracing.patches.flatMap(({ body, matches }) => (matches.length > 0 ? itemsOf(body) : []));
  const words = new Set(error.split(/[\s"'\\]+|:(?=\s)/));
  const named = operations.filter(({ value }) => words.has(stringAt(value, "path") ?? "\0"));
  const operation = named.find(({ value }) => words.has(stringAt(value, "op") ?? "\0")) ?? named[0];
  if (!operation) return undefined;
  const [op, path = ""] = [stringAt(operation.value, "op"), stringAt(operation.value, "path")];
  const why = op === "test" ? "the object has another value" : "the object has no such place";
  return /missing|invalid index|testing value/.test(error)
    ? failureAt(operation.origin(["path"], "value"), `This "${op}" does not apply: ${why} at ${showValue(path)}.`)
    : undefined;
}

/** The entry whose text the error quotes last, since the error goes from the general to the specific. */
function placeOf({ error, layers, tracing }: Failure): Location | undefined {
  let best: { readonly end: number; readonly length: number; readonly place: () => Location } | undefined;
  const sources = [...layers, ...layers.flatMap(({ replacements }) => replacements)];
  const bodies = /operation|patch/i.test(error) ? tracing.patches.flatMap(({ body }) => itemsOf(body)) : [];
  for (const written of [...sources, ...bodies]) {
    forEachNode(written.value, (node, path) => {
      if (
        typeof node !== "string" ||
        node.length < 2 ||
        ["apiVersion", "kind", "behavior"].includes(String(path.at(-1)))
      )
        return;
      const at = error.lastIndexOf(node);
      const [end, own] = [at + node.length, [...path]];
      if (at < 0 || /[\w-]/.test((error[at - 1] ?? "") + (error[end] ?? ""))) return;
      if (!best || end > best.end || (end === best.end && node.length >= best.length))
        best = { end, length: node.length, place: () => written.origin(own, "value") };
    });
  }
  return best?.place();
}
