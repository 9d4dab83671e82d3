// A rule parses or says why not, and evaluates to a value or to one of the three stops.
import { ok } from "node:assert/strict";
import { tests as conformance } from "@bufbuild/cel-spec/testdata/conformance.js";
import { Budget, Failure, Unchecked, Undecided } from "../../../server/src/kubernetes/cel/errors-and-budget.ts";
import { parseCel } from "../../../server/src/kubernetes/cel/parser.ts";
import { compiledRule } from "../../../server/src/kubernetes/cel/rule.ts";
import { typedValue } from "../../../server/src/kubernetes/cel/schema-values.ts";
import { typeOf } from "../../../server/src/kubernetes/cel/values.ts";
import { structuralSchema } from "../../../server/src/kubernetes/schema/openapi.ts";
import { Unknown } from "../../../server/src/model/value.ts";
import { PROBES } from "../../kubernetes/cel/probes.ts";

const typed = (value, schema) => typedValue(value, structuralSchema(schema));
const literal = (value) => JSON.stringify(value, (_, each) => (typeof each === "bigint" ? Number(each) : each));

/** The probes call every library, and do so here on their own values. */
const probed = PROBES.flatMap(([, values, ...rules]) =>
  rules.flat().flatMap((rule, i) => [rule, rule.replaceAll("self", literal(values[i % values.length]))]),
);
const specified = conformance.suites
  .flatMap(({ suites = [] }) => suites.flatMap(({ tests = [] }) => tests.map(({ original }) => original.expr)))
  .filter((rule) => !/TestAll|google\.|cel\.|math\./.test(rule));

export const seeds = [...probed, ...probed, ...specified];
export const samples = {
  paths: /\.ya?ml$/,
  take: (text) => Array.from(text.matchAll(/ rule: ['"]?(.*self.*?)['"]?$/gm), ([, rule]) => rule),
};
export const tokens = [
  ..."()[]{}.,:?!-+*/%<'\"`",
  ..."== && || .? [? self oldSelf null true 0 1u 0.0 1e308 '' b'\\xff' [] {} [0] %s %.99f".split(" "),
  ..."-9223372036854775808 9223372036854775807 (0.0/0.0) .map(x,x+x)".split(" "),
  " in ",
  ...new Set(seeds.flatMap((rule) => rule.match(/\.?\w+\(/g) ?? [])),
];

const SELVES = [
  ...PROBES.map(([schema, values]) => typed(values.at(-1), schema)),
  typed([new Unknown("a test"), 1], { type: "array", items: { type: "integer" } }),
];

export function check(rule) {
  if (typeof parseCel(rule) === "string") return false;
  const { test } = compiledRule({ rule });
  let hasValue = false;
  for (const self of /self/i.test(rule) && rule.length < 2000 ? SELVES : SELVES.slice(0, 1)) {
    try {
      ok(typeOf(new Budget(200_000, 200_000).run(() => test([self, self]))).name);
      hasValue = true;
    } catch (thrown) {
      if (![Failure, Unchecked, Undecided].some((stop) => thrown instanceof stop)) throw thrown;
    }
  }
  return hasValue;
}
