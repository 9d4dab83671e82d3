import { canonicalJson } from "../../model/json.ts";
import type { Field, GroupRules } from "./field.ts";
import { checkLabels, checkSelector } from "./labels.ts";
import { checkOverhead } from "./pod/resources.ts";
import { checkToleration } from "./pod/scheduling.ts";
import { checkIntOrPercent } from "./quantities.ts";
import { dnsLabel, pathSegment } from "./text-formats.ts";

function checkTolerations(tolerations: readonly Field[]): void {
  const seen = new Set<string>();
  for (const toleration of tolerations) {
    checkToleration(toleration);
    const parts = ["key", "operator", "value", "effect"].map((key) => toleration.at(key));
    if (parts.some(({ isUnknown }) => isUnknown)) continue;
    const identity = canonicalJson(parts.map(({ text = "" }) => text));
    if (seen.has(identity))
      toleration.report("duplicate-item", "An earlier toleration is the same as this one. Remove one of them.");
    seen.add(identity);
  }
}

export const NODE: GroupRules = {
  RuntimeClass: {
    takesAnyFinalizer: true,
    always(runtime) {
      runtime.at("handler").require().is(dnsLabel);
      checkOverhead(runtime.at("overhead").at("podFixed"));
      checkLabels(runtime.at("scheduling").at("nodeSelector"));
      checkTolerations(runtime.at("scheduling").at("tolerations").items());
    },
    update: (runtime) => runtime.at("handler").immutable(),
  },
};

const BOUNDS = ["minAvailable", "maxUnavailable"];

export const POLICY: GroupRules = {
  PodDisruptionBudget: {
    name: pathSegment,
    takesAnyFinalizer: true,
    always(budget) {
      const spec = budget.at("spec");
      const bound = spec.atMostOne(BOUNDS);
      if (bound) checkIntOrPercent(bound);
      checkSelector(spec.at("selector"));
      spec.at("unhealthyPodEvictionPolicy").notBlank().oneOf(["IfHealthyBudget", "AlwaysAllow"]);
    },
  },
};

/** The priority classes that the API server creates itself. */
export const SYSTEM_CLASSES = new Map([
  ["system-cluster-critical", 2_000_000_000],
  ["system-node-critical", 2_000_001_000],
]);

function checkPriority(priority: Field): void {
  const name = priority.at("metadata").at("name");
  const value = priority.at("value");
  const fixed = SYSTEM_CLASSES.get(name.text ?? "");
  priority.at("preemptionPolicy").notBlank().oneOf(["PreemptLowerPriority", "Never"]);
  if (fixed) {
    if (value.number !== undefined && value.number !== fixed) value.mustBe(`${fixed} in this built-in class`);
    priority.at("globalDefault").forbid("in a built-in class");
  } else if (name.text?.startsWith("system-")) name.mustBe('a name that does not start with "system-"');
  else if (!name.isUnknown && (value.number ?? 0) > 1_000_000_000) value.mustBe("at most 1000000000");
}

export const SCHEDULING: GroupRules = {
  PriorityClass: {
    always: checkPriority,
    update(priority) {
      for (const key of ["value", "preemptionPolicy"]) priority.at(key).immutable();
    },
  },
};

function checkLease(lease: Field): void {
  lease.at("spec").at("leaseDurationSeconds").inRange(1);
  lease.at("spec").at("leaseTransitions").inRange(0);
}

function checkApiServiceName(service: Field): void {
  const name = service.at("metadata").at("name");
  const group = service.at("spec").at("group");
  const version = service.at("spec").at("version");
  if (!version.require().text || group.isUnknown) return;
  const wanted = `${version.text}.${group.text ?? ""}`;
  name.is((text) => (text === wanted ? undefined : 'its "version", a dot and its "group"'));
}

const ACCESS_REVIEW = { isNeverStored: true };

/** Groups in which little or nothing but the metadata is checked. */
export const SMALL_GROUPS: Readonly<Record<string, GroupRules>> = {
  "apiregistration.k8s.io": { APIService: { name: pathSegment, takesAnyFinalizer: true, always: checkApiServiceName } },
  "authentication.k8s.io": { SelfSubjectReview: ACCESS_REVIEW, TokenReview: ACCESS_REVIEW },
  "authorization.k8s.io": {
    LocalSubjectAccessReview: ACCESS_REVIEW,
    SelfSubjectAccessReview: ACCESS_REVIEW,
    SelfSubjectRulesReview: ACCESS_REVIEW,
    SubjectAccessReview: ACCESS_REVIEW,
  },
  "certificates.k8s.io": { CertificateSigningRequest: { name: pathSegment } },
  "coordination.k8s.io": { Lease: { takesAnyFinalizer: true, always: checkLease } },
  "events.k8s.io": { Event: {} },
  "flowcontrol.apiserver.k8s.io": { FlowSchema: {}, PriorityLevelConfiguration: {} },
  "resource.k8s.io": { DeviceClass: {}, ResourceClaim: {}, ResourceClaimTemplate: {}, ResourceSlice: {} },
};
