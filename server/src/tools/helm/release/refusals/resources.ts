import { findDeployed } from "../../../../analysis/deployed-object.ts";
import { type AnalysisContext, schemaOf } from "../../../../deploy/context.ts";
import type { Finding } from "../../../../model/finding.ts";
import { type Identity, identityKey, identityOf } from "../../../../model/identity.ts";
import { isOpaque, stringAt, type Value, valueAt, type ValueMap } from "../../../../model/value.ts";
import { showValue } from "../../../../model/wording.ts";
import { groupBy } from "../../../../runtime/collections.ts";
import { recordedResources } from "../../../../state/helm-release-record.ts";
import type { ChartTarget } from "../../chart-target.ts";
import type { Rendered, RenderedResource } from "../../render/rendering.ts";
import type { HelmAction } from "./action.ts";
import { ChartCrds } from "./crds.ts";
import { isDeletedFirst, leftoverHook, runsAt } from "./hooks.ts";
import { ownershipConflict } from "./ownership.ts";

/** What Helm would do with a chart's rendered resources. */
interface Deploy {
  readonly chart: ChartTarget;
  readonly rendering: Rendered;
  readonly action: HelmAction | undefined;
  readonly crds: ChartCrds;
  readonly identify: (object: ValueMap) => Identity;
  readonly context: AnalysisContext;
  /** Deployed state was given, even if it says nothing of this release. */
  readonly hasState: boolean;
}

/** Finds what stops Helm at each rendered resource, before the server has validated it. */
export class ResourceRefusals {
  /** The resources that Helm applies, by identity. There is more than one where a name is used twice. */
  private readonly byIdentity: Map<string, RenderedResource[]>;
  /** The `apiVersion` of each object in the last manifest, by identity. */
  private readonly recorded: Map<string, Value | undefined>;

  constructor(private readonly deploy: Deploy) {
    const { chart, rendering, action, identify } = deploy;
    const keyOf = ({ object }: { object: ValueMap }) => identityKey(identify(object));
    const applied = rendering.resources.filter(
      (each) => each.role === "resource" && !chart.handlingOf?.(each.object).isHook && this.isCertain(each),
    );
    this.byIdentity = groupBy(applied, keyOf);
    const previous = action?.previous ? recordedResources(action.previous) : [];
    this.recorded = new Map(previous.map((each) => [keyOf(each), each.object.apiVersion]));
  }

  /** Whether a later resource of the same name is applied over this one. */
  isOverwritten(resource: RenderedResource): boolean {
    const namesakes = this.namesakesOf(resource);
    return namesakes.includes(resource) && namesakes.at(-1) !== resource;
  }

  of(resource: RenderedResource): Finding[] {
    if (resource.role === "crd" || !this.isCertain(resource)) return [];
    const identity = this.deploy.identify(resource.object);
    const own =
      resource.role === "hook"
        ? [this.leftover(resource.object, identity)]
        : [this.duplicate(resource, identity), this.conflict(resource, identity)];
    return [...own, this.deploy.crds.unservedKind(resource, identity)].filter((finding) => finding !== undefined);
  }

  /** A chart that calls `lookup` mostly does so to leave out what exists. */
  private isCertain({ object, template }: RenderedResource): boolean {
    const hasName = Boolean(stringAt(object, "metadata", "name"));
    const isPlaced = !isOpaque(valueAt(object, ["metadata", "namespace"]));
    return hasName && isPlaced && this.deploy.rendering.uncertaintyOf(template) === undefined;
  }

  private namesakesOf({ object }: RenderedResource): readonly RenderedResource[] {
    return this.byIdentity.get(identityKey(this.deploy.identify(object))) ?? [];
  }

  private deployed(object: ValueMap, identity: Identity): ValueMap | undefined {
    const { action, context } = this.deploy;
    const lookup = action && findDeployed({ object }, identity, schemaOf(object, context), action.state);
    return lookup?.kind === "found" ? lookup.found : undefined;
  }

  private conflict(resource: RenderedResource, identity: Identity): Finding | undefined {
    const { object } = resource;
    const { action } = this.deploy;
    // Helm takes an object in another API version for one that the last revision did not have.
    if (!action || this.isOverwritten(resource) || this.recorded.get(identityKey(identity)) === object.apiVersion)
      return undefined;
    const deployed = this.deployed(object, identity);
    return deployed && ownershipConflict(identityOf(deployed), deployed, action);
  }

  private leftover(hook: ValueMap, identity: Identity): Finding | undefined {
    const { action, chart, context } = this.deploy;
    if (!action || isDeletedFirst(hook)) return undefined;
    // What was a resource of the last revision is deleted before the hooks that follow an upgrade.
    const runs =
      runsAt(hook, "pre", action) || (runsAt(hook, "post", action) && !this.recorded.has(identityKey(identity)));
    // Without a deployed revision the chart was rendered as revision 1, which a hook's name often holds.
    const mayBeRenamed = action.isFromFailed && /(?<!\d)1(?!\d)/.test(identity.name);
    const deployed = runs && !mayBeRenamed ? this.deployed(hook, identity) : undefined;
    if (!deployed) return undefined;
    const fieldManager = chart.fieldManager ?? "helm";
    const request = { manifest: hook, deployed, schema: schemaOf(hook, context), fieldManager };
    return leftoverHook(request, identityOf(deployed), action);
  }

  private duplicate(resource: RenderedResource, identity: Identity): Finding | undefined {
    const [first, ...later] = this.namesakesOf(resource);
    if (!first || !later.includes(resource)) return undefined;
    const isRefused = this.refusesDuplicate(first.object, resource.object, identity);
    const outcome = isRefused ? "so the deploy fails" : "so one overwrites the other";
    const message = `${first.template} has rendered a ${identity.kind} named ${showValue(identity.name)} already, ${outcome}. Give each its own name.`;
    const severity = isRefused ? "error" : "warning";
    return { code: "duplicate-resource", severity, message, path: ["metadata", "name"], side: "value" };
  }

  private refusesDuplicate(first: ValueMap, second: ValueMap, identity: Identity): boolean {
    const { chart, action, hasState } = this.deploy;
    if (chart.keepsNoRecord) return false;
    // Kustomize tells objects apart by what is written in them.
    const written = (object: ValueMap) => `${stringAt(object, "apiVersion")} ${identityOf(object).namespace}`;
    if (chart.helmOptions?.isController && written(first) === written(second)) return true;
    // Helm fails where it creates the object twice. Helm 4 does that only in a client-side install.
    if (!action) return chart.helm === 3 && !hasState;
    const isNew = !this.recorded.has(identityKey(identity)) && !this.deployed(second, identity);
    return isNew && !action.isServerSide && (chart.helm === 3 || action.kind === "install");
  }
}
