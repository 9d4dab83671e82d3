import { LAST_APPLIED, toolOf } from "../kubernetes/apply/applier.ts";
import { lastAppliedText } from "../kubernetes/apply/last-applied.ts";
import type { Finding } from "../model/finding.ts";
import { CRD } from "../model/identity.ts";
import { asString, copyOf, isMap, mapAt, stringAt, type Value, valueAt } from "../model/value.ts";
import { count } from "../model/wording.ts";
import type { AnalysedResource, Rule } from "./rule.ts";

export const clientSideRefusal: Rule<"client-side-refusal"> = {
  code: "client-side-refusal",
  dependsOn: "storedState",
  severity: "error",
  summary: "A manifest is too large for a client-side apply.",
  explanation: `\`kubectl apply\` and Argo CD copy the whole manifest into the annotation
\`kubectl.kubernetes.io/last-applied-configuration\`, and an object's annotations may total 256 KiB. Apply it server-side.
Helm and Flux write no such annotation. Where nothing says how a large ConfigMap, Secret or CRD is applied, the severity is
\`info\`: \`--apply client\` or \`--apply server\` settles it.`,
  example: {
    files: {
      "book.yaml": `apiVersion: example.com/v1
kind: Book
metadata:
  name: guide
spec:
  line: &l Turn left at the stairs, and follow the blue line to the next hall.
  page: &p [${Array(16).fill("*l").join(", ")}]
  chapter: &c [${Array(16).fill("*p").join(", ")}]
  chapters: [${Array(16).fill("*c").join(", ")}]
`,
    },
    args: [".", "--apply", "client"],
  },
  checkResource: tooLargeToRecord,
};

const ANNOTATION_BYTES = 256 * 1024;
/** Only these kinds are commonly that large, so only they are measured where the apply's mode is a guess. */
const BULKY_KINDS = new Set<unknown>(["ConfigMap", "Secret", CRD]);

function tooLargeToRecord(resource: AnalysedResource): Finding[] {
  const { request, prediction, handling } = resource;
  const { manifest, deployed, schema, isPartial, namespace = "default" } = request;
  if (prediction.mode !== "client" || isPartial || handling?.isReplaced || handling?.skipped) return [];
  const isKnown =
    request.mode === "client" || valueAt(deployed, ["metadata", "annotations", LAST_APPLIED]) !== undefined;
  if (!isKnown && !BULKY_KINDS.has(manifest.kind)) return [];
  const annotations = copyOf(mapAt(prediction.stored, "metadata", "annotations") ?? {});
  annotations[LAST_APPLIED] = "";
  // JSON takes at most six bytes for a character, and few manifests have enough of those to be worth printing.
  if (6 * (charactersIn(manifest) + charactersIn(annotations)) < ANNOTATION_BYTES) return [];
  const { writesLastApplied, serverSideAdvice } = toolOf(prediction.fieldManager);
  if (!writesLastApplied) return [];

  const ownNamespace = stringAt(manifest, "metadata", "namespace") || namespace;
  const json = lastAppliedText(manifest, schema?.isNamespaced === false ? "" : ownNamespace);
  const others = Object.entries(annotations).reduce(
    (sum, [key, value]) => sum + key.length + Buffer.byteLength(asString(value) ?? ""),
    0,
  );
  const bytes = others + Buffer.byteLength(json);
  // Annotations that are too large by themselves fail validation.
  if (bytes <= ANNOTATION_BYTES || others > ANNOTATION_BYTES + LAST_APPLIED.length) return [];
  const message = `A client-side apply copies this manifest into an annotation, which makes ${count(Math.ceil(bytes / 1024), "KiB", "KiB")} of annotations where the server takes 256. ${serverSideAdvice}`;
  const severity = isKnown ? "error" : "info";
  return [{ code: "client-side-refusal", severity, message, path: ["metadata"], side: "key" }];
}

/** About the number of characters in a value's JSON, without printing it. */
function charactersIn(value: Value | undefined): number {
  if (typeof value === "string") return value.length + 1;
  let sum = 4;
  if (Array.isArray(value)) for (const item of value) sum += charactersIn(item);
  else if (isMap(value)) for (const key in value) sum += key.length + charactersIn(value[key]);
  return sum;
}
