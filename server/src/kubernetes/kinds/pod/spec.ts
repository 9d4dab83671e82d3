import { checkAddress, ipAddress } from "../addresses.ts";
import { type Field, noRepeats, uniqueBy } from "../field.ts";
import { dnsLabel, dnsSubdomain, qualifiedName, type TextFormat, textFormat } from "../text-formats.ts";
import { checkContainer, checkInitResizePolicies } from "./container.ts";
import { checkStrictEnvNames } from "./env.ts";
import { containersOf, Names } from "./names.ts";
import { checkOs } from "./os.ts";
import { checkHostPorts } from "./ports.ts";
import { checkPodResources } from "./resources.ts";
import { checkScheduling } from "./scheduling.ts";
import { checkPodSecurity } from "./security.ts";
import { checkVolumes } from "./volumes.ts";

const nameOfVolume = (item: Field) => (item.parent?.key === "volumes" ? item : item.at("metadata")).at("name");

/** `claimTemplates` are a StatefulSet's: each gives its pods a volume. */
export function checkPodSpec(spec: Field, claimTemplates?: Field): void {
  if (spec.at("containers").require().isEmpty) return;
  const volumes = spec.at("volumes");
  const claims = spec.at("resourceClaims");
  checkVolumes(volumes, claimTemplates && new Names("volume", [claimTemplates], nameOfVolume));
  if (claims.isSet) checkResourceClaims(claims.items());

  const containers = containersOf(spec);
  const podContext = {
    spec,
    volumes: new Names("volume", claimTemplates ? [volumes, claimTemplates] : [volumes], nameOfVolume),
    claims: new Names("resource claim", [claims]),
  };
  if (spec.validation.minor < 32) spec.unlessDeployedFails(checkStrictEnvNames);
  for (const container of containers) checkContainer(container, podContext);
  if (spec.validation.minor >= 36) spec.at("initContainers").unlessDeployedFails(checkInitResizePolicies);
  uniqueBy(containers, "name", "container name");

  checkHostPorts(spec, containers);
  checkPodResources(spec, containers);
  checkPodSecurity(spec);
  checkOs(spec, containers);
  checkScheduling(spec);
  checkDns(spec);
  checkHostnameOverride(spec);
  spec.at("restartPolicy").oneOf(["Always", "OnFailure", "Never"]);
  spec.at("activeDeadlineSeconds").inRange(1, 2 ** 31 - 1);
  const account = spec.at("serviceAccountName");
  const oldSpelling = spec.at("serviceAccount");
  if (account.text && dnsSubdomain(account.text)) (account.isWritten ? account : oldSpelling).is(dnsSubdomain);
  spec.at("runtimeClassName").notBlank().is(dnsSubdomain);
  for (const gate of spec.at("readinessGates").items()) gate.at("conditionType").require().is(qualifiedName);
  // A StatefulSet's controller overwrites the host name and the subdomain.
  if (!claimTemplates) for (const key of ["hostname", "subdomain"]) spec.at(key).is(dnsLabel);
}

function checkHostnameOverride(spec: Field): void {
  const name = spec.at("hostnameOverride");
  if (!name.isSet) return;
  name.notBlank().is((text) => (text.length > 64 ? "at most 64 characters long" : dnsSubdomain(text)));
  for (const key of ["hostNetwork", "setHostnameAsFQDN"]) {
    if (spec.at(key).value === true) name.forbid(`together with "${key}"`);
  }
}

function checkResourceClaims(claims: readonly Field[]): void {
  const names = claims.map((claim) => claim.at("name").require());
  for (const name of names) name.is(dnsLabel);
  noRepeats(names, "claim name");
  for (const claim of claims) {
    claim.exactlyOne(["resourceClaimName", "resourceClaimTemplateName"])?.notBlank().is(dnsSubdomain);
  }
}

const withUnderscores = textFormat(
  /^_?[a-z\d](?:[a-z\d_-]*[a-z\d])?(?:\._?[a-z\d](?:[a-z\d_-]*[a-z\d])?)*$/,
  253,
  'a domain of lower-case letters, digits, "-", "_" and "."',
);
const searchDomain: TextFormat = (text) => (text === "." ? undefined : withUnderscores(text.replace(/\.$/, "")));

function checkStrictSearches(searches: Field): void {
  for (const search of searches.items()) search.is((text) => dnsSubdomain(text.replace(/\.$/, "")));
}

function checkDns(spec: Field): void {
  const policy = spec.at("dnsPolicy");
  const config = spec.at("dnsConfig");
  policy.oneOf(["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
  if (policy.text === "None") (config.isSet ? config.at("nameservers") : config).require('with "dnsPolicy: None"');
  for (const alias of spec.at("hostAliases").items()) {
    checkAddress(alias.at("ip").require(), ipAddress);
    for (const name of alias.at("hostnames").items()) name.require().is(dnsSubdomain);
  }
  if (!config.isSet) return;

  for (const server of config.at("nameservers").atMostItems(3).items()) checkAddress(server.require(), ipAddress);
  for (const option of config.at("options").items()) option.at("name").require();
  const searches = config.at("searches").atMostItems(32);
  if (spec.validation.minor < 33) searches.unlessDeployedFails(checkStrictSearches);
  for (const search of searches.items()) search.require().is(searchDomain);
  const line = searches.items().map(({ text }) => text);
  if (line.join(" ").length > 2048) searches.mustBe("at most 2048 characters long in all");
}
