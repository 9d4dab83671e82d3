import { checkHeap } from "../runtime/heap.ts";
import type { Download } from "./download.ts";
import type { Location, Origin, Side } from "./location.ts";
import type { Message } from "./message.ts";
import type { Path } from "./path.ts";
import type { Relocation } from "./relocation.ts";
import type { RuleCode, StatusCode } from "./rule-code.ts";
import type { SecretTest } from "./secrets/places.ts";
import type { Value } from "./value.ts";

/** `error`: the deploy would be refused. `warning`: accepted, but very likely a mistake. */
export type Severity = "error" | "warning" | "info";

/** The remedy for a finding, as data. Turning it into a text edit is the job of `features/fixes`. */
export type Fix = {
  /**
   * `driftlens fix` applies only a fix that has this. `sure`: the fix keeps the meaning, or a rendering has proved it.
   * `only`: it is a guess, with no other candidate.
   */
  readonly certainty?: "sure" | "only" | undefined;
} & (
  | { readonly kind: "rename"; readonly to: string }
  | { readonly kind: "replace"; readonly with: Value; readonly title?: string }
  | { readonly kind: "quote" }
  | { readonly kind: "move"; readonly under: Path }
  | ({ readonly kind: "relocate" } & Relocation)
  | { readonly kind: "add" }
  /** Sets fields below the finding's path, which need not be written yet. */
  | { readonly kind: "set"; readonly title: string; readonly settings: readonly (readonly [Path, Value])[] }
);

/** Something wrong with a value. It has a path, and no location yet. */
export interface Finding {
  readonly code: RuleCode | StatusCode;
  readonly message: Message;
  /** For a missing field, the missing field's path. */
  readonly path: Path;
  readonly side: Side;
  /** Set only where it differs from the rule's severity. */
  readonly severity?: Severity;
  readonly fix?: Fix;
  /** Other paths that the finding follows from. If one of them is misspelt or misplaced, that is the real mistake. */
  readonly restsOn?: readonly Path[];
  /** Of the notices with the same topic, a report keeps the first. */
  readonly topic?: string;
}

/** A finding with the place where the user can act on it. */
export interface PlacedFinding extends Finding {
  readonly location: Location;
  /** For a rendered field: the path of the value at `location`, which is where `fix` is made. */
  readonly writtenPath?: Path;
  /** The policy that it comes from, where the repository has that. */
  readonly related?: { readonly location: Location; readonly message: string } | undefined;
  /** For a notice that admission went unchecked: the kind that could not be read. The message is the reason. */
  readonly unreadKind?: string;
  /** For a finding that only some of its file's targets have: their short names. */
  readonly environments?: readonly string[];
  /** What a template printed that is no valid manifest. Its lines are shown only through a report's mask. */
  readonly output?: string | undefined;
  /** For a notice that something went unchecked: what `fetch` can bring to get it checked. */
  readonly needs?: readonly Download[];
  /** What `path` leads into. Without it, a report hides every value in the message. */
  readonly subject?: Subject;
}

/** An object or a set of values, by which a report tells whether a place in it holds a secret. */
export interface Subject {
  readonly root: Value;
  readonly isSecretAt?: SecretTest | undefined;
}

export function place(finding: Finding, origin: Origin, subject?: Subject): PlacedFinding {
  checkHeap();
  return { ...finding, location: origin(finding.path, finding.side), ...(subject && { subject }) };
}

/** A finding as users get it: placed, rated and free of secrets. */
export interface Diagnostic extends PlacedFinding {
  readonly message: string;
  readonly severity: Severity;
  /** The line it is on holds a secret, and must not be quoted. */
  readonly isOnSecret?: true;
}

/** A finding about a file or a resource as a whole. */
export function findingAt(location: Location, code: Finding["code"], message: Message): PlacedFinding {
  return { code, message, path: [], side: "key", location };
}
