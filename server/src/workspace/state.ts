import { resolve } from "node:path";
import type { Baseline } from "../analysis/baseline.ts";
import { LIMITS } from "../model/limits.ts";
import { forEachObject } from "../model/lists.ts";
import { stringAt, type ValueMap } from "../model/value.ts";
import { modifiedAt } from "../sources/disk.ts";
import type { FileTree } from "../sources/file-tree.ts";
import { LayeredBaseline } from "../sources/layered-baseline.ts";
import { ObjectStore } from "../sources/object-store.ts";
import { SnapshotBaseline } from "../sources/snapshot/baseline.ts";
import { isSnapshot, readSnapshot, UnreadableSnapshot } from "../sources/snapshot/read.ts";
import { StoredBaseline } from "../sources/stored-baseline.ts";
import { parseGeneratedFile } from "../syntax/parse.ts";
import { readContextFile } from "./context-file.ts";
import { JobError } from "./job-error.ts";
import { displayPath, filesAt } from "./paths.ts";

/** Files in a row that are no snapshots. */
interface PlainFiles {
  readonly store: ObjectStore;
  readonly sources: Set<string>;
  takenAt?: Date;
}

/** Deployed state from files and folders. Where two hold the same object, the later wins. */
export function loadState(tree: FileTree, root: string, sources: readonly string[]): Baseline {
  const layers: (PlainFiles | SnapshotBaseline)[] = [];
  const plainLayer = (): PlainFiles => {
    const last = layers.at(-1);
    if (last && !(last instanceof SnapshotBaseline)) return last;
    const layer = { store: new ObjectStore(), sources: new Set<string>() };
    layers.push(layer);
    return layer;
  };
  for (const source of sources) {
    const name = displayPath(root, resolve(root, source));
    let holdsState = false;
    for (const path of filesAt(tree, root, source).files) {
      const title = `the state file ${displayPath(root, path)}`;
      const modified = modifiedAt(path);
      for (const value of readContextFile(tree, { path, title, limit: LIMITS.stateBytes, parse: parseGeneratedFile })) {
        if (isSnapshot(value)) {
          layers.push(snapshotOf(value, title));
          holdsState = true;
          continue;
        }
        const layer = plainLayer();
        layer.sources.add(name);
        if (modified && (!layer.takenAt || modified < layer.takenAt)) layer.takenAt = modified;
        // An empty List is a real answer: nothing is deployed.
        holdsState ||= stringAt(value, "kind")?.endsWith("List") === true;
        forEachObject(value, (object) => {
          holdsState = layer.store.put(object) || holdsState;
        });
      }
    }
    if (!holdsState) {
      throw new JobError(
        `${source} holds no deployed state. Expected a snapshot, or the output of "kubectl get … -o yaml --show-managed-fields".`,
      );
    }
  }
  const baselines = layers.map((layer) =>
    layer instanceof SnapshotBaseline
      ? layer
      : new StoredBaseline([...layer.sources].join(", "), layer.store, layer.takenAt),
  );
  return baselines[0] && baselines.length === 1 ? baselines[0] : new LayeredBaseline(baselines);
}

function snapshotOf(value: ValueMap, title: string): SnapshotBaseline {
  try {
    return new SnapshotBaseline(readSnapshot(value));
  } catch (error) {
    throw error instanceof UnreadableSnapshot ? new JobError(`Cannot read ${title}: ${error.message}`) : error;
  }
}
