import type { Finding } from "../../model/finding.ts";
import { groupOf } from "../../model/identity.ts";
import type { ValueMap } from "../../model/value.ts";
import type { KindSchema } from "../schema.ts";
import { APIEXTENSIONS } from "./apiextensions/index.ts";
import { APPS_KINDS } from "./apps.ts";
import { BATCH_KINDS } from "./batch.ts";
import { Field, type Review } from "./field.ts";
import type { GroupRules } from "./kind-rules.ts";
import { checkMetadata } from "./metadata.ts";
import { POD_KINDS } from "./pod/index.ts";
import { dnsSubdomain, pathSegment } from "./shapes.ts";

/** By API group. */
const GROUPS = new Map<string, GroupRules>([
  ["", POD_KINDS],
  ["apiextensions.k8s.io", APIEXTENSIONS],
  ["apps", APPS_KINDS],
  ["batch", BATCH_KINDS],
]);

/** What the server's own code refuses in an object as it would be stored. Paths are those of `stored`. */
export function checkKindRules(
  stored: ValueMap,
  deployed: ValueMap | undefined,
  kind: KindSchema,
  isWritten?: Review["isWritten"],
): Finding[] {
  const rules = kind.isBuiltIn ? GROUPS.get(groupOf(kind.apiVersion))?.[kind.kind] : {};
  const object = new Field({ findings: [], minor: kind.minor, isWritten }, stored, deployed);
  // Of a kind whose rules we lack, only what holds for every name is asked.
  checkMetadata(object.at("metadata"), rules ? (rules.name ?? dnsSubdomain) : pathSegment);
  rules?.always?.(object);
  (deployed ? rules?.update : rules?.create)?.(object);
  return object.review.findings;
}
