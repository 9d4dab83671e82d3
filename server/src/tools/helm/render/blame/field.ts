import type { Location, Side } from "../../../../model/location.ts";
import { forEachNode } from "../../../../model/nodes.ts";
import type { Path } from "../../../../model/path.ts";
import { holdsWord } from "../../../../model/secrets/text.ts";
import { isEqual, isMap, isOpaque, type Value, valueAt, type ValueMap } from "../../../../model/value.ts";
import { addToGroup } from "../../../../runtime/collections.ts";
import type { Templates } from "../nondeterminism.ts";
import type { RenderRequest } from "../request.ts";

interface Node {
  readonly path: Path;
  readonly value: Value;
}

/** Shorter texts, such as `1` and `true`, match by chance. */
const DISTINCTIVE_LENGTH = 5;

function textOf(value: Value | undefined): string | undefined {
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

/** Templates quote and unquote scalars freely. */
function isCopy(rendered: Value | undefined, value: Value): boolean {
  if (isOpaque(rendered) || isOpaque(value)) return isOpaque(rendered) && isOpaque(value);
  if (Array.isArray(value)) return Array.isArray(rendered) && value.every((item, i) => isCopy(rendered[i], item));
  if (!isMap(value)) return rendered === value || (value !== null && textOf(rendered) === textOf(value));
  const entries = Object.entries(value);
  if (entries.length === 0) return isEqual(rendered, value);
  // Charts commonly copy a block without its `enabled` key.
  const copied = entries.length > 1 ? entries.filter(([key]) => key !== "enabled") : entries;
  return copied.every(([key, item]) => isCopy(valueAt(rendered, [key]), item));
}

/** The number of trailing keys that two paths share. Indexes are skipped, since items may have moved. */
function sharedTail(a: Path, b: Path): number {
  const [one = [], other = []] = [a, b].map((path) => path.filter((step) => typeof step === "string").reverse());
  const differs = one.findIndex((key, i) => key !== other[i]);
  return differs < 0 ? one.length : differs;
}

function wordsOf(path: Path): string[] {
  const key = path.findLast((step) => typeof step === "string") ?? "";
  return key.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase().replace(/s$/, ""));
}

/** Finds the value that a rendered field came from, by comparing content and key names. */
export class FieldBlame {
  private readonly byKey = new Map<string | number, Node[]>();
  private readonly scalars: Node[] = [];

  constructor(
    private readonly request: RenderRequest,
    private readonly templates: Templates,
  ) {
    forEachNode(request.resolution.values, (value, path) => {
      addToGroup(this.byKey, path.at(-1) ?? "", { path, value });
      if (textOf(value)) this.scalars.push({ path, value });
    });
  }

  of(object: ValueMap, template: string, path: Path, side: Side): Location | undefined {
    const source = this.sourceOf(object, template, path, side);
    return source && this.request.resolution.origin(source, valueAt(object, path) === undefined ? "key" : side);
  }

  sourceOf(object: ValueMap, template: string, path: Path, side: Side): Path | undefined {
    // A missing field is blamed on its parent block, if that block was copied from the values.
    const isMissing = valueAt(object, path) === undefined;
    const present = isMissing ? path.slice(0, -1) : path;
    const rendered = valueAt(object, present);
    if (rendered === undefined || present.length === 0) return undefined;
    const scope = this.templates.byName.get(template)?.scope ?? [];
    const words = new Set(this.templates.wordsReachedFrom(template));
    const isInScope = (node: Node) => scope.every((step, i) => node.path[i] === step);
    /** How many of the node's leading keys appear in the template. */
    const named = (node: Node) => {
      const keys = node.path.slice(scope.length).filter((step) => typeof step === "string");
      const unnamed = keys.findIndex((key) => !words.has(key));
      return unnamed < 0 ? keys.length : unnamed;
    };
    const isRead = (node: Node) => isInScope(node) && named(node) > 0;
    const isNamed = (node: Node) => Number(words.has(String(node.path.at(-1))));

    const copies = this.copiesOf(rendered, present).filter(isRead);
    const copy = this.best(copies, [
      (node) => this.sharedBlock(object, present, node),
      (node) => sharedTail(node.path, present),
      (node) => named(node) - node.path.length,
    ]);
    if (copy) return copy.path;
    if (copies.length > 0 || side === "key" || isMissing) return undefined;
    const parts = this.partsOf(rendered, present).filter(isRead);
    const part = this.best(parts, [isNamed, (node) => Number(textOf(node.value) === textOf(rendered))]);
    return part?.path;
  }

  /** Values with the same key and content. */
  private copiesOf(rendered: Value, path: Path): Node[] {
    const key = path.at(-1) ?? "";
    const keys = typeof key === "string" ? [key] : [...this.byKey.keys()].filter((each) => typeof each === "number");
    return keys.flatMap((each) => this.byKey.get(each) ?? []).filter(({ value }) => isCopy(rendered, value));
  }

  /** The scalars that appear in the rendered text. One that could match by chance also needs a similar key. */
  private partsOf(rendered: Value, path: Path): Node[] {
    const text = textOf(rendered);
    if (text === undefined) return [];
    const words = wordsOf(path);
    return this.scalars.filter((node) => {
      const part = textOf(node.value) ?? "";
      if (!holdsWord(text, part)) return false;
      const isDistinctive = part === text ? part.length > 2 : part.length >= DISTINCTIVE_LENGTH && this.isUsers(node);
      if (isDistinctive && typeof node.value !== "boolean") return true;
      return [...wordsOf(node.path), ...wordsOf(node.path.slice(0, -1))].some((word) => word && words.includes(word));
    });
  }

  private isUsers({ path }: Node): boolean {
    return valueAt(this.request.resolution.userValues, path) !== undefined;
  }

  /** How many of the node's parents were copied whole along with it. */
  private sharedBlock(object: ValueMap, path: Path, node: Node): number {
    let up = 1;
    for (; up < Math.min(path.length, node.path.length); up++) {
      const parent = valueAt(this.request.resolution.values, node.path.slice(0, -up)) ?? null;
      if (!isCopy(valueAt(object, path.slice(0, -up)), parent)) break;
    }
    return up;
  }

  /** Narrows the nodes by each measure in turn, then prefers changed and user-written ones. Undefined on a tie. */
  private best(nodes: readonly Node[], measures: readonly ((node: Node) => number)[]): Node | undefined {
    const { deployedValues } = this.request;
    const isChanged = ({ path, value }: Node) => Number(!isEqual(valueAt(deployedValues, path), value));
    let left = nodes;
    for (const measure of [...measures, isChanged, (node: Node) => Number(this.isUsers(node))]) {
      if (left.length < 2) break;
      const scores = left.map(measure);
      const highest = scores.reduce((a, b) => Math.max(a, b));
      left = left.filter((_, i) => scores[i] === highest);
    }
    return left.length === 1 ? left[0] : undefined;
  }
}
