import type { Unavailable } from "../../../deploy/deployed-state.ts";
import { NEWEST_MINOR } from "../../../kubernetes/versions/supported.ts";
import { forEachNode, mapLeaves } from "../../../model/nodes.ts";
import { holdsOpaque, isOpaque, mapAt, Unknown } from "../../../model/value.ts";
import { enumerate } from "../../../model/wording.ts";
import { sizeOfRecord } from "../release/refusals/record-size.ts";
import { helmTemplate } from "../run.ts";
import { apisInstalledBy, apisPartial, type Capabilities, isServed, withCapabilities } from "./capabilities.ts";
import type { ChartCopy } from "./chart-copy.ts";
import { type HelmError, readHelmError } from "./helm-error.ts";
import { oldestReleaseAllowedBy, releaseAllowedBy } from "./kube-version.ts";
import { SORT_PARTIAL } from "./map-order.ts";
import { apisAmong, type Influence, type Mentions, mentionsIn, Templates } from "./nondeterminism.ts";
import { mergeRenderings, type Output, outputOf, type Printed, readOutput, withUnknownData } from "./output.ts";
import {
  assuming,
  type Assumption,
  DATE_PARTIAL,
  foundPartial,
  placeholderFor,
  throughTplPartial,
  tplPartial,
  withLaterDates,
} from "./placeholders.ts";
import type { RenderRequest } from "./request.ts";

type Failed = { readonly kind: "failed"; readonly error: HelmError };
export type RunResult = ({ readonly kind: "printed" } & Output) | Failed | Unavailable;

/** An outcome holds no positions, so it stays valid when an edit only moves lines. */
type Outcome =
  | {
      readonly kind: "rendered";
      readonly resources: readonly Printed[];
      readonly uncertainties: ReadonlyMap<string, string>;
      readonly recordBytes: number;
    }
  | Failed
  | Unavailable;

export interface RenderInputs {
  readonly request: RenderRequest;
  readonly copy: ChartCopy;
  readonly flags: readonly string[];
  readonly capabilities: Capabilities;
  /** The version to write into Chart.yaml, for each variant. */
  readonly versions: readonly string[];
}

const TEMPLATE_FILE = /^(?:charts\/\d+\/)*templates\//;
const SOURCES: Record<Influence | "values" | "build", string> = {
  chance: "chance or the time",
  revision: "the revision",
  lookup: "a lookup in the cluster",
  apis: "the cluster's APIs",
  version: "the cluster's version",
  build: "the build metadata in the chart's version",
  order: "the order of a map's keys",
  values: "a value that is not known here",
};

/** Renders a release, and again under other assumptions to find the fields that vary. Most charts need one run. */
export class Renderer {
  private readonly templates: Templates;
  readonly influences = new Set<Influence | "values" | "build">();
  private readonly apis: readonly string[];
  private readonly templatesInValues: string[] = [];
  private readonly foundKeys = new Set<string>();
  private readonly unknownKeys = new Set<string>();
  private readonly capabilities: Capabilities;

  constructor(
    private readonly inputs: RenderInputs,
    private readonly signal: AbortSignal,
  ) {
    const { resolution, target } = inputs.request;
    const { offline } = target;
    const deployedValues = offline ? undefined : inputs.request.deployedValues;
    this.templates = new Templates(resolution.root);
    const texts: string[] = [];
    forEachNode(resolution.values, (node, path) => {
      if (isOpaque(node)) this.unknownKeys.add(String(path.findLast((step) => typeof step === "string")));
      if (typeof node === "string" && node.includes("{{")) this.templatesInValues.push(node);
      else if (typeof node === "string") texts.push(node);
    });
    const mentions = this.templates.mayRun(this.templatesInValues.map(mentionsIn));
    for (const { influences } of mentions) for (const influence of influences) this.influences.add(influence);
    const strings = mentions.flatMap(({ strings }) => strings);
    this.apis = this.influences.has("apis") ? apisAmong([...strings, ...texts]) : [];
    if (this.unknownKeys.size > 0) this.influences.add("values");
    const readsVersion = ({ code }: Mentions) => /\.Chart\b(?!\.(?:Name|AppVersion)\b)/.test(code);
    if (inputs.versions.length > 1 && mentions.some(readsVersion)) this.influences.add("build");
    const installed =
      this.influences.has("apis") && !deployedValues && !offline ? apisInstalledBy(resolution.root) : [];
    this.capabilities = { ...inputs.capabilities, apis: [...inputs.capabilities.apis, ...installed] };
    if (this.apis.every((api) => isServed(api, this.capabilities) !== undefined)) this.influences.delete("apis");
    if (inputs.capabilities.minor !== undefined || !deployedValues) this.influences.delete("version");
    if (!deployedValues) this.influences.delete("revision");
    if (offline) this.influences.delete("lookup");
    if (offline?.apiVersions.length) this.influences.delete("apis");
    if (!this.influences.has("lookup")) return;
    const fields = mentions.flatMap(
      ({ influences, code }) => (influences.has("lookup") && code.match(/(?<=\.)\w+/g)) || [],
    );
    for (const key of [...fields, ...strings, ...texts]) if (/^[\w./-]{1,80}$/.test(key)) this.foundKeys.add(key);
  }

  async render(): Promise<Outcome> {
    const { deployedValues, target } = this.inputs.request;
    const isUpgrade = deployedValues !== undefined && !target.offline;
    const asksCluster = this.influences.has("lookup") || this.influences.has("apis");
    const plain: Assumption = { variant: 0, cluster: "bare", isUpgrade, order: "sorted" };
    const first = await this.runHelm(plain, target.scope.isForEditor);
    if (first.kind === "printed") return this.confirm(first, plain, asksCluster ? ["full", "bare"] : ["bare"]);
    if (first.kind === "unavailable" || !asksCluster || ["syntax", "other"].includes(first.error.kind)) return first;

    // The chart may only be missing what a real cluster has, such as the password of the last revision.
    const others: Assumption[] = [{ ...plain, cluster: "full" }];
    const template = first.error.frames[0]?.template ?? "";
    if (isUpgrade && this.reaches(template, "lookup")) others.push({ ...plain, isUpgrade: false });
    const errors = [first.error];
    for (const assumption of others) {
      const other = await this.runHelm(assumption);
      if (other.kind === "unavailable") return other;
      if (other.kind === "printed" && assumption.isUpgrade === isUpgrade)
        return this.confirm(other, assumption, ["full"]);
      if (other.kind === "failed") errors.push(other.error);
      // A working install counts only if the upgrade's failure depended on the cluster.
      else if (errors[1]?.message !== first.error.message) return this.confirm(other, assumption, ["bare"]);
    }
    const error = errors.find((each, i) => {
      const name = each.frames[0]?.template ?? "";
      const isRepeated = errors.some((other, j) => j > i && other.message === each.message);
      return isRepeated || !(this.reaches(name, "lookup") || this.reaches(name, "apis"));
    });
    if (error) return { kind: "failed", error };
    return { kind: "unavailable", reason: `${template} cannot be rendered without the cluster.`, isUnknowable: true };
  }

  /** Compares `first` with a second rendering, made in the first of `clusters` in which the chart renders. */
  private async confirm(first: Output, base: Assumption, clusters: readonly Assumption["cluster"][]): Promise<Outcome> {
    const uncertainties = new Map(first.unread.map((name) => [name, `The output of ${name} could not be read.`]));
    const { target, resolution } = this.inputs.request;
    const recordBytes = target.keepsNoRecord ? 0 : sizeOfRecord(target, resolution.userValues, first.manifest);
    if (this.influences.size === 0) return { kind: "rendered", resources: first.resources, uncertainties, recordBytes };
    for (const { object } of first.resources) {
      const keys = Object.keys({ ...mapAt(object, "data"), ...mapAt(object, "stringData") });
      for (const key of keys) if (/^[\w.-]+$/.test(key)) this.foundKeys.add(key);
    }
    const names = Array.from(this.influences, (influence) => SOURCES[influence]);
    const sources = enumerate(names, "or");
    const unknown = new Unknown(`it rests on ${sources}`);
    for (const cluster of clusters) {
      const second = await this.mergeWith(first.resources, { ...base, variant: 1, cluster }, unknown);
      if (second.kind === "unavailable") return second;
      if (second.kind === "failed") continue;
      const { resources, unstable } = second;
      for (const name of this.templates.byName.keys()) {
        const isUntried = cluster === base.cluster && this.influences.has("apis") && this.reaches(name, "apis");
        const isCompared = this.unknownKeys.size > 0 && this.templates.reachedFrom(name).some(this.comparesUnknown);
        const source = this.reaches(name, "lookup")
          ? SOURCES.lookup
          : (unstable.has(name) || isUntried || isCompared) && sources;
        if (source) uncertainties.set(name, `What ${name} renders rests on ${source}.`);
      }
      const isBlind = ({ template }: Printed) => cluster === "bare" && this.reaches(template, "lookup");
      const certain = resources.map((each) => (isBlind(each) ? withUnknownData(each, unknown) : each));
      return { kind: "rendered", resources: certain, uncertainties, recordBytes };
    }
    return { kind: "unavailable", reason: `Whether the chart renders rests on ${sources}.`, isUnknowable: true };
  }

  /** Renders under `assumption`, with maps in the opposite order, and makes unknown what differs from `first`. */
  private async mergeWith(first: readonly Printed[], assumption: Assumption, unknown: Unknown) {
    const [isRandom, isReversed] = [this.influences.has("chance"), this.influences.has("order")];
    const second = await this.runHelm({ ...assumption, order: isReversed ? "reversed" : "sorted" });
    if (second.kind !== "printed") return second;
    const merged = mergeRenderings(first, second.resources, { unknown, isRandom, isReversed });
    const mayRestOnOrder = ({ object, template }: Printed) => holdsOpaque(object) && this.reaches(template, "order");
    if (!isRandom || !merged.resources.some(mayRestOnOrder)) return { kind: "merged", ...merged } as const;
    // A text that rests only on order can be compared with git. A third rendering tells it from one that is random.
    const third = await this.runHelm(assumption);
    if (third.kind !== "printed") return third;
    const random = mergeRenderings(first, third.resources, { unknown, isRandom, isReversed: false });
    const { resources } = mergeRenderings(random.resources, second.resources, { unknown, isRandom: false, isReversed });
    return { kind: "merged", resources, unstable: merged.unstable } as const;
  }

  /** A placeholder never equals the literal that `eq` tests for, so two renderings would hide that branch. */
  private readonly comparesUnknown = ({ code }: Mentions): boolean =>
    (code.match(/\b(?:eq|ne|has|contains|hasPrefix|hasSuffix|semverCompare)\b.*/g) ?? []).some((call) =>
      call.match(/(?<=\.)\w+/g)?.some((key) => this.unknownKeys.has(key)),
    );

  private reaches(template: string, influence: Influence): boolean {
    if (influence === "lookup" && this.inputs.request.target.offline) return false;
    return this.templates.reachedFrom(template).some(({ influences }) => influences.has(influence));
  }

  private callsTpl(template: string, line: number): boolean {
    return /\btpl\b/.test(this.templates.byName.get(template)?.file.text()?.split("\n")[line - 1] ?? "");
  }

  /** One run of Helm, in which nothing is marked as unknown. */
  async runHelm(assumption: Assumption, keepsBrokenOutput = false): Promise<RunResult> {
    const { variant, cluster, isUpgrade } = assumption;
    const { resolution, release } = this.inputs.request;
    const { capabilities } = this;
    const { chart, offline } = this.inputs.request.target;
    const named = offline?.apiVersions.length ? offline.apiVersions : undefined;
    const seen = offline?.kubeVersion ? { ...capabilities, version: undefined } : capabilities;
    const assumed: Assumption = offline ? { ...assumption, cluster: "bare" } : assumption;
    const edit = (text: string) => {
      const edited = assuming(named ? text : withCapabilities(text, seen), assumed);
      return variant === 0 ? edited : withLaterDates(edited);
    };
    const forTpl = tplPartial([...this.templatesInValues, ...this.templates.fileTexts], edit);
    const files = new Map<string, Uint8Array | string>(this.inputs.copy.files);
    for (const [name, bytes] of this.inputs.copy.files) {
      if (!TEMPLATE_FILE.test(name)) continue;
      files.set(name, edit(Buffer.from(bytes).toString()));
    }
    if (variant === 1) files.set("templates/_driftlens-later.tpl", DATE_PARTIAL);
    const chartVersion = this.inputs.versions[variant] ?? this.inputs.versions[0];
    if (chartVersion) {
      const definition = Buffer.from(this.inputs.copy.files.get("Chart.yaml") ?? []).toString();
      files.set(
        "Chart.yaml",
        definition.replace(/^version\s*:.*/m, () => `version: ${JSON.stringify(chartVersion)}`),
      );
    }
    if (cluster === "full") files.set("templates/_driftlens.tpl", foundPartial([...this.foundKeys], variant));
    files.set("templates/_driftlens-sort.tpl", SORT_PARTIAL);
    if (capabilities.isComplete) files.set("templates/_driftlens-apis.tpl", apisPartial(capabilities));
    const values = mapLeaves(resolution.userValues, (leaf, key) => placeholderFor(leaf, key, variant));
    const apis = named ?? this.apis.filter((api) => isServed(api, capabilities) ?? cluster === "full");
    // Helm's own default depends on how it was built, and may be as old as 1.20.
    const minor = capabilities.minor ?? NEWEST_MINOR;
    const allowed =
      variant === 1 && this.influences.has("version") ? oldestReleaseAllowedBy(chart) : releaseAllowedBy(chart, minor);
    const version = offline?.kubeVersion ?? capabilities.version?.gitVersion ?? allowed ?? `v1.${minor}.0`;
    const flags = [...this.inputs.flags, `--kube-version=${version}`, ...apis.map((api) => `--api-versions=${api}`)];
    if (isUpgrade) flags.push("--is-upgrade");
    // The variants' times are over a year apart, which they would not stay if only one were kept that long.
    const sample = this.influences.has("chance") ? `${variant} ${new Date().toISOString().slice(0, 7)}` : undefined;
    const isKept = this.inputs.request.target.scope.settings.cache !== false;
    const edited = forTpl ? withTplPartial(files, forTpl) : files;
    const run = await helmTemplate({ files: edited, values, flags, release, sample, isKept }, this.signal);
    if (run.kind === "unavailable") return run;
    if (run.status === 0) return { kind: "printed", ...readOutput(run.stdout.toString()) };
    const error = readHelmError(run.stderr);
    if (forTpl && variant === 0 && error.frames.some(({ template, line }) => this.callsTpl(template, line))) {
      // The partial moves the error's column and hides its expression, by which the value at fault is found.
      const direct = await helmTemplate({ files, values, flags, release, sample, isKept }, this.signal);
      const exact = direct.kind === "unavailable" || direct.status === 0 ? undefined : readHelmError(direct.stderr);
      if (exact && (exact.message === error.message || error.expression === "$text"))
        return { kind: "failed", error: exact };
    }
    if (error.kind !== "yaml" || !keepsBrokenOutput) return { kind: "failed", error };
    // Only with --debug does Helm print what it could not parse.
    const debug = await helmTemplate({ files: edited, values, flags: [...flags, "--debug"], release }, this.signal);
    const output =
      debug.kind === "unavailable" ? undefined : outputOf(error.frames[0]?.template, debug.stdout.toString());
    return { kind: "failed", error: { ...error, output } };
  }
}

function withTplPartial(files: ReadonlyMap<string, Uint8Array | string>, partial: string) {
  const edited = new Map(files);
  for (const [name, text] of files) if (TEMPLATE_FILE.test(name)) edited.set(name, throughTplPartial(String(text)));
  return edited.set("templates/_driftlens-tpl.tpl", partial);
}
