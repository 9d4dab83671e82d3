import { resolve } from "node:path";
import { CONFIG_FILE, type Environment } from "../../deploy/config.ts";
import type { Scope } from "../../deploy/scope.ts";
import { comparesWithGit, namesCluster } from "../../deploy/settings.ts";
import type { Target } from "../../deploy/target.ts";
import { displayPath, foldersAbove } from "../../model/file-paths.ts";
import { matchesGlob } from "../../model/glob.ts";
import { enumerate, showValue } from "../../model/wording.ts";
import { perObject } from "../../runtime/memoize.ts";
import { UserError } from "../../runtime/user-error.ts";
import { TOOLS } from "../../tools/all-tools.ts";
import { repositoryAt } from "../graph/repository.ts";
import { environmentInPath, environmentsInPaths } from "./guessed-environments.ts";

/** The paths that decide a target's environment, strongest first: its declaration, its values or folder, its files. */
function placesOf(target: Target, root: string): (readonly string[])[] {
  const declared = [resolve(root, target.name.split("#")[0] ?? ""), ...(target.start ? [target.start.file] : [])];
  const { folder = target.folder, valuesFiles = [] } = target.package?.() ?? {};
  return [
    declared,
    ...valuesFiles.map((file) => [file]).reverse(),
    folder ? [folder] : [],
    [...new Set(target.resources.flatMap(({ files = [] }) => files))],
  ];
}

/** Several environments may share a target, as they do a cluster's add-ons. */
export function environmentsOf(target: Target, scope: Scope): readonly Environment[] {
  const { root, config } = scope;
  const { environments } = config;
  if (environments.length === 0) return environments;
  const named = environments.filter(({ targets }) => targets.some((glob) => matchesGlob(glob, target.name)));
  if (named.length > 0) return named;
  for (const places of placesOf(target, root)) {
    const paths = places.flatMap((place) => [place, ...foldersAbove(place)]).map((path) => displayPath(root, path));
    const found = environments.filter((each) =>
      each.paths.some((glob) => paths.some((path) => matchesGlob(glob, path))),
    );
    if (found.length > 0) return found;
  }
  return target.holder ? environmentsOf(target.holder, scope) : [];
}

/** Where the config has no environments, what a target is made from says more than where it is declared. */
function guessedEnvironment(target: Target, root: string): string | undefined {
  const { folder = target.folder, valuesFiles = [] } = target.package?.() ?? {};
  const places = [...valuesFiles.toReversed(), folder, target.start?.file ?? resolve(root, target.name)];
  const [found] = places.flatMap((place) => (place && environmentInPath(root, place)) ?? []);
  return found ?? (target.holder && guessedEnvironment(target.holder, root));
}

/** What to call a target's environment. */
export function environmentNameOf(target: Target, scope: Scope): string | undefined {
  const names = environmentsOf(target, scope).map(({ name }) => name);
  if (names.length > 0) return names.join(", ");
  return (
    target.environment ?? (scope.config.environments.length > 0 ? undefined : guessedEnvironment(target, scope.root))
  );
}

/** What `--environment` may name: the environments that are defined, or else those that the paths suggest. */
export function knownEnvironments(scope: Scope): { names: readonly string[]; isOpen: boolean } {
  if (!goesByPaths(scope)) return definedEnvironments(scope);
  return { names: scope.files.ask(environmentsInPaths, scope.root), isOpen: false };
}

const goesByPaths = perObject((scope: Scope) => {
  const { names, isOpen } = definedEnvironments(scope);
  return names.length === 0 && !isOpen;
});

/** The config's environments, and those that the tools' own files define. */
function definedEnvironments({ config, files, root }: Scope): { names: string[]; isOpen: boolean } {
  const defined = TOOLS.flatMap((tool) => tool.environmentsIn?.(repositoryAt(files, root)) ?? []);
  const names = [...config.environments.map(({ name }) => name), ...defined.flatMap((each) => each.names)];
  return { names: [...new Set(names)], isOpen: defined.some(({ isOpen }) => isOpen) };
}

function isConfigured({ settings, config }: Scope): boolean {
  return config.environments.some(({ name }) => name === settings.environment);
}

export function requireKnownEnvironment(scope: Scope): void {
  const { environment } = scope.settings;
  if (environment === undefined || isConfigured(scope) || scope.config.problems.length > 0) return;
  const { names, isOpen } = knownEnvironments(scope);
  if (isOpen || names.includes(environment)) return;
  const known = names.length > 0 ? `The environments are ${enumerate(names, "and")}.` : "List it under environments.";
  throw new UserError(`${CONFIG_FILE} has no environment ${showValue(environment)}, nor has a helmfile. ${known}`);
}

/** Whether `--environment`, if it is given, leaves the target in the comparison. */
export function isChosen(target: Target, scope: Scope): boolean {
  const { environment } = scope.settings;
  if (environment === undefined) return true;
  if (!isConfigured(scope))
    return (goesByPaths(scope) ? guessedEnvironment(target, scope.root) : target.environment) === environment;
  return !target.isOtherEnvironment && environmentsOf(target, scope).some(({ name }) => name === environment);
}

export type StateChoice =
  /** The state or the cluster of the whole run. */
  | { readonly kind: "shared" }
  | { readonly kind: "own"; readonly environment: Environment }
  | { readonly kind: "none" }
  | { readonly kind: "elsewhere"; readonly reason: string };

/** What a target is compared with. `isStateNamed` says that the user named the state, and not the config. */
export function stateChoiceOf(target: Target, scope: Scope, isStateNamed: boolean): StateChoice {
  const { settings, config } = scope;
  if (settings.comparesNothing) return { kind: "none" };
  if (settings.environment !== undefined) return { kind: isChosen(target, scope) ? "shared" : "none" };
  if (target.isOtherEnvironment && !comparesWithGit(settings)) return { kind: "none" };
  const own = environmentsOf(target, scope);
  const [first] = own;
  if (!first || isStateNamed) return { kind: "shared" };
  const reason = `It belongs to the environment ${first.name}. Choose that one to compare it.`;
  if (namesCluster(settings)) {
    const isThere = ({ context }: Environment) => context !== undefined && context === settings.context;
    const isAnothers = config.environments.some(isThere) && !own.some(isThere);
    return isAnothers ? { kind: "elsewhere", reason } : { kind: "shared" };
  }
  const environment = own.find(({ state }) => state.length > 0);
  if (environment) return { kind: "own", environment };
  // A revision holds every environment.
  const isShared = first.context === undefined || first.context === config.context || comparesWithGit(settings);
  return isShared ? { kind: "shared" } : { kind: "elsewhere", reason };
}
