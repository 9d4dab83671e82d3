import { addToGroup } from "../../../runtime/collections.ts";
import { perObject } from "../../../runtime/memoize.ts";
import type { Chart, ChartFile } from "../chart/chart.ts";
import { actionsIn, stringsIn, withoutStrings } from "../templates/actions.ts";
import type { ResolvedChart } from "../values/resolution.ts";
import { UNSORTED_CALL } from "./map-order.ts";

/** What a rendering can depend on besides the chart and its values. */
export type Influence = "chance" | "revision" | "lookup" | "apis" | "version" | "order";

const INFLUENCE_PATTERNS: Record<Influence, RegExp> = {
  chance:
    /(?<![\w.$])(?:rand[A-Z]\w*|uuidv4|shuffle|now|ago|(?:date|htmlDate)(?:InZone)?|gen(?:CA|SelfSigned|Signed|Private)\w*|htpasswd|bcrypt|encryptAES)\b/,
  revision: /\.Release\.Revision\b/,
  lookup: /(?<![\w.$])lookup\b/,
  apis: /\.APIVersions\b/,
  version: /\.KubeVersion\b/,
  order: UNSORTED_CALL,
};
/** An `include` whose name is neither a string nor the usual path of a template. */
const COMPUTED_NAME = /(?<![\w.$])include\b(?!\s+""|\s+\(\s*print\s+\$?\.Template\.BasePath\s+""\s*\))/;
const API = /^(?:[a-z][a-z\d.-]*\/)?v\d+(?:(?:alpha|beta)\d+)?(?:\/[A-Z]\w*)?$/;

/** What a file's own code, or one `define` in it, mentions. */
export interface Mentions {
  readonly influences: ReadonlySet<Influence>;
  readonly strings: readonly string[];
  readonly code: string;
}

export function mentionsIn(text: string): Mentions {
  return mentionsOf(actionsIn(text).map(({ code }) => code));
}

function mentionsOf(actions: readonly string[]): Mentions {
  const code = actions.map(withoutStrings).join("\n");
  const influences = (Object.keys(INFLUENCE_PATTERNS) as Influence[]).filter((influence) =>
    INFLUENCE_PATTERNS[influence].test(code),
  );
  return { influences: new Set(influences), strings: actions.flatMap(stringsIn), code };
}

/** The strings that could be passed to `.Capabilities.APIVersions.Has`. */
export function apisAmong(strings: readonly string[]): string[] {
  return [...new Set(strings.filter((text) => API.test(text)))];
}

/** The mentions of each `define`, by name. The empty name is the whole file. */
const partsOf = perObject((file: ChartFile): ReadonlyMap<string, Mentions> => {
  const actions = actionsIn(file.text() ?? "").map(({ code }) => code);
  const parts = new Map([["", mentionsOf(actions)]]);
  const starts = actions.flatMap((code, i) => (/^define\s/.test(code) ? [i] : []));
  starts.forEach((start, i) => {
    const [name] = stringsIn(actions[start] ?? "");
    if (name) parts.set(name, mentionsOf(actions.slice(start + 1, starts[i + 1])));
  });
  return parts;
});

interface Template {
  readonly file: ChartFile;
  /** Where its `.Values` lie in the root's. */
  readonly scope: readonly string[];
}

/** The templates of a release's enabled charts, by the names that Helm gives them. */
export class Templates {
  readonly byName = new Map<string, Template>();
  /** The mentions of every template, and of every other file that could be passed to `tpl`. */
  readonly mentions: Mentions[] = [];
  /** The texts of those other files. */
  readonly fileTexts: string[] = [];
  private readonly defines = new Map<string, Mentions[]>();
  /** The files of `define`s, such as _helpers.tpl. Helm prints nothing of them unless it is included. */
  private readonly partials = new Set<Mentions>();

  constructor(root: ResolvedChart) {
    this.add(root);
  }

  /** The template and all that it may include. Any string that names a `define` or a file counts as a call. */
  reachedFrom(name: string): Mentions[] {
    const file = this.byName.get(name)?.file;
    return this.withIncluded(file ? partsOf(file).values() : []);
  }

  /** The names and strings in the template and in all that it may include. */
  wordsReachedFrom(name: string): string[] {
    return this.reachedFrom(name).flatMap(({ code, strings }) => [...(code.match(/\w+/g) ?? []), ...strings]);
  }

  /** All that a rendering may run, with the templates that `inValues` are. A library's unused helpers are left out. */
  mayRun(inValues: readonly Mentions[]): Mentions[] {
    const all = [...this.mentions, ...inValues];
    const reached = this.withIncluded(all.filter((each) => !this.partials.has(each)));
    const mayIncludeAny = ({ code, strings }: Mentions) =>
      COMPUTED_NAME.test(code) || strings.some((text) => text.includes("{{"));
    return reached.some(mayIncludeAny) ? all : reached;
  }

  private withIncluded(parts: Iterable<Mentions>): Mentions[] {
    const reached = new Set(parts);
    for (const { strings } of reached) {
      for (const text of strings) for (const part of this.defines.get(text) ?? []) reached.add(part);
    }
    return [...reached];
  }

  private add({ chart, path, subcharts }: ResolvedChart): void {
    const prefix = path.map((name) => `charts/${name}/`).join("");
    for (const file of chart.templates) {
      this.byName.set(prefix + file.name, { file, scope: path });
      for (const [name, part] of partsOf(file)) {
        addToGroup(this.defines, name || file.name.slice("templates".length), part);
        if (!name) this.mentions.push(part);
        if (!name && /\/_[^/]*$/.test(file.name)) this.partials.add(part);
      }
    }
    for (const file of templatedFiles(chart)) {
      this.mentions.push(...partsOf(file).values());
      this.fileTexts.push(file.text() ?? "");
    }
    for (const subchart of subcharts) this.add(subchart);
  }
}

function templatedFiles({ files }: Chart): ChartFile[] {
  return files.filter((file) => !/\.md(?:\.gotmpl)?$|^crds\//.test(file.name) && file.text()?.includes("{{"));
}
