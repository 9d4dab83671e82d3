import { identityOf } from "../../model/identity.ts";
import { isMap, isOpaque, listAt, mapAt, stringAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";
import { containersOf, type Labels, type Pods, podsAmong, podTemplateOf } from "./pods.ts";

/** Groups whose controllers create no objects under generated names. */
const INERT_GROUP = /^[^.]*$|\.k8s\.io$|^(?:source|kustomize|notification|image)\.toolkit\.fluxcd\.io$/;
const INERT_KIND = /^(?:(?:Service|Pod)Monitor|PrometheusRule|ScaledObject|(?:Cluster)?(?:Issuer|SecretStore))$/;
/** These make one Secret, whose name they spell out. */
const SECRET_MAKER = /^(?:(?:Cluster)?ExternalSecret|SealedSecret|Certificate)$/;
const RELEASE = /^(?:HelmRelease|HelmChart|Application|ApplicationSet)$/;
/** Kubernetes makes these in every namespace. */
const BUILT_IN = ["ServiceAccount/default", "ConfigMap/kube-root-ca.crt", "Service/kubernetes"];
const MOST_WORDS = 16;

/** The names and texts in custom resources, from which their controllers may derive the names of what they create. */
class Controllers {
  readonly names = new Set<string>();
  readonly texts = new Set<string>();
  /** The namespaces that they create objects in. `""` stands for any. */
  readonly namespaces = new Set<string>();

  /** The resource names that `name` could be derived from, as `pg-app` is from a database `pg`. */
  within(name: string): string[] {
    if (this.names.size === 0) return [];
    const words = name.split("-", MOST_WORDS);
    const runs = words.flatMap((_, from) =>
      words.slice(from).map((__, i) => words.slice(from, from + i + 1).join("-")),
    );
    return runs.filter((run) => this.names.has(run));
  }

  /** Given a `near` name in the target, the two must differ in the custom resource's name or at the end. */
  mayMake(name: string, near: string | undefined): boolean {
    if (this.texts.has(name)) return true;
    const sources = this.within(name);
    if (near === undefined || near.startsWith(name) || name.startsWith(near)) return sources.length > 0;
    const shared = this.within(near);
    return sources.some((source) => !shared.includes(source));
  }
}

/** The names that some objects may create, themselves or through a controller, in any namespace. */
export class CreatedNames {
  readonly pods: Pods;
  private readonly exact = new Set(BUILT_IN);
  private readonly kindsWithUnknownNames = new Set<string>();
  private readonly claimPrefixes = new Set<string>();
  /** Words in arguments and annotations, which may name what a job creates: `--secret-name=webhook-tls`. */
  private readonly mentioned = new Set<string>();
  private readonly operators = new Controllers();
  private readonly releases = new Controllers();

  constructor(objects: readonly ValueMap[]) {
    this.pods = podsAmong(objects);
    for (const object of objects) this.add(object);
  }

  /** `isRendered`: a chart names it, so a release that mentions it is likely where the name came from. */
  mayMake(kind: string, name: string, near: string | undefined, isRendered: boolean): boolean {
    if (this.exact.has(`${kind}/${name}`)) return true;
    if (near === undefined && this.kindsWithUnknownNames.has(kind)) return true;
    if (kind === "PersistentVolumeClaim" && this.claimPrefixes.has(name.replace(/-\d+$/, ""))) return true;
    if ((kind === "Secret" || kind === "ConfigMap") && this.mentioned.has(name)) return true;
    if (this.operators.mayMake(name, near)) return true;
    return !(isRendered && near !== undefined) && this.releases.mayMake(name, near);
  }

  /** Whether a controller's pods may have this label value. */
  mayLabel(value: string, near: string, isRendered: boolean): boolean {
    return this.operators.mayMake(value, near) || (!isRendered && this.releases.mayMake(value, near));
  }

  mayRun(labels: Labels, namespace: string): boolean {
    const isHere = ({ namespaces }: Controllers) => namespaces.has(namespace) || namespaces.has("");
    return this.pods.mayHave(labels) || isHere(this.operators) || isHere(this.releases);
  }

  private add(object: ValueMap): void {
    const { group, kind, name, namespace } = identityOf(object);
    for (const made of ["ConfigMap", "Secret"]) {
      for (const each of listAt(object, made === "Secret" ? "secretGenerator" : "configMapGenerator")) {
        this.exact.add(`${made}/${stringAt(each, "name")}`);
      }
    }
    if (kind === "") return;
    this.exact.add(`${kind}/${name}`);
    const isSecretMaker = SECRET_MAKER.test(kind);
    if (isOpaque(valueAt(object, ["metadata", "name"])))
      this.kindsWithUnknownNames.add(isSecretMaker ? "Secret" : kind);
    for (const claim of listAt(object, "spec", "volumeClaimTemplates")) {
      this.claimPrefixes.add(`${stringAt(claim, "metadata", "name")}-${name}`);
    }
    for (const text of mentionsIn(object)) {
      if (typeof text === "string") for (const word of text.split(/[^\w.-]+/)) this.mentioned.add(word);
    }
    if (isSecretMaker) {
      this.exact.add(`Secret/${name}`);
      forEachLeaf(object.spec, (leaf) => {
        if (typeof leaf === "string") this.exact.add(`Secret/${leaf}`);
        else if (isOpaque(leaf)) this.kindsWithUnknownNames.add("Secret");
      });
    } else if (kind === "Gateway" || (!INERT_GROUP.test(group) && !INERT_KIND.test(kind) && !podTemplateOf(object))) {
      const isRelease = RELEASE.test(kind);
      const controllers = isRelease ? this.releases : this.operators;
      controllers.names.add(name).add(stringAt(object, "spec", "releaseName") ?? name);
      const destination =
        stringAt(object, "spec", "targetNamespace") ?? stringAt(object, "spec", "destination", "namespace");
      controllers.namespaces.add(destination ?? namespace);
      forEachLeaf(object.spec, (leaf) => typeof leaf === "string" && controllers.texts.add(leaf));
    }
  }
}

function mentionsIn(object: ValueMap): (Value | undefined)[] {
  const annotations = Object.entries(mapAt(object, "metadata", "annotations") ?? {});
  return [
    ...annotations.filter(([key]) => !key.endsWith("/last-applied-configuration")).map(([, value]) => value),
    ...containersOf(podTemplateOf(object)).flatMap((each) => [...listAt(each, "command"), ...listAt(each, "args")]),
    ...listAt(object, "rules").flatMap((rule) => listAt(rule, "resourceNames")),
    ...listAt(object, "spec", "tls").map((tls) => stringAt(tls, "secretName")),
  ];
}

function forEachLeaf(root: Value | undefined, visit: (leaf: Value) => unknown): void {
  const open = new Set([root ?? null]);
  for (const value of open) {
    if (Array.isArray(value) || isMap(value)) for (const item of Object.values(value)) open.add(item);
    else visit(value);
  }
}
