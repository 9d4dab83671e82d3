import type { Resource } from "../../../deploy/resource.ts";
import type { Target } from "../../../deploy/target.ts";
import type { Declaration, Repository, Tool } from "../../../deploy/tool.ts";
import { findingAt, type PlacedFinding } from "../../../model/finding.ts";
import { asString, listAt, mapAt, Unknown, valueAt, type ValueMap } from "../../../model/value.ts";
import { withUnfollowedFields } from "../../api-fields.ts";
import { GROUP, inputsOfApplication, isArgo, titleOf } from "../application.ts";
import { APPLICATION_SET_FIELDS, GENERATOR_FIELDS } from "../fields.ts";
import { pruningOfApplicationSet } from "../pruning.ts";
import { noteSiblings } from "../shared-values.ts";
import { namespaceCreatedBy } from "../sync-and-prune.ts";
import { expand } from "./expand.ts";
import { Unexpanded } from "./parameters.ts";
import { placeholderApplications, placeholderTargets } from "./placeholders.ts";

export const argoApplicationSet: Tool = {
  apis: [APPLICATION_SET_FIELDS, GENERATOR_FIELDS],
  marks: [GROUP],
  mayDeclare: (_file, text) => text.includes(GROUP) && text.includes("ApplicationSet"),
  matches: (object) => isArgo(object, "ApplicationSet"),
  pruningOf: pruningOfApplicationSet,
  inputsOf({ resource }, repository) {
    const { gaps, files } = expand(resource, repository);
    const all = placeholderApplications(resource, gaps, repository).map((each) =>
      inputsOfApplication(each, repository),
    );
    return {
      files: [...files, ...all.flatMap((each) => [...each.files])],
      charts: all.flatMap(({ charts }) => [...charts]),
    };
  },
  generates(declaration, repository) {
    const { uncertainty } = ownTarget(declaration, repository);
    const { applications } = expand(declaration.resource, repository);
    return noteSiblings(applications).map((application) => ({ ...application, uncertainty }));
  },
  targetsOf(declaration, repository, scope) {
    const { resource } = declaration;
    const { gaps } = expand(resource, repository);
    const own = ownTarget(declaration, repository);
    const problems = [...own.problems, ...gaps.map(({ cause }) => findingOf(cause, resource))];
    const downloads = gaps.flatMap(({ cause }) => cause.needs ?? []);
    const failure =
      downloads.length > 0
        ? `${own.name} was not expanded, because a repository is not downloaded. Run "driftlens fetch".`
        : undefined;
    const mayCreate = gaps.length > 0 && namespaceCreatedBy(valueAt(resource.object, ["spec", "template", "spec"]));
    const createdNamespace = mayCreate ? new Unknown("a generator was not run") : undefined;
    return [
      { ...own, problems, failure, createdNamespace, ...(downloads.length > 0 && { downloads }) },
      ...placeholderTargets(placeholderApplications(resource, gaps, repository), repository, scope),
    ];
  },
};

/** The set's own target holds its findings. The Applications that it generates are not compared as resources. */
function ownTarget(declaration: Declaration, { root }: Repository): Target {
  const { resource } = declaration;
  const target = { name: titleOf(declaration, root), start: resource.start(), resources: [], problems: [] };
  return withUnfollowedFields(target, APPLICATION_SET_FIELDS, {
    ...resource,
    object: withoutHarmlessSettings(resource.object),
  });
}

const BESIDE_THE_SOURCE = /^[/.](?:metadata|operation|status|spec[/.]syncPolicy)\b/;

/** These two settings matter only where they let a deployed Application keep another source than the template's. */
function withoutHarmlessSettings(set: ValueMap): ValueMap {
  const ignoreApplicationDifferences = listAt(set, "spec", "ignoreApplicationDifferences").filter((entry) =>
    [...listAt(entry, "jsonPointers"), ...listAt(entry, "jqPathExpressions")].some(
      (path) => !BESIDE_THE_SOURCE.test(asString(path) ?? ""),
    ),
  );
  const policy = mapAt(set, "spec", "syncPolicy") ?? {};
  const updates = policy.applicationsSync === "sync" || policy.applicationsSync === "create-update";
  const syncPolicy = updates ? { ...policy, applicationsSync: null } : policy;
  return { ...set, spec: { ...mapAt(set, "spec"), ignoreApplicationDifferences, syncPolicy } };
}

function findingOf({ outcome, location, message }: Unexpanded, set: Resource): PlacedFinding {
  if (outcome === "refused")
    return { ...findingAt(location, "build-failure", message), ...(set.uncertainty && { severity: "info" }) };
  const notice = `These Applications are not known, because ${message}. The files that the template points at are checked, but not compared.`;
  return findingAt(location, "unchecked-source", notice);
}
