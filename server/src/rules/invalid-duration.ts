import type { DurationField } from "../kubernetes/schema/duration-fields.ts";
import { parseGoDuration } from "../model/duration.ts";
import type { Finding } from "../model/finding.ts";
import { quote, say } from "../model/message.ts";
import { entriesOf } from "../model/nodes.ts";
import type { Path } from "../model/path.ts";
import { getKey, isMap, type Value, type ValueMap } from "../model/value.ts";
import type { Rule } from "./rule.ts";

export const invalidDuration: Rule<"invalid-duration"> = {
  code: "invalid-duration",
  severity: "warning",
  summary: "A field that its CRD describes as a Go duration holds something else.",
  explanation: `The schema only asks for a string, so the server stores it. The operator then fails to read it, or falls
back to its default. Go's units are \`h\`, \`m\`, \`s\`, \`ms\`, \`us\` and \`ns\`: write \`5m\` for \`5min\`, and \`24h\` for \`1d\`.

A field with a pattern or format of its own is left to that.

A field counts as a duration if its description names Go's durations, or its default is as Go prints one. With only
a name such as \`…Timeout\` and a default such as \`5m\`, only spelt-out units are reported. Nothing is said where the
description mentions days, Prometheus or a second notation.`,
  example: {
    files: {
      "kiln.yaml": "apiVersion: example.com/v1\nkind: Kiln\nmetadata:\n  name: small\ntimeout: 5min\n",
      "crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Kiln, plural: kilns }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            timeout: { type: string, description: "How long a firing may take, as a Go duration." }
`,
    },
  },
  checkResource({ request: { manifest, schema, isPartial }, isExempt }) {
    const fields = isPartial || isExempt ? undefined : schema?.durationFields?.();
    return fields?.length ? mistakesIn(manifest, fields) : [];
  },
};

const PROMETHEUS_STYLE = /^(?:\d+(?:ms|[smhdwy]))+$/;
/** Something that the operator fills in first, such as Tekton's `$(params.timeout)`. */
const PLACEHOLDER = /[${<]/;

function mistakesIn(manifest: ValueMap, fields: readonly DurationField[]): Finding[] {
  const findings: Finding[] = [];
  const follow = (field: DurationField, value: Value | undefined, path: Path): void => {
    const step = field.steps[path.length];
    if (path.length === field.steps.length) {
      if (typeof value === "string" && isMistake(value, field)) findings.push(findingOn(value, path));
    } else if (step !== undefined) {
      if (isMap(value)) follow(field, getKey(value, step), [...path, step]);
    } else {
      for (const [key, item] of entriesOf(value)) follow(field, item, [...path, key]);
    }
  };
  for (const field of fields) follow(field, manifest, []);
  return findings;
}

function isMistake(text: string, { description, saysGo }: DurationField): boolean {
  if (text === "" || parseGoDuration(text) !== undefined || PLACEHOLDER.test(text)) return false;
  // A special value that the description names, such as "never" or -1.
  if (
    /^(?:-1|[a-z]+)$/i.test(text) &&
    description
      .toLowerCase()
      .split(/[^\w-]+/)
      .includes(text.toLowerCase())
  )
    return false;
  if (saysGo === "field") return true;
  // A default such as "5m" fits other notations too, so only a unit that is spelt out is reported.
  return respellDuration(text) !== undefined && (saysGo === "neighbour" || !PROMETHEUS_STYLE.test(text));
}

function findingOn(text: string, path: Path): Finding {
  const spelling = respellDuration(text);
  const advice = spelling
    ? say`Write ${quote(spelling)}.`
    : 'Write numbers with the units h, m, s or ms, such as "90s" or "1h30m".';
  return {
    code: "invalid-duration",
    severity: "warning",
    message: say`${quote(text)} is not a Go duration. The server accepts it, but the operator is unlikely to. ${advice}`,
    path,
    side: "value",
    fix: spelling ? { kind: "replace", with: spelling } : undefined,
  };
}

/** How people write a unit, Go's unit for it, and how many of those it is. */
const UNITS: readonly (readonly [written: RegExp, unit: string, factor?: number])[] = [
  [/^(?:ns|nanoseconds?)$/i, "ns"],
  [/^(?:[uµ]s|microseconds?)$/i, "us"],
  [/^(?:ms|msecs?|millis|milliseconds?)$/i, "ms"],
  [/^(?:s|secs?|seconds?)$/i, "s"],
  // A capital M may mean months.
  [/^(?:m|[Mm]in(?:ute)?s?|MIN(?:UTE)?S?)$/, "m"],
  [/^(?:h|hrs?|hours?)$/i, "h"],
  [/^(?:d|days?)$/i, "h", 24],
  [/^(?:w|wks?|weeks?)$/i, "h", 7 * 24],
  [/^(?:y|yrs?|years?)$/i, "h", 365 * 24],
];

const LONGEST_TEXT = 64;

/** Go's spelling of `5min` or `1 day 12h`, where the meaning is plain. */
export function respellDuration(text: string): string | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  const amounts = new Map<string, number>();
  const rest = text.replace(/(\d+(?:\.\d+)?)\s*([a-zµ]+)[\s,]*/gi, (term, amount: string, written: string) => {
    const [, unit, factor = 1] = UNITS.find(([pattern]) => pattern.test(written)) ?? [];
    if (!unit) return term;
    amounts.set(unit, (amounts.get(unit) ?? 0) + Number(amount) * factor);
    return "";
  });
  const spelling = Array.from(amounts, ([unit, amount]) => `${Number(amount.toFixed(6))}${unit}`).join("");
  return rest.trim() === "" && parseGoDuration(spelling) !== undefined ? spelling : undefined;
}
