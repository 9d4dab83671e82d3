import type { RevisionRecord } from "../../../deploy/deployed-state.ts";
import type { Message } from "../../../model/message.ts";
import { mapLeaves } from "../../../model/nodes.ts";
import type { Path } from "../../../model/path.ts";
import { inForm, type Relocation } from "../../../model/relocation.ts";
import { getKey, isEqual, isMap, type Value, valueAt, type ValueMap, withChanged } from "../../../model/value.ts";
import { recordedResources } from "../../../state/helm-release-record.ts";
import type { Chart } from "../chart/chart.ts";
import { readsOf } from "../reads/values-read.ts";
import { blame } from "../render/blame/failure.ts";
import { outdatedKeyIn } from "../render/blame/outdated-keys.ts";
import { Templates } from "../render/nondeterminism.ts";
import type { RunResult } from "../render/render-twice.ts";
import { overlayAll } from "../values/layer.ts";
import type { Resolution } from "../values/resolution.ts";
import { areNamedAlike, candidatesFor, type Clues } from "./candidates.ts";
import { carries, type Effect, isEmpty, leadsBackTo, missingIn, outermost } from "./effect.ts";
import { type Field, Fields } from "./fields.ts";
import { describeLoss } from "./messages.ts";
import { type ChartVersion, MOST_RUNS, Trials } from "./trial.ts";

/** What became of one setting. It holds no position, so it stays valid when an edit only moves lines. */
export interface Verdict {
  readonly path: Path;
  /**
   * - `harmless`: the new chart renders all that the setting decided, without it.
   * - `lost`: it does not.
   * - `unexamined`: the runs were used up, a chart could not be rendered, or nothing shows what the setting decided.
   */
  readonly kind: "harmless" | "lost" | "unexamined";
  /** What differs now, where that is known. */
  readonly loss?: Message | undefined;
  /** A rendering with this move gave the old result back. */
  readonly move?: Relocation;
  /** A template of the new chart fails on the key. */
  readonly isRefused?: boolean;
  /** The key now has another effect. */
  readonly isRepurposed?: boolean;
}

interface SearchInputs {
  readonly next: ChartVersion;
  /** The old chart is at hand in a git revision, and in the record of a release without subcharts. */
  readonly former: ChartVersion | undefined;
  readonly record: RevisionRecord;
  /** The user's values, now and as they were deployed. */
  readonly values: ValueMap;
  readonly formerValues: ValueMap;
  /** The keys that the new chart does not read, or refuses. */
  readonly suspects: readonly Path[];
  /** The keys that have left the chart's defaults, but may still work. */
  readonly doubtful: readonly Path[];
  /** What the new chart said in refusing them. */
  readonly refusals: string;
  readonly wasKnown: (path: Path) => boolean;
}

const MOST_CANDIDATES = 4;

const without = (values: ValueMap, path: Path) => withChanged(values, path, undefined) as ValueMap;

/** Another value of the same type. It shows what a setting decides that merely repeats the default. */
function altered(value: Value): Value | undefined {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + 1;
  if (typeof value === "string" && value !== "") return `${value}x`;
  return Array.isArray(value) && value.length > 0 ? [] : undefined;
}

/**
 * Finds what each setting did by rendering the old chart without it, and where it went by rendering the new chart with
 * it under other keys. A key is accepted if it brings back all that was lost, and changes nothing else.
 */
export class Search {
  private readonly budget = { left: MOST_RUNS };
  private readonly next: Trials;
  /** The values for the new chart: without the suspects, but with those that have been moved so far. */
  private values: ValueMap;
  /** What the new chart renders with `values`. Undefined while it fails. */
  private now: Fields | undefined;
  private old: Fields;
  private former: { readonly trials: Trials; readonly values: ValueMap } | undefined;
  /** The ids of the old fields, and the places of the new ones, that differ from run to run. */
  private readonly random = new Set<string>();
  private readonly refused: Path[] = [];
  private refusals: string;

  constructor(
    private readonly inputs: SearchInputs,
    private readonly signal: AbortSignal,
  ) {
    this.next = new Trials(inputs.next, this.budget, signal);
    this.values = inputs.suspects.reduce(without, inputs.values);
    this.old = new Fields(recordedResources(inputs.record));
    this.refusals = inputs.refusals;
  }

  async run(): Promise<Verdict[]> {
    await this.renderOld();
    await this.renderNew();
    const { suspects, doubtful, values } = this.inputs;
    const usual = this.former?.trials.resolve({}).values ?? this.inputs.record.chartValues;
    // Switches go first, since other settings may show only once they are on. Copies of the old defaults go last.
    const rank = (path: Path) => {
      const value = valueAt(values, path);
      return isEqual(value, valueAt(usual, path)) ? 2 : Number(value !== true);
    };
    const verdicts: Verdict[] = [];
    for (const path of [...suspects, ...this.refused, ...doubtful].sort((a, b) => rank(a) - rank(b))) {
      const isRefused = this.refused.includes(path);
      const own = await (doubtful.includes(path) ? this.examineDoubtful(path) : this.examine(path));
      for (const verdict of own) verdicts.push({ ...verdict, isRefused });
    }
    return verdicts;
  }

  /** Such a key is lost only if it now does nothing, or if it does nothing of what it did and another key does. */
  private async examineDoubtful(path: Path): Promise<Verdict[]> {
    const { values, now, old } = this;
    if (!now || valueAt(values, path) === undefined) return [];
    const rest = without(values, path);
    const bare = this.fieldsOf(await this.next.render(rest));
    if (!bare) return [];
    const effect = { added: this.steady(now.without(bare)), removed: this.steady(bare.without(now)) };
    if (effect.added.some((field) => old.has(field)) || (effect.added.length === 0 && !isEmpty(effect))) return [];
    [this.values, this.now] = [rest, bare];
    const verdicts = await this.examine(path);
    if (!verdicts.some(({ move }) => move)) [this.values, this.now] = [values, now];
    const isRepurposed = !isEmpty(effect);
    return verdicts
      .filter(({ kind, move, loss }) => move || (kind === "lost" && loss && !isRepurposed))
      .map((verdict) => ({ ...verdict, isRepurposed }));
  }

  private steady(fields: readonly Field[]): Field[] {
    return fields.filter((field) => !this.random.has(field.place) || this.old.has(field));
  }

  private fieldsOf(result: RunResult | undefined): Fields | undefined {
    if (result?.kind !== "printed") return undefined;
    // A release record holds no hooks.
    const resources = result.resources.filter(({ role }) => this.former || role === "resource");
    return new Fields(resources, this.old.resources);
  }

  private async renderOld(): Promise<void> {
    const { former, values, formerValues, suspects, doubtful } = this.inputs;
    if (!former) return;
    const trials = new Trials(former, this.budget, this.signal);
    // The user may have edited values along with the bump. If the old chart cannot take them all, it gets the suspects.
    const withSuspects = [...suspects, ...doubtful].reduce(
      (all, path) => withChanged(all, path, valueAt(values, path)) as ValueMap,
      formerValues,
    );
    for (const given of [overlayAll([formerValues, values]), withSuspects]) {
      const result = await trials.render(given);
      if (result?.kind !== "printed") continue;
      this.former = { trials, values: given };
      this.old = new Fields(result.resources);
      const again = trials.isRandom ? this.fieldsOf(await trials.render(given, 1)) : undefined;
      for (const { id } of again ? this.old.without(again) : []) this.random.add(id);
      return;
    }
  }

  /** A chart stops at the first key that it refuses, so those are taken out one by one. */
  private async renderNew(): Promise<void> {
    let result = await this.next.render(this.values);
    while (result?.kind === "failed") {
      const resolution = this.next.resolve(this.values);
      const { paths } = blame(result.error, new Templates(resolution.root));
      const path = outdatedKeyIn(result.error, paths, resolution);
      this.refusals += `\n${result.error.message}`;
      if (!path || valueAt(this.inputs.formerValues, path) === undefined) return;
      this.refused.push(path);
      this.values = without(this.values, path);
      result = await this.next.render(this.values);
    }
    this.now = this.fieldsOf(result);
    await this.findRandomFields();
  }

  private async findRandomFields(): Promise<void> {
    const again = this.now && this.next.isRandom ? this.fieldsOf(await this.next.render(this.values, 1)) : undefined;
    for (const { place } of again?.without(this.now) ?? []) this.random.add(place);
  }

  /** A block that did not move as a whole gets a verdict for each of its keys, if one of those moved. */
  private async examine(path: Path): Promise<Verdict[]> {
    const value = valueAt(this.inputs.values, path) ?? null;
    const effect = await this.effectInOld(path, value);
    const lost = effect && missingIn(this.now, outermost(effect, value));
    const children = isMap(value) ? Object.keys(value).map((key) => [...path, key]) : [];
    if (effect && lost && isEmpty(lost) && this.now && !this.mayBeBackRenamed(effect)) {
      const harmless: Verdict[] = [{ path, kind: "harmless" }];
      // A switch in the block, or a key that repeats the old default, can hide a loss.
      if (isEmpty(missingIn(this.now, effect)) && !children.some((child) => this.repeatsDefault(child)))
        return harmless;
      const parts = await this.examineAll(children);
      return parts.every(({ kind }) => kind === "harmless") ? harmless : parts;
    }
    const wanted = lost && !isEmpty(lost) ? lost : undefined;
    const shown = wanted ?? {
      added: this.old.without(this.now).filter((field) => this.shows(field, value)),
      removed: [],
    };
    const { now } = this;
    const loss = (known: Effect) => now && describeLoss(known, now, value, this.inputs);
    const found = await this.findMove(path, value, wanted, shown);
    if (found) return [{ path, kind: "lost", loss: loss(wanted ?? found.effect), move: found.move }];
    const isCut = this.budget.left < 0 || (!now && !wanted);
    const whole: Verdict = { path, kind: isCut || isEmpty(shown) ? "unexamined" : "lost", loss: loss(shown) };
    const parts = isCut ? [] : await this.examineAll(children);
    return parts.some(({ move }) => move) ? parts : [whole];
  }

  private async examineAll(paths: readonly Path[]): Promise<Verdict[]> {
    const isSwitch = (path: Path) => Number(valueAt(this.inputs.values, path) === true);
    const verdicts: Verdict[] = [];
    for (const path of paths.toSorted((a, b) => isSwitch(b) - isSwitch(a)))
      verdicts.push(...(await this.examine(path)));
    return verdicts;
  }

  /** Without the old chart, only a text of some length shows which fields a setting decided. */
  private shows(field: Field, value: Value): boolean {
    return carries(
      field,
      mapLeaves(value, (leaf) => (typeof leaf === "string" && leaf.length > 5 ? leaf : null)),
    );
  }

  private repeatsDefault(path: Path): boolean {
    const { former } = this;
    const usual = former && valueAt(former.trials.resolve(without(former.values, path)).values, path);
    const repeats = (own: Value | undefined, other: Value | undefined): boolean =>
      isMap(own) ? Object.keys(own).some((key) => repeats(own[key], valueAt(other, [key]))) : isEqual(own, other);
    return repeats(valueAt(this.inputs.values, path), usual);
  }

  /** Whether a resource that the setting switched off may be back under another name. */
  private mayBeBackRenamed({ removed }: Effect): boolean {
    const kinds = (fields: readonly Field[]) =>
      fields.filter(({ kind }) => kind === "resource").map(({ object }) => object.kind);
    const added = kinds(this.now?.without(this.old) ?? []);
    return kinds(removed).some((kind) => added.includes(kind));
  }

  /** Undefined without the old chart, or if it does not render. */
  private async effectInOld(path: Path, value: Value): Promise<Effect | undefined> {
    if (!this.former) return undefined;
    const { trials, values } = this.former;
    const other = altered(value);
    const isDefault = !isMap(value) && this.repeatsDefault(path);
    if (isDefault && other === undefined) return { added: [], removed: [] };
    let contrast = isDefault ? undefined : this.fieldsOf(await trials.render(without(values, path)));
    // The old chart may also have required the setting.
    if (other !== undefined)
      contrast ??= this.fieldsOf(await trials.render(withChanged(values, path, other) as ValueMap));
    if (!contrast) return undefined;
    return {
      added: this.old.without(contrast).filter(({ id }) => !this.random.has(id)),
      removed: contrast.without(this.old),
    };
  }

  /** `wanted` is what the move must bring back, where the old chart has shown that. */
  private async findMove(path: Path, value: Value, wanted: Effect | undefined, shown: Effect) {
    const { now, old } = this;
    if (this.budget.left < 0 || (!now && !wanted?.added.some((field) => carries(field, value)))) return undefined;
    const resolution = this.next.resolve(this.values, true);
    const candidates = candidatesFor(
      this.cluesTo(path, value, shown, resolution),
      readsOf(resolution),
      resolution.values,
    );
    let tried = 0;
    for (const move of candidates.slice(0, 10 * MOST_CANDIDATES)) {
      // Without `wanted`, any switch that undoes a new default would pass for the setting.
      if (!wanted && isEmpty(shown) && !areNamedAlike(path, move.to)) continue;
      const values = this.withMove(value, move);
      if (!values || this.next.resolve(values, true).problems.length > resolution.problems.length) continue;
      if (tried++ === MOST_CANDIDATES) break;
      const trial = this.fieldsOf(await this.next.render(values));
      if (!trial || (wanted && !isEmpty(missingIn(trial, wanted)))) continue;
      const effect = outermost(
        { added: this.steady(trial.without(now)), removed: this.steady(now?.without(trial) ?? []) },
        value,
      );
      if (now && !leadsBackTo(old, effect)) continue;
      if (!wanted && !areNamedAlike(path, move.to) && !isEmpty(missingIn(trial, shown))) continue;
      [this.values, this.now] = [values, trial];
      if (!now || effect.added.some(({ kind }) => kind === "resource")) await this.findRandomFields();
      return { move, effect };
    }
    return undefined;
  }

  /** Undefined where the move would overwrite a value of the user's. */
  private withMove(value: Value, { to, form }: Relocation): ValueMap | undefined {
    const collides = (taken: Value | undefined, given: Value | undefined): boolean =>
      isMap(taken) && isMap(given)
        ? Object.keys(given).some((key) => collides(getKey(taken, key), given[key]))
        : taken !== undefined;
    const [given, taken] = [inForm(value, form), valueAt(this.values, to)];
    const isBlocked = to.some(
      (_, i) =>
        typeof (valueAt(this.values, to.slice(0, i)) ?? {}) !== "object" ||
        valueAt(this.values, to.slice(0, i)) === null,
    );
    if (isBlocked || collides(taken, given)) return undefined;
    return withChanged(this.values, to, isMap(taken) && isMap(given) ? overlayAll([taken, given]) : given) as ValueMap;
  }

  private cluesTo(path: Path, value: Value, { added, removed }: Effect, { root }: Resolution): Clues {
    const fields = [...added, ...removed].slice(0, 20);
    const templates = new Templates(root);
    const names = new Set(
      fields.map(
        (field) => this.now?.at({ ...field, place: field.place.split("\0")[0] ?? "" })?.template ?? field.template,
      ),
    );
    const templateWords = new Set([...names].flatMap((name) => templates.wordsReachedFrom(name)));
    const refusals = this.refusals.split("\n").filter((line) => line.includes(String(path.at(-1))));
    const notes = [...refusals, commentAbove(this.inputs.former?.target.chart, path)].join("\n");
    return {
      path,
      value,
      fields: fields.map((field) => field.path),
      templateWords,
      notes,
      wasKnown: this.inputs.wasKnown,
    };
  }
}

/** The comment on a key in the old values.yaml. A chart often deprecates a key there, and names its successor. */
function commentAbove(chart: Chart | undefined, path: Path): string {
  const { spelling, origin, values } = chart?.defaults ?? {};
  if (!spelling || !origin || valueAt(values, path) === undefined) return "";
  const lines = spelling.text.split("\n", origin(path, "key").range.start.line);
  return lines.slice(lines.findLastIndex((line) => !line.trimStart().startsWith("#")) + 1).join("\n");
}
