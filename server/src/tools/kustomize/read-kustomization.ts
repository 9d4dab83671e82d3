import { basename, dirname, join } from "node:path";
import type { Files } from "../../deploy/files.ts";
import { manifestsIn } from "../../deploy/manifests.ts";
import { forEachObject } from "../../model/lists.ts";
import { startOf } from "../../model/location.ts";
import type { RuleCode } from "../../model/rule-code.ts";
import { isMap, mapAt, stringAt, type Value, type ValueMap } from "../../model/value.ts";
import { describeType, showValue } from "../../model/wording.ts";
import { decodeText } from "../../syntax/encoding.ts";
import { readChartEntry } from "./chart-entry.ts";
import { inUsualCase } from "./fields.ts";
import { documentsIn, documentsWithin, type Inputs } from "./inputs.ts";
import {
  type GeneratedKey,
  type Generator,
  itemsOf,
  type Layer,
  layersOf,
  type Located,
  partOf,
  type Patch,
} from "./layer.ts";
import { startIn } from "./resources.ts";

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/** The kustomization file of a folder. */
export function kustomizationIn(files: Files, folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => join(folder, name)).find((file) => files.kindOf(file) === "file");
}

export const SETS_NOTHING =
  'Kustomize refuses a kustomization that sets nothing. Write "resources: []" for one that is meant to be empty.';

/** Bases that each include the next one twice would double the work at every level. */
const MOST_LAYERS = 10_000;
const PLUGIN_FIELDS = ["generators", "transformers", "validators"];

/** Reads a kustomization and all that it names. */
export class LayerReader {
  private readonly above = new Set<string>();
  private count = 0;
  private placeholders = 0;

  constructor(private readonly inputs: Inputs) {}

  fieldsIn(file: string, entry: Located): Located<ValueMap> {
    const { inputs } = this;
    for (const other of KUSTOMIZATION_FILES.map((name) => join(dirname(file), name))) {
      if (other === file || inputs.files.kindOf(other) !== "file" || inputs.whyLeftOut?.(other)) continue;
      const message = `This folder has a ${basename(file)} too, and Kustomize refuses to choose. Remove one of them.`;
      inputs.paths.add(other);
      inputs.refuse(() => startOf(other), message);
    }
    const parsed = inputs.parse(inputs.load(dirname(file), file, entry), entry);
    const [first] = parsed ? documentsIn(parsed) : [];
    if (first && !isMap(first.value))
      inputs.refuseEntry(first, `A kustomization must be a map, not ${describeType(first.value)}.`);
    return this.decoded(first ?? { ...entry, file, value: null });
  }

  /** The entries of `patches` from index `ownPatches` on were added by a tool. */
  read(folder: string, fields: Located<ValueMap>, ownPatches = Infinity): Layer {
    const { inputs } = this;
    const { remotes, blockers } = inputs;
    const gaps = () => remotes.length + blockers.length + this.placeholders;
    // A file that could not be read has no fields either.
    if (blockers.length === 0 && isEmpty(fields.value)) inputs.refuse(() => startOf(fields.file), SETS_NOTHING);
    const before = gaps();
    const items = (...keys: string[]) => keys.flatMap((key) => itemsOf(fields, key));
    this.above.add(folder);
    const members = items("resources", "bases").flatMap((entry) => this.membersAt(folder, entry));
    const components = items("components").flatMap((entry) =>
      this.membersAt(folder, entry).filter((each) => "members" in each),
    );
    const plugins = items(...PLUGIN_FIELDS);
    for (const entry of plugins) this.readPlugins(folder, entry);
    this.above.delete(folder);

    for (const entry of [...items("crds", "configurations"), partOf(fields, "openapi", "path")])
      this.takeFile(folder, entry);
    for (const entry of items("helmChartInflationGenerator").slice(0, 1))
      inputs.skip(entry, 'This is the older form of "helmCharts"');
    const charts = items("helmCharts").flatMap((entry) => readChartEntry(inputs, folder, fields, entry) ?? []);
    const generators = [
      ...items("configMapGenerator").map((entry) => readGenerator(inputs, folder, "ConfigMap", entry)),
      ...items("secretGenerator").map((entry) => readGenerator(inputs, folder, "Secret", entry)),
    ];
    const patches = [
      ...items("patchesStrategicMerge").map((entry) => ({
        entry,
        bodies: this.inlineOrFile(folder, entry),
        isAdded: false,
      })),
      ...items("patches").map((entry, i) => this.patchAt(folder, entry, i >= ownPatches)),
      ...items("patchesJson6902").map((entry) => this.patchAt(folder, entry, false)),
    ];
    const replacements = items("replacements").flatMap((entry) => this.replacementsAt(folder, entry));
    const isOpen = plugins.length > 0 || gaps() > before;
    return { ...fields, folder, members, components, generators, charts, patches, replacements, isOpen };
  }

  private decoded(written: Located): Located<ValueMap> {
    const { fields, repeated } = inUsualCase({ ...written, value: mapAt(written.value) ?? {} });
    for (const path of repeated) this.inputs.skip(partOf(written, ...path), "This field is there in another case too");
    return fields;
  }

  private membersAt(folder: string, entry: Located): (Layer | Located<ValueMap>)[] {
    const { inputs } = this;
    const path = inputs.find(folder, entry);
    if (path === undefined) return [];
    if (inputs.files.kindOf(path) === "file") return this.objectsIn(path, entry);
    const refuse = (message: string, code?: RuleCode) => inputs.refuseEntry(entry, message, code) ?? [];
    const file = kustomizationIn(inputs.files, path);
    const listing = file ? undefined : inputs.files.list(path);
    if (listing?.kind === "read" && listing.content.length === 0)
      return inputs.skip(entry, "This folder is empty, as a submodule that is not checked out is") ?? [];
    if (!file)
      return refuse(`The folder ${showValue(entry.value)} has no kustomization.yaml. Add one, or list its files.`);
    if (this.above.has(path)) return refuse("This leads back to a kustomization that includes it.");
    if (++this.count === MOST_LAYERS)
      refuse(`The build takes in ${MOST_LAYERS} kustomizations, which is the limit.`, "limit-exceeded");
    return this.count < MOST_LAYERS ? [this.read(path, this.fieldsIn(file, entry))] : [];
  }

  private objectsIn(file: string, entry: Located): Located<ValueMap>[] {
    const parsed = this.inputs.parse(file, entry);
    if (!parsed) return [];
    const objects: Located<ValueMap>[] = [];
    for (const { value, origin } of documentsIn(parsed)) {
      forEachObject(value, (object, at) =>
        objects.push({ value: object, file, origin: (path, side) => origin([...at, ...path], side) }),
      );
    }
    // A placeholder, such as the one that "flux bootstrap" fills.
    if (objects.length === 0) this.placeholders++;
    const typed = objects.filter(({ value }) => value.apiVersion && value.kind);
    if (typed.length === objects.length) return objects;
    const fieldProblems = manifestsIn(parsed).problems.filter(({ code }) => code.endsWith("-field"));
    for (const problem of fieldProblems) this.inputs.blockers.push(() => problem);
    const kindless = objects.find(({ value }) => !value.kind && Object.keys(value).length > 0);
    if (kindless && fieldProblems.length === 0)
      this.inputs.refuse(
        () => startIn(kindless),
        'A kustomization lists this file as a resource, but this document has no "kind".',
      );
    return typed;
  }

  private takeFile(folder: string, entry: Located): void {
    const file = this.inputs.find(folder, entry);
    if (file) this.inputs.take(file, entry);
  }

  private documentsAt(folder: string, entry: Located): Located[] {
    const file = this.inputs.find(folder, entry);
    const parsed = file === undefined ? undefined : this.inputs.parse(file, entry);
    return parsed ? documentsIn(parsed) : [];
  }

  private inlineOrFile(folder: string, entry: Located): Located[] {
    return isInline(entry.value) ? documentsWithin(this.inputs, entry) : this.documentsAt(folder, entry);
  }

  private patchAt(folder: string, entry: Located, isAdded: boolean): Patch {
    const bodies = [
      ...this.documentsAt(folder, partOf(entry, "path")),
      ...documentsWithin(this.inputs, partOf(entry, "patch")),
    ];
    return { entry, bodies, isAdded };
  }

  private replacementsAt(folder: string, entry: Located): Located[] {
    if (!stringAt(entry.value, "path")) return [entry];
    return this.documentsAt(folder, partOf(entry, "path")).flatMap((each) =>
      isMap(each.value) ? [each] : itemsOf(each),
    );
  }

  /** Built-in plugins are configured by objects, which name files of their own. */
  private readPlugins(folder: string, entry: Located): void {
    const { inputs } = this;
    const members = isInline(entry.value) ? documentsWithin(inputs, entry) : this.membersAt(folder, entry);
    const layers = members.flatMap((member) => ("members" in member ? layersOf(member as Layer) : []));
    // The files that edited plugins would read cannot be known before the build.
    if (layers.some(({ patches, replacements, isOpen }) => patches.length + replacements.length > 0 || isOpen))
      return inputs.skip(entry, "These plugins are themselves edited");
    for (const member of [...members, ...layers.flatMap((layer) => layer.members)]) {
      if ("members" in member) continue;
      const config = this.decoded(member);
      const kind = stringAt(config.value, "kind") ?? "";
      if (stringAt(config.value, "apiVersion") !== "builtin" || kind.startsWith("Helm"))
        return inputs.skip(entry, `The plugin ${showValue(kind)} is not run`);
      if (kind.endsWith("Generator")) readGenerator(inputs, folder, "ConfigMap", config);
      for (const key of ["path", "targetFilePath"]) this.takeFile(folder, partOf(config, key));
      for (const path of itemsOf(config, "paths")) this.inlineOrFile(folder, path);
      for (const replacement of itemsOf(config, "replacements")) this.replacementsAt(folder, replacement);
    }
  }
}

/** To Go, a list or a map that is written is not empty, even without items. */
function isEmpty({ apiVersion: _apiVersion, kind: _kind, ...fields }: ValueMap): boolean {
  return Object.values(fields).every((value) => value === null || value === "");
}

function isInline(entry: Value): boolean {
  return typeof entry === "string" && /\n|^\s*\{/.test(entry);
}

/** An entry of `configMapGenerator` or `secretGenerator`, with where each of its keys comes from. */
function readGenerator(inputs: Inputs, folder: string, kind: Generator["kind"], entry: Located): Generator {
  const contents = itemsOf(entry, "literals").map(({ value }) => stringAt(value) ?? "");
  const read = (item: Located, name: string | undefined) => {
    const file = inputs.find(folder, item, name, kind === "Secret");
    const bytes = file && inputs.take(file, item) ? inputs.contents.get(file) : undefined;
    const text = bytes ? decodeText(bytes) : "";
    contents.push(text);
    return { file: file ?? item.file, text, isEncrypted: /mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/.test(text) };
  };
  const fromEnvs = [...itemsOf(entry, "envs"), partOf(entry, "env")].flatMap((item) => {
    const { file, text, isEncrypted } = read(item, stringAt(item.value));
    return text.split(/\r?\n/).flatMap((content, line): GeneratedKey[] => {
      const key = /^\s*([^#=\s][^=]*)/.exec(content)?.[1];
      const range = { start: { line, character: 0 }, end: { line, character: content.length } };
      return key === undefined ? [] : [{ key, file, isEncrypted, place: () => ({ file, range }) }];
    });
  });
  const fromLiterals = itemsOf(entry, "literals").map(({ value, file, origin }): GeneratedKey => {
    const [key = "", text] = (stringAt(value) ?? "").split("=");
    const place = () => origin([], "value");
    // Kustomize's own message would quote every literal.
    if (typeof value === "string" && (!key || text === undefined))
      inputs.refuse(place, "Write a literal as KEY=value.");
    return { key, file, place };
  });
  const fromFiles = itemsOf(entry, "files").map((item): GeneratedKey => {
    const written = stringAt(item.value) ?? "";
    const equals = written.indexOf("=");
    const { file, text, isEncrypted } = read(item, written.slice(equals + 1));
    const range = { start: { line: 0, character: 0 }, end: { line: 0, character: text.search(/\r?\n|$/) } };
    // A malformed explicit key is reported on the entry, and anything else on the file.
    const place = () => (equals >= 0 && !/^[\w.-]+=/.test(written) ? item.origin([], "value") : { file, range });
    return { key: equals < 0 ? basename(written) : written.slice(0, equals), file, isEncrypted, place };
  });
  return { kind, entry, keys: [...fromEnvs, ...fromLiterals, ...fromFiles], contents };
}
