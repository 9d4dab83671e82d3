import type { Value } from "../model/value.ts";
import { Builder } from "./builder.ts";
import { Layout } from "./layout.ts";
import { readWithLibrary } from "./library-reader.ts";
import { type Problem, Refusal } from "./problem.ts";

export type Format = "yaml" | "json";

interface Outcome {
  readonly value: Value | undefined;
  readonly problems: readonly Problem[];
}

/** What one document's text says. It does not know where in a file it stands, so it outlives edits elsewhere. */
export class Reading {
  readonly value: Value | undefined;
  readonly problems: readonly Problem[];
  private places: Layout | undefined;

  /** `known` is the value, where `JSON.parse` has already given it. */
  constructor(
    readonly text: string,
    readonly format: Format,
    known?: Value,
  ) {
    const outcome = known === undefined ? read(text) : { value: known, problems: [] };
    this.value = outcome.value;
    this.problems = outcome.problems;
  }

  /** Positions cost a second reading, which most documents never need. */
  layout(): Layout {
    if (!this.places) {
      this.places = new Layout();
      read(this.text, this.places);
    }
    return this.places;
  }
}

function read(text: string, layout?: Layout): Outcome {
  const builder = new Builder(text, layout);
  try {
    return { value: readWithLibrary(text, builder), problems: builder.problems };
  } catch (thrown) {
    if (thrown instanceof Refusal) return { value: undefined, problems: [thrown.problem] };
    throw thrown;
  }
}
