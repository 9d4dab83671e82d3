export type Step = string | number;
export type Path = readonly Step[];

const PLAIN_WORD = /^[A-Za-z_][\w-]*$/;

export function formatStep(step: Step, isFirst: boolean): string {
  if (typeof step === "number") return `[${step}]`;
  if (!PLAIN_WORD.test(step)) return `[${JSON.stringify(step)}]`;
  return isFirst ? step : `.${step}`;
}

/** `spec.ports[0]`, `labels["a.b/c"]`. */
export function formatPath(path: Path): string {
  return path.map((step, i) => formatStep(step, i === 0)).join("");
}

const STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|(^|\.)((?:[^.[\]\\]|\\.)+)/y;

/** Reads what `formatPath` prints, and Helm's `a\.b` for a dot in a key. Undefined where the text is no path. */
export function parsePath(text: string): Path | undefined {
  const path: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length; ) {
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, index, quoted, , word = ""] = match;
    const key = quoted === undefined ? word.replace(/\\(.)/g, "$1") : unquote(quoted);
    if (key === undefined) return undefined;
    path.push(index === undefined ? key : Number(index));
  }
  return path;
}

function unquote(quoted: string): string | undefined {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    return undefined;
  }
}

/** The keys that a JSON pointer names. A list's index stays text, since only the value can tell it from a key. */
export function keysOfPointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The longest path that all of these start with. Undefined for none. */
export function commonParent([first, ...rest]: readonly Path[]): Path | undefined {
  const fork = first?.findIndex((step, i) => rest.some((other) => other[i] !== step)) ?? -1;
  return fork < 0 ? first : first?.slice(0, fork);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, i) => step === path[i]);
}
