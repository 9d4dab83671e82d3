import { identityOfRelease } from "../deploy/analysis.ts";
import type { TimeoutRule } from "../deploy/config.ts";
import type { DeployedState, ListQuery, Release } from "../deploy/deployed-state.ts";
import { rulesFor } from "../diff/ignore.ts";
import {
  failed,
  type Health,
  type HealthContext,
  healthy,
  progressing,
  type RelatedLookup,
  type RelatedObjects,
} from "../health/health.ts";
import { againstLimit, newestTimestamp, showTime, timeAt } from "../health/time.ts";
import type { SchemaSource } from "../kubernetes/schema/schema-set.ts";
import { stringAt, type ValueMap } from "../model/value.ts";
import { groupBy } from "../runtime/collections.ts";
import { perObject } from "../runtime/memoize.ts";

/** The clock, timeouts and related objects for judging health. Undefined where the deployed state has no status. */
export function healthContextOf(
  state: DeployedState | undefined,
  timeouts: readonly TimeoutRule[],
  now: Date | undefined,
  schemas?: SchemaSource,
): HealthContext | undefined {
  if (!state || state.git) return undefined;
  return {
    now: () => now?.getTime() ?? (state.cluster ? Date.now() : frozenTime(state)),
    related: relatedIn(state),
    limitOf: (identity) => rulesFor(timeouts, identity).at(-1),
    schemaOf(apiVersion, kind) {
      const answer = schemas?.find(apiVersion, kind);
      return answer?.kind === "found" ? answer.schema.root : undefined;
    },
  };
}

/** The clock for stored state. A plain file's mtime is reset by a checkout, so its newest timestamp is used. */
export const frozenTime = perObject(({ stored }: DeployedState): number => {
  if (stored?.savedAt) return stored.savedAt.getTime();
  let time = 0;
  for (const object of stored?.everything() ?? []) time = Math.max(time, newestTimestamp(object) ?? 0);
  return time;
});

/** A release's health is that of its newest revision, even where an older one still runs. */
export function releaseHealth(
  { name, namespace, revisions }: Release,
  healthContext: HealthContext,
): Health | undefined {
  const [revision] = revisions;
  if (!revision || revision.status === "uninstalled") return undefined;
  const { number, status } = revision;
  if (status === "deployed") return healthy(`Revision ${number} is deployed.`);
  // Helm's own description may quote a rejected Secret.
  if (status === "failed") return failed(`Revision ${number} failed; "helm history ${name} -n ${namespace}" says why.`);
  if (!status.startsWith("pending")) return progressing(`Revision ${number} is ${status}.`);

  const record = revision.read();
  const since = timeAt(record.kind === "found" ? record.found.deployedAt : undefined);
  const pending = `Revision ${number} is ${status}`;
  const advice = "Helm refuses another upgrade until that ends or is rolled back.";
  // The record does not keep the --timeout that Helm was run with.
  const limit = healthContext.limitOf(identityOfRelease(namespace, name));
  if (limit) return againstLimit(`${pending}. ${advice}`, since, limit, () => healthContext.now());
  return progressing(`${pending}${since === undefined ? "" : ` since ${showTime(since)}`}. ${advice}`);
}

type KeyOf = (object: ValueMap) => string | undefined;

/** Finds the pods, events and owners that health looks at. Each list is grouped once for a report. */
function relatedIn(state: DeployedState): RelatedObjects {
  const known = new Map<string, Map<string | undefined, ValueMap[]>>();
  const among = (query: ListQuery, by: string, keyOf: KeyOf, key: string): RelatedLookup<readonly ValueMap[]> => {
    const cacheKey = JSON.stringify([query, by]);
    let groups = known.get(cacheKey);
    if (!groups) {
      const list = state.list(query);
      if (list.kind === "unavailable") return { unavailable: list.reason };
      known.set(cacheKey, (groups = groupBy(list.kind === "found" ? list.found : [], keyOf)));
    }
    return { found: groups.get(key) ?? [] };
  };

  return {
    get(identity) {
      const lookup = state.lookup(identity);
      if (lookup.kind === "unavailable") return { unavailable: lookup.reason };
      return { found: lookup.kind === "found" ? lookup.found : undefined };
    },
    named: (group, kind, name) => among({ group, kind }, "name", (each) => stringAt(each, "metadata", "name"), name),
    podsLabelled(namespace, label, value) {
      // A cluster filters by label itself, and its snapshot holds only those lists. A file is listed once, whole.
      const query = { group: "", kind: "Pod", namespace, labels: state.isComplete ? { [label]: value } : undefined };
      return among(query, label, (pod) => stringAt(pod, "metadata", "labels", label), value);
    },
    eventsOfPod(namespace, name) {
      const core = among({ group: "", kind: "Event", namespace }, "pod", podOf, name);
      // A cluster serves the same events in both groups; a file holds whichever was asked for.
      if (state.isComplete || "unavailable" in core || core.found.length > 0) return core;
      const newer = among({ group: "events.k8s.io", kind: "Event", namespace }, "pod", podOf, name);
      return "found" in newer ? newer : core;
    },
  };
}

const podOf: KeyOf = (event) => {
  const subject = event.involvedObject ?? event.regarding;
  return stringAt(subject, "kind") === "Pod" ? stringAt(subject, "name") : undefined;
};
