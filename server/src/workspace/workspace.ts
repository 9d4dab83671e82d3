import type { DeployedState } from "../deploy/deployed-state.ts";
import type { Files } from "../deploy/files.ts";
import type { Scope } from "../deploy/scope.ts";
import { namesCluster, type Settings, suggestedContext, withConfig } from "../deploy/settings.ts";
import { FileStore } from "../engine/file-store.ts";
import { Jobs } from "../engine/jobs.ts";
import { RequestedJobs } from "../engine/requested-jobs.ts";
import { Scheduler, type WaitOptions } from "../engine/scheduler.ts";
import { cacheFolder } from "../io/cache.ts";
import { disk, stampOf } from "../io/disk.ts";
import type { Walk } from "../io/walk.ts";
import type { FailedDownload } from "../model/download.ts";
import { displayPath } from "../model/file-paths.ts";
import { type Report, reportOf } from "../report/report.ts";
import type { ParsedFile } from "../syntax/document.ts";
import { TOOLS } from "../tools/all-tools.ts";
import type { ChartInputs } from "../tools/helm/create-target.ts";
import { standaloneTargets } from "../tools/standalone-targets.ts";
import { configIn } from "./config/config.ts";
import { revisionOf } from "./deployed/git-revision.ts";
import { loadingState, loadStoredState } from "./deployed/state-files.ts";
import { HelmLookup } from "./helm-lookup.ts";
import { ContextBuilder } from "./reporting/context.ts";
import { ReportCache } from "./reporting/report-cache.ts";
import { Reporter } from "./reporting/reporter.ts";
import { expansionOf, type ReportSubject, subjectOfChart, subjectOfFiles } from "./reporting/request.ts";

export interface WorkspaceOptions {
  readonly root: string;
  readonly settings: Settings;
  /** In an untrusted workspace no outside program runs and no connection opens. */
  readonly isTrusted?: boolean;
  /** Nothing will change while it lives, so nothing is tracked. */
  readonly isForOneRun?: boolean;
  /** Reports come in full, as one run's do, even though it follows changes. */
  readonly waits?: boolean;
  /** Wraps the deployed state, so that `snapshot` can record what is read from it. */
  readonly intercept?: (state: DeployedState) => DeployedState;
}

/** A folder, the user's settings and unsaved text. The editor and the CLI both get their reports from it. */
export class Workspace {
  readonly root: string;
  private readonly settings: Settings;
  private readonly isTrusted: boolean;
  private readonly isForOneRun: boolean;
  private readonly waits: boolean;
  private readonly contexts: ContextBuilder;
  private readonly scheduler: Scheduler;
  private readonly reporter: Reporter;
  private readonly store: FileStore;
  private readonly helmLookup: HelmLookup;
  private readonly listeners = new Set<() => void>();
  readonly jobs = new Jobs((hasResult) => {
    if (hasResult) this.announceChange();
  });
  private readonly requested = new RequestedJobs(this.jobs);
  private readonly kept: ReportCache;
  private dryRunRound = 0;
  /** By file, the dry run that the user has asked for and that has not ended. */
  private readonly dryRuns = new Map<string, AbortController>();
  /** Later reports have a finding for each of these. */
  failedDownloads: readonly FailedDownload[] = [];

  constructor({
    root,
    settings,
    isTrusted = true,
    isForOneRun = false,
    waits = isForOneRun,
    intercept,
  }: WorkspaceOptions) {
    this.root = root;
    this.settings = settings;
    this.store = new FileStore(disk, isForOneRun ? undefined : stampOf);
    this.contexts = new ContextBuilder(() => this.scope, settings, intercept);
    this.scheduler = new Scheduler(this.jobs, this.store.slicer);
    const following = { isFollowed: !isForOneRun, onChange: () => this.announceChange() };
    this.reporter = new Reporter(this.contexts, this.scheduler, following);
    this.helmLookup = new HelmLookup(this.store, this.jobs, {
      waits: waits || isForOneRun,
      onChange: following.onChange,
    });
    this.kept = new ReportCache(this.store, this.jobs);
    this.isTrusted = isTrusted;
    this.isForOneRun = isForOneRun;
    this.waits = waits;
  }

  get scope(): Scope {
    return this.scopeOver(this.store.files);
  }

  private scopeOver(files: Files, asker?: string): Scope {
    const { root, isTrusted } = this;
    const jobs: Scope["jobs"] = {
      ask: (job) => (job.isOnRequest && !this.waits ? this.requested.ask(job) : this.jobs.ask(job, asker)),
    };
    const config = files.ask(configIn, root);
    const settings = withConfig(this.settings, config);
    const installedHelm = () => this.helmLookup.ask(files);
    const helm = () => {
      const installed = isTrusted && !settings.helm ? installedHelm() : undefined;
      return installed?.kind === "found" ? installed.major : (settings.helm ?? 4);
    };
    return {
      root,
      files,
      config,
      settings,
      isTrusted,
      isForEditor: !this.waits,
      jobs,
      helm,
      installedHelm,
      failedDownloads: this.failedDownloads,
      storedState() {
        return loadStoredState(this);
      },
    };
  }

  get suggestedContext(): string | undefined {
    return suggestedContext(this.settings, this.scope.config);
  }

  /** Sets a file's unsaved text, or undefined once it is closed. An untitled file may have any relative name. */
  setOpenText(file: string, text: string | undefined): void {
    // What is typed after a save must not be sent.
    this.dryRuns.get(file)?.abort();
    this.store.setOpenText(file, text);
    if (text !== undefined) return;
    this.jobs.release(file);
    this.reporter.release(file);
  }

  noticeDiskChange(file: string): void {
    this.store.noticeDiskChange(file);
  }

  /** Looks for changes on disk, for editors that watch no files. True where a file that was read has changed. */
  pollDisk(most = Infinity): boolean {
    return this.store.poll(most);
  }

  /** Has the cache read again. Deployed state stays as it was read, since it may have come from a pipe. */
  noticeDownloads(): void {
    if (this.isForOneRun) this.store.oneRun.forgetUnder(cacheFolder(), loadingState);
    else this.pollDisk();
  }

  /** Starts the jobs of these files' targets that an editor runs only on a save or a command. */
  runRequestedJobs(files: readonly string[]): void {
    const { scope } = this;
    const { targetsIn, formerTargetsIn } = subjectOfFiles(scope, files);
    const past = revisionOf(scope)?.scope;
    if (!this.requested.request(() => [targetsIn(scope), past && formerTargetsIn(past)])) return;
    for (const file of this.store.openTexts.keys()) this.kept.forget(file);
    this.announceChange();
  }

  /** Sends the file's resources to the cluster as a dry run. Later reports have the answers, while those still fit. */
  async requestDryRun(file: string): Promise<void> {
    const scope = this.scopeOver(this.store.files, file);
    const cancel = new AbortController();
    this.dryRuns.get(file)?.abort();
    this.dryRuns.set(file, cancel);
    const wait = { waits: true, signal: cancel.signal, dryRunRound: ++this.dryRunRound };
    try {
      await this.reporter.report(scope, { ...subjectOfFiles(scope, [file]), ...wait });
    } catch (error) {
      if (!cancel.signal.aborted) throw error;
    } finally {
      if (this.dryRuns.get(file) === cancel) this.dryRuns.delete(file);
    }
  }

  /** Calls `listener` when answers may have changed without an edit. */
  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  dispose(): void {
    this.listeners.clear();
    this.jobs.dispose();
    this.helmLookup.dispose();
    this.reporter.dispose();
  }

  nameOf(file: string): string {
    return displayPath(this.root, file);
  }

  parsed(file: string): ParsedFile | undefined {
    const read = this.store.files.parse(file);
    return read.kind === "read" ? read.content : undefined;
  }

  /** The files that these paths stand for, each once. */
  expand(paths: readonly string[]): Walk {
    const { scope } = this;
    const walks = paths.map((path) =>
      this.store.openTexts.has(path) ? { files: [path], skipped: [] } : expansionOf(scope, path),
    );
    return {
      files: [...new Set(walks.flatMap(({ files }) => files))],
      skipped: walks.flatMap(({ skipped }) => skipped),
    };
  }

  /** The CLI waits for all jobs. An editor gets what is known now, and hears of the rest through `onChange`. */
  async check(files: readonly string[], asked: Partial<WaitOptions> = {}): Promise<Report> {
    const { scope, reporter, store } = this;
    const wait = { waits: this.waits, ...asked };
    const { changedSince: ref } = this.settings;
    const subject = ref === undefined ? subjectOfFiles(scope, files) : await this.subjectOfChange(ref, files);
    const request = { ...subject, ...wait, dryRunRound: this.ownRound };
    const [file, another] = files;
    if (request.waits || !file || another || !store.openTexts.has(file)) return reporter.report(scope, request);
    const report = (read: Files) => reporter.report(this.scopeOver(read, file), request);
    // A report against a cluster is not cached, because it changes without any file changing.
    return namesCluster(scope.settings) ? report(store.files) : this.kept.of(file, wait, report);
  }

  /** A report with the file's own targets and no findings. Editor features use it while the full check is delayed. */
  preliminaryReport(file: string): Report {
    const { scope } = this;
    const targets = standaloneTargets(scope, [file], () => false);
    const sources = { targets, context: this.contexts.minimal(targets, scope) };
    return { ...reportOf([file], [], {}), sources };
  }

  /** Checks a chart with values files that the user says are all of its layers. */
  async checkChart(inputs: ChartInputs): Promise<Report> {
    return this.reporter.report(this.scope, {
      ...subjectOfChart(inputs),
      waits: this.waits,
      dryRunRound: this.ownRound,
    });
  }

  /** For a state file that a tool can compare with the deployed state. Undefined for any other file. */
  compareStates(file: string): Report | undefined {
    const compared = TOOLS.map((tool) => tool.compareStates?.(this.scope, file)).find(Boolean);
    const { showSecrets } = this.settings;
    return (
      compared &&
      reportOf([file], [{ findings: [], resources: compared.resources }], { state: compared.state, showSecrets })
    );
  }

  /** The health of all that is deployed, in the named namespace if there is one. */
  async inventory(): Promise<Report> {
    return this.reporter.inventory(this.scope, this.settings.namespace, { waits: this.waits });
  }

  /** Runs each piece of work, and runs it again after the jobs that it started have ended. */
  settled<Result>(works: readonly (() => Result)[]): Promise<Result[]> {
    return this.scheduler.settled(works, { waits: true });
  }

  private async subjectOfChange(ref: string, files: readonly string[]): Promise<ReportSubject> {
    const { subjectOfChange } = await import("./changed-since/select-targets.ts");
    return subjectOfChange(this.scope, this.store, ref, files, async (work) => (await this.settled([work])).flat());
  }

  /** A check on the command line sends dry runs. One in an editor does not, even where it waits. */
  private get ownRound(): number | undefined {
    return this.waits ? 0 : undefined;
  }

  private announceChange(): void {
    for (const listener of this.listeners) listener();
  }
}
