// JSON Patch as the server's library has it. That differs from RFC 6902: a map's missing key reads as null, so it may
// be replaced or copied, and a negative index counts from the end.
import { keysOfPointer, type Path, type Step } from "../../../model/path.ts";
import {
  copyOf,
  getKey,
  holdsOpaque,
  isEqual,
  isMap,
  isOpaque,
  setKey,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import { fail, Failure, spend, Unchecked } from "../../cel/errors-and-budget.ts";
import { MaybeAbsent } from "../../cel/json-values.ts";
import { UNKNOWN } from "../../cel/schema-values.ts";
import { CelList, type CelValue, force, Struct } from "../../cel/values.ts";
import { checkNesting, checkTypeNames, patchValue } from "./patch-values.ts";

type Container = ValueMap | Value[];

interface Operation {
  readonly op: string;
  readonly path: string;
  readonly from: string;
  readonly value: Value;
}

/** Applies a list of `JSONPatch{}` values. A failed `test` leaves the object as it was. */
export function applyJsonPatch(object: ValueMap, patch: CelValue, minor: number): ValueMap {
  if (!(patch instanceof CelList)) fail("its patch is not a list");
  let result = object;
  for (const { op, path, from, value } of patch.values().map((item) => operationOf(item, minor))) {
    if (op === "add") result = edited(result, path, add(value));
    else if (op === "replace") result = edited(result, path, replace(value));
    else if (op === "remove") result = edited(result, path, remove);
    else if (op === "copy") result = edited(result, path, add(read(result, from)));
    else if (op === "move") result = edited(edited(result, from, remove), path, add(read(result, from)));
    else if (op !== "test") fail("its patch has an operation that does not exist");
    else if (!passesTest(read(result, path), value)) return object;
  }
  return result;
}

function operationOf(item: CelValue, minor: number): Operation {
  if (!(item instanceof Struct) || item.typeName !== "JSONPatch") fail("an item of its patch is no JSONPatch");
  const text = (field: string) => {
    const value = force(item.get(field) ?? "");
    return typeof value === "string" ? value : fail(`the "${field}" of its patch is not a string`);
  };
  const value = item.get("value") ?? null;
  if (value instanceof Struct) checkTypeNames(value, value.typeName);
  checkNesting(value, minor);
  return { op: text("op"), path: text("path"), from: text("from"), value: patchValue(value) };
}

function passesTest(found: Value, wanted: Value): boolean {
  if (holdsOpaque(found) || holdsOpaque(wanted)) throw UNKNOWN;
  return isEqual(found, wanted);
}

function read(object: ValueMap, pointer: string): Value {
  let found: Value = null;
  edited(object, pointer, (container, key) => {
    found = childIn(container, key) ?? (Array.isArray(container) ? missing() : null);
    return container;
  });
  // A copy is shared, so repeated copies could double the object each time at no cost.
  spendOn(found);
  return found;
}

function spendOn(value: Value): void {
  spend(1);
  if (Array.isArray(value) || isMap(value)) Object.values(value).forEach(spendOn);
}

type Edit = (container: Container, key: string) => Container;

/** A copy of `object` in which the container of the pointer's last key is edited. */
function edited(object: ValueMap, pointer: string, edit: Edit): ValueMap {
  if (pointer === "") throw new Unchecked("it patches the whole object");
  const keys = keysOfPointer(pointer);
  const reached: Step[] = [];
  const visit = (container: Value | undefined, depth: number): Container => {
    const key = keys[depth];
    if (isOpaque(container)) throw UNKNOWN;
    if (key === undefined || !(Array.isArray(container) || isMap(container))) return missing();
    spend(Array.isArray(container) ? container.length : 10);
    if (!Array.isArray(container)) reached.push(key);
    else if (container[Number(key)] !== undefined) reached.push(Number(key));
    if (depth === keys.length - 1) return edit(container, key);
    return replace(visit(childIn(container, key), depth + 1))(container, key);
  };
  try {
    return visit(object, 0) as ValueMap;
  } catch (thrown) {
    throw thrown instanceof MissingPlace ? new MissingPlace(reached) : thrown;
  }
}

/** The message does not quote the pointer, which a policy may build from a secret. */
export class MissingPlace extends Failure {
  constructor(readonly path: Path = []) {
    super("its JSON Patch needs a field or an item that is not there");
  }
}

function missing(): never {
  throw new MissingPlace();
}

function indexIn(length: number, key: string): number {
  const index = /^[+-]?\d+$/.test(key) ? Number(key) : missing();
  return index >= length || index < -length ? missing() : index < 0 ? index + length : index;
}

function childIn(container: Container, key: string): Value | undefined {
  const child = Array.isArray(container) ? container[indexIn(container.length, key)] : getKey(container, key);
  if (child instanceof MaybeAbsent) throw UNKNOWN;
  return child;
}

function replace(value: Value): Edit {
  return (container, key) => {
    if (Array.isArray(container)) return container.with(indexIn(container.length, key), value);
    const copy = copyOf(container);
    setKey(copy, key, value);
    return copy;
  };
}

function add(value: Value): Edit {
  return (container, key) => {
    if (!Array.isArray(container)) return replace(value)(container, key);
    return container.toSpliced(key === "-" ? container.length : indexIn(container.length + 1, key), 0, value);
  };
}

function remove(container: Container, key: string): Container {
  if (childIn(container, key) === undefined) missing();
  if (Array.isArray(container)) return container.toSpliced(indexIn(container.length, key), 1);
  const copy = copyOf(container);
  delete copy[key];
  return copy;
}
