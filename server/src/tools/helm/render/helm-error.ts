/** A place in a template. Go counts lines from one, and columns in bytes from zero. */
interface Frame {
  readonly template: string;
  readonly line: number;
  readonly column: number;
}

export interface HelmError {
  /** `raised` comes from `required` or `fail`. `other` is an error outside any template. */
  readonly kind: "raised" | "execution" | "syntax" | "yaml" | "other";
  readonly message: string;
  /** Outermost first. */
  readonly frames: readonly Frame[];
  /** What was being evaluated: `.Values.a.b`. */
  readonly expression?: string;
  /** For output that is no valid manifest: what the template printed. Only an editor asks for it. */
  readonly output?: string | undefined;
}

const PLACE = /[^\s"(/]+\/((?:charts\/[^\s/]+\/)*templates\/[^\s:"]+):(\d+)(?::(\d+))?/g;

/** The partials that driftlens adds to a chart are left out. */
function framesIn(text: string): Frame[] {
  const places = [...text.matchAll(PLACE)].filter(([, template]) => !template?.startsWith("templates/_driftlens"));
  return places.map(([, template = "", line, column = 0]) => ({
    template,
    line: Number(line),
    column: Number(column),
  }));
}

/** Parses the standard error of a failed `helm template`. Helm 3 and 4 print a chain of calls differently. */
export function readHelmError(stderr: string): HelmError {
  const text = stderr
    .slice(Math.max(0, stderr.search(/^Error: /m)))
    .replace(/^Error: |Use --debug flag to render out invalid YAML/g, "")
    .trim();
  const [, stage, place = "", said = ""] = /^(execution|parse) error (?:at|in) \((.*?)\): (.*)/s.exec(text) ?? [];
  if (stage) return { kind: stage === "parse" ? "syntax" : "raised", message: said, frames: framesIn(place) };

  const [, template, cause = ""] = /^YAML parse error on [^/]+\/(.*?): (.*)/s.exec(text) ?? [];
  if (template) {
    const message = cause
      .replace(/^(?:error (?:converting YAML to|unmarshaling) JSON: |while decoding JSON: |yaml: |json: )+/, "")
      .replace(/^line (\d+):/, "line $1 of the document:")
      .replace(/cannot unmarshal (\w+) into Go value of type .*/, "expected a resource, found $1")
      .replace(/cannot unmarshal (\w+) into Go struct field \w*\.?(\S+) of type (.*)/, "$2 wants $3, found $1");
    return { kind: "yaml", message, frames: [{ template, line: 0, column: 0 }] };
  }

  const last = [...text.matchAll(/executing "[^"]*" at <(.*?)>:\s/gs)].at(-1);
  if (!last) return { kind: "other", message: text, frames: [] };
  const message = text.slice(last.index + last[0].length).trim();
  return { kind: "execution", message, frames: framesIn(text.slice(0, last.index)), expression: last[1] ?? "" };
}
