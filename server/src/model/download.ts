import { groupBy } from "../runtime/collections.ts";
import { withoutEndSlash } from "./url.ts";
import { count, enumerate } from "./wording.ts";

export interface RemoteChart {
  readonly kind: "chart";
  /** `https://…` of a chart repository, or `oci://host/path` without the chart's own name. */
  readonly repository: string;
  readonly name: string;
  /** A version, a tag or a range. Empty for the newest. */
  readonly version: string;
}

/** The files of another git repository, at one ref. */
export interface GitSource {
  readonly kind: "git";
  readonly url: string;
  /** `name` is a whole ref. `revision` is any of the others, as Argo CD reads its `targetRevision`. */
  readonly refKind: "branch" | "tag" | "semver" | "name" | "commit" | "revision";
  readonly ref: string;
  /** Set for Flux, which leaves files out of its artifact by these fields and by `.sourceignore` files. */
  readonly artifact?: { readonly ignore: string; readonly sparseCheckout: readonly string[] };
}

/** What `driftlens fetch` brings into the user's cache. */
export type Download = RemoteChart | GitSource | { readonly kind: "schema"; readonly url: string } | CatalogueSchema;

/** A kind's schema from the first of the default catalogues that has it. */
export interface CatalogueSchema {
  readonly kind: "catalogue";
  /** `Kind (group/version)`. */
  readonly name: string;
  readonly urls: readonly string[];
}

export interface FailedDownload {
  readonly download: Download;
  /** Why it failed. */
  readonly detail?: string | undefined;
}

/** Two downloads of the same thing have the same key. */
export function downloadKey(download: Download): string {
  if (download.kind === "schema") return download.url;
  if (download.kind === "catalogue") return download.name;
  if (download.kind === "git")
    return JSON.stringify([withoutLogins(download.url), download.refKind, download.ref, download.artifact]);
  return `${withoutEndSlash(download.repository)}/${download.name} ${download.version}`;
}

/** A password with an unescaped slash makes its URL invalid, which is then reported. Digits before a slash are a port. */
const LOGIN = /:\/\/(?:[^\s/:[]*:(?!\d+\/)[^\s@]{1,500}@(?:[^\s/]*@)?|[^\s/]*@)/g;

/** Text without the `user:password@` and the query, which may hold a token, of any URL in it. */
export function withoutLogins(text: string): string {
  return text.replace(LOGIN, "://").replace(/\?[^\s"]+/g, "");
}

export function describeDownload(download: Download): string {
  if (download.kind === "catalogue") return `schema of ${download.name}`;
  if (download.kind === "git") return `git source ${withoutLogins(download.url)} at ${download.ref}`;
  return withoutLogins(`${download.kind} ${downloadKey(download).trim()}`);
}

const NOUNS = { chart: "chart", git: "git source", schema: "schema", catalogue: "schema" };

/** "31 schemas and 40 charts". */
export function countDownloads(downloads: readonly Download[]): string {
  const distinct = new Map(downloads.map((each) => [downloadKey(each), NOUNS[each.kind]]));
  const byNoun = groupBy(distinct.values(), (noun) => noun);
  return enumerate(
    [...byNoun].sort(([a], [b]) => (a < b ? 1 : -1)).map(([noun, all]) => count(all.length, noun)),
    "and",
  );
}
