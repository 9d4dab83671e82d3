import type { Finding, Fix } from "../../model/finding.ts";
import { sideFor } from "../../model/location.ts";
import { type Message, quote, say } from "../../model/message.ts";
import { formatPath, type Path, type Step } from "../../model/path.ts";
import type { RuleCode } from "../../model/rule-code.ts";
import { certaintyOf, nearestName } from "../../model/suggest.ts";
import { childOf, getKey, isMap, isOpaque, type Value } from "../../model/value.ts";
import { enumerate, showValue } from "../../model/wording.ts";
import { checkHeap } from "../../runtime/heap.ts";
import { isUnchanged } from "../schema/correlation.ts";
import type { TextFormat } from "./text-formats.ts";

/** What the server's Go code validates in one built-in kind, beyond decoding. */
export interface KindRules {
  /** By default a DNS subdomain. */
  readonly name?: (text: string, minor: number) => ReturnType<TextFormat>;
  /** Most built-in kinds require a domain in a finalizer's name. This kind does not. */
  readonly takesAnyFinalizer?: boolean;
  /** The object is a request, such as an access review, and needs no name. */
  readonly isNeverStored?: boolean;
  /** On a create and on an update. On an update `object.old` is set. */
  readonly always?: (object: Field) => void;
  /** Only where nothing is deployed, or nothing is known to be. */
  readonly create?: (object: Field) => void;
  readonly update?: (object: Field) => void;
}

/** One API group's rules, by kind. */
export type GroupRules = Readonly<Record<string, KindRules>>;

/** The state of one object's validation. */
export interface ValidationContext {
  readonly findings: Finding[];
  /** The server is Kubernetes 1.`minor`. */
  readonly minor: number;
  /** Whether the manifest has this path of the stored object. By default it has every path. */
  readonly isWritten?: ((path: Path) => boolean) | undefined;
  /** A client-side apply removes a field that the manifest sets to null. A server-side one does not. */
  readonly removesNulls?: boolean | undefined;
}

const LEFT_OVER = "It is not written here: the deployed object has it, and the apply keeps it.";
const NO_FIELDS: readonly Field[] = [];

/**
 * A place in an object as the server would store it, with defaults filled in and zero values left out. Rules are
 * written against this. Its checks pass over a value that is absent, unknown or of the wrong type: the first is for
 * `require`, and the last was reported when the object was decoded.
 */
export class Field {
  constructor(
    readonly validation: ValidationContext,
    readonly value: Value | undefined,
    /** What the deployed object has at the same keys and indexes. */
    readonly old?: Value,
    readonly parent?: Field,
    readonly step?: Step,
  ) {}

  at(key: string): Field {
    const { value, old } = this;
    // Below an unknown value all is unknown.
    const isUnknown = isOpaque(value);
    const child = isUnknown ? value : isMap(value) ? getKey(value, key) : undefined;
    const before = old === undefined ? old : old === value && !isUnknown ? child : childOf(old, key);
    return new Field(this.validation, child ?? undefined, before ?? undefined, this, key);
  }

  /** Whether a map has any of `keys`, known or not. Rules that need one of them to find a fault are skipped by it. */
  hasAny(keys: ReadonlySet<string>): boolean {
    const { value } = this;
    if (!isMap(value)) return false;
    for (const key in value) if (keys.has(key)) return true;
    return false;
  }

  /** Whether a map has no key but `keys`. */
  hasOnly(keys: ReadonlySet<string>): boolean {
    const { value } = this;
    if (!isMap(value)) return false;
    for (const key in value) if (!keys.has(key)) return false;
    return true;
  }

  items(): readonly Field[] {
    const { value, old } = this;
    if (!Array.isArray(value)) return NO_FIELDS;
    const items: Field[] = [];
    for (let i = 0; i < value.length; i++) {
      checkHeap();
      items.push(new Field(this.validation, value[i], Array.isArray(old) ? old[i] : undefined, this, i));
    }
    return items;
  }

  /** The fields of a map. Each one's `key` is its name. */
  entries(): readonly Field[] {
    const { value, old } = this;
    if (!isMap(value)) return NO_FIELDS;
    const entries: Field[] = [];
    for (const key in value) {
      checkHeap();
      const before = old === undefined ? old : childOf(old, key);
      entries.push(new Field(this.validation, value[key] ?? undefined, before ?? undefined, this, key));
    }
    return entries;
  }

  /** As `entries`, and then those that only the deployed map has. */
  entriesAndRemoved(): readonly Field[] {
    const keys = [this.value, this.old].filter(isMap).flatMap((map) => Object.keys(map));
    return [...new Set(keys)].map((key) => this.at(key));
  }

  get key(): string {
    return typeof this.step === "string" ? this.step : String(this.step ?? "");
  }

  get path(): Path {
    return this.parent && this.step !== undefined ? [...this.parent.path, this.step] : [];
  }

  /** How a message names it: `"replicas"`, or `"ports[0]"` for an item. */
  get label(): string {
    const { parent, step } = this;
    return showValue(typeof step === "number" && parent ? formatPath([parent.key, step]) : this.key);
  }

  get isUnknown(): boolean {
    return isOpaque(this.value);
  }

  /** The value is certainly present. An unknown value is neither this nor `isEmpty`. */
  get isSet(): boolean {
    return this.value !== undefined && !isOpaque(this.value);
  }

  /** Absent, `""` or `[]`. */
  get isEmpty(): boolean {
    const { value } = this;
    return value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
  }

  /** The value is in the manifest, not defaulted. Of two mirrored fields, the written one gets the finding. */
  get isWritten(): boolean {
    return this.value !== undefined && (this.validation.isWritten?.(this.path) ?? true);
  }

  /** The manifest lacks the value, and the apply keeps it from the deployed object. */
  private get isLeftOver(): boolean {
    return this.value !== undefined && this.old !== undefined && !this.isWritten;
  }

  get text(): string | undefined {
    return typeof this.value === "string" ? this.value : undefined;
  }

  get number(): number | undefined {
    return typeof this.value === "number" || typeof this.value === "bigint" ? Number(this.value) : undefined;
  }

  /** The value certainly differs from the deployed one. On a create, every field that is set does. */
  get isChanged(): boolean {
    return !isUnchanged(this.value, this.old);
  }

  /** The deployed object's field at this path. Findings on it are not reported. */
  get deployed(): Field {
    return new Field({ ...this.validation, findings: [] }, this.old, undefined, this.parent, this.step);
  }

  /** Absent before Kubernetes 1.`minor`, whose servers drop the field unread. */
  since(minor: number): Field {
    return this.validation.minor >= minor
      ? this
      : new Field(this.validation, undefined, undefined, this.parent, this.step);
  }

  /** Runs a check that the server skips where the deployed value already fails it. */
  unlessDeployedFails(check: (field: Field) => void): void {
    const { findings } = this.validation;
    const before = findings.length;
    check(this);
    if (findings.length === before || this.old === undefined) return;
    const { deployed } = this;
    check(deployed);
    if (deployed.validation.findings.length > 0) findings.length = before;
  }

  /** Removes the findings so far at this path and below it. */
  retract(): void {
    const { findings } = this.validation;
    if (findings.length === 0) return;
    const { path } = this;
    let kept = 0;
    for (const finding of findings) if (path.some((step, i) => step !== finding.path[i])) findings[kept++] = finding;
    findings.length = kept;
  }

  report(code: RuleCode, message: Message, side = sideFor(this.value), fix?: Fix): void {
    this.validation.findings.push({ code, message, path: this.path, side, ...(fix && { fix }) });
  }

  /** For what the server may accept. Unlike a refusal, it leaves the object to admission. */
  caution(code: RuleCode, severity: "warning" | "info", message: Message): void {
    this.validation.findings.push({ code, severity, message, path: this.path, side: sideFor(this.value) });
  }

  /** `wanted` completes "must be …". */
  mustBe(wanted: Message, advice?: Message, fix?: Fix): void {
    const { value } = this;
    if (this.isLeftOver) advice = `${LEFT_OVER} Set it here.`;
    const actual = value === undefined || typeof value === "object" ? "" : say`, but is ${quote(value)}`;
    this.report(
      "invalid-value",
      say`${this.label} must be ${wanted}${actual}.${advice ? " " : ""}${advice}`,
      undefined,
      fix,
    );
  }

  /** For a value that only a server with `gate` on accepts. `what` starts the sentence. */
  needsGate(what: string, gate: string): void {
    this.caution(
      "needs-feature-gate",
      "info",
      `${what} is refused unless the cluster has the feature gate ${gate} on.`,
    );
  }

  /** `when` completes "is required …". */
  require(when?: string): this {
    if (!this.isEmpty) return this;
    const fix: Fix | undefined = this.value === undefined ? { kind: "add" } : undefined;
    this.report("missing-field", `${this.label} is required${when ? ` ${when}` : ""}. Give it a value.`, "key", fix);
    return this;
  }

  /** For an optional field in which the server tells `""` from absent. */
  notBlank(): this {
    if (this.value === "") this.report("invalid-value", `${this.label} is empty. Give it a value, or remove it.`);
    return this;
  }

  /** At most one of `keys` may be set. Returns the first that is, and reports the later ones. */
  atMostOne(keys: readonly string[]): Field | undefined {
    const { value } = this;
    if (!isMap(value)) return undefined;
    let first: Field | undefined;
    for (const key of keys) {
      const field = getKey(value, key) === undefined ? undefined : this.at(key);
      if (!field?.isSet) continue;
      if (first?.isLeftOver && field.isWritten) first.forbid(`together with ${field.label}`);
      else if (first) field.notBlank().forbid(`together with ${first.label}`);
      first ??= field;
    }
    return first;
  }

  /** If this map is present, exactly one of `keys` must be set. Returns that one. */
  exactlyOne(keys: readonly string[]): Field | undefined {
    const chosen = this.atMostOne(keys);
    if (chosen || !isMap(this.value) || keys.some((key) => this.at(key).isUnknown)) return chosen;
    this.report("missing-field", `${this.label} needs one of ${enumerate(keys.map(showValue), "or")}. Add one.`);
    return undefined;
  }

  atMostItems(most: number): this {
    if (Array.isArray(this.value) && this.value.length > most) this.mustBe(`a list of at most ${most} items`);
    return this;
  }

  /** `when` completes "is not allowed …". */
  forbid(when: Message): void {
    if (!this.isSet || this.isEmpty) return;
    const remedy = this.validation.removesNulls
      ? `Add "${this.key}: null" here to remove it.`
      : 'Make this change once with "kubectl edit", and remove the field there.';
    const advice = this.isLeftOver ? `${LEFT_OVER} ${remedy}` : "Remove it.";
    this.report("forbidden-field", say`${this.label} is not allowed ${when}. ${advice}`, "key");
  }

  oneOf(choices: readonly string[]): void {
    const { text } = this;
    if (!text || choices.includes(text)) return;
    const near = nearestName(text, choices);
    const wanted = enumerate(choices.map(showValue), "or");
    if (!near) return this.mustBe(wanted);
    const certainty = certaintyOf(text, near, choices);
    this.mustBe(wanted, say`Did you mean ${quote(near)}?`, { kind: "replace", with: near, certainty });
  }

  inRange(least: number, most = Infinity): void {
    const { number } = this;
    if (number === undefined || (number >= least && number <= most)) return;
    this.mustBe(most === Infinity ? `at least ${least}` : `between ${least} and ${most}`);
  }

  /** An empty string passes, since `require` reports it. */
  is(shape: TextFormat): void {
    const wanted = this.text && shape(this.text);
    if (wanted) this.mustBe(wanted);
  }

  keyIs(shape: TextFormat): void {
    const wanted = shape(this.key);
    if (wanted) this.report("invalid-value", `The key ${this.label} must be ${wanted}.`, "key");
  }

  /** For an update. `advice` replaces the usual remedy, which is to delete the object. */
  immutable(advice = "This needs a delete and a re-create."): void {
    if (!this.isChanged) return;
    const { old } = this;
    const was = old === undefined ? " (it is not set)" : typeof old === "object" ? "" : say` (it is ${quote(old)})`;
    this.report("immutable-field", say`${this.label} cannot be changed once deployed${was}. ${advice}`);
  }
}

/** Reports each field whose text or number an earlier one has. `noun` is what they are: "container name". */
export function noRepeats(
  fields: readonly Field[],
  noun: string,
  identify: (field: Field) => string | number | undefined = (field) => field.text || field.number,
): void {
  if (fields.length < 2) return;
  const seen = new Set<string | number>();
  for (const field of fields) {
    const identity = identify(field);
    if (identity === undefined || seen.size < seen.add(identity).size) continue;
    field.report("duplicate-item", say`The ${noun} ${quote(identity)} is used twice. Change or remove one of them.`);
  }
}

/** Reports each item whose field `key` has the value of an earlier item's. */
export function uniqueBy(items: readonly Field[], key: string, noun: string): void {
  if (items.length < 2) return;
  const fields = items.map((item) => item.at(key));
  noRepeats(fields, noun);
}
