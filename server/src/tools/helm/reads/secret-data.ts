import type { Path } from "../../../model/path.ts";
import { valuesCopiedInto } from "../../../model/secrets/chart-values.ts";
import type { SecretTest } from "../../../model/secrets/places.ts";
import { valueAt, type ValueMap } from "../../../model/value.ts";
import { once, perObject } from "../../../runtime/memoize.ts";
import type { Chart, ChartFile } from "../chart/chart.ts";
import type { Expression, ParsedTemplate, Statement } from "../templates/tree.ts";
import { isPattern, matches, type ValuesNode } from "./flow.ts";
import { followChart } from "./follow-chart.ts";
import { parseChartFile } from "./include-and-tpl.ts";

// Finds the values that a chart's templates print into a Secret's data. This needs no run of Helm, so it also works
// while a rendering is pending, and for a Secret that is switched off.

const SECRET_KIND = /^kind:[ \t]*["']?Secret\b/m;
const TOP_LEVEL_LINE = /\n(?:---|(\w+):[ \t]*["']?(\w*))/g;

/** A condition decides what is printed, and is not printed itself. */
function withoutConditions(statements: readonly Statement[]): Statement[] {
  return statements.map((statement) => {
    if (!("subject" in statement)) return statement;
    const { kind, subject, body, otherwise } = statement;
    const constant: Expression = { kind: "literal", text: "true", start: subject.start, end: subject.end };
    return {
      kind,
      subject: kind === "if" && subject.kind !== "bind" ? constant : subject,
      body: withoutConditions(body),
      otherwise: withoutConditions(otherwise),
    };
  });
}

function variablesIn(expression: Expression): string[] {
  if (expression.kind === "variable") return [expression.name];
  if (expression.kind === "bind") return variablesIn(expression.value);
  if (expression.kind === "fields") return [expression.of, ...expression.args].flatMap(variablesIn);
  return expression.kind === "call" ? expression.args.flatMap(variablesIn) : [];
}

/** The actions that print under a Secret's `data` or `stringData`, with the variables that they use. */
function dataOfSecrets(body: readonly Statement[]): Statement[] {
  const printing = new Set<Statement>();
  let [kind, field] = ["", ""];
  const mark = (statement: Statement): void => {
    if ("subject" in statement) return [...statement.body, ...statement.otherwise].forEach(mark);
    if (statement.kind === "action" && /^(?:Secret)?$/.test(kind) && /^(?:data|stringData)$/.test(field)) {
      printing.add(statement);
    }
    const text = statement.kind === "text" ? `\n${statement.text}` : "";
    for (const [, key = "", word = ""] of text.matchAll(TOP_LEVEL_LINE)) {
      field = key;
      if (key === "kind" || key === "") kind = word;
    }
  };
  body.forEach(mark);
  // Going backwards, a variable is known to be used before the action that sets it is met.
  const used = new Set<string>();
  const kept = (statements: readonly Statement[]): Statement[] =>
    statements.reduceRight<Statement[]>((later, statement) => {
      if ("subject" in statement) {
        const [otherwise, inner] = [kept(statement.otherwise), kept(statement.body)];
        if (otherwise.length + inner.length === 0) return later;
        for (const name of variablesIn(statement.subject)) used.add(name);
        return [{ ...statement, body: inner, otherwise }, ...later];
      }
      if (statement.kind !== "action") return later;
      const { value } = statement;
      const isNeeded = value.kind === "bind" ? value.names.some((name) => used.has(name)) : printing.has(statement);
      if (!isNeeded) return later;
      for (const name of variablesIn(value)) used.add(name);
      return [statement, ...later];
    }, []);
  return kept(body);
}

function parseForSecrets(file: ChartFile): ParsedTemplate {
  const { body, definitions } = parseChartFile(file);
  return {
    body: SECRET_KIND.test(file.text() ?? "") ? dataOfSecrets(withoutConditions(body)) : [],
    definitions: definitions.map((each) => ({ ...each, body: withoutConditions(each.body) })),
    problems: [],
  };
}

const makesSecrets = (chart: Chart): boolean =>
  chart.templates.some((file) => SECRET_KIND.test(file.text() ?? "")) || chart.subcharts.some(makesSecrets);

/** A chart's top level is read whole only when the analysis gave up, which says nothing about Secrets. */
const isScope = (place: ValuesNode) => place.key === "global" || place.children.has("global");

function printedBelow(place: ValuesNode, path: readonly string[]): (readonly string[])[] {
  if (place.parent && isScope(place.parent) && isPattern(place.key)) return [];
  if (place.isWhole && !isScope(place)) return [path];
  return [...place.children.values()].flatMap((child) => printedBelow(child, [...path, child.key]));
}

/** A step of these paths may be a pattern. */
const printedPaths = (chart: Chart) => printedByTemplates(chart.withoutValues ?? chart);

const printedByTemplates = perObject((chart: Chart) => {
  const root = makesSecrets(chart) ? followChart(chart, [], parseForSecrets) : undefined;
  return root ? printedBelow(root, []) : [];
});

/**
 * Whether a template prints the scalar at `path` into a Secret, or would if the scalar were not misplaced: written in
 * place of the block that holds such a value, or one level too high.
 */
export function isPrintedIntoSecret(chart: Chart, path: Path): boolean {
  const overlaps = (printed: readonly string[]) =>
    printed.slice(0, path.length).every((key, i) => matches(key, String(path[i])));
  const isOneBelow = (printed: readonly string[]) =>
    printed.length === path.length + 1 &&
    printed.at(-1) === path.at(-1) &&
    overlaps(printed.toSpliced(-2, 1)) &&
    valueAt(chart.defaults.values, path) === undefined;
  return printedPaths(chart).some((printed) => overlaps(printed) || isOneBelow(printed));
}

/** The values that the chart copies into a Secret. `objects` are those of its old and its new rendering. */
export function secretValuesOf(chart: Chart, objects: () => readonly ValueMap[] = () => []): SecretTest {
  const isCopied = valuesCopiedInto(objects, (path) => isPrintedIntoSecret(chart, path));
  const hasSecrets = once(() => printedPaths(chart).length > 0 || objects().some(({ kind }) => kind === "Secret"));
  return (path, value) => hasSecrets() && isCopied(path, value);
}
