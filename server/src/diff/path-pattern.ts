import { matchesGlob } from "../model/glob.ts";
import { canonicalJson } from "../model/json.ts";
import { keysOfPointer, parsePath, type Step } from "../model/path.ts";
import { type Value, valueAt } from "../model/value.ts";

/** Whether a pattern matches one step of a path, given the value that the step leads to. */
export type StepTest = (step: Step, value: Value | undefined) => boolean;

export type PathPattern = readonly StepTest[];

/** A quoted key, which may hold anything; `[*]` or `[name=web,port=80]`; or any other run of text. */
const PART = /\["(?:[^"\\]|\\.)*"\]|\[(\*|[^\]"=]+=(?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]|\[[^\]]*\]?|[^[]+/g;

/** A path as changes are labelled, with `*` in keys and `[*]` for any item. Undefined where the text is none. */
export function parsePathPattern(text: string): PathPattern | undefined {
  const pattern: StepTest[] = [];
  for (const [part, item] of text.matchAll(PART)) {
    const tests = item === undefined ? parsePath(part)?.map(stepTest) : [itemTest(item)];
    if (!tests) return undefined;
    pattern.push(...tests);
  }
  return pattern.length > 0 ? pattern : undefined;
}

function stepTest(wanted: Step): StepTest {
  return (step) =>
    typeof step === "string" && typeof wanted === "string" ? matchesGlob(wanted, step) : step === wanted;
}

function itemTest(text: string): StepTest {
  const fields = [...text.matchAll(/([^=,]+)=("(?:[^"\\]|\\.)*"|[^,]*)/g)];
  return (step, item) =>
    typeof step === "number" &&
    fields.every(([, name = "", wanted = ""]) => {
      const found = valueAt(item, [name]);
      if (found === undefined) return false;
      return canonicalJson(found) === wanted || (typeof found === "string" && matchesGlob(wanted, found));
    });
}

export function named(wanted: string): StepTest {
  return (step) => String(step) === wanted;
}

/** A JSON pointer, as Argo CD and Flux name the fields to ignore. */
export function parsePointer(text: string): PathPattern | undefined {
  return text.startsWith("/") ? keysOfPointer(text).map(named) : undefined;
}
