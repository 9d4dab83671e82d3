import { RESERVED_WORDS } from "../cel/expression.ts";
import { checkMatchConditions, checkRule } from "./admissionregistration.ts";
import { checkExpression } from "./apiextensions/cel-rules.ts";
import { type Field, type GroupRules, type KindRules, noRepeats, uniqueBy } from "./field.ts";
import { checkSelector } from "./labels.ts";
import { dns1035Label, dnsSubdomain, oneLine, pathSegment, qualifiedName, type TextFormat } from "./text-formats.ts";

const variableName: TextFormat = (text) =>
  /^[A-Za-z_]\w*$/.test(text) && !RESERVED_WORDS.has(text) ? undefined : 'a name in CEL, such as "maxReplicas"';

const groupVersion: TextFormat = (text) => {
  const [version = "", group, ...rest] = text.split("/").reverse();
  const isValid = version !== "" && !dns1035Label(version) && !(group && dnsSubdomain(group)) && rest.length === 0;
  return isValid ? undefined : 'an API version, such as "v1" or "example.com/v1"';
};

function checkMatchResources(match: Field, isMutating: boolean): void {
  match.at("matchPolicy").notBlank().oneOf(["Exact", "Equivalent"]);
  for (const key of ["namespaceSelector", "objectSelector"]) checkSelector(match.at(key));
  for (const rule of [...match.at("resourceRules").items(), ...match.at("excludeResourceRules").items()]) {
    checkRule(rule);
    const names = rule.at("resourceNames").items();
    for (const name of names) name.is(pathSegment);
    noRepeats(names, "resource name");
  }
  if (!isMutating) return;
  for (const operation of match
    .at("resourceRules")
    .items()
    .flatMap((rule) => rule.at("operations").items())) {
    if (operation.text === "DELETE") operation.forbid("for a mutating policy");
  }
}

/** The types of a policy's expressions are not checked. */
function checkPolicy(spec: Field, isMutating: boolean): void {
  spec.at("failurePolicy").notBlank().oneOf(["Fail", "Ignore"]);
  const paramKind = spec.at("paramKind");
  if (paramKind.isSet) {
    paramKind.at("apiVersion").require().is(groupVersion);
    paramKind
      .at("kind")
      .require()
      .is((text) => dns1035Label(text.toLowerCase()) && 'a kind, such as "ConfigMap"');
  }
  const constraints = spec.at("matchConstraints").require();
  if (constraints.isSet) constraints.at("resourceRules").require();
  checkMatchResources(constraints, isMutating);
  checkMatchConditions(spec.at("matchConditions"));
  for (const variable of spec.at("variables").items()) {
    variable.at("name").require().is(variableName);
    checkExpression(variable.at("expression").require());
  }
}

const VALIDATING: KindRules = {
  takesAnyFinalizer: true,
  always(policy) {
    const spec = policy.at("spec");
    checkPolicy(spec, false);
    if (spec.at("auditAnnotations").isEmpty) spec.at("validations").require('without "auditAnnotations"');
    for (const validation of spec.at("validations").items()) {
      checkExpression(validation.at("expression").require());
      checkExpression(validation.at("messageExpression"));
      validation.at("message").is(oneLine);
      validation.at("reason").notBlank().oneOf(["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
    const annotations = spec.at("auditAnnotations").atMostItems(20).items();
    for (const annotation of annotations) {
      annotation
        .at("key")
        .require()
        .is((text) => qualifiedName(`policy/${text}`) && 'a plain name, such as "high-replicas"');
      checkExpression(annotation.at("valueExpression").require());
    }
    uniqueBy(annotations, "key", "annotation key");
  },
};

const PATCH_FIELDS = { ApplyConfiguration: "applyConfiguration", JSONPatch: "jsonPatch" };

const MUTATING: KindRules = {
  takesAnyFinalizer: true,
  always(policy) {
    const spec = policy.at("spec");
    checkPolicy(spec, true);
    spec.at("reinvocationPolicy").require().oneOf(["Never", "IfNeeded"]);
    for (const mutation of spec.at("mutations").require().items()) {
      const type = mutation.at("patchType").require();
      type.oneOf(Object.keys(PATCH_FIELDS));
      if (!Object.hasOwn(PATCH_FIELDS, type.text ?? "")) continue;
      for (const [name, key] of Object.entries(PATCH_FIELDS)) {
        const patch = mutation.at(key);
        if (name !== type.text) patch.forbid(`with the patchType ${type.text}`);
        else if (patch.require(`with the patchType ${name}`).isSet) checkExpression(patch.at("expression").require());
      }
    }
  },
};

function bindingRules(isMutating: boolean): KindRules {
  return {
    takesAnyFinalizer: true,
    always(binding) {
      const spec = binding.at("spec");
      spec.at("policyName").require().is(dnsSubdomain);
      checkMatchResources(spec.at("matchResources"), isMutating);
      const reference = spec.at("paramRef");
      if (reference.isSet) {
        reference.exactlyOne(["name", "selector"]);
        reference.at("name").is(pathSegment);
        checkSelector(reference.at("selector"));
        reference.at("parameterNotFoundAction").require().oneOf(["Allow", "Deny"]);
      }
      if (isMutating) return;
      const actions = spec.at("validationActions").require().items();
      for (const action of actions) action.require().oneOf(["Deny", "Warn", "Audit"]);
      noRepeats(actions, "action");
      if (actions.some(({ text }) => text === "Deny"))
        actions.find(({ text }) => text === "Warn")?.forbid('together with "Deny"');
    },
  };
}

export const ADMISSION_POLICIES: GroupRules = {
  MutatingAdmissionPolicy: MUTATING,
  MutatingAdmissionPolicyBinding: bindingRules(true),
  ValidatingAdmissionPolicy: VALIDATING,
  ValidatingAdmissionPolicyBinding: bindingRules(false),
};
