import { basename, resolve } from "node:path";
import { CONFIG_FILE } from "../../deploy/config.ts";
import type { Scope } from "../../deploy/scope.ts";
import type { Target } from "../../deploy/target.ts";
import { FileStore } from "../../engine/file-store.ts";
import { ReadLog } from "../../engine/read-log.ts";
import { perObject } from "../../runtime/memoize.ts";
import { inFull, withoutMassRendering } from "../../tools/helm/create-target.ts";
import { bearsOnAdmission } from "../admission/repository-policies.ts";
import { namesOf } from "../graph/graph.ts";
import { pathsOfTarget } from "../graph/targets.ts";
import { type ReportSubject, statePaths, subjectOfFiles } from "../reporting/request.ts";
import { checkOtherYaml, jsonSchemaOf } from "../schemas/modelines.ts";
import { ChangeSet } from "./change-set.ts";
import { changedNames, mentionsAny } from "./changed-names.ts";

/** Runs `work` again until the builds that it asks for have ended. */
type Settle = (work: () => readonly Target[]) => Promise<readonly Target[]>;

/** Makes the targets of a full run over `asked`, and keeps those that read something which changed since `ref`. */
export async function subjectOfChange(
  scope: Scope,
  store: FileStore,
  ref: string,
  asked: readonly string[],
  settle: Settle,
): Promise<ReportSubject> {
  const { files, root } = scope;
  const changes = new ChangeSet(scope, ref);
  if (changes.paths.size === 0) return { files: [], targetsIn: () => [], formerTargetsIn: () => [] };
  const full = subjectOfFiles(scope, asked);
  if (affectsAllTargets(scope, changes)) return full;

  const log = new ReadLog(changes.seenBy);
  const readsChange = (work: () => unknown) => log.apart(work)[1].size > 0;
  const { all, reading, otherYaml } = await store.logging(log, async () => {
    const targets = await settle(() => full.targetsIn(scope));
    const isRerendered = (target: Target | undefined): boolean =>
      !!target && (!!target.package?.().isChanged(files, changes) || isRerendered(target.holder));
    const isReading = (target: Target) =>
      changesBehind(target).length > 0 ||
      isRerendered(target) ||
      readsChange(() => target.resources.map((resource) => jsonSchemaOf(scope, resource)));
    const other = asked.filter((file) => readsChange(() => checkOtherYaml(scope, [file])));
    return { all: targets, reading: new Set(targets.filter(isReading)), otherYaml: new Set(other) };
  });

  const names = changedNames(scope, changes, [...reading]);
  const selected = new Set(all.filter((target) => reading.has(target) || mentionsAny(target, names)));
  const targets = withoutMassRendering(Array.from(selected, inFull));
  const paths = new Set(targets.flatMap((target) => pathsOfTarget(target, root)));
  const passedOver = new Set(all.filter((target) => !selected.has(target)).map(({ name }) => name));
  for (const { name } of selected) passedOver.delete(name);
  return {
    files: asked.filter((file) => otherYaml.has(file) || namesOf(files, file).some((name) => paths.has(name))),
    targetsIn: () => targets,
    formerTargetsIn: (past) =>
      full
        .formerTargetsIn(past)
        .filter(({ name }) => !passedOver.has(name))
        .map(inFull),
  };
}

/** Settings, schemas, state and admission policies are read once for all targets. */
function affectsAllTargets(scope: Scope, changes: ChangeSet): boolean {
  const { schemas = [], baseline = CONFIG_FILE, schemaLocations } = scope.settings;
  const catalogues = (schemaLocations?.templates ?? []).map((template) => template.replace(/[^/]*\{\{.*/, ""));
  const sources = [CONFIG_FILE, baseline, ...schemas, ...catalogues, ...statePaths(scope)];
  return (
    sources.some((source) => changes.isUnder(resolve(scope.root, source))) || bearsOnAdmission(scope, changes.dataFiles)
  );
}

/** What was read to make the target, and to build the declaration that it comes from. */
function changesBehind({ changesRead = new Set(), holder }: Target): string[] {
  return [...changesRead, ...(holder ? changesPassedOn(holder) : [])];
}

/**
 * A build reads the files of all its resources, but each such file shapes only its own. A declaration notes the
 * resources that it uses as a `source`. All else that the build read, such as a patch, may shape any declaration.
 */
const changesPassedOn = perObject((holder: Target): readonly string[] => {
  const changes = changesBehind(holder);
  if (holder.problems.length > 0) return changes;
  const isKustomization = (file: string) => /^kustomization(?:\.ya?ml)?$/i.test(basename(file));
  // A generated resource is written in a kustomization, and the rest of its files are its data.
  const own = new Set(
    holder.resources.flatMap(({ files = [] }) => (isKustomization(files[0] ?? "") ? files : files.slice(0, 1))),
  );
  return changes.filter((change) => !own.has(change) || isKustomization(change));
});
