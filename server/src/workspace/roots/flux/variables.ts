import { holdsSecret } from "../../../model/secrecy.ts";
import { isOpaque, listAt, mapAt, stringAt, valueAt } from "../../../model/value.ts";
import { agreed, entriesOf, referredTo, type Site } from "./objects.ts";

export interface Variable {
  /** Undefined where it is not known. */
  readonly text: string | undefined;
  readonly isSecret: boolean;
}

export interface Variables {
  readonly byName: ReadonlyMap<string, Variable>;
  /** Some come from an object that is not in the repository, so any name may have a value. */
  readonly isOpen: boolean;
}

/** A Kustomization's variables. Undefined where it has none, since Flux then leaves every `$` as it is. */
export function variablesOf(site: Site): Variables | undefined {
  const postBuild = valueAt(site.resource.object, ["spec", "postBuild"]);
  const byName = new Map<string, Variable>();
  let isOpen = [postBuild, valueAt(postBuild, ["substitute"]), valueAt(postBuild, ["substituteFrom"])].some(isOpaque);
  const define = (name: string, text: string | undefined, isInSecret: boolean) => {
    const isSecret = isInSecret || holdsSecret({}, [name], text);
    byName.set(name, { text: text?.replaceAll("\n", ""), isSecret });
  };
  for (const reference of listAt(postBuild, "substituteFrom")) {
    const candidates = referredTo(site, reference).map((each) => entriesOf(site, each));
    // An empty one is filled in the cluster. What it holds there overrides all before it.
    if (candidates.length === 0 || candidates.some(({ size }) => size === 0)) {
      isOpen = true;
      byName.clear();
    }
    for (const name of new Set(candidates.flatMap((entries) => [...entries.keys()]))) {
      const text = agreed(candidates, (entries) => entries.get(name));
      define(name, text, stringAt(reference, "kind") === "Secret");
    }
  }
  for (const [name, value] of Object.entries(mapAt(postBuild, "substitute") ?? {}))
    define(name, stringAt(value), false);
  return isOpen || byName.size > 0 ? { byName, isOpen } : undefined;
}
