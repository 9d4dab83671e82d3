import { checkRules } from "../analysis/diagnostics.ts";
import type { Analysis, ResourceReport } from "../deploy/analysis.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import type { DeployedState } from "../deploy/deployed-state.ts";
import type { Target } from "../deploy/target.ts";
import type { Diagnostic, PlacedFinding } from "../model/finding.ts";
import { enumerate } from "../model/wording.ts";
import { rulesWith } from "../rules/index.ts";
import { firstOfEach, gathered } from "../runtime/collections.ts";
import { checkHeap } from "../runtime/heap.ts";
import { Mask } from "./mask.ts";

const REPORT_RULES = rulesWith("checkReport");
export const SAID_ONCE: ReadonlySet<string> = new Set(["unchecked-policy", "unchecked-rule", "unchecked-webhook"]);
const HEALTH_RULES = rulesWith("checkHealth");

/** All that is known about some files. The editor and the CLI both show this, and nothing else. */
export interface Report {
  /** Only `reportOf` makes a report, and it masks the findings, the changes and the objects in it. */
  readonly mask: Mask;
  readonly files: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  readonly resources: readonly ResourceReport[];
  /** What it was made from, for editor features. Unlike the rest, this holds secrets in the clear. */
  readonly sources?: { readonly targets: readonly Target[]; readonly context: AnalysisContext };
  /** With a baseline file: how many findings it left out, and how many of its entries match none any more. */
  readonly accepted?: { readonly findings: number; readonly stale: number };
  /** The failures that kept whole targets, or their removals, from being compared. */
  readonly failures?: readonly string[];
  /** Why a run that was narrowed has nothing to check, as a sentence. */
  readonly idle?: string;
  /** What the resources were compared with. */
  readonly state?: StateInfo;
  /** What one target was compared with, where the environments have states of their own. */
  readonly stateOf?: (target: string) => StateInfo | undefined;
  readonly environmentOf?: (target: string) => string | undefined;
  /** A program or a cluster has not answered yet. Only an editor gets such a report. */
  readonly isPending?: boolean;
}

export interface StateInfo {
  readonly name: string;
  readonly takenAt?: Date;
  readonly isLive?: boolean;
  /** A request to the cluster has failed, or none may be sent. */
  readonly isDown?: boolean;
}

type NamedState = Pick<DeployedState, "name" | "takenAt" | "cluster">;

export function stateInfoOf({ name, takenAt, cluster }: NamedState): StateInfo {
  return { name, takenAt, isLive: !!cluster, isDown: cluster?.outage() !== undefined };
}

/** The only way to make a report. */
export function reportOf(
  files: readonly string[],
  analyses: readonly Analysis[],
  { state, showSecrets = false }: { readonly state?: NamedState; readonly showSecrets?: boolean },
): Report {
  const mask = new Mask(
    analyses.flatMap(({ secrets }) => secrets ?? []),
    showSecrets,
  );
  const resources = analyses.flatMap((analysis) => analysis.resources).map((resource) => mask.resource(resource));
  const findings = [
    ...withUnreadKindsJoined(onceEachRule(analyses.flatMap((analysis) => analysis.findings))),
    ...checkRules(REPORT_RULES, resources[0], (rule) => rule.checkReport?.(resources)),
    ...gathered(resources, (resource) => checkRules(HEALTH_RULES, resource, (rule) => rule.checkHealth?.(resource))),
  ];
  return {
    files,
    mask,
    diagnostics: inOrder(findings.map((finding) => mask.diagnostic(finding))),
    resources,
    state: state && stateInfoOf(state),
  };
}

/** An unchecked CEL rule, policy or webhook gets one notice, however many resources it applies to. */
function onceEachRule(findings: readonly PlacedFinding[]): PlacedFinding[] {
  return firstOfEach(findings, (finding) => {
    const { code, message, topic, unreadKind } = finding;
    return SAID_ONCE.has(code) && unreadKind === undefined ? (topic ?? String(message)) : finding;
  });
}

/** Joins the notices about kinds that admission could not read into one. */
function withUnreadKindsJoined(findings: PlacedFinding[]): PlacedFinding[] {
  const unread = findings.filter(({ unreadKind }) => unreadKind !== undefined);
  const [first] = unread;
  if (!first) return findings;
  const kinds = [...new Set(unread.flatMap(({ unreadKind }) => unreadKind ?? []))].sort();
  const message = `Admission was checked without what could not be read: ${enumerate(kinds, "and")}. ${String(first.message)}`;
  return [...findings.filter(({ unreadKind }) => unreadKind === undefined), { ...first, message }];
}

/** In reading order, and once each: a file that feeds several targets yields the same finding for each. */
export function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    checkHeap();
    const { file, range } = diagnostic.location;
    const key = `${file}\0${range.start.line}:${range.start.character}\0${diagnostic.code}\0${diagnostic.message}`;
    if (!distinct.has(key)) distinct.set(key, diagnostic);
  }
  return [...distinct.values()].sort(({ location: a }, { location: b }) => {
    if (a.file !== b.file) return a.file < b.file ? -1 : 1;
    return a.range.start.line - b.range.start.line || a.range.start.character - b.range.start.character;
  });
}
