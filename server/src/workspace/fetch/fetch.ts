import { GIT_PREFIX } from "../../deploy/config.ts";
import type { Scope } from "../../deploy/scope.ts";
import { DownloadFailure, gitRecordPath, isRecent, schemaPath } from "../../io/cache.ts";
import { readSchema, referencesOf } from "../../kubernetes/schema/json-schema/bundle.ts";
import {
  type CatalogueSchema,
  describeDownload,
  type Download,
  downloadKey,
  withoutLogins,
} from "../../model/download.ts";
import { contentOf } from "../../model/file-tree.ts";
import { count, enumerate } from "../../model/wording.ts";
import type { Report } from "../../report/report.ts";
import { UserError } from "../../runtime/user-error.ts";
import { fetchedChart } from "../../tools/helm/chart/remote-charts.ts";
import { isWholeVersion } from "../../tools/helm/chart/version-range.ts";
import { fetchChart, storeCrdsOfGitCharts } from "../../tools/helm/fetch-chart.ts";
import { dataFilesIn } from "../../tools/repository-files.ts";
import { revisionOf } from "../deployed/git-revision.ts";
import { fetchedCheckout } from "../graph/checkouts.ts";
import { targetsOf } from "../graph/targets.ts";
import { catalogueSchemaOf } from "../schemas/default-catalogues.ts";
import { asDownload } from "../schemas/json-schemas.ts";
import { schemasNamedIn } from "../schemas/modelines.ts";
import { isRemote } from "../schemas/schema-location.ts";
import type { FetchSubject } from "./subject.ts";
import type { Workspace } from "../workspace.ts";
import { downloadSchema, fetchFromCatalogues } from "./catalogue-search.ts";
import { fetchGitSource } from "./git-source.ts";
import { chartsNamedIn, chartsOf } from "./named-charts.ts";

const AT_A_TIME = 6;
/** Schemas and charts can refer to further ones without end. */
const MOST_DOWNLOADS = 5000;

export interface Fetched {
  readonly download: Download;
  /** `absent`: no catalogue has the schema. */
  readonly outcome: "fetched" | "cached" | "absent" | "failed";
  /** The version that a range came to, the catalogue that had the schema, or why it failed. */
  readonly detail?: string;
}

export interface FetchOptions {
  readonly signal: AbortSignal;
  /** `total` grows as downloads turn out to need others. */
  readonly onProgress: (latest: Fetched, done: number, total: number) => void;
  /** What came in the last day is not fetched again, even if it may have changed since. */
  readonly keepsRecent?: boolean;
  /** A git ref, or `none`. Besides the catalogues, only the hosts that this revision downloads from are asked. */
  readonly trustedRef?: string | undefined;
}

/** The charts, sources and schemas that the files name, whether or not they are in the cache. */
async function namedIn(workspace: Workspace, scope: Scope, subject: Omit<FetchSubject, "check">): Promise<Download[]> {
  // What is in the cache may name more, such as the dependencies of a chart from another repository.
  const targets = await workspace.settled(
    [true, false].map((hidesCache) => () => subject.targetsIn({ ...scope, hidesCache })),
  );
  const files = subject.files.filter((file) => scope.files.kindOf(file));
  return [
    ...targets.flat().flatMap(chartsOf),
    ...targets.flat().flatMap(({ gitSources = [] }) => gitSources.map(({ source }) => source)),
    ...files.filter((file) => file.endsWith("Chart.yaml")).flatMap((file) => chartsNamedIn(scope, scope.files, file)),
    ...files.flatMap((file) => schemasNamedIn(scope, file)),
  ];
}

/** The catalogue schemas that the report lacks or rests on. Kinds with a CRD or a usable modeline are not among them. */
function catalogueSchemasFor({ resources }: Report): Download[] {
  return resources.flatMap(({ apiVersion, kind, isUnchecked, needs, schemaSource }) => {
    if (isUnchecked) return needs?.filter((each) => each.kind === "catalogue") ?? [];
    const download = schemaSource && catalogueSchemaOf(apiVersion, kind);
    return download && download.urls.some((url) => isRemote(url) && new URL(url).host === schemaSource) ? download : [];
  });
}

/** The host and port, also of git's `user@host:path`. */
function hostOf(download: Exclude<Download, CatalogueSchema>): string {
  const address = "url" in download ? download.url : download.repository;
  return URL.canParse(address) && address.includes("://")
    ? new URL(address).host
    : (/^(?:[^@/]*@)?([^:/]*)/.exec(address)?.[1] ?? "");
}

async function hostsNamedAt(workspace: Workspace, ref: string): Promise<Set<string>> {
  const { scope: now } = workspace;
  const revision = ref !== "none" && revisionOf({ ...now, settings: { ...now.settings, state: [GIT_PREFIX + ref] } });
  if (!revision) return new Set();
  const { scope } = revision;
  const files = scope.files.ask(dataFilesIn, scope.root);
  const named = await namedIn(workspace, scope, { files, targetsIn: (each) => targetsOf(each, files) });
  return new Set(named.flatMap((download) => (download.kind === "catalogue" ? [] : hostOf(download))));
}

/** Downloads one thing. `more` hears of the schemas that a schema refers to. */
async function bring(
  download: Download,
  { files }: Scope,
  { signal, keepsRecent }: FetchOptions,
  more: (downloads: readonly Download[]) => void,
): Promise<Omit<Fetched, "download">> {
  if (download.kind === "chart") {
    const archive = fetchedChart(files, download);
    if (archive && (isWholeVersion(download.version) || (keepsRecent && isRecent(archive))))
      return { outcome: "cached" };
    const version = await fetchChart(download, signal);
    return { outcome: "fetched", detail: version === download.version ? undefined : version };
  }
  if (download.kind === "git") {
    const checkout = fetchedCheckout(files, download);
    if (checkout && (checkout.isPinned || (keepsRecent && isRecent(gitRecordPath(download)))))
      return { outcome: "cached" };
    return { outcome: "fetched", detail: await fetchGitSource(download, signal) };
  }
  if (download.kind === "catalogue") {
    if (keepsRecent && download.urls.some((url) => isRecent(schemaPath(url)))) return { outcome: "cached" };
    const host = await fetchFromCatalogues(download, signal);
    return host ? { outcome: "fetched", detail: `from ${host}` } : { outcome: "absent" };
  }
  const path = schemaPath(download.url);
  const recent = keepsRecent && isRecent(path) ? readSchema(contentOf(files.readText(path)) ?? "") : undefined;
  const schema = recent ?? (await downloadSchema(download.url, signal));
  more(referencesOf(schema, download.url).flatMap(asDownload));
  return { outcome: recent ? "cached" : "fetched" };
}

/**
 * Downloads what the files name, now and at the git revision that they are compared with, and what that names in turn.
 * The catalogues are asked last, since a chart may bring the CRD.
 */
export async function fetchAll(workspace: Workspace, subject: FetchSubject, options: FetchOptions): Promise<Fetched[]> {
  const { signal, onProgress, trustedRef } = options;
  if (!workspace.scope.isTrusted)
    throw new UserError("Nothing is downloaded in an untrusted workspace. Trust it first.");
  let trusted: ReadonlySet<string> | undefined;
  const [wanted, queue, results] = [new Set<string>(), [] as Download[], [] as Fetched[]];
  const want = (downloads: readonly Download[]) => {
    for (const download of downloads) if (wanted.size < wanted.add(downloadKey(download)).size) queue.push(download);
  };
  const attempt = async (download: Download) => {
    if (results.length >= MOST_DOWNLOADS)
      throw new DownloadFailure(`The limit is ${count(MOST_DOWNLOADS, "download")} in a run.`);
    if (trusted && download.kind !== "catalogue" && !trusted.has(hostOf(download))) {
      const reason =
        trustedRef === "none" ? "Only the catalogues are asked" : `The revision ${trustedRef} names no such host`;
      throw new DownloadFailure(`${reason}, so ${hostOf(download)} was not contacted.`);
    }
    return bring(download, workspace.scope, options, want);
  };
  const work = async () => {
    for (let download = queue.shift(); download && !signal.aborted; download = queue.shift()) {
      const result = await attempt(download).catch(
        (error: Error) => ({ outcome: "failed", detail: withoutLogins(error.message) }) as const,
      );
      if (!signal.aborted) onProgress({ ...result, download }, results.push({ ...result, download }), wanted.size);
    }
  };
  const drain = async () => {
    const before = results.length;
    await Promise.all(Array.from({ length: AT_A_TIME }, work));
    const hasNews = results.slice(before).some(({ outcome }) => outcome !== "cached" && outcome !== "failed");
    if (hasNews) workspace.noticeDownloads();
    return hasNews && !signal.aborted;
  };

  do {
    // A git source of that revision may name more hosts, once it is downloaded.
    if (trustedRef !== undefined) trusted = await hostsNamedAt(workspace, trustedRef);
    const { scope } = workspace;
    const past = revisionOf(scope)?.scope;
    for (const each of past ? [scope, past] : [scope]) want(await namedIn(workspace, each, subject));
  } while (await drain());
  if (!signal.aborted && results.some(({ download }) => download.kind === "git")) {
    const targets = await workspace.settled([() => subject.targetsIn(workspace.scope)]);
    if (await storeCrdsOfGitCharts(targets.flat(), signal)) workspace.noticeDownloads();
  }
  if (!signal.aborted) want(catalogueSchemasFor(await subject.check()));
  await drain();
  return results;
}

/** "[3/40] fetched chart oci://…". */
export function progressLine({ download, outcome, detail }: Fetched, done: number, total: number): string {
  const title = describeDownload(download);
  if (outcome !== "absent" || download.kind !== "catalogue")
    return `[${done}/${total}] ${outcome} ${title}${detail ? `: ${detail}` : ""}`;
  const hosts = new Set(download.urls.filter(isRemote).map((url) => new URL(url).host));
  return `[${done}/${total}] no ${title} at ${enumerate([...hosts], "or")}`;
}

const OUTCOMES = { fetched: "fetched", cached: "already cached", absent: "in no catalogue", failed: "failed" };

/** "3 fetched, 1 already cached, 1 failed." */
export function summariseFetch(results: readonly Fetched[]): string {
  if (results.length === 0) return "Nothing to fetch: these files name no remote chart or schema.";
  const parts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const amount = results.filter((result) => result.outcome === outcome).length;
    return amount > 0 ? [`${amount} ${words}`] : [];
  });
  return `${parts.join(", ")}.`;
}
