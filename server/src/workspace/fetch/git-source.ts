import { dirname, join, posix } from "node:path";
import { DownloadFailure, gitFolder, gitRecordPath, store } from "../../io/cache.ts";
import { disk } from "../../io/disk.ts";
import { writeCheckout } from "../../io/git/checkout.ts";
import type { TreeEntry } from "../../io/git/git.ts";
import { Remote } from "../../io/git/remote.ts";
import type { GitSource } from "../../model/download.ts";
import { newestInRange } from "../../tools/helm/chart/remote-charts.ts";
import { isRange, isVersion, isWholeVersion } from "../../tools/helm/chart/version-range.ts";
import { artifactFilter } from "../../tools/source-ignore.ts";
import type { GitRecord } from "../graph/checkouts.ts";

/** Puts the files of a git source into the cache. Returns the tag that a range came to, else the short commit. */
export function fetchGitSource(source: GitSource, signal: AbortSignal): Promise<string> {
  return Remote.use(source.url, signal, async (remote) => {
    const name = await refOf(source, remote);
    const commit = await (name ? remote.fetchRef(name) : remote.fetchCommit(source.ref));
    const all = await remote.entriesOf(commit);
    const path = gitRecordPath(source);
    const folder = join(dirname(path), commit);
    // A cache that lies in a workspace must not be checked as a part of it.
    store(join(gitFolder(), ".gitignore"), "*\n");
    if (!disk.kindOf(folder)) {
      const entries = await deployable(
        source,
        remote,
        all.filter(({ kind }) => kind !== "submodule"),
      );
      writeCheckout(folder, entries, await remote.read(entries));
    }
    const tag = name?.startsWith("refs/tags/") ? name.slice("refs/tags/".length) : undefined;
    const isPinned = !name || (tag !== undefined && [tag, name].includes(source.ref));
    const record: GitRecord = { commit, isPinned, hasSubmodules: all.some(({ kind }) => kind === "submodule") };
    store(path, JSON.stringify(record));
    return tag && !isPinned ? tag : commit.slice(0, 7);
  });
}

/** The whole name of the ref to fetch. Undefined where the source names a commit. */
async function refOf({ refKind, ref }: GitSource, remote: Remote): Promise<string | undefined> {
  if (refKind === "commit" || (refKind === "revision" && /^[\da-f]{40}$/i.test(ref))) return undefined;
  if (refKind === "branch") return `refs/heads/${ref}`;
  if (refKind === "tag") return `refs/tags/${ref}`;
  if (refKind === "name" || ref === "HEAD" || ref.startsWith("refs/")) return ref;
  const refs = await remote.refs();
  const tags = refs.flatMap((name) => /^refs\/tags\/(.+)/.exec(name)?.[1] ?? []);
  if (refKind === "semver") {
    const newest = newestInRange(tags.filter(isWholeVersion), ref);
    if (newest) return `refs/tags/${newest}`;
    throw new DownloadFailure("The repository has no tag in that range.");
  }
  // To Argo CD, `1.2` is a name and no range.
  const newest = isRange(ref) && !isVersion(ref) ? newestInRange(tags, ref) : undefined;
  const name = newest
    ? `refs/tags/${newest}`
    : [`refs/heads/${ref}`, `refs/tags/${ref}`].find((each) => refs.includes(each));
  if (name || /^[\da-f]{7,}$/i.test(ref)) return name;
  throw new DownloadFailure("The repository has no such branch or tag.");
}

async function deployable({ artifact }: GitSource, remote: Remote, entries: TreeEntry[]): Promise<TreeEntry[]> {
  if (!artifact) return entries;
  const ignoreFiles = entries.filter(({ name, kind }) => kind === "file" && posix.basename(name) === ".sourceignore");
  const blobs = await remote.read(ignoreFiles);
  const isKept = artifactFilter(artifact, new Map(ignoreFiles.map(({ name, id }) => [name, String(blobs.get(id))])));
  return entries.filter(({ name }) => isKept(name));
}
