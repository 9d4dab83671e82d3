import type { Finding } from "../model/finding.ts";
import { groupOf, versionOf } from "../model/identity.ts";
import { nearestName } from "../model/suggest.ts";
import { enumerate, showValue } from "../model/wording.ts";
import type { CustomKind } from "./crd.ts";
import type { Pack } from "./pack.ts";

const VERSION = /^v(\d+)(?:(alpha|beta)(\d+))?$/;

/** Kubernetes' order of preference: stable, then beta, then alpha, and the newer within each. */
function rank(apiVersion: string): number {
  const [, major, stage, minor = 0] = VERSION.exec(versionOf(apiVersion)) ?? [];
  if (!major) return 0;
  return (stage === "alpha" ? 1 : stage === "beta" ? 2 : 3) * 1e6 + Number(major) * 1e3 + Number(minor);
}

function byPreference(apiVersions: readonly string[]): string[] {
  return apiVersions.toSorted((a, b) => rank(b) - rank(a));
}

function refusal(field: "apiVersion" | "kind", message: string, replacement: string | undefined): Finding {
  const finding: Finding = { code: "unknown-kind", message, path: [field], side: "value" };
  return replacement === undefined ? finding : { ...finding, fix: { kind: "replace", with: replacement } };
}

export function unservedVersion(custom: CustomKind, version: string): Finding | undefined {
  const declared = custom.versions.get(version);
  if (declared ? declared.isServed : !custom.isComplete) return undefined;
  const served = [...custom.versions].filter(([, each]) => each.isServed).map(([name]) => `${custom.group}/${name}`);
  const choices = byPreference(served);
  const fault = `The CRD of ${custom.kind} ${declared ? "does not serve" : "has no"} version ${showValue(version)}.`;
  const advice = choices.length > 0 ? `Use ${enumerate(choices, "or")}.` : "It serves no version at all.";
  return refusal("apiVersion", `${fault} ${advice}`, choices[0]);
}

/** A CRD's group needs a dot, but other tools' files have groups without one, such as `openslo`. */
function isSlipFor(group: string, builtIn: string): boolean {
  const [short = ""] = builtIn.split(".");
  if (group.includes(".")) return false;
  return ["extensions", "core", short].includes(group) || nearestName(group, [short]) !== undefined;
}

/** Only where the manifest plainly means a built-in kind. Any other name may be a CRD's, or another tool's. */
export function unknownBuiltIn(pack: Pack, apiVersion: string, kind: string): Finding | undefined {
  const all = pack.kindNames();
  const group = groupOf(apiVersion);
  const inGroup = all.filter((each) => groupOf(each.apiVersion) === group);
  const versionsIn = (kinds: typeof all) => kinds.filter((each) => each.kind === kind).map((each) => each.apiVersion);

  const [inOwnGroup] = byPreference(versionsIn(inGroup));
  // A kind that is still in alpha or beta gains versions with each release.
  if (inOwnGroup && /alpha|beta/.test(inOwnGroup) && rank(apiVersion) > rank(inOwnGroup)) return undefined;
  const [elsewhere] = byPreference(versionsIn(all));
  const isMisfiled = elsewhere !== undefined && (inGroup.length > 0 || isSlipFor(group, groupOf(elsewhere)));
  const served = inOwnGroup ?? (isMisfiled ? elsewhere : undefined);
  if (served) {
    const message = `Kubernetes ${pack.version} has no ${kind} in ${showValue(apiVersion)}. Use "${served}".`;
    return refusal("apiVersion", message, served);
  }

  // `PodList` and `List` are read by kubectl, though the server has no such resource.
  if (kind.endsWith("List")) return undefined;
  const meant = nearestName(kind, new Set(inGroup.map((each) => each.kind)));
  if (!meant) return undefined;
  return refusal("kind", `Unknown kind ${showValue(kind)}. Did you mean "${meant}"?`, meant);
}
