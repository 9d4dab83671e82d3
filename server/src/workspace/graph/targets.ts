import { resolve } from "node:path";
import type { Resource } from "../../deploy/resource.ts";
import type { Scope } from "../../deploy/scope.ts";
import { comparesWithGit } from "../../deploy/settings.ts";
import { type Target, uncheckedTarget } from "../../deploy/target.ts";
import { perObject } from "../../runtime/memoize.ts";
import { standaloneTargets, withoutComparedCrds } from "../../tools/standalone-targets.ts";
import { asPossiblyDeclared, Declarations } from "./declarations.ts";

/** What these files feed, and all that their declarations deploy in turn. Each target comes once. */
export function targetsOf(scope: Scope, files: readonly string[]): Target[] {
  const declarations = new Declarations(scope);
  for (;;) {
    const { renderedInputs } = declarations;
    const targets = targetsAmong(declarations, scope, files);
    if (declarations.renderedInputs !== renderedInputs) continue;
    lastWalks.set(scope, declarations);
    return targets;
  }
}

const lastWalks = new WeakMap<Scope, Declarations>();

/**
 * Takes over the walk that found the scope's targets, with all that it built. Only the first caller gets it: work is
 * repeated when a job has ended or a time slice is over, and must then start afresh.
 */
export function continuedWalk(scope: Scope): Declarations {
  const declarations = lastWalks.get(scope) ?? new Declarations(scope);
  lastWalks.delete(scope);
  return declarations;
}

function targetsAmong(declarations: Declarations, scope: Scope, files: readonly string[]): Target[] {
  const asked = new Set(files);
  const isAsked = (resource: Resource) => resource.files?.some((file) => asked.has(file)) ?? true;
  const fed = new Set<Target>();
  /** The targets that are checked in full, because an asked file, such as a kustomization, affects all their resources. */
  const whole = new Set<Target>();
  const standalone: string[] = [];
  for (const file of files) {
    const targets = declarations.fedBy(file);
    // A file whose declarations could not be followed is checked on its own.
    if (targets.every((target) => isEmpty(target) && !target.patchFiles?.has(file))) standalone.push(file);
    for (const target of targets) {
      fed.add(target);
      if (!sourcesOf(target).has(file)) whole.add(target);
    }
    for (const target of declarations.declaredIn(file)) whole.add(target);
  }
  // A patch to a HelmRelease changes its values, and so does an edit to a ConfigMap that it names.
  for (const holder of fed) {
    for (const resource of holder.resources) {
      if (!isAsked(resource) && !declarations.consultedBy(resource, holder).some(isAsked)) continue;
      for (const target of declarations.deployedBy(resource)) whole.add(target);
    }
  }
  const alone = standaloneTargets(scope, standalone, (file) => declarations.isReferred(file)).map((target) =>
    !target.package && declarations.isPossiblyDeclared(resolve(scope.root, target.name))
      ? asPossiblyDeclared(target)
      : target,
  );
  for (const target of alone) whole.add(target);
  // An editor shows only the open file's findings, so it need not build the whole cluster below that file. Against git
  // it does, because the revision is read as in one run, and both sides must have the same targets.
  const followsWritten = !scope.isForEditor || comparesWithGit(scope.settings);
  // The loop also visits the targets that it adds.
  for (const target of whole) {
    for (const each of declarations.below(target)) whole.add(each);
    const elsewhere = followsWritten ? target.resources.filter(({ files }) => !asked.has(files?.[0] ?? "")) : [];
    for (const resource of elsewhere) for (const each of declarations.deployedBy(resource)) whole.add(each);
  }
  const all = withoutComparedCrds(
    scope,
    Array.from(new Set([...alone, ...fed, ...whole]), (target) =>
      whole.has(target) ? target : { ...target, focus: isAsked },
    ),
  );
  return scope.isForEditor ? withFewRendered(all) : all;
}

/**
 * An editor renders on each edit, and one values file can stand for hundreds of releases.
 * @limit Releases of an app of apps that the editor checks at a time.
 */
const MOST_RENDERED_IN_EDITOR = 20;

function withFewRendered(targets: Target[]): Target[] {
  const left = new Set(targets.filter((each) => each.package && each.holder?.package).slice(MOST_RENDERED_IN_EDITOR));
  const [first] = left;
  if (!first?.start) return targets;
  const message = `Of the releases that a chart declares, the editor checks ${MOST_RENDERED_IN_EDITOR} at a time. Run "driftlens check" for the other ${left.size}.`;
  return [...targets.filter((each) => !left.has(each)), uncheckedTarget(first.name, first.start, message)];
}

function isEmpty(target: Target): boolean {
  return (
    !target.package && target.resources.length === 0 && target.problems.every(({ code }) => code === "unchecked-source")
  );
}

const sourcesOf = perObject((target: Target) => new Set(target.resources.flatMap(({ files = [] }) => files)));

/** Where a target's findings can be: its files, and for a release its chart's folder. */
export function pathsOfTarget(target: Target, root: string): string[] {
  const declared = [resolve(root, target.name.split("#")[0] ?? ""), ...(target.start ? [target.start.file] : [])];
  const { folder, valuesFiles = [] } = target.package?.() ?? {};
  return [
    ...declared,
    ...(folder ? [folder, ...valuesFiles] : []),
    ...target.problems.map(({ location }) => location.file),
    ...target.resources.flatMap((resource) => resource.files ?? resource.start().file),
  ];
}
