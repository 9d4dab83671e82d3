// A webhook cannot be run offline. These plugins only say which ones the server would call.
import { listAt, mapAt, stringAt, valueAt } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { perObject, remember } from "../../runtime/memoize.ts";
import type { ClusterList, ClusterView, Refusal } from "../stage.ts";
import { type AdmissionRequest, NO_FINDINGS, type Plugin } from "./plugin.ts";
import { PolicyExpression } from "./policies/expression.ts";
import { conditionsHold } from "./policies/invocations.ts";
import { type Matcher, matcherFor, type Resource } from "./policies/matching.ts";
import { NEW_POD } from "./policies/policy.ts";
import { asReceived, type Phase } from "./policies/request-object.ts";
import { resourceOf, Review } from "./policies/review.ts";

const GROUP = "admissionregistration.k8s.io";
const KINDS = { mutating: "MutatingWebhookConfiguration", validating: "ValidatingWebhookConfiguration" };
const NO_VARIABLES = new Map<string, PolicyExpression>();

interface Webhook {
  readonly name: string;
  readonly configuration: string;
  readonly matches: Matcher;
  readonly conditions: readonly PolicyExpression[];
}

export const mutatingWebhooks: Plugin = {
  mayActOnPods: (_, cluster) => webhooksFor(NEW_POD, cluster, "mutating").length > 0,
  mutate(request, cluster) {
    const findings = notices(request, cluster, "mutating");
    return findings.length > 0 ? { object: request.object, findings } : undefined;
  },
};

export const validatingWebhooks: Plugin = {
  mayActOnPods: (_, cluster) => webhooksFor(NEW_POD, cluster, "validating").length > 0,
  validate: (request, cluster) => notices(request, cluster, "validating"),
};

function notices(request: AdmissionRequest, cluster: ClusterView, phase: Phase): readonly Refusal[] {
  if (cluster.list({ group: GROUP, kind: KINDS[phase] }).objects.length === 0) return NO_FINDINGS;
  const resource = resourceOf(request);
  const webhooks = webhooksFor(resource, cluster, phase);
  if (webhooks.length === 0) return NO_FINDINGS;
  const review = new Review(request, cluster, resource, asReceived(request.object, request, phase));
  const [isMutating, isOfPods] = [phase === "mutating", request.isFromTemplate];
  return webhooks.flatMap(({ name, configuration, matches, conditions }): Refusal[] => {
    const match = matches(review);
    const holds = match && conditionsHold({ conditions, variables: NO_VARIABLES }, review.inputs(null, match.version));
    if (!match || !holds) return [];
    const sees = `The ${phase} webhook ${showValue(name)} ${holds === true && !match.doubt ? "would" : "may"} see`;
    const acts = isMutating ? "change or refuse" : "refuse";
    const message = isOfPods
      ? `${sees} this workload's pods, and may ${acts} them. That cannot be checked before they are made.`
      : `${sees} this resource, and may ${acts} it. To ask the cluster, pass --server-dry-run or set driftlens.serverDryRun.`;
    const topic = `${phase} ${configuration} ${name}`;
    const webhook = { isMutating, isOfPods };
    return [{ code: "unchecked-webhook", severity: "info", path: ["kind"], side: "key", message, topic, webhook }];
  });
}

const byResource = perObject<ClusterList, Map<string, readonly Webhook[]>>(() => new Map());

/** The deployed webhooks whose rules name the resource. One that only the repository has is not running yet. */
function webhooksFor(resource: Resource, cluster: ClusterView, phase: Phase): readonly Webhook[] {
  const { group, version, plural, isNamespaced, operation } = resource;
  // The server calls no webhook for this group, so that a bad webhook can always be mended.
  if (group === GROUP) return [];
  const list = cluster.list({ group: GROUP, kind: KINDS[phase] });
  return remember(byResource(list), `${phase} ${group}/${version}/${plural} ${isNamespaced} ${operation}`, () =>
    list.objects
      .filter((object) => !cluster.isDeclared(object) || stringAt(object, "metadata", "uid"))
      .flatMap((object) =>
        listAt(object, "webhooks").flatMap((webhook, i) => {
          const resourceRules = [...listAt(webhook, "rules")];
          const matches = resourceRules.length > 0 && matcherFor({ ...mapAt(webhook), resourceRules }, resource);
          if (!matches) return [];
          const conditions = listAt(webhook, "matchConditions").map((_, j) => {
            const path = ["webhooks", i, "matchConditions", j, "expression"];
            return new PolicyExpression(valueAt(object, path), path);
          });
          const configuration = stringAt(object, "metadata", "name") ?? "";
          return [{ name: stringAt(webhook, "name") ?? "", configuration, matches, conditions }];
        }),
      ),
  );
}
