import { isMap } from "../../../model/value.ts";
import { dottedName, someNode } from "../../cel/expression.ts";
import { celSyntaxProblem, parseCel } from "../../cel/parser.ts";
import { parseFieldPath } from "../../cel/rule.ts";
import { structuralSchema } from "../../schema/openapi.ts";
import { schemaAt } from "../../schema/schema.ts";
import type { Field } from "../field.ts";
import { oneLine } from "../text-formats.ts";

const REASONS = ["FieldValueRequired", "FieldValueForbidden", "FieldValueInvalid", "FieldValueDuplicate"];

/** A node's `x-kubernetes-validations`. Their types and their cost are not checked. */
export function checkValidations(node: Field, isInUnkeyedList: boolean): void {
  for (const validation of node.at("x-kubernetes-validations").items()) {
    const rule = validation.at("rule");
    const message = validation.at("message");
    const optional = validation.at("optionalOldSelf");
    checkExpression(rule.require());
    checkExpression(validation.at("messageExpression"));
    message.is(oneLine);
    if (/[\r\n]/.test(rule.text?.trim() ?? "")) message.require("with a rule of several lines");
    validation.at("reason").oneOf(REASONS);
    validation
      .at("fieldPath")
      .is((text) => (leadsToField(text, node) ? undefined : 'the path of a field below this one, such as ".size"'));
    const tree = parseCel(rule.text ?? "");
    if (typeof tree === "string") continue;
    if (!someNode(tree, (part) => dottedName(part) === "oldSelf"))
      optional.forbid('with a rule that does not use "oldSelf"');
    else if (isInUnkeyedList) {
      const advice = 'Give the list the "x-kubernetes-list-type" "map", or move the rule up to the list.';
      rule.report("invalid-value", `"oldSelf" cannot be used below a list whose items have no keys. ${advice}`);
    }
  }
}

function leadsToField(fieldPath: string, { value }: Field): boolean {
  const steps = parseFieldPath(fieldPath);
  return !isMap(value) || (steps.length > 0 && schemaAt(structuralSchema(value), steps) !== undefined);
}

export function checkExpression(expression: Field): void {
  const problem = expression.text && celSyntaxProblem(expression.text);
  if (problem) expression.report("invalid-value", `${expression.label} is not valid CEL: ${problem}`);
}
