import { resolve } from "node:path";
import type { Files } from "../../deploy/files.ts";
import { foldersAbove, isWithin } from "../../model/file-paths.ts";
import { contentOf } from "../../model/file-tree.ts";
import { listAt, mapAt, stringAt, type Value } from "../../model/value.ts";
import { respelled } from "./fields.ts";
import { kustomizationIn } from "./read-kustomization.ts";

/**
 * - `patch`: a part of an object.
 * - `input`: something that Kustomize reads and no server sees, such as a generator's file.
 * - `transformed`: an object that is edited on its way, and may lack what the edit supplies.
 * - `moved`: a whole object, put into a namespace.
 */
export type KustomizeRole = "patch" | "input" | "transformed" | "moved";

const PLAIN_KEYS = new Set(["apiVersion", "kind", "metadata", "resources", "bases", "namespace", "sortOptions"]);

/** What the nearest kustomization that names `file` does with it. */
export function kustomizeRoleOf(files: Files, file: string, root: string): KustomizeRole | undefined {
  for (const folder of foldersAbove(file)) {
    const role = files.ask(rolesIn, folder).get(file);
    if (role || folder === root || !isWithin(root, folder)) return role;
  }
  return undefined;
}

function rolesIn(files: Files, folder: string): ReadonlyMap<string, KustomizeRole> {
  const roles = new Map<string, KustomizeRole>();
  const file = kustomizationIn(files, folder);
  const written = file && mapAt(contentOf(files.parse(file))?.documents[0]?.value);
  if (!written) return roles;
  const kustomization = respelled(written).value;

  const entries = (...keys: string[]) => keys.flatMap((key) => listAt(kustomization, key));
  const assign = (role: KustomizeRole, listed: readonly Value[]) => {
    for (const entry of listed) {
      const path = stringAt(entry) ?? stringAt(entry, "path");
      if (path) roles.set(resolve(folder, path.slice(path.indexOf("=") + 1)), role);
    }
  };
  if (Object.keys(kustomization).some((key) => !PLAIN_KEYS.has(key))) assign("transformed", entries("resources"));
  else if (kustomization.namespace) assign("moved", entries("resources"));
  assign("patch", entries("patches", "patchesStrategicMerge"));
  const configs = entries(
    "patchesJson6902",
    "transformers",
    "generators",
    "validators",
    "configurations",
    "replacements",
  );
  const generated = entries("configMapGenerator", "secretGenerator").flatMap((each) => listAt(each, "files"));
  assign("input", [...configs, ...generated]);
  return roles;
}
