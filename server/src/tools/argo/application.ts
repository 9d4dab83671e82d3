import type { Resource } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import { type Target, withUncertainty } from "../../deploy/target.ts";
import { type Declaration, fileOf, type Inputs, type Repository, type Tool } from "../../deploy/tool.ts";
import { walkFolder } from "../../io/walk.ts";
import { displayPath } from "../../model/file-paths.ts";
import { findingAt } from "../../model/finding.ts";
import { asString, stringAt, type ValueMap } from "../../model/value.ts";
import { withUnfollowedFields } from "../api-fields.ts";
import { inputsOfBuild } from "../kustomize/build.ts";
import { argoSettingsOf, isExcluded, sharedIgnoreDifferences, trackingLabelOf } from "./argocd-cm.ts";
import { APPLICATION_FIELDS, SOURCE_FIELDS } from "./fields.ts";
import { ignoreDifferencesOf, ignoreSettings } from "./ignore-differences.ts";
import { editsOf } from "./kustomize-settings.ts";
import { withOverrides } from "./overrides.ts";
import { pruningOfApplication } from "./pruning.ts";
import { asOneSync } from "./several-sources.ts";
import { targetsOfSource } from "./source-targets.ts";
import { contentOf, filesOfDirectory, sourcesOf } from "./source.ts";
import { namespaceCreatedBy, syncHandling } from "./sync-and-prune.ts";
import { filesOfHelm } from "./value-files.ts";

export const GROUP = "argoproj.io/";

export function isArgo(object: ValueMap, kind: string): boolean {
  return object.kind === kind && stringAt(object, "apiVersion")?.startsWith(GROUP) === true;
}

export const argoApplication: Tool = {
  apis: [APPLICATION_FIELDS, SOURCE_FIELDS],
  marks: [GROUP],
  mayDeclare: (_file, text) => text.includes(GROUP) && text.includes("Application"),
  matches: (object) => isArgo(object, "Application"),
  pruningOf: pruningOfApplication,
  targetNamespaceOf: ({ spec }) => stringAt(spec, "destination", "namespace"),
  inputsOf: ({ resource }, repository) => inputsOfApplication(resource, repository),
  targetsOf: targetsOfApplication,
};

export function inputsOfApplication(
  application: Resource,
  repository: Repository,
): Required<Pick<Inputs, "files" | "charts">> {
  const charts: string[] = [];
  const { files } = repository;
  const filesOf = (source: Resource): readonly string[] => {
    const content = contentOf(source.object, repository);
    switch (content.kind) {
      case "helm":
        charts.push(content.folder);
        return filesOfHelm({ application, source, repository, folder: content.folder });
      case "kustomize":
        return [...inputsOfBuild(files, editsOf(application, source, content.folder, files).build)];
      case "directory":
        return filesOfDirectory(files, content.folder, source.object);
      case "plugin":
        return walkFolder(files, content.folder).files;
      default:
        return filesOfHelm({ application, source, repository, folder: undefined });
    }
  };
  const sources = sourcesOf(application).map((each) => withOverrides(each, application, repository));
  return { files: sources.flatMap(({ source, overrides }) => [...overrides, ...filesOf(source)]), charts };
}

/** `FILE#NAME` for what is written, and below the name of what made it for what a template made. */
export function titleOf({ resource, holder }: Declaration, root: string): string {
  const name = stringAt(resource.object, "metadata", "name") ?? asString(resource.object.kind) ?? "Application";
  if (resource.template === undefined || !holder) return `${displayPath(root, fileOf(resource))}#${name}`;
  return holder.name + (holder.name.includes("#") ? "/" : "#") + name;
}

/** One target for each source, and one for the notices about the Application itself. */
export function targetsOfApplication(declaration: Declaration, repository: Repository, scope: Scope): Target[] {
  const { resource: application, holder } = declaration;
  const { object } = application;
  const title = titleOf(declaration, scope.root);
  const settings = argoSettingsOf(repository);
  const ignored = ignoreDifferencesOf(application, sharedIgnoreDifferences(settings));
  const [name, server, namespace] = ["name", "server", "namespace"].map(
    (key) => stringAt(object, "spec", "destination", key) || undefined,
  );
  const excludes = (each: ValueMap) => isExcluded(settings, each, server);
  const shared = {
    namespace,
    destinations: [name, server].flatMap((each) => each ?? []),
    fieldManager: scope.settings.fieldManager ?? "argocd-controller",
    handlingOf: syncHandling(object, scope.settings.apply, excludes),
    ...ignoreSettings(object, ignored.rules, trackingLabelOf(settings)),
  };
  const problems = [...ignored.problems];
  if (name && server && !application.uncertainty) {
    const message = 'Argo CD refuses a destination that has both "name" and "server". Remove one.';
    problems.push(findingAt(application.origin(["spec", "destination", "name"], "key"), "build-failure", message));
  }
  const own = withUnfollowedFields(
    { name: `${title} (fields)`, resources: [], problems },
    APPLICATION_FIELDS,
    application,
  );
  const sources = sourcesOf(application)
    .map((written) => withOverrides(written, application, repository))
    .filter(({ source }) => contentOf(source.object, repository).kind !== "ref");
  const made = sources.map((source, i) =>
    targetsOfSource(
      { ...source, application, holder, repository },
      { ...shared, name: sources.length > 1 ? `${title}[${i}]` : title },
      scope,
    ),
  );
  const doubted = made.map(({ main }) =>
    own.uncertainty ? { ...withUncertainty(main, own.uncertainty), failure: main.failure } : main,
  );
  const createdNamespace = namespaceCreatedBy(object.spec);
  const synced = asOneSync(doubted, application, excludes, scope).map((each) => ({ ...each, createdNamespace }));
  return [...synced, ...made.flatMap(({ notices }) => notices), ...(own.problems.length > 0 ? [own] : [])];
}
