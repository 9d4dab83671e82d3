import type { Baseline } from "../analysis/baseline.ts";
import type { Knowledge } from "../analysis/knowledge.ts";
import { groupOf } from "../model/identity.ts";
import { LIMITS } from "../model/limits.ts";
import { forEachObject } from "../model/lists.ts";
import type { Value, ValueMap } from "../model/value.ts";
import { type Catalog, catalogOf, type KindLookup, type SchemaSource } from "../schema/catalog.ts";
import { parseGeneratedFile } from "../syntax/parse.ts";
import { readContextFile } from "./context-file.ts";
import { type Files, NOTHING } from "./files.ts";
import { JobError } from "./job-error.ts";
import { displayPath, filesAt } from "./paths.ts";
import { dataFilesIn } from "./repository.ts";

const CRD = "CustomResourceDefinition";

/** Asks each catalog in turn, and makes one only when those before it had no schema. */
export function firstKnowing(makers: readonly (() => SchemaSource)[], minor?: number): Knowledge["schemas"] {
  const catalogs: SchemaSource[] = [];
  return {
    customSchemas: () => makers.flatMap((make, i) => (catalogs[i] ??= make()).customSchemas?.() ?? []),
    find(apiVersion, kind) {
      let answer: KindLookup = { kind: "none" };
      for (const [i, make] of makers.entries()) {
        const found = (catalogs[i] ??= make()).find(apiVersion, kind, minor);
        if (found.kind === "found") return found;
        if (answer.kind === "none") answer = found;
      }
      return answer;
    },
  };
}

const deployedCatalogs = new WeakMap<ValueMap, Catalog>();

/** The CRDs that are deployed. Only those of the kinds that are met are asked for. */
export function deployedCatalog(baseline: Baseline | undefined): Pick<Catalog, "find"> {
  const crds = new Map<string, ValueMap | undefined>();
  return {
    find(apiVersion, kind, minor) {
      const key = `${groupOf(apiVersion)}/${kind}`;
      const crd = crds.get(key) ?? baseline?.crdOf(groupOf(apiVersion), kind);
      if (!crd) return { kind: "none" };
      const catalog = deployedCatalogs.get(crd) ?? catalogOf([crd]);
      crds.set(key, crd);
      deployedCatalogs.set(crd, catalog);
      return catalog.find(apiVersion, kind, minor);
    },
  };
}

/** The CRDs in the files and folders that the user named. */
export function namedCatalog(files: Files, root: string, sources: readonly string[]): Catalog {
  const crdsOf = (source: string) => {
    const crds = filesAt(files, root, source).files.flatMap((path) => {
      const title = `the schema file ${displayPath(root, path)}`;
      return crdsAmong(readContextFile(files, { path, title, limit: LIMITS.fileBytes, parse: parseGeneratedFile }));
    });
    if (crds.length === 0) throw new JobError(`${source} holds no ${CRD}, so it gives no schema.`);
    return crds;
  };
  return catalogOf(sources.flatMap(crdsOf));
}

export function workspaceCatalog(files: Files, root: string): Catalog {
  return catalogOf(files.ask(dataFilesIn, root).flatMap((file) => files.ask(crdsInFile, file)));
}

export function crdsInFile(files: Files, file: string): readonly ValueMap[] {
  const text = files.readText(file);
  const parsed = text.kind === "read" && text.content.includes(CRD) ? files.parse(file) : undefined;
  return parsed?.kind === "read" ? crdsAmong(parsed.content.documents.map(({ value }) => value)) : NOTHING;
}

function crdsAmong(documents: readonly (Value | undefined)[]): ValueMap[] {
  const crds: ValueMap[] = [];
  for (const document of documents) forEachObject(document, (object) => object.kind === CRD && crds.push(object));
  return crds;
}
