import { type PlacedFinding, place } from "../../model/finding.ts";
import { perObject } from "../../model/remembered.ts";
import { valueAt } from "../../model/value.ts";
import { bugAt, hasError } from "../diagnostics.ts";
import type { Knowledge } from "../knowledge.ts";
import type { Resource, Target } from "../target.ts";
import { NAMING_KINDS } from "./extract.ts";
import { type Circumstances, Holdings } from "./holdings.ts";
import { missingObjects } from "./objects.ts";
import { missingProbePorts } from "./probes.ts";
import { SELECTORS, selectorFindings } from "./selectors.ts";

const REFERRING_KINDS = new Set<unknown>([...NAMING_KINDS, ...SELECTORS.keys()].map((each) => each.split("/")[1]));

const keptProbeFindings = perObject(missingProbePorts);

/** What the target's resources name or select in vain, each finding with the resource that it is in. */
export function brokenReferences(
  target: Target,
  knowledge: Knowledge,
  circumstances: Circumstances,
): { readonly resource: Resource; readonly finding: PlacedFinding }[] {
  // What could not be read may be the very thing that is missing.
  if (target.isPending || hasError(target.problems)) return [];
  const holdings = new Holdings(target, knowledge, circumstances);
  return target.resources.flatMap((resource) => {
    const { object, origin, isSecretAt } = resource;
    if (!REFERRING_KINDS.has(object.kind) || target.focus?.(resource) === false || !holdings.isWhole(resource))
      return [];
    try {
      const findings = [
        ...missingObjects(resource, holdings),
        ...(knowledge.isForOneRun ? missingProbePorts : keptProbeFindings)(object),
        ...selectorFindings(resource, holdings),
      ];
      // Masking would not do for a name copied from a secret value: the suggestion gives it away.
      return findings
        .filter(({ fix }) => fix !== undefined || !circumstances.isOpenEnded)
        .filter(({ path }) => !isSecretAt?.(path, valueAt(object, path) ?? null))
        .map((finding) => ({ resource, finding: place(finding, origin) }));
    } catch (error) {
      return [{ resource, finding: bugAt(resource.start(), error) }];
    }
  });
}
