import { resolve } from "node:path";
import { type Analysis, analyseTarget, reportOf } from "../analysis/analyse.ts";
import type { Baseline } from "../analysis/baseline.ts";
import { isSecretLine, lineAt } from "../analysis/excerpt.ts";
import { surroundingsOf } from "../analysis/health.ts";
import { prunedResources } from "../analysis/pruned.ts";
import { inventory } from "../analysis/inventory.ts";
import type { Knowledge } from "../analysis/knowledge.ts";
import type { Report } from "../analysis/report.ts";
import type { ChartTarget, Target } from "../analysis/target.ts";
import type { Download } from "../model/download.ts";
import { type Catalog, catalogOf } from "../schema/catalog.ts";
import { installedHelmMajor } from "../sources/helm-version.ts";
import { isWithin, type Walk } from "../sources/walk.ts";
import type { ParsedFile } from "../syntax/document.ts";
import { type ChartInputs, chartTarget } from "./chart-target.ts";
import type { Cluster } from "./cluster.ts";
import { configIn, type Environment } from "./config.ts";
import { DeadlineTimer } from "./deadline-timer.ts";
import { counterpartOf, isChosen, requireKnownEnvironment, withUncertainty } from "./environments.ts";
import { type Files, FileStore, type Question } from "./files.ts";
import { JobError } from "./job-error.ts";
import { Jobs } from "./jobs.ts";
import { KeptReports } from "./kept-reports.ts";
import { neighboursOf } from "./neighbours.ts";
import { displayPath, filesAt } from "./paths.ts";
import { checkOtherYaml, jsonSchemaOf, modelineOf } from "./remote/modelines.ts";
import { chartsNamedIn, fetchedCatalog } from "./remote/named.ts";
import { render } from "./rendering.ts";
import { baselineAt, revisionOf } from "./revision.ts";
import { deployedCatalog, firstKnowing, namedCatalog, workspaceCatalog } from "./schemas.ts";
import type { Scope } from "./scope.ts";
import { namesCluster, type Settings, suggestedContext, withConfig } from "./settings.ts";
import { loadState } from "./state.ts";
import { targetsOf } from "./targets.ts";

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
  private readonly intercept: WorkspaceOptions["intercept"];
  private readonly store: FileStore;
  private readonly listeners = new Set<() => void>();
  private readonly jobs = new Jobs((hasResult) => {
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
    this.intercept = intercept;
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
    const { settings, config } = this.scope;
    const sources = [...(settings.state ?? []), ...config.environments.flatMap((each) => each.state)];
    const state = sources.map((source) => resolve(this.root, source));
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
    const produce = (scope: Scope) => targetsOf(scope, hasRevision ? existing(scope, files) : files);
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
      const knowledge = this.knowledgeFor([], live);
      const namespace = live ? (settings.namespace ?? live.namespace ?? "default") : this.settings.namespace;
      const [resources = []] = await this.settled([() => inventory(knowledge, namespace)]);
      return this.timed(reportOf([], [{ findings: config.problems, resources }], knowledge), knowledge);
    });
  }

  /** Only the real clock moves, so only under it can a deadline pass. */
  private timed(report: Report, { baseline }: Knowledge): Report {
    if (baseline?.isLive && !this.settings.now && !this.isForOneRun) this.deadlines.cover(report);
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

  private announceChange(): void {
    for (const listener of this.listeners) listener();
  }

  private async reportAgainst(
    scope: Scope,
    live: Baseline | undefined,
    files: readonly string[],
    produce: (scope: Scope) => readonly (Target | ChartTarget)[],
    signal: AbortSignal | undefined,
    waits: boolean,
  ): Promise<Report> {
    requireKnownEnvironment(scope);
    const [targets = []] = await this.settled([() => produce(scope)], waits);
    const present = this.knowledgeFor(targets, live, scope);
    const revision = revisionOf(scope);
    const [past] = revision
      ? await this.settled(
          [
            () =>
              baselineAt(
                revision,
                produce(revision.scope).filter((target) => isChosen(target, scope)),
                present,
              ),
          ],
          waits,
        )
      : [];
    const knowledge = past ? { ...present, baseline: past } : present;
    const { placed, overall } = this.inEnvironments(targets, knowledge, scope);
    const analyses = await this.settled(
      placed.map(([target, known]) => () => {
        signal?.throwIfAborted();
        return analyseTarget(inNamespaceOf(known.baseline, target), known);
      }),
      waits,
    );
    const reported = analyses.flatMap(({ resources }) => resources);
    const [pruned = []] = await this.settled([() => prunedResources(targets, analyses, knowledge)], waits);
    const rest: Analysis = {
      findings: [...scope.config.problems, ...checkOtherYaml(scope, files)],
      resources: past?.removals(targets, reported, knowledge) ?? pruned,
    };
    const report = reportOf(files, [...analyses, rest], overall);
    return this.timed({ ...report, sources: { targets, knowledge } }, knowledge);
  }

  /** Each target with what is known of its own environment, and what the report as a whole was compared with. */
  private inEnvironments(targets: readonly (Target | ChartTarget)[], shared: Knowledge, scope: Scope) {
    const own = new Map<Environment, Knowledge>();
    const placed = targets.map((target): [Target | ChartTarget, Knowledge] => {
      const counterpart = counterpartOf(target, scope, !!this.settings.state?.length);
      if (counterpart.kind === "shared") return [target, shared];
      if (counterpart.kind === "none") return [target, { ...shared, baseline: undefined }];
      if (counterpart.kind === "elsewhere") return [withUncertainty(target, counterpart.reason), shared];
      const { environment } = counterpart;
      const settings = { ...scope.settings, state: environment.state };
      const knowledge = own.get(environment) ?? this.knowledgeFor(targets, undefined, { ...scope, settings });
      own.set(environment, knowledge);
      return [target, knowledge];
    });
    if (own.size === 0) return { placed, overall: shared };
    const baselines = [...new Set(placed.flatMap(([, { baseline }]) => baseline ?? []))];
    const [takenAt] = baselines.flatMap((each) => each.takenAt ?? []).sort((a, b) => a.getTime() - b.getTime());
    return { placed, overall: { baseline: { name: baselines.map(({ name }) => name).join(" and "), takenAt } } };
  }

  /** Does each piece of work, and again those that lacked a job's result, until none does. */
  async settled<Result>(works: readonly (() => Result)[], waits = this.waits): Promise<Result[]> {
    const results: Result[] = [];
    for (let open = [...works.entries()]; ; await this.jobs.idle()) {
      open = open.filter(([i, work]) => {
        const { misses } = this.jobs;
        results[i] = work();
        return this.jobs.misses > misses;
      });
      if (open.length === 0 || !waits) return results;
    }
  }

  private knowledgeFor(targets: readonly (Target | ChartTarget)[], live?: Baseline, scope = this.scope): Knowledge {
    const { files, settings, config } = scope;
    const source =
      settings.state?.length && !revisionOf(scope) ? files.ask(this.baseline, JSON.stringify(settings.state)) : live;
    const baseline = source && (this.intercept?.(source) ?? source);
    const named = files.ask(this.namedSchemas, JSON.stringify(settings.schemas ?? []));
    const minor = settings.kubernetesMinor ?? baseline?.minor;
    const schemas = firstKnowing(
      [
        () =>
          catalogOf(
            targets.flatMap((target) => ("chart" in target ? [] : target.resources)).map(({ object }) => object),
          ),
        () => named,
        () => files.ask(workspaceCatalog, this.root),
        () => deployedCatalog(baseline),
        () => files.ask(this.fetchedCrds, this.root),
      ],
      minor,
    );
    return {
      schemas,
      jsonSchemaOf: (resource) => jsonSchemaOf(scope, resource),
      isExempt: (resource) => modelineOf(scope, resource)?.schema === "none",
      minor,
      baseline,
      surroundings: surroundingsOf(baseline, config.timeouts, settings.now),
      ignore: config.ignore,
      showSecrets: settings.showSecrets ?? false,
      neighbours: neighboursOf(scope, targets),
      render: (request) => render(scope, request, minor),
    };
  }

  private readonly baseline: Question<Baseline> = (files, sources) =>
    loadState(files, this.root, JSON.parse(sources) as string[]);

  private readonly namedCharts: Question<readonly Download[]> = (files, file) => chartsNamedIn(this.scope, files, file);

  private readonly fetchedCrds: Question<Catalog> = (files, root) => fetchedCatalog(files, root, this.namedCharts);

  private readonly namedSchemas: Question<Catalog> = (files, sources) =>
    namedCatalog(files, this.root, JSON.parse(sources) as string[]);
}

function existing({ files }: Scope, paths: readonly string[]): string[] {
  return paths.filter((path) => files.kindOf(path));
}

/** A chart keeps its namespace open, since its release is looked for in all of them. */
function inNamespaceOf(baseline: Baseline | undefined, target: Target | ChartTarget): Target | ChartTarget {
  if ("chart" in target || target.namespace || !baseline?.namespace) return target;
  return { ...target, namespace: baseline.namespace };
}
