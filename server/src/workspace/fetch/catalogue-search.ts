import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { absencePath, DownloadFailure, isRecent, schemaPath, store } from "../../io/cache.ts";
import { disk } from "../../io/disk.ts";
import { httpGet, NotFound } from "../../io/http/get.ts";
import { bundleSchema, readSchema, referencesOf } from "../../kubernetes/schema/json-schema/bundle.ts";
import type { JsonSchema } from "../../kubernetes/schema/json-schema/validate.ts";
import { type CatalogueSchema, withoutLogins } from "../../model/download.ts";
import { describeFailure } from "../../model/file-tree.ts";
import { hasKeys, type ValueMap } from "../../model/value.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { decodeText } from "../../syntax/encoding.ts";
import { isRemote } from "../schemas/schema-location.ts";

/** @limit Schemas that are downloaded through `$ref`. */
const MOST_DOCUMENTS = 1000;

export type Search =
  | { readonly kind: "found"; readonly compiled: JsonSchema["compiled"] }
  | { readonly kind: "absent" }
  | { readonly kind: "failed"; readonly reason: string };

/** The schema at `url` with all that it refers to, or undefined where there is none. */
async function compiledAt(url: string, signal: AbortSignal): Promise<JsonSchema["compiled"]> {
  const root = await catalogueFile(url, signal);
  if (!root) return undefined;
  const documents = new Map<string, ValueMap>([[url, root]]);
  for (const [base, schema] of documents) {
    for (const other of referencesOf(schema, base)) {
      const mayRead = /^https?:/.test(other) || (other.startsWith("file:") && base.startsWith("file:"));
      if (documents.has(other) || !mayRead) continue;
      if (documents.size >= MOST_DOCUMENTS) throw new Error(`It refers to more than ${MOST_DOCUMENTS} schemas.`);
      const document = await catalogueFile(other, signal);
      if (!document) throw new Error(`It refers to ${other}, which does not exist.`);
      documents.set(other, document);
    }
  }
  const bundle = bundleSchema(url, (each) => documents.get(each));
  if (bundle?.lacking[0]) throw new Error(`It refers to ${bundle.lacking[0]}, which cannot be read from there.`);
  if (bundle && bundle.compiled.kind !== "compiled") throw new Error(`It is faulty: ${bundle.compiled.message}.`);
  return bundle?.compiled.kind === "compiled" ? bundle.compiled : undefined;
}

/** A failure ends the search, since a later catalogue may hold another schema than the one that was meant. */
export async function search(root: string, candidates: readonly string[], signal: AbortSignal): Promise<Search> {
  for (const candidate of candidates) {
    try {
      const url = isRemote(candidate) ? new URL(candidate) : pathToFileURL(resolve(root, candidate));
      const compiled = await compiledAt(url.href, signal);
      if (compiled) return { kind: "found", compiled };
    } catch (error) {
      const reason = `The schema at ${candidate} could not be used. ${(error as Error).message}`;
      return { kind: "failed", reason: withoutLogins(reason) };
    }
  }
  return { kind: "absent" };
}

/**
 * Long enough for the steps of one pipeline, and short enough to follow a catalogue's branch.
 * @limit How long a download of `--schema-location` is reused.
 */
const FRESH_MS = 3_600_000;

function schemaIn(text: string): ValueMap {
  const schema = readSchema(text);
  // A server may answer 200 with an error in JSON.
  const keywords = ["type", "properties", "$ref", "$schema", "allOf", "anyOf", "oneOf", "definitions", "$defs", "enum"];
  if (!schema || !(keywords.some((each) => each in schema) || !hasKeys(schema)))
    throw new DownloadFailure("What is there is not a JSON Schema.");
  return schema;
}

async function freshCopy(path: string): Promise<ValueMap | undefined> {
  const status = await stat(path).catch(() => undefined);
  if (!status || Date.now() - status.mtimeMs > FRESH_MS) return undefined;
  return readSchema(await readFile(path, "utf8"));
}

/** Puts the schema at an http(s) URL into the cache. */
export async function downloadSchema(url: string, signal: AbortSignal): Promise<ValueMap> {
  const schema = schemaIn(decodeText(await httpGet(url, signal)));
  store(schemaPath(url), JSON.stringify(schema));
  return schema;
}

/** The schema at a file or http(s) URL. Undefined where there is none; throws where that cannot be known. */
async function catalogueFile(url: string, signal: AbortSignal): Promise<ValueMap | undefined> {
  if (url.startsWith("file:")) {
    const read = disk.readText(fileURLToPath(url));
    if (read.kind === "read") return schemaIn(read.content);
    if (read.kind === "missing") return undefined;
    throw new Error(`It cannot be read: ${describeFailure(read, LIMITS.fileBytes)}.`);
  }
  const cached = await freshCopy(schemaPath(url));
  if (cached) return cached;
  try {
    return await downloadSchema(url, signal);
  } catch (error) {
    if (error instanceof NotFound) return undefined;
    throw error;
  }
}

/** Asks the default catalogues in turn. Returns the host that had the schema, or undefined if none has it. */
export async function fetchFromCatalogues({ urls }: CatalogueSchema, signal: AbortSignal): Promise<string | undefined> {
  for (const url of urls.filter(isRemote)) {
    if (isRecent(absencePath(url))) continue;
    try {
      await downloadSchema(url, signal);
      return new URL(url).host;
    } catch (error) {
      // A later catalogue may hold a poorer schema, so it is asked only when this one surely has none.
      if (!(error instanceof NotFound)) throw new DownloadFailure(`${new URL(url).host}: ${(error as Error).message}`);
      store(absencePath(url), "");
    }
  }
  return undefined;
}
