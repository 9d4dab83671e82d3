import { resolve } from "node:path";
import { reportOf } from "../analysis/analyse.ts";
import type { Baseline } from "../analysis/baseline.ts";
import { isSecretLine, lineAt } from "../analysis/excerpt.ts";
import { inventory } from "../analysis/inventory.ts";
import type { Report } from "../analysis/report.ts";
import type { ChartTarget, Target } from "../analysis/target.ts";
import { installedHelmMajor } from "../sources/helm-version.ts";
import { isWithin, type Walk } from "../sources/walk.ts";
import type { ParsedFile } from "../syntax/document.ts";
import { type ChartInputs, chartTarget } from "./chart-target.ts";
import type { Cluster } from "./cluster.ts";
import { configIn } from "./config.ts";
import { DeadlineTimer } from "./deadline-timer.ts";
import { requireKnownEnvironment } from "./environments.ts";
import { type Files, FileStore } from "./files.ts";
import { JobError } from "./job-error.ts";
import { Jobs } from "./jobs.ts";
import { KeptReports } from "./kept-reports.ts";
import { displayPath, filesAt } from "./paths.ts";
import { revisionOf } from "./revision.ts";
import type { Scope } from "./scope.ts";
import { namesCluster, type Settings, suggestedContext, withConfig } from "./settings.ts";
import { inSlices } from "./slices.ts";
import { targetsOf } from "./targets.ts";
import { KnowledgeBase } from "./knowledge-base.ts";
import { type Check, reportOn } from "./reporting.ts";

export interface WorkspaceOptions {
  readonly root: string;
  readonly settings: Settings;
  /** In an untrusted workspace no outside program runs and no connection opens. */
  readonly isTrusted?: boolean;
  /** Nothing will change while it lives, so nothing is tracked. */
  readonly isForOneRun?: boolean;
  /** Reports come in full, as one run's do, even though it follows changes. */
  readonly waits?: boolean;
  /** Stands between the analysis and the deployed state. */
  readonly intercept?: (baseline: Baseline) => Baseline;
}

/** A folder, the user's settings and unsaved text: all that the editor and the CLI ask their questions of. */
export class Workspace {
  readonly root: string;
  private readonly settings: Settings;
  private readonly isTrusted: boolean;
  private readonly isForOneRun: boolean;
  private readonly waits: boolean;
  private readonly base: KnowledgeBase;
  private readonly store: FileStore;
  private readonly listeners = new Set<() => void>();
  readonly jobs = new Jobs((hasResult) => {
    if (hasResult) this.announceChange();
  });
  private readonly kept: KeptReports;
  private cluster: Promise<Cluster> | undefined;
  private readonly deadlines = new DeadlineTimer(() => this.announceChange());

  constructor({
    root,
    settings,
    isTrusted = true,
    isForOneRun = false,
    waits = isForOneRun,
    intercept,
  }: WorkspaceOptions) {
    this.base = new KnowledgeBase(() => this.scope, settings, intercept);
    this.root = root;
    this.settings = settings;
    this.store = new FileStore(isForOneRun);
    this.kept = new KeptReports(this.store, this.jobs);
    this.isTrusted = isTrusted;
    this.isForOneRun = isForOneRun;
    this.waits = waits;
  }

  get scope(): Scope {
    return this.scopeOver(this.store.files);
  }

  private scopeOver(files: Files): Scope {
    const { root, isTrusted, jobs } = this;
    const config = files.ask(configIn, root);
    const settings = withConfig(this.settings, config);
    const helm = () => settings.helm ?? (isTrusted ? installedHelmMajor() : undefined) ?? 4;
    return { root, files, config, settings, isTrusted, jobs, helm };
  }

  get suggestedContext(): string | undefined {
    return suggestedContext(this.settings, this.scope.config);
  }

  /** Unsaved text, or undefined once the file is closed. What has no path may have any relative name. */
  setOpenText(file: string, text: string | undefined): void {
    this.store.setOpenText(file, text);
    if (text !== undefined) return;
    this.kept.drop(file);
    void this.cluster?.then((cluster) => cluster.release(file));
  }

  noticeDiskChange(file: string): void {
    this.store.noticeDiskChange(file);
  }

  /** For editors that watch no files. True where something that was read has changed. */
  pollDisk(): boolean {
    return this.store.poll();
  }

  /** Calls `listener` when answers may have changed without an edit. */
  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  dispose(): void {
    this.listeners.clear();
    this.jobs.dispose();
    this.deadlines.clear();
    void this.cluster?.then((cluster) => cluster.dispose());
  }

  nameOf(file: string): string {
    return displayPath(this.root, file);
  }

  parsed(file: string): ParsedFile | undefined {
    const read = this.store.files.parse(file);
    return read.kind === "read" ? read.content : undefined;
  }

  /** A line's text, unless it may hold a secret. */
  quotableLine(file: string, line: number): string | undefined {
    const parsed = this.parsed(file);
    return parsed && (this.settings.showSecrets || !isSecretLine(parsed, line)) ? lineAt(parsed, line) : undefined;
  }

  /** The files that these paths stand for. Deployed state that lies in one of the folders is left out. */
  expand(paths: readonly string[]): Walk {
    const state = this.statePaths();
    const walks = paths.map((path): Walk => {
      if (this.store.openTexts.has(path)) return { files: [path], skipped: [] };
      const { files, skipped } = this.filesNowOrThen(path);
      const inside = state.filter((source) => !isWithin(source, resolve(this.root, path)));
      return { files: files.filter((file) => !inside.some((source) => isWithin(source, file))), skipped };
    });
    return {
      files: [...new Set(walks.flatMap(({ files }) => files))],
      skipped: walks.flatMap(({ skipped }) => skipped),
    };
  }

  private statePaths(): string[] {
    const { settings, config } = this.scope;
    const sources = [...(settings.state ?? []), ...config.environments.flatMap((each) => each.state)];
    return sources.map((source) => resolve(this.root, source));
  }

  /** Against a git revision, a file that was deleted since counts too. */
  private filesNowOrThen(path: string): Walk {
    const trees = [this.store.files, revisionOf(this.scope)?.scope.files];
    const holding = trees.filter((tree) => tree !== undefined).filter((tree) => tree.kindOf(resolve(this.root, path)));
    const walks = (holding.length > 0 ? holding : [this.store.files]).map((tree) => filesAt(tree, this.root, path));
    return { files: walks.flatMap(({ files }) => files), skipped: walks[0]?.skipped ?? [] };
  }

  /** With `waits`, any workspace answers as one run does: in full, or not at all if the cluster cannot be reached. */
  async check(files: readonly string[], signal?: AbortSignal, { waits = this.waits } = {}): Promise<Report> {
    const hasRevision = revisionOf(this.scope) !== undefined;
    // Deployed state that is opened in the editor is not about to be applied.
    const state = this.isForOneRun ? [] : this.statePaths();
    const subjects = files.filter((file) => !state.some((source) => isWithin(source, file)));
    const produce = (scope: Scope) => targetsOf(scope, hasRevision ? existing(scope, subjects) : subjects);
    const { changedSince: ref } = this.settings;
    if (ref !== undefined) {
      const { files: fed, narrow } = (await import("./changed.ts")).changedSince(this.scope, ref, files);
      return this.report(fed, (scope) => narrow(targetsOf(scope, existing(scope, fed))), signal, waits);
    }
    const [file, another] = files;
    // What a cluster says changes without a file.
    if (waits || !file || another || !this.store.openTexts.has(file) || namesCluster(this.scope.settings)) {
      return this.report(files, produce, signal, waits);
    }
    return this.kept.of(file, (read) =>
      this.reportAgainst(this.scopeOver(read), undefined, files, produce, signal, waits),
    );
  }

  /** For values files that are said to be all of a chart's layers. */
  async checkChart(inputs: ChartInputs): Promise<Report> {
    return this.report(inputs.files, (scope) => {
      if (scope.files === this.store.files) return [chartTarget(scope, inputs, "whole")];
      const files = existing(scope, inputs.files);
      const name = displayPath(this.root, inputs.files.at(-1) ?? inputs.chart);
      return scope.files.kindOf(inputs.chart) ? [{ ...chartTarget(scope, { ...inputs, files }, "whole"), name }] : [];
    });
  }

  /** The health of all that is deployed, in the named namespace if there is one. */
  async inventory(): Promise<Report> {
    return this.withCluster([], this.waits, async (live) => {
      const { settings, config } = this.scope;
      const knowledge = this.base.about([], this.scope, live);
      const namespace = live ? (settings.namespace ?? live.namespace ?? "default") : this.settings.namespace;
      const [resources = []] = await this.settled([() => inventory(knowledge, namespace)]);
      return this.timed(reportOf([], [{ findings: config.problems, resources }], knowledge), live);
    });
  }

  /** Only the real clock moves, so only under it can a deadline pass. */
  private timed(report: Report, live: Baseline | undefined): Report {
    if (live && !this.settings.now && !this.isForOneRun) this.deadlines.cover(report);
    return report;
  }

  /** One run waits for its jobs. An editor gets what is known now, and hears of the rest through `onChange`. */
  private async report(
    files: readonly string[],
    produce: (scope: Scope) => readonly (Target | ChartTarget)[],
    signal?: AbortSignal,
    waits = this.waits,
  ): Promise<Report> {
    return this.withCluster(files, waits, (live) =>
      this.reportAgainst(this.scope, live, files, produce, signal, waits),
    );
  }

  private async withCluster(
    files: readonly string[],
    waits: boolean,
    work: (live?: Baseline) => Promise<Report>,
  ): Promise<Report> {
    const { scope, jobs } = this;
    requireKnownEnvironment(scope);
    if (!namesCluster(scope.settings)) return work();
    if (scope.settings.state?.length)
      throw new JobError("Both a cluster and other state are named as what is deployed. Name only one.");
    this.cluster ??= import("./cluster.ts").then(
      ({ Cluster }) =>
        new Cluster(scope, jobs, { isFollowed: !this.isForOneRun, onChange: () => this.announceChange() }),
    );
    return (await this.cluster).use(files, waits, work);
  }

  private async reportAgainst(
    scope: Scope,
    live: Baseline | undefined,
    files: readonly string[],
    produce: Check["produce"],
    signal: AbortSignal | undefined,
    waits: boolean,
  ): Promise<Report> {
    // An editor asks about many files only for its overview, which must not hold up typing.
    const isSliced = !waits && files.length > 1;
    const settled: Check["settled"] = (works) => (isSliced ? inSlices(works, signal) : this.settled(works, waits));
    const { misses } = this.jobs;
    const isSettled = () => waits || this.jobs.misses === misses;
    return this.timed(
      await reportOn({ scope, files, produce, base: this.base, live, settled, isSettled, signal }),
      live,
    );
  }

  private announceChange(): void {
    for (const listener of this.listeners) listener();
  }

  /** Does each piece of work, and again those that lacked a job's result, until none does. */
  async settled<Result>(works: readonly (() => Result)[], waits = this.waits): Promise<Result[]> {
    const results: Result[] = [];
    for (let open = [...works.entries()]; ; await this.jobs.idle()) {
      const attempts = open.map(([i, work]) => () => {
        const { misses } = this.jobs;
        results[i] = work();
        return this.jobs.misses > misses;
      });
      // Ctrl-C and the progress line get their turn between slices.
      const missed = this.isForOneRun ? await inSlices(attempts) : attempts.map((attempt) => attempt());
      open = open.filter((_, index) => missed[index]);
      if (open.length === 0 || !waits) return results;
    }
  }
}

function existing({ files }: Scope, paths: readonly string[]): string[] {
  return paths.filter((path) => files.kindOf(path));
}
