import { say } from "../../../model/message.ts";
import { isMap } from "../../../model/value.ts";
import { builtInKind } from "../../schema/builtin.ts";
import { structuralSchema } from "../../schema/openapi.ts";
import { schemaAt } from "../../schema/schema.ts";
import { validateObject, validateSettings } from "../../schema/validate.ts";
import type { Field } from "../field.ts";
import { checkValidations } from "./cel-rules.ts";
import { checkDeclared, checkValueValidation, constraintsOf } from "./constraints.ts";
import { checkListKeywords, EMBEDDED, hasEffect, INT_OR_STRING, mustHaveType, PRESERVE } from "./keywords.ts";

const TYPES = ["object", "array", "string", "integer", "number", "boolean"];
const NOT_BESIDE_STATUS = ["allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties"];

/** Most nodes have only these keywords, which need no check beyond those in `checkNode`. */
const PLAIN_KEYWORDS = new Set([
  "type",
  "description",
  "properties",
  "items",
  "additionalProperties",
  "required",
  "format",
  "enum",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "maxItems",
]);

/** Where a node of a schema stands. */
interface Place {
  readonly isRoot?: boolean;
  /** The node is below a list whose items have no keys, where no value has an `oldSelf`. */
  readonly isInUnkeyedList?: boolean;
  /** Within the `metadata` of a resource, whose defaults are not pruned. */
  readonly isInMetadata?: boolean;
}

/** The server takes only a structural schema: one that gives every field a type, outside of any alternative. */
export function checkRootSchema(root: Field, hasStatus: boolean): void {
  if (!isMap(root.value)) return;
  mustHaveType(root, "object");
  if (hasEffect(root.at("nullable"))) root.at("nullable").forbid("at the root");
  root.at("additionalProperties").forbid("at the root");
  if (hasStatus)
    for (const key of NOT_BESIDE_STATUS) root.at(key).forbid("at the root of a kind with a status subresource");
  checkRootMetadata(root.at("properties"));
  for (const constraint of constraintsOf(root)) checkDeclared(constraint, root);
  checkNode(root, { isRoot: true });
}

function checkRootMetadata(properties: Field): void {
  const metadata = properties.at("metadata");
  const why = 'here: of "metadata", a schema may restrict only "name" and "generateName"';
  for (const keyword of metadata.entries()) {
    if (keyword.key !== "type" && keyword.key !== "properties" && hasEffect(keyword)) keyword.forbid(why);
  }
  for (const field of metadata.at("properties").entries()) {
    if (field.key === "name" || field.key === "generateName") field.at("default").forbid('in "metadata"');
    else field.forbid(why);
  }
  for (const key of ["apiVersion", "kind"]) properties.at(key).at("default").forbid(`for "${key}"`);
}

function checkNode(node: Field, place: Place): void {
  if (!isMap(node.value)) return;
  const before = node.validation.findings.length;
  const type = node.at("type");
  const items = node.at("items");
  const properties = node.at("properties");
  const rest = node.at("additionalProperties");
  const isResource = place.isRoot || node.at(EMBEDDED).value === true;
  if (!node.at(INT_OR_STRING).value && !node.at(PRESERVE).value) type.require("for every field of a structural schema");
  type.oneOf(TYPES);
  if (type.text === "array") items.require('for an "array"');
  if (hasEffect(properties) && rest.value !== true) rest.forbid('together with "properties"');
  const isPlain = node.hasOnly(PLAIN_KEYWORDS) && !Array.isArray(items.value);
  if (!isPlain) {
    checkExtensions(node, place);
    checkValueValidation(node, "node");
    checkListKeywords(node);
  }

  for (const field of properties.entries()) {
    const typeOfMeta = isResource ? META_TYPES.get(field.key) : undefined;
    if (typeOfMeta && isMap(field.value)) {
      field.at("type").require();
      mustHaveType(field, typeOfMeta);
    }
    checkNode(field, {
      isInUnkeyedList: place.isInUnkeyedList,
      isInMetadata: place.isInMetadata || typeOfMeta !== undefined,
    });
  }
  if (typeof rest.value !== "boolean" && decodes(rest)) checkNode(rest, { ...place, isRoot: false });
  const isInUnkeyedList = place.isInUnkeyedList || node.at("x-kubernetes-list-type").text !== "map";
  if (!Array.isArray(items.value) && decodes(items)) checkNode(items, { ...place, isRoot: false, isInUnkeyedList });

  // Defaults and rules are validated against the schema, so it has to be valid first.
  if (isPlain || node.validation.findings.length > before) return;
  if (!place.isInMetadata) checkDefault(node);
  checkValidations(node, place.isInUnkeyedList === true);
}

const META_TYPES = new Map([
  ["apiVersion", "string"],
  ["kind", "string"],
  ["metadata", "object"],
]);

function checkExtensions(node: Field, place: Place): void {
  const embedded = node.at(EMBEDDED);
  const preserve = node.at(PRESERVE);
  const mapType = node.at("x-kubernetes-map-type");
  if (preserve.value === false) preserve.mustBe("true, or left out");
  if (node.at(INT_OR_STRING).value === true) {
    for (const flag of [embedded, preserve]) if (hasEffect(flag)) flag.forbid(`together with "${INT_OR_STRING}"`);
  }
  mapType.oneOf(["atomic", "granular"]);
  for (const keyword of [embedded, mapType]) {
    if (!hasEffect(keyword)) continue;
    node.at("type").require(`with ${keyword.label}`);
    mustHaveType(node, "object", ` with ${keyword.label}`);
  }
  if (embedded.value !== true) return;
  if (place.isInMetadata) embedded.forbid('within "metadata"');
  node.at("additionalProperties").forbid("in an embedded resource");
  if (!preserve.value && !node.at("properties").isUnknown && !hasEffect(node.at("properties"))) {
    embedded.forbid(`without "properties" or "${PRESERVE}"`);
  }
}

/**
 * The schema under `items` or `additionalProperties` has a decoder of its own, so the CRD's type says nothing of it.
 * That decoder refuses wrong types, and drops unknown fields.
 */
function decodes(node: Field): boolean {
  if (!node.isSet) return false;
  const crd = builtInKind("apiextensions.k8s.io/v1", "CustomResourceDefinition", node.validation.minor);
  const root = schemaAt(crd?.root, ["spec", "versions", 0, "schema", "openAPIV3Schema"]);
  if (!crd || !root) return false;
  if (!isMap(node.value)) {
    node.mustBe("a schema");
    return false;
  }
  const faults = validateObject(node.value, { ...crd, root }).filter(({ keyword }) => keyword !== "properties");
  for (const fault of faults) node.validation.findings.push({ ...fault, path: [...node.path, ...fault.path] });
  return faults.length === 0;
}

/** A default must itself be a valid value of its field, as it is written: defaults within it are not applied first. */
function checkDefault(node: Field): void {
  const written = node.at("default");
  if (written.value === undefined || !isMap(node.value)) return;
  const schema = structuralSchema({ type: "object", properties: { default: node.value } });
  for (const finding of validateSettings({ default: written.value }, schema)) {
    const message = say`This default does not fit its own schema. ${finding.message}`;
    node.validation.findings.push({ ...finding, message, path: [...node.path, ...finding.path] });
  }
}
