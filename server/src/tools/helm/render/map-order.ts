import { replaceActions, withBlankStrings } from "../templates/actions.ts";

/** Sprig's `keys` and `values` give Go's map order, which is another in each run. The renderer picks one instead. */
export type MapOrder = "sorted" | "reversed";

const COMMAND_START = String.raw`(?<=(?:^|[(|=]|\{\{-?|\b(?:if|range|with))\s*)`;

/** A call whose order shows. It does not where `sortAlpha` comes next, or only its length or members are asked for. */
export const UNSORTED_CALL = new RegExp(
  String.raw`\b(?=keys|values)(?<!\b(?:sortAlpha|len|empty|has\s+\S+)\s*\(\s*)${COMMAND_START}(?:keys|values)(?![\w.])(?![^|()\n]*\|\s*(?:sortAlpha|len|has)\b)`,
  "m",
);

/** Sorts `.list` in place. `sortAlpha` would turn its items into strings. */
export const SORT_PARTIAL = `{{ define "driftlens.sort" }}{{ $byText := dict }}{{ $sorted := list }}
{{- range $i, $item := .list }}{{ $_ := set $byText (printf "%s %d" (toJson $item) $i) $item }}{{ end }}
{{- range $byText }}{{ $sorted = append $sorted . }}{{ end }}{{ $_ := set . "list" $sorted }}{{ end }}`;

/** Rewrites a template so that `keys` and `values` give this order. Line numbers do not change. */
export function inMapOrder(text: string, order: MapOrder): string {
  const reverse = order === "reversed" ? " | reverse" : "";
  const withKeys = editCalls(
    text,
    "keys",
    (piped, args) => `${piped}keys${args} | sortAlpha${reverse && `${reverse} | toStrings`}`,
  );
  return editCalls(
    withKeys,
    "values",
    (piped, args) =>
      `last (list (include "driftlens.sort" ($driftlens := dict "list" (${piped}values${args}))) $driftlens.list)${reverse}`,
  );
}

/** Replaces each call of a function, together with the commands that are `piped` into it and its `args`. */
export function editCalls(text: string, name: string, edit: (piped: string, args: string) => string): string {
  if (!text.includes(name)) return text;
  const call = new RegExp(String.raw`\b(?=${name}(?![\w.]))${COMMAND_START}`, "g");
  return replaceActions(text, (written) => {
    if (!written.includes(name)) return written;
    let action = written;
    const callsIn = () => [...withBlankStrings(action).matchAll(call)];
    // An edit may move the calls before it and drop its own, so the last call goes first.
    for (let i = callsIn().length - 1; i >= 0; i--) {
      const at = callsIn()[i]?.index ?? 0;
      const [start, end] = pipelineAround(withBlankStrings(action), at);
      const edited = edit(action.slice(start, at), action.slice(at + name.length, end));
      action = action.slice(0, start) + edited + action.slice(end);
    }
    return action;
  });
}

const BEFORE_PIPELINE =
  /^-?\s*(?:(?:else\s+)?(?:if|range|with)\b\s*|(?:template|block)\s+"\s*"\s*)?(?:[$\w\s,]+:?=\s*)?/;

/** From the start of the pipeline that holds the command at `at`, to the end of that command. */
function pipelineAround(action: string, at: number): [start: number, end: number] {
  let [start, end] = [at, at];
  for (let depth = 0; start > "{{".length; start--) {
    const character = action[start - 1];
    if (character === ")") depth++;
    else if (character === "(" && depth-- === 0) break;
  }
  const last = action.length - (action.endsWith("-}}") ? "-}}" : "}}").length;
  for (let depth = 0; end < last; end++) {
    const character = action[end];
    if (character === "(") depth++;
    else if (depth === 0 && (character === ")" || character === "|")) break;
    else if (character === ")") depth--;
  }
  const lead = BEFORE_PIPELINE.exec(action.slice(start, at))?.[0] ?? "";
  return [start + lead.length, action.slice(0, end).trimEnd().length];
}
