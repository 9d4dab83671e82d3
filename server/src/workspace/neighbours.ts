import { resolve } from "node:path";
import type { ChartTarget, Target } from "../analysis/target.ts";
import { forEachObject } from "../model/lists.ts";
import { isMap, type ValueMap } from "../model/value.ts";
import { isWithin } from "../sources/walk.ts";
import { withUnknowns } from "../syntax/unknowns.ts";
import type { Files } from "./files.ts";
import { dataFilesIn } from "./repository.ts";
import type { Scope } from "./scope.ts";

/** Every object of the checked targets and of the workspace's files, read when first asked for. */
export function neighboursOf(scope: Scope, targets: readonly (Target | ChartTarget)[]): () => readonly ValueMap[] {
  let objects: readonly ValueMap[] | undefined;
  const { files, root, settings } = scope;
  const state = (settings.state ?? []).map((source) => resolve(root, source));
  return () =>
    (objects ??= [
      ...targets.flatMap((target) =>
        "chart" in target ? releaseOf(target) : target.resources.map(({ object }) => object),
      ),
      ...files
        .ask(dataFilesIn, root)
        .filter((file) => !state.some((source) => isWithin(source, file)))
        .flatMap((file) => files.ask(objectsInFile, file)),
    ]);
}

/** Another chart's output is not at hand, so it counts as any release does: it may make what is named after it. */
function releaseOf({ release, chart, namespace = "" }: ChartTarget): ValueMap[] {
  const spec = { releaseName: release ?? chart.name };
  return [
    { apiVersion: "helm.toolkit.fluxcd.io/v2", kind: "HelmRelease", metadata: { name: chart.name, namespace }, spec },
  ];
}

function objectsInFile(files: Files, file: string): readonly ValueMap[] {
  const parsed = files.parse(file);
  const objects: ValueMap[] = [];
  for (const { value } of parsed.kind === "read" ? parsed.content.documents : []) {
    if (isMap(value)) forEachObject(withUnknowns(value, { variables: true }), (object) => objects.push(object));
  }
  return objects;
}
