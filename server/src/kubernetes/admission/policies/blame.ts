// Tells which field an expression is about, by running it again and following what it reads.
import { commonParent, type Path } from "../../../model/path.ts";
import { getKey, isMap, type Value, type ValueMap } from "../../../model/value.ts";
import type { Observer } from "../../cel/compile.ts";
import type { Expression } from "../../cel/expression.ts";
import { JsonMap, jsonValue } from "../../cel/json-values.ts";
import { CelList, type CelValue, type Slot } from "../../cel/values.ts";

/** One evaluation of a node, or without a node one read of a field. */
interface Reading {
  readonly node?: Expression;
  /** Undefined after an error. */
  readonly value?: CelValue | undefined;
  readonly place: Path | undefined;
}

/** What the node that is being evaluated has read so far. */
let readings: Reading[] = [];
/** Where the items of a list came from. */
const itemPlaces = new WeakMap<CelList, readonly (Path | undefined)[]>();
/** Lists that a filter made. Their first item is blamed, where of another list it would be all the items. */
const selections = new WeakSet<CelList>();

class TracedMap extends JsonMap {
  constructor(
    map: ValueMap,
    private readonly path: Path,
  ) {
    super(map);
  }

  override get(key: CelValue): Slot | undefined {
    if (typeof key !== "string") return undefined;
    const place = [...this.path, key];
    readings.push({ place });
    const value = getKey(this.map, key);
    return Array.isArray(value) || isMap(value) ? traced(value, place) : super.get(key);
  }
}

function traced(value: Value, path: Path): Slot {
  if (!Array.isArray(value)) return isMap(value) ? new TracedMap(value, path) : jsonValue(value);
  const list = new CelList(value.map((item, i) => traced(item, [...path, i])));
  itemPlaces.set(
    list,
    Array.from(value.keys(), (i) => [...path, i]),
  );
  return list;
}

/** `run` evaluates a program that was compiled with `followReads`, on the object that it is given. */
export function blamedField(object: ValueMap, run: (object: Slot) => void): Path {
  readings = [];
  run(traced(object, []));
  return readings.at(-1)?.place ?? [];
}

export const followReads: Observer = (node, evaluate) => (frame) => {
  const outer = readings;
  readings = [];
  let value: CelValue | undefined;
  try {
    return (value = evaluate(frame));
  } finally {
    outer.push({ node, value, place: placeOf(node, readings, value) });
    readings = outer;
  }
};

function placeOf(node: Expression, inner: readonly Reading[], value: CelValue | undefined): Path | undefined {
  if (node.kind === "macro") return placeOfLoop(node, inner, value);
  // The kind says whom a rule is for, and is never what to change.
  const placed = inner.filter(({ place }) => place !== undefined && place[0] !== "kind" && place[0] !== "apiVersion");
  const last = placed.at(-1);
  if (!last?.node) return last?.place;
  if (value === undefined) return (placed.find((each) => each.node && each.value === undefined) ?? last).place;
  const isLogic = node.kind === "and" || node.kind === "or";
  if (node.kind === "conditional" || (isLogic && value === (node.kind === "or"))) return last.place;
  // In `exempt || rule` the rule comes last, and in a comparison or a call the subject comes first. Metadata mostly
  // says whom a rule is for.
  const candidates = isLogic ? placed.toReversed() : placed;
  return (candidates.find(({ place }) => place?.[0] !== "metadata") ?? candidates[0])?.place;
}

function placeOfLoop(node: Expression & { kind: "macro" }, inner: readonly Reading[], value: CelValue | undefined) {
  const [range] = inner;
  const rounds: Reading[] = [];
  const results: (Path | undefined)[] = [];
  const keys = range?.value instanceof TracedMap ? Object.keys(range.value.map) : undefined;
  const itemAt = (i: number) =>
    range?.value instanceof CelList
      ? itemPlaces.get(range.value)?.[i]
      : keys && [...(range?.place ?? []), keys[i] ?? ""];
  for (const each of inner) {
    // A loop with a filter evaluates that for every item, and its body only for some.
    const isRound = each.node === node.args[1];
    if (isRound) rounds.push({ ...each, place: each.place ?? itemAt(rounds.length) });
    const isKept = each.node === node.args.at(-1) && (node.name !== "filter" || each.value === true);
    if (isKept) results.push(each.place ?? rounds.at(-1)?.place);
  }

  const isSelection =
    node.name === "filter" || node.args.length > 2 || (range?.value instanceof CelList && selections.has(range.value));
  if (value instanceof CelList) {
    itemPlaces.set(value, results);
    if (isSelection) selections.add(value);
    if (isSelection) return results[0] ?? range?.place;
  }
  const decides = (node.name === "all" && value === false) || (node.name === "exists" && value === true);
  const culprit = decides ? rounds.at(-1) : rounds.find((round) => round.value === undefined);
  return culprit?.place ?? commonParent(rounds.flatMap(({ place }) => (place ? [place] : []))) ?? range?.place;
}
