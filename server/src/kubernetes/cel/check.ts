import type { Finding } from "../../model/finding.ts";
import { sideFor } from "../../model/location.ts";
import { type Message, quote, say } from "../../model/message.ts";
import type { Path } from "../../model/path.ts";
import type { RuleCode } from "../../model/rule-code.ts";
import { isMap, isOpaque, mapAt, stringAt, Unknown, valueAt, type ValueMap } from "../../model/value.ts";
import { withSchemaDefaults } from "../schema/defaulting.ts";
import { type CelRule, childSchema, type KindSchema } from "../schema/schema.ts";
import type { SchemaFinding } from "../schema/validate.ts";
import { nameOf } from "../schema/validation/messages.ts";
import { RATCHETS_SINCE } from "../schema/validation/ratchet.ts";
import type { Keyword } from "../schema/validation/violation.ts";
import { CorrelatedValue } from "./correlated-value.ts";
import { Budget, Failure, Unchecked, Undecided } from "./errors-and-budget.ts";
import { type CompiledRule, compiledRule } from "./rule.ts";
import { typedValue } from "./schema-values.ts";
import { asBool, OPTIONAL, type Slot } from "./values.ts";
import { messageText, quoteSource, reasonFor, sentence } from "./wording.ts";

// Our steps are not the server's units of cost, so running out of them says nothing of its verdict.
/** @limit Steps of one CEL rule. A step is about one operation, one item or ten characters. */
const STEPS_FOR_A_RULE = 2_000_000;
/** @limit Steps of all the CEL rules of one resource. */
const STEPS_FOR_AN_OBJECT = 10_000_000;

/** After a violation of one of these keywords, the server runs no CEL rule. */
const BLOCKING: readonly Keyword[] = [
  "properties",
  "decoding",
  "type",
  "format",
  "required",
  "enum",
  "maxLength",
  "maxItems",
  "maxProperties",
];

/** What a custom resource's `x-kubernetes-validations` refuse in `stored`, by its paths. */
export function checkCelRules(
  stored: ValueMap,
  deployed: ValueMap | undefined,
  kind: KindSchema,
  bySchema: readonly SchemaFinding[],
): Finding[] {
  if (!kind.root.holdsRules || bySchema.some(({ keyword }) => BLOCKING.includes(keyword))) return [];
  const check = new RuleCheck(deployed !== undefined && kind.minor >= RATCHETS_SINCE);
  // The server defaults the deployed object as it reads it, and a status that it carries over comes from there.
  const root = deployed
    ? new CorrelatedValue(withSchemaDefaults(stored, kind), withSchemaDefaults(deployed, kind), kind.root)
    : new CorrelatedValue(withGeneratedName(stored), undefined, kind.root);
  check.visit(root);
  return check.findings;
}

function withGeneratedName(object: ValueMap): ValueMap {
  const metadata = mapAt(object, "metadata");
  return metadata?.name ? object : { ...object, metadata: { ...metadata, name: new Unknown("a generated name") } };
}

class RuleCheck {
  readonly findings: Finding[] = [];
  private readonly budget = new Budget(STEPS_FOR_AN_OBJECT, STEPS_FOR_A_RULE);
  private unchecked: Set<CelRule> | undefined;

  constructor(private readonly ratchets: boolean) {}

  visit(node: CorrelatedValue): void {
    const { value, declared } = node;
    if (value === null || isOpaque(value) || !declared) return;
    if (declared.validations) this.applyRules(node, declared.validations);
    if (Array.isArray(value)) {
      if (declared.items?.holdsRules) for (let i = 0; i < value.length; i++) this.visit(node.child(i));
    } else if (isMap(value)) {
      for (const key in value) if (childSchema(declared, key)?.holdsRules) this.visit(node.child(key));
    }
  }

  private applyRules(node: CorrelatedValue, rules: readonly CelRule[]): void {
    const { self, oldSelf } = variablesAt(node);
    let failures: Set<string> | undefined;
    for (const rule of rules) {
      if (rule.rule.trim() === "") continue;
      const compiled = compiledRule(rule);
      if (compiled.isTransition && oldSelf === undefined && !rule.optionalOldSelf) continue;
      try {
        const old = rule.optionalOldSelf ? optional(oldSelf) : (oldSelf ?? null);
        if (this.budget.run(() => asBool(compiled.test([self, old])))) continue;
        if (compiled.isTransition || !this.ratchets || !node.isKept) this.refuse(node, rule, compiled);
      } catch (thrown) {
        if (thrown instanceof Failure) {
          // One missing field often trips several rules.
          failures ??= new Set();
          if (!failures.has(thrown.message)) this.findings.push(failedEvaluation(node, rule, thrown.message));
          failures.add(thrown.message);
        } else if (thrown instanceof Unchecked) {
          this.unchecked ??= new Set();
          if (!this.unchecked.has(rule)) this.findings.push(uncheckedRule(node, rule, thrown.message));
          this.unchecked.add(rule);
        } else if (!(thrown instanceof Undecided)) throw thrown;
      }
    }
  }

  private refuse(node: CorrelatedValue, rule: CelRule, compiled: CompiledRule): void {
    const { immutablePath, fieldPath } = compiled;
    const computed = this.computedMessage(node, compiled);
    const reason = reasonFor(rule.rule, rule.message, computed);
    const isExplained = Boolean(computed ?? rule.message?.trim());
    this.findings.push(
      immutablePath && node.old !== undefined
        ? changedImmutable(node, fieldPath.length > 0 ? fieldPath : immutablePath, isExplained ? reason : undefined)
        : brokenRule(node, fieldPath, reason),
    );
  }

  /** Undefined where the server would fall back on `message`, and where it reads a secret. */
  private computedMessage(node: CorrelatedValue, { message }: CompiledRule): string | undefined {
    if (!message) return undefined;
    // The server never makes `oldSelf` optional here, whatever the rule says.
    const { self, oldSelf = new Failure() } = variablesAt(node.withoutSecrets);
    try {
      return messageText(this.budget.run(() => message([self, oldSelf])));
    } catch (thrown) {
      if (thrown instanceof Failure || thrown instanceof Undecided || thrown instanceof Unchecked) return undefined;
      throw thrown;
    }
  }
}

function variablesAt({ value, old, schema }: CorrelatedValue): { self: Slot; oldSelf: Slot | undefined } {
  return {
    self: typedValue(value, schema),
    oldSelf: old === undefined || old === null ? undefined : typedValue(old, schema),
  };
}

function optional(slot: Slot | undefined): Slot {
  return slot instanceof Error ? slot : OPTIONAL.of(slot);
}

/** A CRD's own message seldom names its field, so ours does. */
function subjectOf(node: CorrelatedValue, below: Path = []): string {
  const path = [...node.path, ...below];
  return path.length > 0 ? nameOf(path) : `This ${stringAt(node.value, "kind") ?? "resource"}`;
}

function findingOn(node: CorrelatedValue, below: Path, code: RuleCode, message: Message): Finding {
  return { code, message, path: [...node.path, ...below], side: sideFor(valueAt(node.value, below)) };
}

function brokenRule(node: CorrelatedValue, below: Path, reason: Message): Finding {
  return findingOn(node, below, "cel-rule", say`${subjectOf(node, below)} breaks a rule of its CRD: ${reason}`);
}

function changedImmutable(node: CorrelatedValue, below: Path, said: Message | undefined): Finding {
  const old = valueAt(node.withoutSecrets.old, below) ?? null;
  const was = typeof old === "object" ? "" : say` (it is ${quote(old)})`;
  const reason = said ? say`: ${said}` : ".";
  const message = say`${subjectOf(node, below)} cannot be changed this way once deployed${was}${reason} This needs a delete and a re-create.`;
  return findingOn(node, below, "immutable-field", message);
}

function failedEvaluation(node: CorrelatedValue, rule: CelRule, cause: string): Finding {
  const said = rule.message?.trim()
    ? `The rule says: ${sentence(rule.message)}`
    : `The rule is ${quoteSource(rule.rule)}.`;
  return findingOn(node, [], "cel-rule", `${subjectOf(node)} makes a rule of its CRD fail, because ${cause}. ${said}`);
}

/** The message is the same wherever the rule applies, so that a report can give it once. */
function uncheckedRule(node: CorrelatedValue, rule: CelRule, cause: string): Finding {
  const message = `The CRD's rule ${quoteSource(rule.rule)} was not checked, because ${cause}. A server-side dry run checks it.`;
  return { ...findingOn(node, [], "unchecked-rule", message), severity: "info", side: "key" };
}
