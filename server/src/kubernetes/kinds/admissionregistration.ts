import { showValue } from "../../model/wording.ts";
import { checkExpression } from "./apiextensions/cel-rules.ts";
import { type Field, type GroupRules, type KindRules, noRepeats, uniqueBy } from "./field.ts";
import { checkSelector } from "./labels.ts";
import { dns1035Label, dnsSubdomain, qualifiedName, type TextFormat } from "./text-formats.ts";

const webhookName: TextFormat = (text) =>
  dnsSubdomain(text) ??
  (text.split(".").length < 3 ? 'a domain name of three parts or more, such as "check.example.com"' : undefined);

const webhookUrl: TextFormat = (text) =>
  /^https:\/\/[^/?#@ ]+(?:\/[^?#]*)?\??#?$/i.test(text)
    ? undefined
    : 'an "https://" URL without user, query or fragment';

const servicePath: TextFormat = (text) =>
  text === "/" || (text.startsWith("/") && !text.slice(1).replace(/\/$/, "").split("/").some(dnsSubdomain))
    ? undefined
    : 'a path that starts with "/", with parts of lower-case letters, digits, "-" and "."';

export function checkClient(client: Field): void {
  client.exactlyOne(["service", "url"]);
  // The URL may hold a password, so it is not quoted.
  const url = client.at("url").notBlank();
  const wanted = url.text && webhookUrl(url.text);
  if (wanted) url.report("invalid-value", `${url.label} must be ${wanted}.`);
  const service = client.at("service");
  if (!service.isSet) return;
  for (const key of ["name", "namespace"]) service.at(key).require();
  service.at("port").inRange(1, 65_535);
  service.at("path").is(servicePath);
}

/** Checks that a wildcard stands alone in its list, and returns the items. */
function checkWildcard(list: Field, wildcard = "*"): readonly Field[] {
  const items = list.require().items();
  if (items.length > 1 && items.some(({ text }) => text === wildcard))
    list.mustBe(`either "${wildcard}" alone or a list without it`);
  return items;
}

/** The server looks only for a wildcard that comes first, and for "*" only at the last plain resource. */
function checkResources(list: Field): void {
  const earlier = new Set<string>();
  let lastPlain: Field | undefined;
  for (const item of checkWildcard(list, "*/*")) {
    const { text = "" } = item.require();
    const slash = text.indexOf("/");
    const cover = [`${text.slice(0, slash)}/*`, `*${text.slice(slash)}`].find((wildcard) => earlier.has(wildcard));
    if (slash < 0) lastPlain = item;
    else if (cover && cover !== "*/*") item.forbid(`after ${showValue(cover)}, which covers it`);
    earlier.add(text);
  }
  if (earlier.has("*") && lastPlain?.text !== "*") lastPlain?.forbid('after "*", which covers it');
}

export function checkRule(rule: Field): void {
  const operations = ["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];
  for (const operation of checkWildcard(rule.at("operations"))) operation.require().oneOf(operations);
  checkWildcard(rule.at("apiGroups"));
  for (const version of checkWildcard(rule.at("apiVersions"))) version.require();
  checkResources(rule.at("resources"));
  rule.at("scope").notBlank().oneOf(["Cluster", "Namespaced", "*"]);
}

function checkReviewVersions(list: Field): void {
  const versions = list.require().items();
  noRepeats(versions, "version");
  for (const version of versions) version.require().is(dns1035Label);
  list.unlessDeployedFails((field) => {
    const isForeign = ({ text }: Field) => text && text !== "v1" && text !== "v1beta1" && !dns1035Label(text);
    if (field.items().length > 0 && field.items().every(isForeign)) field.mustBe('a list with "v1" or "v1beta1"');
  });
}

function checkWebhook(webhook: Field): void {
  webhook.at("name").require().is(webhookName);
  checkClient(webhook.at("clientConfig"));
  for (const rule of webhook.at("rules").items()) checkRule(rule);
  webhook.at("failurePolicy").notBlank().oneOf(["Fail", "Ignore"]);
  webhook.at("matchPolicy").notBlank().oneOf(["Exact", "Equivalent"]);
  webhook.at("reinvocationPolicy").notBlank().oneOf(["Never", "IfNeeded"]);
  webhook.at("timeoutSeconds").inRange(1, 30);
  for (const key of ["namespaceSelector", "objectSelector"]) checkSelector(webhook.at(key));
  checkReviewVersions(webhook.at("admissionReviewVersions"));
  checkMatchConditions(webhook.at("matchConditions"));
}

export function checkMatchConditions(list: Field): void {
  const conditions = list.atMostItems(64).items();
  for (const condition of conditions) {
    condition.at("name").require().is(qualifiedName);
    checkExpression(condition.at("expression").require());
  }
  uniqueBy(conditions, "name", "condition name");
}

const WEBHOOKS: KindRules = {
  takesAnyFinalizer: true,
  always(configuration) {
    const webhooks = configuration.at("webhooks");
    for (const webhook of webhooks.items()) checkWebhook(webhook);
    // v1beta1 allowed repeated names and other side effects, so a deployed configuration may keep them.
    webhooks.unlessDeployedFails((list) => uniqueBy(list.items(), "name", "webhook name"));
    webhooks.unlessDeployedFails((list) => {
      for (const webhook of list.items()) webhook.at("sideEffects").require().oneOf(["None", "NoneOnDryRun"]);
    });
  },
};

export const WEBHOOK_CONFIGURATIONS: GroupRules = {
  MutatingWebhookConfiguration: WEBHOOKS,
  ValidatingWebhookConfiguration: WEBHOOKS,
};
