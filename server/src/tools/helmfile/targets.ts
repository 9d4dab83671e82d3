import type { Scope } from "../../deploy/scope.ts";
import { comparesWithGit } from "../../deploy/settings.ts";
import type { Target } from "../../deploy/target.ts";
import { fileOf, type Repository, type Tool } from "../../deploy/tool.ts";
import { displayPath } from "../../model/file-paths.ts";
import { findingAt } from "../../model/finding.ts";
import { toJson } from "../../model/json.ts";
import { startOf } from "../../model/location.ts";
import { stringAt, Unknown, type Value, valueAt } from "../../model/value.ts";
import { enumerate } from "../../model/wording.ts";
import { groupBy } from "../../runtime/collections.ts";
import { sourceOf } from "../../syntax/unknowns.ts";
import { builtDeployment } from "./built.ts";
import { chartOf } from "./chart.ts";
import { type Deployment, readDeployment } from "./deployment.ts";
import { allEnvironments, environmentsOf, isIncluded } from "./discovery.ts";
import { ENVIRONMENT, HELMFILE, RELEASE } from "./fields.ts";
import { withFields } from "./node.ts";
import { isHelmfile } from "./parse.ts";
import { patchFilesOf } from "./patches.ts";
import { targetsOfRelease } from "./release-target.ts";
import { isInstalled, kubeContextOf, type Release } from "./releases.ts";
import { TEMPLATED } from "./template.ts";
import { filesOfRelease } from "./values.ts";

/** A whole helmfile is one declaration: its releases may come from its bases and sub-helmfiles. */
export const helmfile: Tool = {
  apis: [HELMFILE, ENVIRONMENT, RELEASE],
  marks: ["releases:", "helmfiles:", "bases:"],
  mayDeclare: isHelmfile,
  declaredIn: ({ file }) => [{ object: {}, origin: () => startOf(file), start: () => startOf(file) }],
  environmentsIn: allEnvironments,

  inputsOf({ resource }, repository) {
    const file = fileOf(resource);
    const deployments = environmentsOf(repository, file).names.map((name) => readDeployment(repository, file, name));
    const releases = deployments.flatMap(({ listed }) => listed);
    const files = [
      ...deployments.flatMap((each) => [...each.files]),
      ...releases.flatMap((each) => filesOfRelease(each, repository)),
    ];
    const charts = deployments.flatMap((each) => each.releases).flatMap((each) => localChartOf(each, repository));
    return { files: new Set(files.filter((each) => each !== file)), charts: new Set(charts) };
  },

  targetsOf({ resource }, repository, scope) {
    const file = fileOf(resource);
    const { names, isOpen } = environmentsOf(repository, file);
    const asked = scope.settings.environment;
    const chosen = asked !== undefined && (isOpen || names.includes(asked)) ? asked : undefined;
    if (isIncluded(repository, file, isOpen ? undefined : chosen)) return [];
    const main = chosen ?? names.find((name) => name === "default");
    const others = chosen === undefined ? names.filter((name) => name !== main) : [];
    const written = [main ?? [], others].flat().map((name) => readDeployment(repository, file, name));
    const deployments = written.map((each) => {
      const needsHelmfile = each.environment === main && each.templates.length > 0;
      return (needsHelmfile && builtDeployment(file, each, repository, scope)) || each;
    });
    const patchFiles = new Set(
      written.flatMap(({ listed }) => listed).flatMap((each) => patchFilesOf(each, repository)),
    );
    // What helmfile gives may have been decrypted, so nothing that is rendered from it is kept.
    const isBuilt = deployments.some((each, i) => each !== written[i]);
    const inScope = isBuilt ? { ...scope, settings: { ...scope.settings, cache: false } } : scope;
    const targets = releaseTargets(deployments, main, repository, inScope);
    return [...targets, { ...fileTarget(file, deployments, main, scope), patchFiles }].map((target) => ({
      ...target,
      environment: chosen,
    }));
  },
};

function localChartOf(release: Release, repository: Repository): string[] {
  const source = isInstalled(release) ? chartOf(release, repository) : undefined;
  return source?.kind === "local" ? [source.path] : [];
}

/** `main` is the environment that helmfile would deploy. It is undefined where the user has yet to choose one. */
function releaseTargets(
  deployments: readonly Deployment[],
  main: string | undefined,
  repository: Repository,
  scope: Scope,
): Target[] {
  const releases = deployments.flatMap((deployment) => deployment.releases);
  const isGit = comparesWithGit(scope.settings);
  // Against git, a target must keep its name even if its release starts to differ between the environments.
  const contentOf = (release: Release) =>
    isGit || deployments.length === 1
      ? release
      : sourceOf([release.state.file, withFields(release.node, { kubeContext: undefined }).value, release.doubt ?? ""]);
  const names = new Set<string>();
  return [...groupBy(releases, contentOf).values()].flatMap((alike) => {
    const environments = new Set(alike.map(({ state }) => state.environment));
    const isEverywhere = environments.size === deployments.length;
    return alike
      .filter(({ state }) => state.environment === alike[0]?.state.environment)
      .flatMap((release) => {
        const { environment } = release.state;
        const isMain = environment === main || (main === undefined && isEverywhere);
        const name = uniqueName(release, isMain ? "" : ` (${environment})`, names, scope);
        const isUndecided = main === undefined && !isEverywhere && !isGit;
        const doubt =
          release.doubt ?? (isUndecided ? "it depends on the environment. Choose one with --environment" : undefined);
        const make = () => targetsOfRelease({ ...release, doubt }, name, repository, scope);
        const madeFrom = new Set([
          ...alike.flatMap(({ state }) => [...state.files]),
          ...filesOfRelease(release, repository),
          ...localChartOf(release, repository),
        ]);
        return scope.files.making(make).map((target) => ({
          ...target,
          createdNamespace: namespaceCreatedBy(release, scope),
          madeFrom,
          isOtherEnvironment: !isMain && main !== undefined,
          // A release that several environments have is in each of their clusters.
          ...(main === undefined && environments.size > 1 && { destinations: contextsOf(alike) }),
          // A template can read any file, so it counts as changed.
          ...(release.rendered && { changesRead: new Set([release.state.file]) }),
        }));
      });
  });
}

/** helmfile passes `--create-namespace` unless it is told not to. */
function namespaceCreatedBy(release: Release, { settings }: Scope): Value | undefined {
  const { node, state } = release;
  const creates =
    valueAt(node.value, ["createNamespace"]) ?? valueAt(state.spec.value, ["helmDefaults", "createNamespace"]);
  if (creates === false || !isInstalled(release)) return undefined;
  return valueAt(node.value, ["namespace"]) || (settings.namespace ?? "");
}

/** Undefined if one of the releases goes to the current context. */
function contextsOf(releases: readonly Release[]): string[] | undefined {
  const contexts = releases.map(kubeContextOf);
  return contexts.includes(undefined) ? undefined : [...new Set(contexts.flatMap((each) => stringAt(each) ?? []))];
}

function uniqueName(release: Release, suffix: string, taken: Set<string>, { root }: Scope): string {
  const { node, state, start } = release;
  const [own = start.range.start.line + 1, namespace] = ["name", "namespace"].map((key) => stringAt(node.value, key));
  const plain = `${displayPath(root, state.file)}#${namespace ? `${namespace}/` : ""}${own}${suffix}`;
  let name = taken.has(plain) ? `${plain} (${stringAt(kubeContextOf(release)) ?? 2})` : plain;
  for (let i = 3; taken.has(name); i++) name = `${plain} (${i})`;
  taken.add(name);
  return name;
}

/** The target that holds the findings about the helmfile itself, each once. */
function fileTarget(file: string, deployments: readonly Deployment[], main: string | undefined, scope: Scope): Target {
  const templated = deployments.filter(({ templates }) => templates.length > 0);
  const others = templated.map(({ environment }) => environment).filter((name) => name !== main);
  const isRun = !templated.some(({ environment }) => environment === main);
  const choice = `choose ${enumerate(others, "or")} with --environment`;
  const { runHelmfile } = scope.settings;
  let advice = `pass --run-helmfile or set driftlens.runHelmfile${main === undefined ? `, and ${choice}` : ""}`;
  if (runHelmfile)
    advice = isRun
      ? choice
      : scope.isTrusted
        ? 'save the file, or use the command "Run helmfile"'
        : "trust this workspace";
  const message = `What is templated here went unchecked. To have helmfile render it, ${advice}.`;
  const places = new Map(templated.flatMap(({ templates }) => templates).map((place) => [place.file, place]));
  const failure = deployments.find((each) => each.failure)?.failure;
  const notices = failure ? [] : Array.from(places.values(), (place) => findingAt(place, "unchecked-source", message));
  const problems = deployments.flatMap((each) => each.problems);
  const distinct = new Map(problems.map((problem) => [toJson([problem.location, String(problem.message)]), problem]));
  // Against git, a revision's failure is reported only for a target that the files no longer have.
  const name = displayPath(scope.root, file) + (failure ? " (not rendered)" : "");
  const createdNamespace = templated.length > 0 ? new Unknown(TEMPLATED) : undefined;
  return { name, resources: [], problems: [...distinct.values(), ...notices], failure, createdNamespace };
}
