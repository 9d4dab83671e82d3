import { quote, say } from "../../../model/message.ts";
import { ipAddress } from "../addresses.ts";
import type { Field, KindRules } from "../field.ts";
import {
  controllerName,
  dnsLabel,
  dnsSubdomain,
  pathSegment,
  portName,
  serviceName,
  type TextFormat,
} from "../text-formats.ts";

const hostName: TextFormat = (text) => {
  const name = text.replace(/^\*\./, "x.");
  return name.includes("*")
    ? 'a host name whose only "*" is its first part, as in "*.example.com"'
    : dnsSubdomain(name);
};

const absolutePath: TextFormat = (text) => (text.startsWith("/") ? undefined : 'a path that starts with "/"');

const plainPath: TextFormat = (text) => {
  const [odd] = /\/\/|\/\.\.?(?:\/|$)|%2f/i.exec(text) ?? [];
  return absolutePath(text) ?? (odd && `a path without "${odd}"`);
};

function checkReference(reference: Field): void {
  if (!reference.isSet) return;
  reference.at("apiGroup").notBlank().is(dnsSubdomain);
  for (const key of ["kind", "name"]) reference.at(key).require().is(pathSegment);
}

function checkBackend(backend: Field): void {
  const target = backend.exactlyOne(["service", "resource"]);
  if (target?.key !== "service") return target && checkReference(target);
  const port = target.at("port");
  target
    .at("name")
    .require()
    .unlessDeployedFails((name) => name.is((text) => serviceName(text, name.validation.minor)));
  port.exactlyOne(["number", "name"]);
  port.at("number").inRange(1, 65_535);
  port.at("name").is((name) => (/^\d+$/.test(name) ? 'a port\'s name (a number goes in "number")' : portName(name)));
}

function checkPaths(http: Field): void {
  if (!http.isSet) return;
  for (const entry of http.at("paths").require().items()) {
    const type = entry.at("pathType");
    const path = entry.at("path");
    type.require().oneOf(["Exact", "Prefix", "ImplementationSpecific"]);
    if (type.text === "Exact" || type.text === "Prefix") path.require(`with ${type.text}`).is(plainPath);
    else path.is(absolutePath);
    checkBackend(entry.at("backend"));
  }
}

function checkIngress(ingress: Field): void {
  const spec = ingress.at("spec");
  if (spec.at("defaultBackend").isEmpty) spec.at("rules").require('without a "defaultBackend"');
  checkBackend(spec.at("defaultBackend"));
  spec.at("ingressClassName").notBlank().is(dnsSubdomain);
  const isWildcard = (rule: Field) => rule.at("host").text?.includes("*");
  for (const rule of spec.at("rules").items()) {
    rule.at("host").is((text) => (ipAddress(text) ? hostName(text) : "a host name, not an IP address"));
    if (!isWildcard(rule)) checkPaths(rule.at("http"));
  }
  // Old servers skipped these two checks, so a deployed Ingress may go on failing them.
  spec.at("rules").unlessDeployedFails((rules) => {
    for (const rule of rules.items().filter(isWildcard)) checkPaths(rule.at("http"));
  });
  spec.at("tls").unlessDeployedFails((list) => {
    for (const tls of list.items()) tls.at("secretName").is(dnsSubdomain);
  });
  for (const host of spec
    .at("tls")
    .items()
    .flatMap((tls) => tls.at("hosts").items()))
    host.require().is(hostName);
}

export const INGRESS: KindRules = {
  always: checkIngress,
  create(ingress) {
    const annotation = ingress.at("metadata").at("annotations").at("kubernetes.io/ingress.class");
    const name = ingress.at("spec").at("ingressClassName").text;
    if (!name || annotation.text === undefined || annotation.text === name) return;
    annotation.mustBe(say`the same as "ingressClassName" (${quote(name)})`, "Remove the annotation.");
  },
};

export const INGRESS_CLASS: KindRules = {
  always(ingressClass) {
    const parameters = ingressClass.at("spec").at("parameters");
    const scope = parameters.at("scope");
    const namespace = parameters.at("namespace");
    ingressClass.at("spec").at("controller").require().is(controllerName(250, "example.com/ingress"));
    checkReference(parameters);
    scope.notBlank().oneOf(["Cluster", "Namespace"]);
    if (scope.text === "Namespace") namespace.require('when "scope" is Namespace').is(dnsLabel);
    if (scope.text === "Cluster") namespace.notBlank().forbid('unless "scope" is Namespace');
  },
  update: (ingressClass) => ingressClass.at("spec").at("controller").immutable(),
};
