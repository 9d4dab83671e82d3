import { isMap, listAt, valueAt } from "../../../model/value.ts";
import { showValue } from "../../../model/wording.ts";
import { structuralSchema } from "../../schema/openapi.ts";
import { schemaAt } from "../../schema/schema.ts";
import { checkClient } from "../admissionregistration.ts";
import { type Field, type GroupRules, noRepeats, uniqueBy } from "../field.ts";
import { dns1035Label, dnsSubdomain, type TextFormat } from "../text-formats.ts";
import { checkRootSchema } from "./structure.ts";

function pathUnder(...prefixes: string[]): TextFormat {
  const wanted = `a path that starts with ${prefixes.map((prefix) => `"${prefix}"`).join(" or ")}`;
  return (text) => (prefixes.some((prefix) => text.startsWith(prefix)) ? undefined : wanted);
}

const COLUMN_TYPES = ["integer", "number", "string", "boolean", "date"];
const COLUMN_FORMATS = ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

/** One item of a CRD's `versions`. */
function checkVersion(version: Field): void {
  version.at("name").require().is(dns1035Label);
  const root = version.at("schema").at("openAPIV3Schema");
  const keepsAll = version.parent?.parent?.at("preserveUnknownFields").value;
  // A deployed CRD of the time before schemas were required may stay as it is.
  if (!keepsAll) checkRootSchema(root.require(), version.at("subresources").at("status").isSet);

  const warning = version.at("deprecationWarning");
  if (!version.at("deprecated").value) warning.forbid('unless "deprecated" is true');
  else if (warning.value === "") warning.require();
  else
    warning.is((text) =>
      /^(?:[^\p{C}\p{Z}]| ){0,256}$/u.test(text) ? undefined : "one line of at most 256 characters",
    );

  const scale = version.at("subresources").at("scale");
  if (scale.isSet) {
    scale.at("specReplicasPath").require().is(pathUnder(".spec."));
    scale.at("statusReplicasPath").require().is(pathUnder(".status."));
    scale.at("labelSelectorPath").is(pathUnder(".spec.", ".status."));
  }
  for (const column of version.at("additionalPrinterColumns").items()) {
    column.at("name").require();
    column.at("type").require().oneOf(COLUMN_TYPES);
    column.at("format").oneOf(COLUMN_FORMATS);
    column.at("jsonPath").require().is(pathUnder("."));
  }
  checkSelectableFields(version.at("selectableFields"), root);
}

const MOST_SELECTABLE = 8;

function checkSelectableFields(list: Field, root: Field): void {
  const paths = list.items().map((item) => item.at("jsonPath"));
  if (paths.length === 0 || !isMap(root.value)) return;
  const schema = structuralSchema(root.value);
  noRepeats(paths, "field");
  if (paths.length > MOST_SELECTABLE && list.isChanged) list.mustBe(`a list of at most ${MOST_SELECTABLE} fields`);
  for (const path of paths) {
    path.require().is((text) => {
      const [before, ...steps] = text.split(".");
      const type = before === "" && steps[0] !== "metadata" ? schemaAt(schema, steps)?.type : undefined;
      const isSelectable = type === "string" || type === "boolean" || type === "integer";
      return isSelectable
        ? undefined
        : 'the path of a string, boolean or integer field outside "metadata", such as ".spec.size"';
    });
  }
}

const anyCaseLabel: TextFormat = (text) =>
  dns1035Label(text.toLowerCase()) && 'at most 63 letters, digits and "-", starting with a letter';

function checkNames(crd: Field): void {
  const group = crd.at("spec").at("group");
  const names = crd.at("spec").at("names");
  const name = crd.at("metadata").at("name");
  const plural = names.at("plural");
  const kind = names.at("kind");
  const listKind = names.at("listKind");
  const before = crd.validation.findings.length;
  group.require().is((text) => dnsSubdomain(text) ?? (text.includes(".") ? undefined : "a domain with a dot"));
  plural.require().is(dns1035Label);
  const wanted = plural.text && group.text && `${plural.text}.${group.text}`;
  if (crd.validation.findings.length === before && wanted && name.text && name.text !== wanted) {
    name.mustBe(`${showValue(wanted)}, the plural and the group`, undefined, { kind: "replace", with: wanted });
  }
  crd.at("metadata").at("generateName").forbid("in a CRD, whose name is fixed");
  kind.require().is(anyCaseLabel);
  // The other two names default to forms of the kind.
  if (kind.text === undefined || !anyCaseLabel(kind.text)) {
    names.at("singular").is(dns1035Label);
    listKind.is((text) => (text === kind.text ? 'different from "kind"' : anyCaseLabel(text)));
  }
  for (const list of ["shortNames", "categories"]) {
    for (const item of names.at(list).items()) item.require().is(dns1035Label);
  }
}

function checkVersions(list: Field): void {
  const versions = list.require().items();
  versions.forEach(checkVersion);
  uniqueBy(versions, "name", "version");
  const flags = versions.map((version) => version.at("storage"));
  const [first, second] = flags.filter(({ value }) => value === true);
  second?.mustBe("true for one version only");
  if (!first && flags.every(({ value }) => !value)) flags[0]?.mustBe("true for one of the versions");
}

function checkConversion(conversion: Field): void {
  const strategy = conversion.at("strategy");
  const webhook = conversion.at("webhook");
  if (conversion.isSet) strategy.require().oneOf(["None", "Webhook"]);
  const client = webhook.at("clientConfig");
  const versions = webhook.at("conversionReviewVersions");
  if (strategy.text === "None" && (client.isSet || versions.isSet)) webhook.forbid('unless "strategy" is Webhook');
  if (strategy.text !== "Webhook" || !webhook.require("with the strategy Webhook").isSet) return;
  checkClient(client.require());
  const names = versions.require().items();
  noRepeats(names, "version");
  for (const name of names) name.is(dns1035Label);
  if (names.length > 0 && !names.some(({ text }) => text === undefined || text === "v1" || text === "v1beta1")) {
    versions.mustBe('a list that holds "v1" or "v1beta1"');
  }
}

/** Groups of the Kubernetes project are protected. A deployed CRD may keep the annotation that it has. */
function checkApproval(crd: Field): void {
  if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(crd.at("spec").at("group").text ?? "")) return;
  const approval = crd.at("metadata").at("annotations").at("api-approved.kubernetes.io");
  if (crd.old !== undefined && !approval.isChanged) return;
  approval
    .require("in a group under k8s.io or kubernetes.io")
    .is((text) =>
      /^unapproved|^[a-z][a-z\d+.-]*:\/\/[^/\s]/i.test(text) ? undefined : 'a URL, or start with "unapproved"',
    );
}

function checkUpdate(crd: Field): void {
  const spec = crd.at("spec");
  const isEstablished = listAt(crd.old, "status", "conditions").some(
    (condition) => valueAt(condition, ["type"]) === "Established" && valueAt(condition, ["status"]) === "True",
  );
  const advice = "This needs a delete and a re-create, which deletes every resource of the kind.";
  if (isEstablished) for (const field of [spec.at("scope"), spec.at("names").at("kind")]) field.immutable(advice);
  const versions = spec.at("versions");
  const names = new Set(versions.items().map((version) => version.at("name").text));
  if (names.size === 0 || names.has(undefined)) return;
  for (const stored of listAt(crd.old, "status", "storedVersions")) {
    if (typeof stored !== "string" || names.has(stored)) continue;
    versions.mustBe(
      `a list that still holds ${showValue(stored)}, since objects may be stored in that version`,
      'Migrate them, and take it out of "status.storedVersions" first.',
    );
  }
}

export const APIEXTENSIONS: GroupRules = {
  CustomResourceDefinition: {
    takesAnyFinalizer: true,
    always(crd) {
      const spec = crd.at("spec");
      checkNames(crd);
      spec.at("scope").require().oneOf(["Namespaced", "Cluster"]);
      checkVersions(spec.at("versions"));
      checkConversion(spec.at("conversion"));
      checkApproval(crd);
      const keepsAll = spec.at("preserveUnknownFields");
      if (keepsAll.value === true && keepsAll.isChanged) {
        keepsAll.mustBe("false", 'Set "x-kubernetes-preserve-unknown-fields" in the schema instead.');
      }
    },
    update: checkUpdate,
  },
};
