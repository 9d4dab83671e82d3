import type { AnalysisContext } from "../../../deploy/context.ts";
import type { ServerVersion } from "../../../deploy/deployed-state.ts";
import { builtInPack } from "../../../kubernetes/schema/builtin.ts";
import { readCrd } from "../../../kubernetes/schema/crd.ts";
import { NEWEST_MINOR } from "../../../kubernetes/versions/supported.ts";
import { CRD, CRD_GROUP, groupOf } from "../../../model/identity.ts";
import { forEachObject } from "../../../model/lists.ts";
import type { ValueMap } from "../../../model/value.ts";
import { perObject } from "../../../runtime/memoize.ts";
import { parseGeneratedFile } from "../../../syntax/parse.ts";
import { editCode } from "../templates/actions.ts";
import type { ChartFile } from "../chart/chart.ts";
import { withoutSuffix } from "../chart/version-range.ts";
import type { ResolvedChart } from "../values/resolution.ts";

/** What is known of the `.Capabilities` that Helm would read from the cluster. */
export interface Capabilities {
  readonly minor: number | undefined;
  readonly version?: ServerVersion;
  /** Each `group/version` and `group/version/Kind` that is known to be served. */
  readonly apis: readonly string[];
  /** The cluster serves nothing but `apis`. */
  readonly isComplete: boolean;
}

const GIT_VERSION = /^v1\.\d+\.\d+(?:-[\dA-Za-z.-]+)?(?:\+[\dA-Za-z.-]+)?$/;

/** Undefined until the cluster has answered. It is asked for its APIs only if the chart `readsApis`. */
export function capabilitiesIn(
  { minor, state }: Pick<AnalysisContext, "minor" | "state">,
  readsApis: boolean,
): Capabilities | undefined {
  // Where the user names another version, only the cluster's custom APIs carry over to it.
  const isOwnVersion = minor === state?.minor;
  const served = isOwnVersion ? state?.server?.version : undefined;
  const version = served && GIT_VERSION.test(served.gitVersion) && /^\d+\+?$/.test(served.minor) ? served : undefined;
  const known = { minor, version, apis: [], isComplete: false };
  if (!readsApis || !state) return known;
  const listed = state.server?.apiVersions();
  if (state.server && !listed) return undefined;
  if (listed?.kind === "found") {
    const apis = isOwnVersion ? listed.found : listed.found.filter((api) => isServed(api, known) === undefined);
    return { ...known, apis, isComplete: isOwnVersion };
  }
  return state.stored ? { ...known, apis: [...state.objectsOf(CRD_GROUP, CRD)].flatMap(apisOf) } : known;
}

/** Argo CD gives `helm template` the server's version without the vendor's suffix. */
export function withoutVersionSuffix(capabilities: Capabilities): Capabilities {
  const { version } = capabilities;
  if (!version) return capabilities;
  const [gitVersion, minor] = [withoutSuffix(version.gitVersion), version.minor.replace("+", "")];
  return { ...capabilities, version: { gitVersion, minor } };
}

function apisOf(crd: ValueMap): string[] {
  const custom = readCrd(crd);
  if (!custom) return [];
  const served = [...custom.versions].flatMap(([name, version]) => (version.isServed ? `${custom.group}/${name}` : []));
  return served.flatMap((apiVersion) => [apiVersion, `${apiVersion}/${custom.kind}`]);
}

const apisDefinedIn = perObject((file: ChartFile) => {
  const apis: string[] = [];
  for (const { value } of parseGeneratedFile(file.name, file.text() ?? "").documents)
    forEachObject(value, (object) => object.kind === CRD && apis.push(...apisOf(object)));
  return apis;
});

/** The APIs of the `crds/` folders, which an install creates before it reads the cluster's capabilities. */
export function apisInstalledBy({ chart, subcharts }: ResolvedChart): string[] {
  return [...subcharts.flatMap(apisInstalledBy), ...chart.crds.flatMap(apisDefinedIn)];
}

/** Whether the cluster serves `group/version/Kind`. Undefined where that depends on what is installed in it. */
export function isServed(api: string, { minor = NEWEST_MINOR, apis, isComplete }: Capabilities): boolean | undefined {
  if (isComplete || apis.includes(api)) return apis.includes(api);
  const [, apiVersion = api, kind] = /^(.*)\/([A-Z]\w*)$/.exec(api) ?? [];
  const [pack, group] = [builtInPack(minor), groupOf(apiVersion)];
  // The group of a custom resource has a dot.
  if (group.includes(".") && !pack.hasGroup(group)) return undefined;
  const isKnown = pack.kindNames().some((each) => each.apiVersion === apiVersion && (kind ?? each.kind) === each.kind);
  // A cluster may or may not have switched a prerelease on.
  return isKnown && /alpha|beta/.test(apiVersion) ? undefined : isKnown;
}

/** The partial that holds the cluster's APIs. They are too many for a command line. */
export function apisPartial({ apis }: Capabilities): string {
  const set = JSON.stringify(
    Object.fromEntries(apis.filter((api) => /^[\w./-]+$/.test(api)).map((api) => [api, true])),
  );
  return `{{ define "driftlens.apis" }}${set}{{ end }}`;
}

const ALL_APIS = '(include "driftlens.apis" 0 | fromJson)';
/** The part of a chain before a field: `$`, `.context`, or nothing. */
const CHAIN = String.raw`(?<![\w.$)])(?:\$\w*)?(?:\.\w+)*?`;
const HAS_LITERAL = /(\.APIVersions\.Has\s+")([^"\n]+)"/g;
const API_USE = new RegExp(String.raw`${CHAIN}(?:\.Has\b(?!\.)|\.Capabilities\.APIVersions\b(?!\.|\s*\)\.Has))`, "g");
const COMMAND_START = /(?:\{\{-?|[(=]|\b(?:if|with))\s*$/;
const VERSION_USE = new RegExp(String.raw`${CHAIN}\.KubeVersion\.(Version|GitVersion|Minor)\b`, "g");

/** An expression with this value. It still evaluates the original, so that a wrong chain fails as it would. */
const inPlaceOf = (original: string, value: string) => `(ternary ${value} ${original} true)`;

/** Makes the list of APIs, and each call of its `Has` with anything but a literal, read the partial. */
function withExactApis(code: string): string {
  return code.replace(API_USE, (chain, offset: number) => {
    if (chain.includes(".Values.")) return chain;
    if (!chain.endsWith(".Has")) return inPlaceOf(chain, `(keys ${ALL_APIS} | sortAlpha)`);
    const [before, after] = [code.slice(Math.max(0, offset - 40), offset), code.slice(offset + chain.length)];
    // `editCode` ends a piece of code where a literal starts.
    if (chain.endsWith(".APIVersions.Has") && after.trim() === "") return chain;
    // Without an argument, `Has` is a key of some map.
    const isCall = /\|\s*$/.test(before) || (COMMAND_START.test(before) && /^\s+(?:$|[\w$.(])/.test(after));
    return isCall ? `hasKey ${inPlaceOf(chain.slice(0, -".Has".length) || ".", ALL_APIS)}` : chain;
  });
}

/**
 * Rewrites a template to see the cluster's capabilities. `helm template` claims every API that Kubernetes ever had, and
 * no flag removes one. Helm 3's flag for the version drops a suffix such as `-eks-2d5f260`. Line numbers do not change.
 */
export function withCapabilities(text: string, capabilities: Capabilities): string {
  const { version, isComplete } = capabilities;
  // Garbling the name of an API makes `Has` return false, and keeps the columns of errors.
  let edited = text.replace(HAS_LITERAL, (whole, call: string, api: string) =>
    isServed(api, capabilities) === false ? `${call}-${api.slice(1)}"` : whole,
  );
  if (isComplete && /\.APIVersions|\.Has\b/.test(text)) edited = editCode(edited, withExactApis);
  if (!version || !/[-+]/.test(version.gitVersion + version.minor) || !text.includes(".KubeVersion.")) return edited;
  return editCode(edited, (code) =>
    code.replace(VERSION_USE, (chain, field: string) =>
      chain.includes(".Values.")
        ? chain
        : inPlaceOf(chain, `"${field === "Minor" ? version.minor : version.gitVersion}"`),
    ),
  );
}
