import { listAt, numberAt, stringAt, type Value, type ValueMap } from "../../model/value.ts";
import { type Health, progressing } from "./health.ts";

const LONGEST_MESSAGE = 300;

export function conditionsOf(object: ValueMap): readonly Value[] {
  return listAt(object, "status", "conditions");
}

/** The condition of this type; with `status`, only while it has that. */
export function conditionOf(object: ValueMap, type: string, status?: "True" | "False"): Value | undefined {
  const condition = conditionsOf(object).find((each) => stringAt(each, "type") === type);
  return status === undefined || stringAt(condition, "status") === status ? condition : undefined;
}

/** `lead` as a sentence, with the `reason` and `message` that a controller wrote into `holder`. */
export function explained(lead: string, holder: Value | undefined): string {
  const reason = stringAt(holder, "reason");
  const whole = (stringAt(holder, "message") ?? "").replace(/\s+/g, " ").trim().replace(/\.$/, "");
  const message = whole.length > LONGEST_MESSAGE ? `${whole.slice(0, LONGEST_MESSAGE)}…` : whole;
  return `${lead}${reason ? ` (${reason})` : ""}${message ? `: ${message}` : ""}.`;
}

/** Where `holder` (the status, or one condition) describes another spec than the current one, it says nothing. */
export function unobserved(object: ValueMap, holder = object.status): Health | undefined {
  const generation = numberAt(object, "metadata", "generation");
  const observed = numberAt(holder, "observedGeneration");
  if (generation === undefined || observed === undefined || observed === generation) return undefined;
  return progressing(`Its controller has seen generation ${observed}, and not yet ${generation}.`);
}
