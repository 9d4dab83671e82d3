import type { Path, Step } from "../model/path.ts";
import { nearestName } from "../model/suggest.ts";
import { isMap, type Scalar, setKey, type Value, type ValueMap } from "../model/value.ts";
import { checkHeap } from "../runtime/heap.ts";
import { LIMITS } from "../runtime/limits.ts";
import { remember } from "../runtime/memoize.ts";
import { FALSE_SPACE } from "./characters.ts";
import { falseSpaceMessage } from "./error-messages.ts";
import { type Problem, syntaxError, tooDeep, tooManyAliased, tooMuchAliased } from "./problem.ts";
import { keyName, resolvePlain, resolveTagged } from "./scalars.ts";
import type { SourceMap } from "./source-map.ts";

/** A non-breaking or invisible space where a real one would have made a key, a list item or indentation. */
const STRAY_SPACE = new RegExp(`^(?:-|[\\w./-]+:)?${FALSE_SPACE.source}`);

/** An anchored node. Its size and height count its aliases as expanded. */
interface Anchor {
  /** Undefined while the node is still being read. */
  value: Value | undefined;
  size: number;
  characters: number;
  height: number;
  readonly nodesBefore: number;
  readonly charactersBefore: number;
  readonly deepestBefore: number;
}

/**
 * Builds one document's value as go-yaml does: scalar types, anchors, merge keys, duplicates and limits. Both readers
 * use it. Positions are passed as bare offsets, so that a clean document allocates no spans.
 */
export class ValueBuilder {
  readonly problems: Problem[] = [];
  /** The entry that is being read at each depth. There is none while a map's key is read. */
  private readonly steps: (Step | undefined)[] = [];
  depth = 0;
  private deepest = 0;
  private nodes = 0;
  private aliasNodes = 0;
  private characters = 0;
  private aliasCharacters = 0;
  private anchors: Map<string, Anchor> | undefined;
  /** Keys that only a merge has set, which may be written again. */
  private inherited: Map<ValueMap, Set<string>> | undefined;
  private seeksStraySpace: boolean;

  constructor(
    private readonly text: string,
    private readonly sourceMap?: SourceMap,
    private readonly plainValue: (text: string) => Scalar = resolvePlain,
  ) {
    this.seeksStraySpace = FALSE_SPACE.test(text);
  }

  /** No anchor or problem has been met, so each block so far would be read the same in another document. */
  get isContextFree(): boolean {
    return !this.anchors && this.problems.length === 0;
  }

  /** Starts a map or a list. */
  enter(start: number): void {
    if (++this.depth > this.deepest) this.reach(this.depth, start, start + 1);
  }

  /** Names the entry that is read next. */
  at(step: Step | undefined): void {
    this.steps[this.depth - 1] = step;
  }

  leave(): void {
    this.depth--;
  }

  finish(value: Value, start: number, end: number): Value {
    this.sourceMap?.setRoot(value, { value: { start, end } });
    return value;
  }

  scalar(text: string, isPlain: boolean, tag: string | undefined, start: number, end: number): Scalar {
    const value = this.resolve(text, isPlain, tag, start, end);
    if (typeof value !== "number" || Number.isFinite(value)) return value;
    const message = "Infinity and NaN cannot be sent as JSON. Use a finite number, or quote this to make it a string.";
    throw syntaxError(message, start, end, this.path());
  }

  resolve(text: string, isPlain: boolean, tag: string | undefined, start: number, end: number): Scalar {
    this.characters += text.length;
    if (this.seeksStraySpace && isPlain) this.noteStraySpace(text, start);
    if (tag === undefined) return isPlain ? this.plainValue(text) : text;
    const value = resolveTagged(tag, text);
    if (value !== undefined) return value;
    throw syntaxError(`This is not a valid ${tag}. Correct the value or remove the tag.`, start, end, this.path());
  }

  key(key: Value, start: number, end: number): string {
    if (typeof key === "string") return key;
    const name = typeof key === "object" ? undefined : keyName(key, this.text.slice(start, end));
    if (name !== undefined) return name;
    const what = key === null ? "null" : typeof key === "object" ? "a map or a list" : "a number this large";
    throw syntaxError(`A key cannot be ${what}. Quote it if it is meant as text.`, start, end);
  }

  put(map: ValueMap, key: string, keyStart: number, keyEnd: number, value: Value, start: number, end: number): void {
    this.at(undefined);
    if (key === "<<" && this.text[keyStart] === "<") return this.merge(map, value, start, end);
    if (Object.hasOwn(map, key) && !this.inherited?.get(map)?.delete(key)) this.duplicate(key, keyStart, keyEnd);
    setKey(map, key, value);
    this.nodes++;
    checkHeap();
    this.sourceMap?.add(map, key, start, end, keyStart, keyEnd);
  }

  push(list: Value[], value: Value, start: number, end: number): void {
    this.at(undefined);
    this.sourceMap?.add(list, list.length, start, end);
    list.push(value);
    this.nodes++;
    checkHeap();
  }

  /** `<<`. It overrides what was written before it; of several maps in a list, the first wins. */
  private merge(map: ValueMap, value: Value, start: number, end: number): void {
    const isWrittenList = Array.isArray(value) && this.text[start] !== "*";
    this.inherited ??= new Map();
    const inherited = remember(this.inherited, map, () => new Set());
    for (const source of isWrittenList ? value.toReversed() : [value]) {
      if (!isMap(source)) {
        const message = 'Only maps can be merged: "<<" takes an alias of a map, or a list of such aliases.';
        throw syntaxError(message, start, end, this.path());
      }
      for (const [key, item] of Object.entries(source)) {
        if (!Object.hasOwn(map, key)) inherited.add(key);
        setKey(map, key, item);
        const entry = this.sourceMap?.get(source, key);
        if (entry) this.sourceMap?.add(map, key, entry.value.start, entry.value.end, entry.key?.start, entry.key?.end);
      }
    }
  }

  openAnchor(name: string): Anchor {
    const anchor = {
      value: undefined,
      size: 0,
      characters: 0,
      height: 0,
      nodesBefore: this.nodes,
      charactersBefore: this.characters,
      deepestBefore: this.deepest,
    };
    this.anchors ??= new Map();
    this.anchors.set(name, anchor);
    this.deepest = this.depth;
    return anchor;
  }

  closeAnchor(anchor: Anchor, value: Value): Value {
    anchor.value = value;
    anchor.size = this.nodes - anchor.nodesBefore;
    anchor.characters = this.characters - anchor.charactersBefore;
    anchor.height = this.deepest - this.depth;
    this.deepest = Math.max(this.deepest, anchor.deepestBefore);
    return value;
  }

  alias(name: string, start: number, end: number): Value {
    const anchor = this.anchors?.get(name);
    if (!anchor) {
      const near = nearestName(name, this.anchors?.keys() ?? []);
      const advice = near ? `Did you mean "*${near}"?` : "If this is meant as text, quote it.";
      throw syntaxError(`This alias names no anchor above it in this document. ${advice}`, start, end, this.path());
    }
    if (anchor.value === undefined) {
      const message = `The anchor "${name}" contains itself. Move this alias out of the block that it names.`;
      throw syntaxError(message, start, end, this.path());
    }
    this.nodes += anchor.size;
    this.aliasNodes += anchor.size;
    if (this.aliasNodes > LIMITS.aliasNodes) throw tooManyAliased(start, end);
    this.characters += anchor.characters;
    this.aliasCharacters += anchor.characters;
    if (this.aliasCharacters > LIMITS.aliasBytes) throw tooMuchAliased(start, end);
    this.reach(this.depth + anchor.height, start, end);
    return anchor.value;
  }

  /** go-yaml stops at the end of the first document, and does not say that it left something. */
  ignoreRest(start: number): void {
    const message =
      'The document ends before this, so the rest is ignored. Check the indentation and brackets above, or add "---".';
    this.warn(message, start, Number.MAX_SAFE_INTEGER);
  }

  /** Only the first is reported, since a pasted block has one on every line. */
  private noteStraySpace(scalar: string, start: number): void {
    const length = STRAY_SPACE.exec(scalar)?.[0].length;
    if (length === undefined) return;
    this.seeksStraySpace = false;
    this.warn(falseSpaceMessage(scalar.charAt(length - 1)), start + length - 1, start + length);
  }

  private warn(message: string, start: number, end: number): void {
    this.problems.push({ code: "syntax-error", severity: "warning", message, span: { start, end }, path: [] });
  }

  private reach(depth: number, start: number, end: number): void {
    if (depth > LIMITS.nesting) throw tooDeep(start, end);
    this.deepest = Math.max(this.deepest, depth);
  }

  private duplicate(key: string, start: number, end: number): void {
    const message = `Duplicate key ${JSON.stringify(key)}: the earlier value is lost. Keep one, or join the two.`;
    this.problems.push({ code: "duplicate-key", message, span: { start, end }, path: [...this.path(), key] });
  }

  private path(): Path {
    return this.steps.slice(0, this.depth).filter((step): step is Step => step !== undefined && step !== "<<");
  }
}
