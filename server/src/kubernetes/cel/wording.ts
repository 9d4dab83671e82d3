// How the messages of CRD rules and of admission policies are worded.
import { type Message, Phrase } from "../../model/message.ts";
import { shortened } from "../../model/wording.ts";
import type { CelValue } from "./values.ts";

const LONGEST_QUOTE = 200;
const LONGEST_MESSAGE = 5 * 1024;

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}

export function quoteSource(expression: string): string {
  const text = oneLine(expression);
  return `\`${shortened(text, LONGEST_QUOTE)}\``;
}

export function sentence(text: string): string {
  return oneLine(text).replace(/(?<![.!?])$/, ".");
}

/** The result of a `messageExpression`. Undefined where the server would fall back on `message`. */
export function messageText(result: CelValue): string | undefined {
  const text = typeof result === "string" ? result.trim() : "";
  return text === "" || text.includes("\n") || text.length > LONGEST_MESSAGE ? undefined : text;
}

/** Why an expression refuses. The `computed` message may quote a secret, and the fixed one then stands in for it. */
export function reasonFor(expression: string, message: string | undefined, computed: string | undefined): Message {
  const fixed = message?.trim() ? sentence(message) : `${quoteSource(expression)} must be true.`;
  return computed === undefined ? fixed : new Phrase(sentence(computed), fixed, [computed]);
}
