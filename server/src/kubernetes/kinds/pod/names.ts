import type { Fix } from "../../../model/finding.ts";
import { quote, say } from "../../../model/message.ts";
import { nearestName } from "../../../model/suggest.ts";
import type { Field } from "../field.ts";

const MOST_TO_SUGGEST_FROM = 200;

/** The items of some lists by their `name`, for the fields that refer to them. */
export class Names {
  private readonly items = new Map<string, Field>();
  /** False where a name is unknown or missing, and so may be the one that is meant. */
  private isComplete = true;

  /** `noun` completes "There is no …". Of two items with one name, the later counts. */
  constructor(
    private readonly noun: string,
    private readonly lists: readonly Field[],
    nameOf = (item: Field) => item.at("name"),
  ) {
    for (const list of lists) {
      if (list.value !== undefined && !Array.isArray(list.value)) this.isComplete = false;
      for (const item of list.items()) {
        const { text } = nameOf(item);
        if (text) this.items.set(text, item);
        else this.isComplete = false;
      }
    }
  }

  lacks(name: string): boolean {
    return this.isComplete && !this.items.has(name);
  }

  mayHave(name: Field): boolean {
    return name.isUnknown || !this.lacks(name.text ?? "");
  }

  /** The item that `reference` names. Reports it if there certainly is none. */
  resolve(reference: Field): Field | undefined {
    const { text } = reference;
    if (!text) return undefined;
    if (!this.lacks(text)) return this.items.get(text);
    const near = this.items.size > MOST_TO_SUGGEST_FROM ? undefined : nearestName(text, [...this.items.keys()]);
    const advice = near ? say`Did you mean ${quote(near)}?` : "Add one, or name another.";
    const message = say`The pod has no ${this.noun} named ${quote(text)}. ${advice}`;
    const fix: Fix | undefined = near ? { kind: "replace", with: near } : undefined;
    const restsOn = this.lists.map((list) => list.path);
    reference.validation.findings.push({
      code: "invalid-value",
      message,
      path: reference.path,
      side: "value",
      fix,
      restsOn,
    });
    return undefined;
  }
}

export function containersOf(spec: Field): Field[] {
  return [...spec.at("containers").items(), ...spec.at("initContainers").items()];
}

export function containerNames(spec: Field): Names {
  return new Names("container", [spec.at("containers"), spec.at("initContainers"), spec.at("ephemeralContainers")]);
}
