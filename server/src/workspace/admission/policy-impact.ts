import type { Resource } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { displayPath } from "../../model/file-paths.ts";
import type { Diagnostic } from "../../model/finding.ts";
import { identityOf } from "../../model/identity.ts";
import { mapAt } from "../../model/value.ts";
import { objectsIn } from "../../tools/repository-files.ts";
import { declarationsIn } from "../graph/graph.ts";
import { targetsOf } from "../graph/targets.ts";
import { isSameCluster, placementOf } from "./clusters.ts";
import { filesMatching, foldersToSearch } from "./files-by-kind.ts";

/** An editor asks on each edit of the policy, so it looks at no more than this. */
const MOST_IN_EDITOR = { files: 300, releases: 20 };

/** What the policies in the checked files may refuse elsewhere in the repository. */
export interface PolicyReach {
  readonly files: readonly string[];
  readonly targets: readonly Target[];
  /** Says that the editor left some out. */
  readonly notices: readonly Diagnostic[];
}

/** The namespace that a policy governs, which is empty if it may be any. Undefined for what is no policy. */
function governedBy({ object }: Resource, target: Target): string | undefined {
  switch (object.kind) {
    case "ValidatingAdmissionPolicy":
    case "MutatingAdmissionPolicy":
      return "";
    case "LimitRange":
    case "ResourceQuota":
      return identityOf(object).namespace || (target.namespace ?? "");
    case "Namespace": {
      const labels = Object.keys(mapAt(object, "metadata", "labels") ?? {});
      const isGoverned = labels.some((key) => /^pod-security\.kubernetes\.io\/(?:enforce|warn)$/.test(key));
      return (isGoverned && identityOf(object).name) || undefined;
    }
    default:
      return undefined;
  }
}

export function reachOfPolicies(
  scope: Scope,
  checked: readonly Target[],
  isAsked: (file: string) => boolean,
  defaultNamespaces: ReadonlySet<string>,
): PolicyReach | undefined {
  const policies = checked.flatMap((target) =>
    target.resources
      .filter((each) => governedBy(each, target) !== undefined && isAsked(each.start().file))
      .map((resource) => ({ target, resource, namespace: governedBy(resource, target) ?? "" })),
  );
  const [first] = policies;
  if (!first) return undefined;
  const holders = [...new Set(policies.map(({ target }) => target))];
  const placements = holders.map((target) => placementOf(target, scope));
  const clusters = [...new Map(placements.map((each) => [JSON.stringify(each), each])).values()];
  const namespaces = new Set(policies.map(({ namespace }) => namespace));
  const names = [...namespaces].filter((name) => /^[a-z0-9-]+$/.test(name)).join("|");
  // A resource that names no namespace is in the default one, unless a build or a declaration names another.
  const isAny = ["", ...defaultNamespaces].some((name) => namespaces.has(name));
  const pattern = isAny ? '\\bkind"?:' : `[nN]amespace"?: *["']?(?:${names})(?![\\w-])`;

  const isGoverned = (namespace: string | undefined) => isAny || namespaces.has(namespace ?? "");
  const governedIn = ({ resources, namespace }: Target) =>
    resources.filter(({ object }) => isGoverned(identityOf(object).namespace || namespace));

  const limits = scope.isForEditor ? MOST_IN_EDITOR : undefined;
  const reach = (paths: readonly string[]) => {
    const all = [...new Set(paths)].filter((file) => !isAsked(file));
    const files = all.slice(0, limits?.files);
    const targets = (files.length > 0 ? targetsOf(scope, files) : []).filter((target) => {
      if (target.package ? !isGoverned(target.namespace) : governedIn(target).length === 0) return false;
      const placement = placementOf(target, scope);
      return clusters.some((cluster) => isSameCluster(cluster, placement));
    });
    return { files, targets, isCut: files.length < all.length };
  };
  const naming = foldersToSearch(clusters)
    .flatMap((folder) => filesMatching(scope, pattern, folder))
    .filter((file) => !isAsked(file) && (isAny || mayLeadToPods(scope, file, namespaces)));
  // The files that name a namespace lead to those that a build puts in it, such as a HelmRelease's.
  const built = [...holders, ...reach(naming).targets].flatMap(governedIn).flatMap(({ files = [] }) => files);
  const paths = [...naming, ...built.filter((file) => isAny || mayLeadToPods(scope, file, namespaces))];
  const { files, targets, isCut } = reach(paths);
  const left = new Set(targets.filter((target) => target.package).slice(limits?.releases ?? Infinity));
  const notice: Diagnostic = {
    code: "unchecked-policy",
    severity: "info",
    message: 'The editor tried this policy on a part of the repository. Run "driftlens check ." for all of it.',
    location: first.resource.start(),
    path: [],
    side: "key",
  };
  if (targets.length === 0 && !isCut) return undefined;
  return { files, targets: targets.filter((each) => !left.has(each)), notices: isCut || left.size > 0 ? [notice] : [] };
}

/**
 * A declaration that deploys to another namespace only lives in this one. Flux's own namespace has a policy and holds
 * them all, so following them would build the whole repository.
 */
function mayLeadToPods({ files }: Scope, file: string, namespaces: ReadonlySet<string>): boolean {
  const declarations = files.ask(declarationsIn, file);
  if (declarations.length === 0 || declarations.length < files.ask(objectsIn, file).length) return true;
  return declarations.some(({ tool, resource }) => {
    const named = tool.targetNamespaceOf?.(resource.object);
    return named === undefined ? !tool.onlyBuilds : namespaces.has(named);
  });
}

/** What the checked files' policies find in other files, each shown on its policy and linked to its own place. */
export function onTheirPolicies(
  found: readonly Diagnostic[],
  isAsked: (file: string) => boolean,
  root: string,
): Diagnostic[] {
  return found.flatMap(({ code, severity, message, location, related }): Diagnostic[] => {
    if (!related || severity === "info" || !isAsked(related.location.file) || isAsked(location.file)) return [];
    const file = displayPath(root, location.file);
    return [
      {
        code,
        // The policy itself is accepted.
        severity: "warning",
        message: `In ${file}: ${message}`,
        location: related.location,
        path: [],
        side: "value",
        related: { location, message: `What it finds in ${file}` },
      },
    ];
  });
}
