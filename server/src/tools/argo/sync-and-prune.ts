import type { Handling, Tracking } from "../../deploy/target.ts";
import { annotationOf, fieldManagersOf, groupOf, identityOf, labelOf } from "../../model/identity.ts";
import { asString, isOpaque, listAt, stringAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";

/** How an Application syncs each object. An object's own options win over the Application's. */
export function syncHandling(
  application: ValueMap,
  apply: Handling["applyMode"] | undefined,
  isExcluded: (object: ValueMap) => boolean,
) {
  const shared = listAt(application, "spec", "syncPolicy", "syncOptions");
  return (object: ValueMap): Handling => {
    const own = syncOptionsOf(object);
    const isOn = (name: string) =>
      own.includes(`${name}=true`) || (shared.includes(`${name}=true`) && !own.includes(`${name}=false`));
    const helmHook = annotationOf(object, "helm.sh/hook");
    const isReplaced = isOn("Replace");
    return {
      applyMode: apply ?? (isOn("ServerSideApply") && !isReplaced ? "server" : "client"),
      isHook:
        annotationOf(object, "argocd.argoproj.io/hook") !== undefined || (!!helmHook && helmHook !== "crd-install"),
      isReplaced,
      isForced: isOn("Force"),
      ...(isExcluded(object) && { skipped: "argocd-cm excludes its kind, so Argo CD does not apply it." }),
    };
  };
}

/** The destination's namespace, if a sync may create it. */
export function namespaceCreatedBy(spec: Value | undefined): Value | undefined {
  const options = listAt(spec, "syncPolicy", "syncOptions");
  const creates = options.some((option) => option === "CreateNamespace=true" || isOpaque(option));
  return creates ? valueAt(spec, ["destination", "namespace"]) : undefined;
}

/** Whether no sync deletes an object that the Application has lost. */
export function isNeverPruned(application: ValueMap, object: ValueMap): boolean {
  const isPaused = valueAt(application, ["spec", "syncPolicy", "automated", "enabled"]) === false;
  return isPaused || isTurnedOff("Prune", application, object);
}

/** Whether a sync option is `false`. The object's own option wins over the Application's. */
export function isTurnedOff(name: string, application: ValueMap, object: ValueMap): boolean {
  const shared = listAt(application, "spec", "syncPolicy", "syncOptions").map((each) => asString(each)?.trim());
  return [...syncOptionsOf(object), ...shared].find((option) => option?.startsWith(`${name}=`)) === `${name}=false`;
}

function syncOptionsOf(object: ValueMap): string[] {
  return (annotationOf(object, "argocd.argoproj.io/sync-options") ?? "").split(",").map((option) => option.trim());
}

const TRACKING_ID = "argocd.argoproj.io/tracking-id";

/** How Argo CD knows what it applied, and so what it prunes. */
export const ARGO_TRACKING: Tracking = {
  group: "argoproj.io",
  kind: "Application",
  listedBy(application) {
    if (!valueAt(application, ["status", "resources"])) return undefined;
    return listAt(application, "status", "resources").map((entry) => {
      const field = (name: string) => stringAt(entry, name) ?? "";
      return { group: field("group"), kind: field("kind"), namespace: field("namespace"), name: field("name") };
    });
  },
  markOn: (object) =>
    annotationOf(object, TRACKING_ID)?.split(":")[0] ??
    labelOf(object, "argocd.argoproj.io/instance") ??
    labelOf(object, "app.kubernetes.io/instance"),
  // An Application outside Argo CD's own namespace is named with its own.
  marksOf: ({ name, namespace }) => [name, `${namespace}_${name}`],
  hasApplied(object) {
    const id = annotationOf(object, TRACKING_ID);
    // Helm charts set the label too, so alone it proves nothing.
    if (id === undefined) return fieldManagersOf(object).some((manager) => manager.startsWith("argocd-"));
    const { kind, name } = identityOf(object);
    return id.includes(`:${groupOf(stringAt(object, "apiVersion") ?? "")}/${kind}:`) && id.endsWith(`/${name}`);
  },
  spares: (object) =>
    ["argocd.argoproj.io/hook", "helm.sh/hook"].some((key) => annotationOf(object, key) !== undefined),
};
