import { type Files, NOTHING } from "../../../deploy/files.ts";
import { type Resource, withUnknownLeaves } from "../../../deploy/resource.ts";
import { fileOf, type Repository } from "../../../deploy/tool.ts";
import { contentOf } from "../../../model/file-tree.ts";
import { labelOf } from "../../../model/identity.ts";
import {
  asString,
  hasKeys,
  isOpaque,
  listAt,
  mapAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { asStringMap } from "../../helm/templates/evaluation/go-values.ts";
import { type Located, partOf } from "../../kustomize/layer.ts";
import { dataFilesIn, objectsIn } from "../../repository-files.ts";
import { flattened, isSelected, normalized, type ParameterSet, placesIn, Unexpanded } from "./parameters.ts";

const SECRET_TYPE = "argocd.argoproj.io/secret-type";
const IN_CLUSTER = {
  name: "in-cluster",
  nameNormalized: "in-cluster",
  server: "https://kubernetes.default.svc",
  project: "",
};

function clusterSecretsIn(files: Files, file: string): readonly Resource[] {
  if (!contentOf(files.readText(file))?.includes(SECRET_TYPE)) return NOTHING;
  return files
    .ask(objectsIn, file)
    .filter(
      ({ object }) =>
        labelOf(object, SECRET_TYPE) === "cluster" || (object.kind !== "Secret" && describesCluster(object)),
    );
}

/** An ExternalSecret or a SealedSecret has the label in the template of the Secret that it makes. */
function describesCluster(object: ValueMap): boolean {
  return [
    ["spec", "template"],
    ["spec", "target", "template"],
  ].some((at) => labelOf(mapAt(object, ...at) ?? {}, SECRET_TYPE) === "cluster");
}

function clusterSecrets(files: Files, root: string): readonly Resource[] {
  return files.ask(dataFilesIn, root).flatMap((file) => files.ask(clusterSecretsIn, file));
}

/** The clusters whose Secrets are in the repository. With none of those, the clusters are not known. */
export function clusterParameters(
  generator: Located,
  isGo: boolean,
  { files, root }: Repository,
  read: Set<string>,
): ParameterSet[] {
  const start = () => generator.origin([], "key");
  const secrets = files.askIndex(clusterSecrets, root);
  for (const secret of secrets) {
    read.add(fileOf(secret));
    files.note("source", fileOf(secret));
  }
  if (secrets.length === 0 || secrets.some(({ object }) => object.kind !== "Secret"))
    throw new Unexpanded("the Secrets of its clusters are not in this repository", start(), "unknown");
  const selector = partOf(generator, "selector");
  const byName = new Map<Value, ParameterSet>();
  for (const secret of secrets) {
    const [labels = {}, annotations = {}] = ["labels", "annotations"].map((key) =>
      mapAt(secret.object, "metadata", key),
    );
    if (!isSelected(selector, labels)) continue;
    const [name = "", server = "", project = ""] = ["name", "server", "project"].map((key) => dataAt(secret, key));
    const maps = Object.entries({ labels, annotations }).filter(([, map]) => hasKeys(map));
    const metadata = Object.fromEntries(maps.map(([key, map]) => [key, asStringMap({ ...map })]));
    const values = { name, nameNormalized: normalized(name), server, project, metadata };
    const placeOf = placesIn({ metadata }, secret.origin);
    byName.set(name, { values: isGo ? values : flattened(values), placeOf, start });
  }
  const clusters = [...byName.values()];
  const hasSelector =
    hasKeys(mapAt(selector.value, "matchLabels") ?? {}) || listAt(selector.value, "matchExpressions").length > 0;
  if (hasSelector || clusters.some(({ values }) => values.server === IN_CLUSTER.server)) return clusters;
  return [...clusters, { values: IN_CLUSTER, placeOf: () => undefined, start }];
}

function dataAt(secret: Resource, key: string): string {
  const { object } = withUnknownLeaves(secret);
  const [plain, encoded] = ["stringData", "data"].map((field) => valueAt(object, [field, key]));
  if (isOpaque(plain ?? encoded))
    throw new Unexpanded(`the ${key} of a cluster is not known`, secret.start(), "unknown");
  return asString(plain) ?? Buffer.from(asString(encoded) ?? "", "base64").toString();
}
