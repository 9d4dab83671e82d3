import { basename } from "node:path";
import { CONFIG_FILE, type ConfiguredRelease } from "../deploy/config.ts";
import type { Resource } from "../deploy/resource.ts";
import type { Repository, Tool } from "../deploy/tool.ts";
import { displayPath } from "../model/file-paths.ts";
import { listAt, numberAt } from "../model/value.ts";
import { releaseTarget } from "./helm/create-target.ts";
import { ReleaseValues } from "./helm/values/declared-values.ts";

/** Only the workspace's own config is used, and only while it is valid. */
function releaseOf(entry: Resource, repository: Repository): ConfiguredRelease | undefined {
  if (displayPath(repository.root, entry.files?.[0] ?? "") !== CONFIG_FILE) return undefined;
  return repository.config().releases[numberAt(entry.object, "index") ?? -1];
}

/** The `releases` of the config, for deploys that no file of the repository describes. */
export const configuredRelease: Tool = {
  mayDeclare: (file) => basename(file) === CONFIG_FILE,
  declaredIn: ({ documents }) =>
    documents.flatMap(({ value, locate }) =>
      listAt(value, "releases").map(
        (_, index): Resource => ({
          object: { index },
          origin: (path, side) => locate(["releases", index, ...path], side),
          start: () => locate(["releases", index, "name"], "key"),
        }),
      ),
    ),
  inputsOf({ resource }, repository) {
    const release = releaseOf(resource, repository);
    return { files: release?.values, charts: release?.source.kind === "local" ? [release.source.path] : [] };
  },
  targetsOf({ resource }, repository, scope) {
    const release = releaseOf(resource, repository);
    if (!release) return [];
    const values = new ReleaseValues(scope);
    for (const [i, file] of release.values.entries()) {
      if (scope.files.kindOf(file) === "file") values.addFile(file);
      else values.addMissingFile(displayPath(scope.root, file), resource.origin(["values", i], "value"), "remove it");
    }
    const { source, name, namespace = scope.settings.namespace } = release;
    const title = `${CONFIG_FILE}#${release.namespace ? `${release.namespace}/` : ""}${name}`;
    const start = resource.start();
    const target = releaseTarget(scope, { ...values.spec(), source, name: title, start, release: name, namespace });
    return [{ ...target, createdNamespace: namespace ?? "" }];
  },
};
