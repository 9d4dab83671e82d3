import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DownloadFailure } from "../../io/cache.ts";
import { cachedRun, digestOfInputs } from "../../io/cached-run.ts";
import { disk } from "../../io/disk.ts";
import { parseJson } from "../../io/http/body.ts";
import { type ProgramResult, runProgram, SHORT_GO_RUN } from "../../io/program.ts";
import { inTemporaryFolder, notCopied, writeAll } from "../../io/temporary-folder.ts";
import type { RemoteChart } from "../../model/download.ts";
import { describeFailure } from "../../model/file-tree.ts";
import { isLoopback } from "../../model/git-url.ts";
import { toJson, toYamlSafeJson } from "../../model/json.ts";
import { withoutEndSlash } from "../../model/url.ts";
import { listAt, stringAt, type Value } from "../../model/value.ts";
import { LIMITS } from "../../runtime/limits.ts";
import { isRange, isVersion } from "./chart/version-range.ts";

interface TemplateRun {
  /** The whole chart, by each file's name in it. */
  readonly files: ReadonlyMap<string, Uint8Array | string>;
  readonly values: Value;
  readonly flags: readonly string[];
  readonly release: string;
  /** Runs that are to differ by chance or by the time have different samples. */
  readonly sample?: string;
  readonly isKept?: boolean;
}

/** An environment without the user's clusters, plugins, repositories, Helm settings or time zone. */
function sealedEnvironment(home: string): Record<string, string | undefined> {
  const inherited = Object.keys(process.env).filter((name) => /^(?:HELM_|KUBERNETES_)/.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    KUBECONFIG: join(home, "kubeconfig"),
    HELM_NO_PLUGINS: "1",
    HELM_CACHE_HOME: home,
    HELM_CONFIG_HOME: home,
    HELM_DATA_HOME: home,
    TZ: "UTC",
  };
}

/** Runs `helm template` on a private copy of the chart. The values, which may be secret, never touch the disk. */
export function helmTemplate(run: TemplateRun, signal: AbortSignal): Promise<ProgramResult> {
  const input = `${toYamlSafeJson(run.values)}\n`;
  const args = [
    "template",
    "--include-crds",
    "--skip-schema-validation",
    "--values=-",
    ...run.flags,
    "--",
    run.release,
  ];
  const digest = digestOfInputs([toJson([args, run.sample]), input, ...[...run.files].flat()]);
  const shown = [
    "helm template",
    run.release,
    ...run.flags.filter((flag) => !/^--(?:set|api-versions)=/.test(flag)),
  ].join(" ");
  return cachedRun({ program: "helm", shown, digest, isKept: run.isKept === true }, () =>
    inTemporaryFolder("chart", (home) => {
      const chart = join(home, "chart");
      writeAll(Array.from(run.files, ([name, content]) => [join(chart, name), content]));
      const env = { ...sealedEnvironment(home), ...SHORT_GO_RUN };
      return runProgram("helm", [...args, chart], { signal, cwd: home, env, input, shown });
    }).catch((error: unknown) => notCopied(error, "The chart", "Helm")),
  );
}

/** @limit One run of Helm that downloads a chart. */
const DEADLINE_MS = 180_000;

const NAME = /^\w[\w.+-]*(?:\/\w[\w.+-]*)*$/;

type Helm = (args: readonly string[]) => Promise<string>;

/** Runs Helm with the user's repositories and logins, but with a temporary cache. */
function helmIn(folder: string, signal: AbortSignal): Helm {
  const env = { HELM_REPOSITORY_CACHE: join(folder, "indexes"), HELM_CONTENT_CACHE: join(folder, "content") };
  return async (args) => {
    const result = await runProgram("helm", args, { signal, env, cwd: folder, deadlineMs: DEADLINE_MS });
    if (result.kind === "unavailable") throw new DownloadFailure(result.reason);
    if (result.status === 0) return result.stdout.toString();
    const cause = /^Error: (.*)/m.exec(result.stderr)?.[1] ?? `it ended with status ${result.status}`;
    throw new DownloadFailure(`Helm says: ${cause.slice(0, 500)}`);
  };
}

function registryArguments({ repository, name, version }: RemoteChart): string[] {
  const reference = `${withoutEndSlash(repository)}/${name}`;
  if (/^sha256:[\da-f]{64}$/.test(version)) return ["--", `${reference}@${version}`];
  // `--version` knows only tags that are whole versions.
  const isTag = /^\w[\w.-]*$/.test(version) && !isRange(version) && !isVersion(version);
  return isTag ? ["--", `${reference}:${version}`] : [`--version=${version}`, "--", reference];
}

/** Helm uses a repository's login only when it is called by the name under which the user added it. */
async function repositoryArguments(helm: Helm, { repository, name, version }: RemoteChart): Promise<string[]> {
  // Helm 3 takes having no repositories for an error.
  const added = listAt(parseJson(await helm(["repo", "list", "--output=json"]).catch(() => "[]")));
  const entry = added.find((each) => withoutEndSlash(stringAt(each, "url") ?? "") === withoutEndSlash(repository));
  const alias = stringAt(entry, "name");
  if (alias === undefined) return [`--version=${version}`, `--repo=${repository}`, "--", name];
  await helm(["repo", "update", "--", alias]);
  return [`--version=${version}`, "--", `${alias}/${name}`];
}

async function pull(helm: Helm, chart: RemoteChart, destination: string): Promise<unknown> {
  const command = ["pull", `--destination=${destination}`];
  const { protocol, hostname } = new URL(chart.repository);
  if (protocol !== "oci:") return helm([...command, ...(await repositoryArguments(helm, chart))]);
  return helm([...command, ...registryArguments(chart)]).catch((error: Error) => {
    if (!isLoopback(hostname) || !error.message.includes("HTTP response to HTTPS")) throw error;
    return helm([...command, "--plain-http", ...registryArguments(chart)]);
  });
}

/** Downloads a chart's archive with `helm pull`. The archive is not validated. */
export async function pullChart(chart: RemoteChart, signal: AbortSignal): Promise<Uint8Array> {
  if (!/^(?:https?|oci):\/\/[^\s/]\S*$/.test(chart.repository) || !URL.canParse(chart.repository))
    throw new DownloadFailure("Its repository must be an https://, http:// or oci:// URL.");
  if (!NAME.test(chart.name)) throw new DownloadFailure("This is not the name of a chart.");
  if (!/^[ -~]{0,200}$/.test(chart.version)) throw new DownloadFailure("This is not a version, a range or a tag.");
  return inTemporaryFolder("pull", async (folder) => {
    const destination = join(folder, "pulled");
    for (const each of [destination, join(folder, "indexes")]) mkdirSync(each);
    await pull(helmIn(folder, signal), chart, destination);
    const read = disk.readBytes(join(destination, readdirSync(destination)[0] ?? "nothing"), LIMITS.unpackedBytes);
    if (read.kind === "read") return read.content;
    throw new DownloadFailure(`Cannot read what Helm brought: ${describeFailure(read, LIMITS.unpackedBytes)}.`);
  });
}
