export const NOW = Date.parse("2026-03-04T12:00:00Z");

export const ago = (seconds, now = NOW) => new Date(now - seconds * 1000).toISOString().replace(/\.\d+Z/, "Z");

export const condition = (type, status, more = {}) => ({ type, status, ...more });

export function object(apiVersion, kind, spec, status, metadata = {}) {
  return { apiVersion, kind, metadata: { name: "web", namespace: "shop", uid: "1", ...metadata }, spec, status };
}

export const POD_SPEC = {
  selector: { matchLabels: { app: "web" } },
  template: { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "web", image: "web:1" }] } },
};

/** The status of a Deployment of two replicas, one of them updated. */
export function rolling(lastUpdateTime, reason = "ReplicaSetUpdated") {
  const conditions = [condition("Progressing", "True", { reason, lastUpdateTime })];
  return { observedGeneration: 1, replicas: 2, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2, conditions };
}

export const deployment = (status, spec = {}, metadata = {}) =>
  object("apps/v1", "Deployment", { replicas: 2, ...POD_SPEC, ...spec }, status, metadata);

export function starting(idleSeconds, template = {}, name = "web") {
  const conditions = [condition("DeploymentReady", "False", { lastTransitionTime: ago(idleSeconds) })];
  const status = { devworkspaceId: `id-${name}`, phase: "Starting", conditions };
  return object("workspace.devfile.io/v1alpha2", "DevWorkspace", { started: true, template }, status, { name });
}

export const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
