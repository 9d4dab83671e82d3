import { join, resolve } from "node:path";
import type { AnalysisContext } from "../../deploy/context.ts";
import type { Scope } from "../../deploy/scope.ts";
import { holdersOf, type Target } from "../../deploy/target.ts";
import { displayPath } from "../../model/file-paths.ts";
import type { ValueMap } from "../../model/value.ts";
import { groupBy } from "../../runtime/collections.ts";
import { once, perObject } from "../../runtime/memoize.ts";
import { objectsOf } from "../../state/git/renamed-targets.ts";
import { pruningOf } from "../../tools/all-tools.ts";
import { kustomizationIn } from "../../tools/kustomize/read-kustomization.ts";
import { standaloneTargets } from "../../tools/standalone-targets.ts";
import { Declarations } from "../graph/declarations.ts";
import { readersOf } from "../graph/graph.ts";

/** The targets that were asked for, in the work tree or at the revision. */
export interface TargetsInScope {
  readonly scope: Scope;
  readonly targets: readonly Target[];
}

/**
 * A chart, overlay or manifest that nothing refers to is assumed to be deployed by hand. That is not so where it has
 * only lost what deployed it, or only waited for it. Each set holds names of targets.
 */
export function undeployedTargets(former: TargetsInScope, current: TargetsInScope, context: AnalysisContext) {
  const [past, present] = [new Side(former), new Side(current)];
  const objectsIn = perObject((target: Target) => objectsOf(target, context));
  const shared = (target: Target, reader: Target) =>
    [...objectsIn(target).keys()].flatMap<ValueMap>((key) => objectsIn(reader).get(key) ?? []);

  /** The present targets that nothing deploys any more. */
  const leftOver = new Set<string>();
  for (const { alone, readers, names } of present.readOnlyIn(past)) {
    // What a deleted declaration or overlay leaves in the cluster may be applied by hand from now on.
    const isHandedOver = readers.some((reader) => {
      const objects = present.has(reader) ? [] : shared(alone, reader);
      const onDelete = reader.declaration && pruningOf(reader.declaration)?.onDelete;
      return objects.length > 0 && !objects.some((object) => onDelete?.deletes(object));
    });
    if (!isHandedOver) for (const name of names) leftOver.add(name);
  }

  /** The former targets that nothing deployed yet. */
  const waiting = new Set<string>();
  /** The former targets that a new declaration takes over. It deletes none of their objects. */
  const adopted = new Set<string>();
  for (const { alone, readers, names } of past.readOnlyIn(present)) {
    const heirs = readers.filter((reader) => !past.has(reader) && shared(alone, reader).length > 0);
    if (heirs.length === 0) for (const name of names) waiting.add(name);
    else if (heirs.some(({ declaration }) => declaration)) adopted.add(alone.name);
  }
  return { leftOver, waiting, adopted };
}

/** One side of a comparison with git. Its graph is walked only for the few files that may have changed hands. */
class Side {
  private readonly scope: Scope;
  private readonly targets: readonly Target[];
  private readonly names: ReadonlySet<string>;
  private readonly declarations = once(() => new Declarations(this.scope));

  constructor({ scope, targets }: TargetsInScope) {
    this.scope = scope;
    this.targets = targets;
    this.names = new Set(targets.map(({ name }) => name));
  }

  /** Whether a target of the other side is here too, though it may not have been asked for. */
  has({ name, declaration, start }: Target): boolean {
    if (this.names.has(name)) return true;
    const { files, root } = this.scope;
    if (!declaration || !start) return kustomizationIn(files, resolve(root, name)) !== undefined;
    return this.declarations()
      .declaredIn(start.file)
      .some((each) => each.name === name);
  }

  /**
   * Each target that stands `alone` here while `readers` deploy its file on the `other` side. `names` are those of the
   * asked targets that come only from it: its own, and those of what its declarations deploy.
   */
  readOnlyIn(other: Side) {
    const { root, files } = other.scope;
    const tops = new Map(this.targets.map((target) => [target, holdersOf(target).at(-1) ?? target]));
    const pathOf = ({ declaredIn, name }: Target) => declaredIn ?? resolve(root, name);
    const origins = groupBy(this.targets, ({ name }) => name);
    const groups = groupBy(this.targets, (target) => pathOf(tops.get(target) ?? target));
    return [...groups].flatMap(([path, group]) => {
      const name = displayPath(root, path);
      const top = group.find((target) => target.name === name) ?? tops.get(group[0] as Target);
      if (!top || other.names.has(name) || (top.declaration && !top.declaredIn)) return [];
      const chart = top.declaration ? undefined : top.package?.().folder;
      const file = path === chart ? join(chart, "Chart.yaml") : (kustomizationIn(files, path) ?? path);
      if (files.kindOf(file) !== "file" || (chart && !files.kindOf(chart))) return [];
      if (!this.names.has(name) && this.readersAsText(file) === other.readersAsText(file)) return [];
      const readers = other.declarations().fedBy(file);
      // A declaration that deploys its own file was first applied by hand.
      const isOwn = (reader: Target) =>
        reader.name === name || [reader, ...holdersOf(reader)].some(({ declaredIn }) => declaredIn === file);
      if (readers.length === 0 || readers.some(isOwn)) return [];
      const alone = top.declaration ? this.standingAlone(file) : top;
      const members = new Set(group);
      const names = group.map((each) => each.name).filter((each) => origins.get(each)?.every((it) => members.has(it)));
      return alone ? [{ alone, readers, names }] : [];
    });
  }

  private readersAsText(file: string): string {
    return JSON.stringify(readersOf(this.scope.files, this.scope.root, file));
  }

  private standingAlone(file: string): Target | undefined {
    return this.declarations().fedBy(file).length > 0
      ? undefined
      : standaloneTargets(this.scope, [file], () => false)[0];
  }
}
