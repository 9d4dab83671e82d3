import { resolve } from "node:path";
import type { Baseline } from "../analysis/baseline.ts";
import { LIMITS } from "../model/limits.ts";
import { forEachObject } from "../model/lists.ts";
import { stringAt } from "../model/value.ts";
import { modifiedAt } from "../sources/disk.ts";
import type { FileTree } from "../sources/file-tree.ts";
import { ObjectStore } from "../sources/object-store.ts";
import { StoredBaseline } from "../sources/stored-baseline.ts";
import { parseGeneratedFile } from "../syntax/parse.ts";
import { readContextFile } from "./context-file.ts";
import { JobError } from "./job-error.ts";
import { displayPath, filesAt } from "./paths.ts";

/** Deployed state from files and folders. Where two hold the same object, the later wins. */
export function loadState(tree: FileTree, root: string, sources: readonly string[]): Baseline {
  const store = new ObjectStore();
  let takenAt: Date | undefined;
  for (const source of sources) {
    let holdsState = false;
    for (const path of filesAt(tree, root, source).files) {
      const title = `the state file ${displayPath(root, path)}`;
      for (const value of readContextFile(tree, { path, title, limit: LIMITS.stateBytes, parse: parseGeneratedFile })) {
        // An empty List is a real answer: nothing is deployed.
        holdsState ||= stringAt(value, "kind")?.endsWith("List") === true;
        forEachObject(value, (object) => {
          holdsState = store.put(object) || holdsState;
        });
      }
      const modified = modifiedAt(path);
      if (modified && (!takenAt || modified < takenAt)) takenAt = modified;
    }
    if (!holdsState) {
      throw new JobError(
        `${source} holds no deployed state. Expected the output of "kubectl get … -o yaml --show-managed-fields".`,
      );
    }
  }
  const name = sources.map((source) => displayPath(root, resolve(root, source))).join(", ");
  return new StoredBaseline(name, store, takenAt);
}
