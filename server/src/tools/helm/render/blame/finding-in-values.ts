// Takes a finding about a rendered field to the value behind it, with advice and a fix that work there.
import { severityOf } from "../../../../analysis/diagnostics.ts";
import { QUOTING_ADVICE } from "../../../../kubernetes/schema/validation/messages.ts";
import type { Fix, PlacedFinding } from "../../../../model/finding.ts";
import { toJson } from "../../../../model/json.ts";
import { reworded } from "../../../../model/message.ts";
import { someLeaf } from "../../../../model/nodes.ts";
import type { Path } from "../../../../model/path.ts";
import { destinationInDocument } from "../../../../model/relocation.ts";
import { holdsOpaque, isEqual, type Value, valueAt, type ValueMap } from "../../../../model/value.ts";
import type { Printed } from "../output.ts";
import type { RenderRequest } from "../request.ts";
import { type Experiment, findCulprit, type RenderWith, type Setting, type Verdict } from "./by-rendering.ts";

/** One resource of a rendering, and the means to render it again. */
interface RenderedFrom extends Pick<Printed, "object" | "template"> {
  readonly request: RenderRequest;
  readonly experiment: Experiment;
  /** Its place among the resources of its kind that its template prints. Its name may be what a trial changes. */
  readonly ordinal: number;
}

/** The value behind a field, and the fix that a rendering has shown to work on it. */
interface Traced {
  readonly source?: Path | undefined;
  readonly fix?: Fix | undefined;
}

export const ADD_QUOTE = 'The template prints the value without quotes. Add "| quote" to it there.';
const REMOVE_QUOTE = 'The template makes a string of the value. Remove its quotes or its "| quote" there.';

/** `source` is the value that the field resembles or, for a missing field, that its parent resembles. */
export function findingInValues(finding: PlacedFinding, source: Path | undefined, from: RenderedFrom): PlacedFinding {
  const { path, side, fix } = finding;
  const field = valueAt(from.object, path);
  const isWorthSearch = severityOf(finding) === "error" && path.length > 0 && !holdsOpaque(field);
  if (source ? !fix : !isWorthSearch) return { ...finding, fix: undefined };
  const purpose = toJson([from.template, from.object.kind ?? "", from.ordinal, finding.code, path]);
  const traced = from.experiment(purpose, (renderWith) => trace(finding, source, from, renderWith));
  if (!traced?.source) return { ...finding, fix: undefined };

  const { resolution } = from.request;
  const isBlock = field === undefined && traced.source === source;
  const location = traced.source === source ? finding.location : resolution.origin(traced.source, "value");
  const written = resolution.settersOf(traced.source).find(({ won }) => won)?.path ?? traced.source;
  const advice = traced.fix?.kind === fix?.kind ? undefined : fix?.kind === "quote" ? ADD_QUOTE : REMOVE_QUOTE;
  return {
    ...finding,
    location,
    side: traced.source === source ? side : "value",
    message: advice ? reworded(finding.message, (text) => text.replace(QUOTING_ADVICE, advice)) : finding.message,
    fix: traced.fix,
    writtenPath: isBlock ? [...written, ...path.slice(-1)] : written,
  };
}

async function trace(
  finding: PlacedFinding,
  resembled: Path | undefined,
  from: RenderedFrom,
  renderWith: RenderWith,
): Promise<Traced> {
  const { path } = finding;
  const objectsWith = async (settings: readonly Setting[]) => {
    const run = await renderWith(settings);
    const all = run.kind === "printed" ? run.resources : [];
    const isAlike = ({ template, object }: Printed) => template === from.template && object.kind === from.object.kind;
    return { object: all.filter(isAlike)[from.ordinal]?.object, all: all.map(({ object }) => object) };
  };
  const field = valueAt(from.object, path);
  const changesType = finding.code === "wrong-type";
  const fixOf = async (source: Path) => {
    for (const { fix, settings, works } of remedies(finding, source, from)) {
      const { object, all } = await objectsWith(settings);
      if (object && works(object, all)) return fix;
    }
    return undefined;
  };
  const fix = resembled && (await fixOf(resembled));
  // A short value such as `false` may resemble the field by chance.
  if (fix || (resembled && !changesType)) return { source: resembled, fix };
  const culprit = await findCulprit(from.request, async (settings): Promise<Verdict> => {
    const { object } = await objectsWith(settings);
    return !object ? "other" : isEqual(valueAt(object, path), field) ? "same" : "gone";
  });
  if (!culprit || isEqual([...culprit], resembled && [...resembled])) return { source: resembled };
  return { source: culprit, fix: field === undefined ? undefined : await fixOf(culprit) };
}

interface Remedy {
  readonly fix: Fix;
  readonly settings: readonly Setting[];
  readonly works: (object: ValueMap, all: readonly ValueMap[]) => boolean;
}

/** The finding's fix as it would be made in the values, and how to tell from a rendering that it worked. */
function remedies({ fix, path }: PlacedFinding, source: Path, { object, request }: RenderedFrom): Remedy[] {
  const value = valueAt(request.resolution.values, source);
  if (!fix || value === undefined) return [];
  const at = valueAt(object, path) === undefined ? [...source, ...path.slice(-1)] : source;
  const has = (wanted: Path, expected?: Value) => (result: ValueMap) =>
    expected === undefined ? valueAt(result, wanted) !== undefined : isEqual(valueAt(result, wanted), expected);
  const moved = (to: Path | undefined, rendered: Path): Remedy[] =>
    to && source.at(-1) === path.at(-1)
      ? [
          {
            fix,
            settings: [
              [to, value],
              [source, null],
            ],
            works: has(rendered),
          },
        ]
      : [];
  switch (fix.kind) {
    case "replace":
      return typeof value === "object" ? [] : [{ fix, settings: [[at, fix.with]], works: has(path, fix.with) }];
    case "rename":
      return moved([...source.slice(0, -1), fix.to], [...path.slice(0, -1), fix.to]);
    case "move": {
      const under = destinationInDocument(source, path, fix.under);
      return moved(under && [...under, ...path.slice(-1)], [...fix.under, ...path.slice(-1)]);
    }
    case "add":
      return [{ fix, settings: [[at, "x"]], works: has(path) }];
    case "set": {
      const settings = fix.settings.map(([below, each]): Setting => [[...at, ...below], each]);
      const works = (result: ValueMap) => fix.settings.every(([below, each]) => has([...path, ...below], each)(result));
      return [{ fix, settings, works }];
    }
    case "quote": {
      if (typeof value === "object") return [];
      const text = String(value);
      const inside = quotedInside(source, text);
      const works: Remedy["works"] = (result, all) => has(path, text)(result) && inside.isClean(all);
      return [
        ...(typeof value === "string" ? [] : [{ fix, settings: [[at, text]] as const, works: has(path, text) }]),
        // The text of a boolean or a fraction may not be what was typed.
        ...(typeof value === "string" || Number.isInteger(value) ? [{ ...inside, works }] : []),
      ];
    }
    case "relocate":
      return [];
  }
}

/** Quotes inside a value survive a template that prints it bare, which helps where the chart is someone else's. */
export function quotedInside(source: Path, text: string) {
  const quoted = toJson(text);
  return {
    fix: { kind: "replace", with: quoted, title: "Put quotes inside the value" } satisfies Fix as Fix,
    settings: [[source, quoted]] as const,
    /** Another template may quote the same value, and would then show the inner quotes. */
    isClean: (all: readonly ValueMap[]) =>
      !all.some((object) => someLeaf(object, (leaf) => typeof leaf === "string" && leaf.includes(quoted))),
  };
}
