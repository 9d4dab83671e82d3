import type { Lookup, RevisionRecord } from "../../deploy/deployed-state.ts";
import { parseKubernetesVersion } from "../../kubernetes/versions/supported.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { getKey, isMap, stringAt, type Value, type ValueMap } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { MARK, notInSnapshot, type SavedServer, type SnapshotContents, VERSION } from "./contents.ts";
import { Digests, SALT_OR_HASH, withoutMarkers } from "./digests.ts";

/** The message follows "Cannot read FILE: ". */
export class UnreadableSnapshot extends Error {}

export function isSnapshot(value: Value | undefined): value is ValueMap {
  return isMap(value) && getKey(value, MARK) !== undefined;
}

/** A damaged snapshot is refused whole: with a part missing, what is deployed would look new. */
export function readSnapshot(value: ValueMap): SnapshotContents & { readonly salt: string } {
  const file = new Entry(value, []);
  const version = file.get(MARK, "a version number", isCount);
  if (version > VERSION) {
    throw new UnreadableSnapshot(
      `it is a snapshot of version ${showValue(version)}, and this driftlens reads up to version ${VERSION}. Update driftlens.`,
    );
  }
  const salt = file.get(
    "salt",
    "32 hexadecimal digits",
    (text): text is string => isText(text) && SALT_OR_HASH.test(text),
  );
  const digests = new Digests(salt);
  const place = (entry: Entry) => ({ group: entry.text("group"), kind: entry.text("kind") });
  return {
    name: file.text("name"),
    clusterNames: file.has("clusterNames") ? file.texts("clusterNames") : undefined,
    namespace: file.optionalText("namespace"),
    takenAt: new Date(file.get("takenAt", "a time", isTime)),
    minor: parseKubernetesVersion(file.optionalText("kubernetesVersion") ?? ""),
    server: file.has("server") ? serverOf(file.entry("server"), digests) : undefined,
    isComplete: file.flag("complete"),
    salt,
    objects: file.entries("objects").map((entry) => entry.object(digests)),
    missing: file.entries("missing").map((entry) => ({
      ...place(entry),
      namespace: entry.text("namespace"),
      name: entry.text("name"),
      unavailable: entry.optionalText("unavailable"),
    })),
    names: file
      .entries("names")
      .map((entry) => ({ ...place(entry), namespace: entry.text("namespace"), names: entry.texts("names") })),
    lists: file.entries("lists").map((entry) => ({
      ...place(entry),
      namespace: entry.optionalText("namespace"),
      labels: entry.has("labels") ? entry.get("labels", "a map of strings", isLabels) : undefined,
      unavailable: entry.optionalText("unavailable"),
    })),
    releaseLists: file.entries("releaseLists").map((entry) => ({
      name: entry.optionalText("name"),
      namespace: entry.optionalText("namespace"),
      unavailable: entry.optionalText("unavailable"),
    })),
    releases: file.entries("releases").map((entry) => {
      const [name, namespace] = [entry.text("name"), entry.text("namespace")];
      const revisions = entry.entries("revisions").map((revision) => ({
        number: revision.get("number", "a revision number", isCount),
        status: revision.text("status"),
        record: recordOf(revision, `The release ${namespace}/${name}`, digests),
      }));
      return { name, namespace, revisions };
    }),
  };
}

function serverOf(server: Entry, digests: Digests): SavedServer {
  const schemas = withoutMarkers(server.get("schemas", "a map", isMap), digests);
  const isSchemaName = (name: unknown): name is string => isText(name) && isMap(getKey(schemas, name));
  return {
    version: server.has("gitVersion")
      ? { gitVersion: server.text("gitVersion"), minor: server.text("minor") }
      : undefined,
    apiVersions: server.has("apiVersions") ? server.texts("apiVersions") : undefined,
    unserved: server.entries("unserved").map((entry) => ({
      group: entry.text("group"),
      kind: entry.text("kind"),
      version: entry.optionalText("version"),
    })),
    kinds: server.entries("kinds").map((entry) => ({
      apiVersion: entry.text("apiVersion"),
      kind: entry.text("kind"),
      plural: entry.text("plural"),
      isNamespaced: entry.flag("namespaced"),
      hasStatus: entry.flag("status"),
      root: entry.get("schema", "a key of server.schemas", isSchemaName),
    })),
    schemas,
  };
}

function recordOf(entry: Entry, title: string, digests: Digests): Lookup<RevisionRecord> | undefined {
  if (entry.has("unavailable")) return { kind: "unavailable", reason: entry.text("unavailable") };
  if (!entry.has("chartName")) return undefined;
  const outline = {
    chartName: entry.text("chartName"),
    chartVersion: entry.text("chartVersion"),
    helm: entry.get("helm", "3 or 4", (major) => major === 3 || major === 4),
    applyMode: entry.get("applyMode", '"client" or "server"', (mode) => mode === "client" || mode === "server"),
    description: entry.text("description"),
    deployedAt: entry.optionalText("deployedAt"),
    manifest: "",
  } as const;
  if (!entry.has("config")) {
    const found = { ...outline, subcharts: [], chartValues: {}, config: {}, gap: notInSnapshot(title) };
    return { kind: "found", found };
  }
  const crds = entry.has("crds") ? entry.get("crds", "a list of maps", areMaps) : undefined;
  const found = {
    ...outline,
    crds: crds && (() => crds),
    subcharts: entry.texts("subcharts"),
    templatesDigest: entry.optionalText("templatesDigest"),
    chartValues: withoutMarkers(entry.get("chartValues", "a map", isMap), digests),
    config: withoutMarkers(entry.get("config", "a map", isMap), digests),
    resources: entry.entries("resources").map((resource) => ({
      template: resource.text("template"),
      object: withoutMarkers(resource.get("object", "a map", isMap), digests),
    })),
  };
  return { kind: "found", found };
}

const areMaps = (value: unknown): value is ValueMap[] => Array.isArray(value) && value.every(isMap);
const isText = (value: unknown) => typeof value === "string";
const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) > 0;
const isTime = (value: unknown): value is string =>
  isText(value) && /^\d{4}-\d\d-\d\dT.*(?:Z|[+-]\d\d:\d\d)$/.test(value) && !Number.isNaN(Date.parse(value));
const isLabels = (value: unknown): value is Record<string, string> =>
  isMap(value) && Object.values(value).every(isText);

/** A map in the snapshot file, with its path for error messages. */
class Entry {
  constructor(
    private readonly map: ValueMap,
    private readonly path: Path,
  ) {}

  has(key: string): boolean {
    return getKey(this.map, key) !== undefined;
  }

  get<Wanted>(key: string, wanted: string, is: (value: unknown) => value is Wanted): Wanted {
    const value = getKey(this.map, key);
    if (is(value)) return value;
    throw new UnreadableSnapshot(
      `the snapshot is damaged: ${formatPath([...this.path, key])} must be ${wanted}. Restore it, or delete it and take a new one.`,
    );
  }

  text(key: string): string {
    return this.get(key, "a string", isText);
  }

  flag(key: string): boolean {
    return this.get(key, "true or false", (flag) => typeof flag === "boolean");
  }

  entry(key: string): Entry {
    return new Entry(this.get(key, "a map", isMap), [...this.path, key]);
  }

  optionalText(key: string): string | undefined {
    return this.has(key) ? this.text(key) : undefined;
  }

  texts(key: string): string[] {
    return this.get(key, "a list of strings", (list): list is string[] => Array.isArray(list) && list.every(isText));
  }

  entries(key: string): Entry[] {
    return this.get(key, "a list of maps", areMaps).map((map, i) => new Entry(map, [...this.path, key, i]));
  }

  object(digests: Digests): ValueMap {
    for (const key of ["apiVersion", "kind"]) this.text(key);
    this.get("metadata", "a map with a name", (map): map is ValueMap => isMap(map) && isText(stringAt(map, "name")));
    return withoutMarkers(this.map, digests);
  }
}
