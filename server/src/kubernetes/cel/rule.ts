import { commonParent, type Path } from "../../model/path.ts";
import { perObject } from "../../runtime/memoize.ts";
import type { CelRule } from "../schema/schema.ts";
import { compileOrDefer, type Program } from "./compile.ts";
import { dottedName, type Expression, someNode } from "./expression.ts";
import { parseCel } from "./parser.ts";
import { unescapeName } from "./schema-values.ts";

/** Its programs take `self` and `oldSelf`. One that could not be compiled throws `Unchecked`. */
export interface CompiledRule {
  readonly test: Program;
  readonly message: Program | undefined;
  /** It reads `oldSelf`. */
  readonly isTransition: boolean;
  /** For a rule that makes a field immutable, the path from `self` to that field. */
  readonly immutablePath: Path | undefined;
  readonly fieldPath: Path;
}

/** CRDs repeat their rules, across fields and versions. Programs do not depend on the schema. */
const programs = new Map<string, { readonly tree?: Expression; readonly program: Program }>();
const MOST_PROGRAMS = 10_000;

export const compiledRule = perObject((rule: CelRule): CompiledRule => {
  const { tree, program } = programOf(rule.rule);
  const isTransition = tree !== undefined && someNode(tree, (node) => dottedName(node) === "oldSelf");
  let message: Program | undefined;
  return {
    test: program,
    get message() {
      return rule.messageExpression ? (message ??= programOf(rule.messageExpression).program) : undefined;
    },
    isTransition,
    immutablePath: tree && isTransition ? immutablePathOf(tree, rule) : undefined,
    fieldPath: parseFieldPath(rule.fieldPath ?? ""),
  };
});

function programOf(text: string): { readonly tree?: Expression; readonly program: Program } {
  const known = programs.get(text);
  if (known) return known;
  const tree = parseCel(text);
  const result = {
    tree: typeof tree === "string" ? undefined : tree,
    program: compileOrDefer(tree, ["self", "oldSelf"]),
  };
  if (programs.size >= MOST_PROGRAMS) programs.clear();
  programs.set(text, result);
  return result;
}

/** `.a.b` or `.a['b.c']`. */
export function parseFieldPath(text: string): Path {
  return Array.from(
    text.matchAll(/\.([^.[\]]+)|\['((?:[^'\\]|\\.)*)'\]/gy),
    ([, plain, quoted = ""]) => plain ?? quoted.replace(/\\(.)/g, "$1"),
  );
}

/** `["self", "a"]` for `self.a`, `has(self.a)` and `self.?a.orValue(1)`. */
function fieldsRead(node: Expression | undefined): string[] | undefined {
  if (node?.kind === "name") return [node.name];
  if (node?.kind === "method" && ["value", "orValue"].includes(node.name)) return fieldsRead(node.args[0]);
  if (node?.kind !== "select" && node?.kind !== "optionalSelect" && node?.kind !== "has") return undefined;
  const holder = fieldsRead(node.args[0]);
  return holder && [...holder, unescapeName(node.name)];
}

/** The fields of every `self.a == oldSelf.a` in the rule. */
function mirroredFields(node: Expression): string[][] {
  if (node.kind !== "call" || node.name !== "==") return node.args.flatMap(mirroredFields);
  const [[left, ...fields] = [], [right, ...others] = []] = node.args.map(fieldsRead);
  const isMirrored = (left === "self" && right === "oldSelf") || (left === "oldSelf" && right === "self");
  return isMirrored && fields.join() === others.join() ? [fields] : [];
}

function immutablePathOf(tree: Expression, { message = "" }: CelRule): Path | undefined {
  return commonParent(mirroredFields(tree)) ?? (/\bimmutable\b/i.test(message) ? [] : undefined);
}
