import type { Finding } from "../../model/finding.ts";
import { formatPath, type Step } from "../../model/path.ts";
import { isMap, listAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";
import { enumerate } from "../../model/wording.ts";
import { childSchema, type KindSchema, type Schema } from "../schema/schema.ts";
import { hasOpaqueKey, type ListKeys, listKeysOf, lookupKey } from "./list-items.ts";
import type { Conflict } from "./server-side.ts";

export function conflictFinding({ path, managers }: Conflict, isForced: boolean): Finding {
  const owners = enumerate(
    managers.map((name) => JSON.stringify(name)),
    "and",
  );
  const outcome = isForced
    ? "The apply will overwrite it"
    : "Server-side apply stops at this conflict unless it is forced";
  const message = `${formatPath(path)} was set to another value by ${owners}. ${outcome}. Remove the field to leave it to ${managers.length > 1 ? "them" : "that manager"}.`;
  return { code: "field-conflict", severity: "warning", message, path, side: "key" };
}

function refusal(path: readonly Step[], message: string): Finding {
  return { code: "server-side-refusal", message, path: [...path], side: "key" };
}

/** Findings that only server-side apply gives. Validation reports those that every write gives. */
export function manifestRefusals(manifest: ValueMap, kind: KindSchema | undefined): Finding[] {
  const findings: Finding[] = [];
  if (listAt(manifest, "metadata", "managedFields").length > 0) {
    findings.push(
      refusal(["metadata", "managedFields"], "Server-side apply refuses managedFields in a manifest. Remove it."),
    );
  }
  if (!kind?.isBuiltIn) return findings;
  walk(manifest, kind.root, [], (value, schema, path) => {
    const keys = listKeysOf(schema);
    if (keys && Array.isArray(value)) checkItems(value, keys, path, findings);
    return true;
  });
  return findings;
}

function checkItems(list: readonly Value[], keys: ListKeys, path: readonly Step[], findings: Finding[]): void {
  const firstWithKey = new Map<string, number>();
  list.forEach((item, i) => {
    if (item === null) findings.push(refusal([...path, i], "Server-side apply refuses an empty item here. Remove it."));
    if (item === null || hasOpaqueKey(item, keys)) return;
    if (keys.fields.length > 0 && keys.fields.every((field) => valueAt(item, [field]) === undefined)) {
      const hasDefault = keys.fields.some((field) => childSchema(keys.items, field)?.default);
      const message = `Server-side apply tells these items apart by ${enumerate(keys.fields, "and")}. Give this one its own.`;
      if (!hasDefault) findings.push(refusal([...path, i], message));
      return;
    }
    const key = lookupKey(item, keys);
    const first = firstWithKey.get(key);
    if (first === undefined) return void firstWithKey.set(key, i);
    const same = enumerate(keys.fields, "and") || "value";
    const twin = formatPath([...path.slice(-1), first]);
    findings.push(
      refusal(
        [...path, i],
        `This item has the same ${same} as ${twin}, which server-side apply refuses. Remove one of them.`,
      ),
    );
  });
}

/** Other writes drop a custom resource's nulls before validating it. Server-side apply does not. Paths are `merged`'s. */
export function nullRefusals(
  merged: ValueMap,
  kind: KindSchema,
  wasWritten: (path: readonly Step[]) => boolean,
): Finding[] {
  const findings: Finding[] = [];
  if (kind.isBuiltIn) return findings;
  walk(merged, kind.root, [], (value, schema, path) => {
    if (schema.typeName === "meta.v1.ObjectMeta") return false;
    if (path.length === 1 && path[0] === "status" && kind.hasStatusSubresource) return false;
    const isRefused =
      value === null && !schema.nullable && schema.default === undefined && (schema.type || schema.intOrString);
    if (!isRefused || typeof path.at(-1) === "number") return true;
    const message = wasWritten(path)
      ? `Server-side apply refuses null for ${formatPath(path)}. Give it a value, or remove the key.`
      : `Emptying ${formatPath(path)} makes server-side apply store a null there, which the schema refuses. Remove the key, or keep an entry in it.`;
    findings.push(refusal(path, message));
    return true;
  });
  return findings;
}

/** Visits every node that has a schema; `visit` says whether to go into it. `path` is reused between visits. */
function walk(
  value: Value,
  schema: Schema | undefined,
  path: Step[],
  visit: (value: Value, schema: Schema, path: readonly Step[]) => boolean,
): void {
  if (!schema || !visit(value, schema, path)) return;
  const children = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, child] of children) {
    if (typeof child !== "object") continue;
    path.push(step);
    walk(child, childSchema(schema, step), path, visit);
    path.pop();
  }
}
