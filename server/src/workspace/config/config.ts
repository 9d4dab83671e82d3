import { join, resolve } from "node:path";
import configSchema from "../../../../schemas/driftlens.schema.json";
import {
  type Config,
  CONFIG_FILE,
  type ConfiguredRelease,
  type Environment,
  GIT_PREFIX,
  type Level,
  type SeverityRule,
  type TimeoutRule,
} from "../../deploy/config.ts";
import type { Files } from "../../deploy/files.ts";
import type { IgnoreRule } from "../../diff/ignore.ts";
import { parsePathPattern } from "../../diff/path-pattern.ts";
import { millisecondsOf } from "../../health/time.ts";
import { isConfinedTo } from "../../io/confined.ts";
import { structuralSchema } from "../../kubernetes/schema/openapi.ts";
import { validateSettings } from "../../kubernetes/schema/validate.ts";
import { parseKubernetesVersion, USABLE_VERSION } from "../../kubernetes/versions/supported.ts";
import { displayPath } from "../../model/file-paths.ts";
import { describeFailure } from "../../model/file-tree.ts";
import { findingAt, place, type PlacedFinding } from "../../model/finding.ts";
import type { Identity } from "../../model/identity.ts";
import { type Origin, startOf } from "../../model/location.ts";
import type { Path } from "../../model/path.ts";
import { isMap, listAt, stringAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { CODES, noSuchRule } from "../../rules/index.ts";
import { LIMITS } from "../../runtime/limits.ts";

const NO_CONFIG: Config = {
  schemas: [],
  state: [],
  severities: [],
  ignore: [],
  timeouts: [],
  releases: [],
  environments: [],
  problems: [],
};

export function configIn(files: Files, root: string): Config {
  const file = join(root, CONFIG_FILE);
  const read = files.parse(file);
  if (read.kind === "missing") return NO_CONFIG;
  const refused = (problems: readonly PlacedFinding[]): Config => ({ ...NO_CONFIG, problems });
  const refusedWhole = (message: string) => refused([findingAt(startOf(file), "invalid-config", message)]);
  if (read.kind !== "read") return refusedWhole(`Cannot read the config: ${describeFailure(read, LIMITS.fileBytes)}.`);

  const [document, another] = read.content.documents.filter(({ value }) => value !== null);
  if (!document) return NO_CONFIG;
  if (document.problems.length > 0) return refused(document.problems);
  if (another || !isMap(document.value)) return refusedWhole("The config must be one map of settings.");
  // The config is validated like a custom resource, which gives the same messages and loads no schema compiler.
  const mistakes = validateSettings(document.value, structuralSchema(configSchema as unknown as ValueMap));
  if (mistakes.length > 0) return refused(mistakes.map((finding) => place(finding, document.locate)));

  const config = new ConfigReader(document.value, root, document.locate).read();
  return config.problems.length > 0 ? refused(config.problems) : config;
}

function selectorOf(entry: Value): Partial<Identity> {
  const [group, kind, namespace, name] = ["group", "kind", "namespace", "name"].map((key) => stringAt(entry, key));
  return { group, kind, namespace, name };
}

/** Reads settings that fit the schema, and refuses what a schema cannot. */
class ConfigReader {
  private readonly problems: PlacedFinding[] = [];
  private readonly environmentNames = new Set<string>();

  constructor(
    private readonly settings: ValueMap,
    private readonly root: string,
    private readonly origin: Origin,
  ) {}

  read(): Config {
    const baseline = stringAt(this.settings, "baseline");
    return {
      schemas: this.each(["schemas"], (text, at) => this.file(text, at)),
      state: this.each(["state"], (text, at) => (text.startsWith(GIT_PREFIX) ? text : this.file(text, at))),
      context: stringAt(this.settings, "context"),
      namespace: stringAt(this.settings, "namespace"),
      kubernetesMinor: this.kubernetesMinor(),
      severities: listAt(this.settings, "severities").map((entry, i) => this.severityRule(entry, ["severities", i])),
      failOn: this.settings.failOn === "warning" ? "warning" : undefined,
      baseline: baseline && this.file(baseline, ["baseline"]),
      ignore: listAt(this.settings, "ignore").map((entry, i) => this.ignoreRule(entry, ["ignore", i])),
      timeouts: listAt(this.settings, "timeouts").map((entry, i) => this.timeoutRule(entry, i)),
      releases: listAt(this.settings, "releases").map((entry, i) => this.release(entry, ["releases", i])),
      environments: listAt(this.settings, "environments").map((entry, i) =>
        this.environment(entry, ["environments", i]),
      ),
      problems: this.problems,
    };
  }

  private kubernetesMinor(): number | undefined {
    const version = this.settings.kubernetesVersion ?? undefined;
    if (version === undefined) return undefined;
    const message = `The version must be ${USABLE_VERSION}, not ${showValue(version)}.`;
    return parseKubernetesVersion(version) ?? this.refuse(["kubernetesVersion"], message);
  }

  private each<Item>(list: Path, read: (text: string, at: Path) => Item | undefined): Item[] {
    const items = listAt(this.settings, ...list).map((text, i) => read(stringAt(text) ?? "", [...list, i]));
    return items.filter((item) => item !== undefined);
  }

  private file(text: string, at: Path): string | undefined {
    const path = resolve(this.root, text);
    if (isConfinedTo(this.root, path)) return path;
    return this.refuse(
      at,
      `${showValue(text)} is outside the workspace. Only a flag or an editor setting can name it.`,
    );
  }

  private release(entry: Value, at: Path): ConfiguredRelease {
    const [name = "", chart = "", version = ""] = ["name", "chart", "version"].map((key) => stringAt(entry, key));
    const repository = stringAt(entry, "repository");
    if (repository === undefined && chart.includes("://"))
      this.refuse([...at, "chart"], "A remote chart takes its URL as repository, and its name alone as chart.");
    return {
      name,
      namespace: stringAt(entry, "namespace"),
      source:
        repository === undefined
          ? { kind: "local", path: this.file(chart, [...at, "chart"]) ?? "" }
          : { kind: "chart", repository, name: chart, version },
      values: this.each([...at, "values"], (text, where) => this.file(text, where)),
    };
  }

  private environment(entry: Value, at: Path): Environment {
    const name = stringAt(entry, "name") ?? "";
    if (this.environmentNames.has(name))
      this.refuse([...at, "name"], `There is already an environment ${showValue(name)}. Rename one, or merge them.`);
    this.environmentNames.add(name);
    if (listAt(entry, "paths").length + listAt(entry, "targets").length === 0)
      this.refuse([...at, "name"], "This environment holds nothing. Give it paths or targets.");
    const revision = "A git revision holds every environment. Name it in the top-level state, or with --state.";
    return {
      name,
      paths: this.globs([...at, "paths"]),
      targets: this.each([...at, "targets"], (text) => text),
      state: this.each([...at, "state"], (text, where) =>
        text.startsWith(GIT_PREFIX) ? this.refuse(where, revision) : this.file(text, where),
      ),
      context: stringAt(entry, "context"),
    };
  }

  private globs(list: Path): string[] {
    return this.each(list, (text, where) => {
      const path = this.file(text, where);
      return path && displayPath(this.root, path).replace(/\*\*\//g, "*");
    });
  }

  private severityRule(entry: Value, at: Path): SeverityRule {
    const rules = valueAt(entry, ["rules"]);
    const levels = new Map<string, Level>();
    for (const code of isMap(rules) ? Object.keys(rules) : []) {
      // YAML 1.1 reads a bare `off` as false.
      const level = valueAt(entry, ["rules", code]) === false ? "off" : (stringAt(rules, code) as Level | undefined);
      if (!CODES.has(code)) this.refuse([...at, "rules", code], noSuchRule(code, "Remove it."), "key");
      else if (level) levels.set(code, level);
    }
    return { paths: this.globs([...at, "paths"]), levels };
  }

  private ignoreRule(entry: Value, at: Path): IgnoreRule {
    const paths = this.each([...at, "paths"], (text, where) => {
      const message = `${showValue(text)} is not a path. Write it as the diff prints it: spec.ports[port=80].name.`;
      return (text.startsWith("/") ? undefined : parsePathPattern(text)) ?? this.refuse(where, message);
    });
    return { ...selectorOf(entry), paths, managers: this.each([...at, "managers"], (text) => text) };
  }

  private timeoutRule(entry: Value, index: number): TimeoutRule {
    const text = stringAt(entry, "timeout") ?? "";
    const milliseconds = millisecondsOf(text) ?? 0;
    const message = `The timeout must be a duration above zero, such as 90s, 10m or 1h30m, not ${showValue(text)}.`;
    if (milliseconds <= 0) this.refuse(["timeouts", index, "timeout"], message);
    return { ...selectorOf(entry), milliseconds, source: `timeouts[${index}] of ${CONFIG_FILE}` };
  }

  private refuse(path: Path, message: string, side: "key" | "value" = "value"): undefined {
    this.problems.push(place({ code: "invalid-config", message, path, side }, this.origin));
    return undefined;
  }
}
