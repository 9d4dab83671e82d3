// `--server-dry-run`: the cluster's answer to a write replaces those parts of the prediction that it covers.
import type { ClusterAfterDeploy } from "../deploy/cluster/after-deploy.ts";
import type { AnalysisContext } from "../deploy/context.ts";
import type { Resource } from "../deploy/resource.ts";
import type { DryRunAnswer } from "../deploy/server-dry-run.ts";
import type { Handling, Target } from "../deploy/target.ts";
import { withoutBookkeeping } from "../diff/changes.ts";
import { admit, moved, mutate } from "../kubernetes/admission/stages.ts";
import { pathsInto } from "../kubernetes/apply/manifest-path.ts";
import { merge } from "../kubernetes/apply/stages.ts";
import { compareValues } from "../kubernetes/compare.ts";
import { dryRunOf, type Prediction } from "../kubernetes/dry-run.ts";
import { fieldNamedBy } from "../kubernetes/server-dry-run/named-field.ts";
import { type Meaning, meaningOf, type Objection } from "../kubernetes/server-dry-run/status.ts";
import { writeOf } from "../kubernetes/server-dry-run/write.ts";
import type { ApplyRequest, Refusal, Stage } from "../kubernetes/stage.ts";
import { validate } from "../kubernetes/validate.ts";
import type { Identity } from "../model/identity.ts";
import { type Message, reworded, say } from "../model/message.ts";
import { forEachNode } from "../model/nodes.ts";
import { formatPath } from "../model/path.ts";
import { CopiedSecrets } from "../model/secrets/find-copies.ts";
import { publicPart, secretsIn } from "../model/secrets/places.ts";
import { asString, holdsOpaque, isMap, isOpaque, valueAt, type ValueMap, withValueAt } from "../model/value.ts";
import { enumerate, shortened, showValue } from "../model/wording.ts";
import { once } from "../runtime/memoize.ts";
import type { DeployedObject } from "./deployed-object.ts";
import { severityOf } from "./diagnostics.ts";

interface Predicted {
  readonly resource: Resource;
  readonly target: Target;
  readonly identity: Identity;
  readonly counterpart: DeployedObject | undefined;
  readonly handling: Handling | undefined;
  readonly request: ApplyRequest;
  readonly prediction: Prediction;
}

interface Answered {
  readonly prediction: Prediction;
  /** What the cluster said, or why it was not asked. */
  readonly findings: readonly Refusal[];
  /** Why it gave no answer, where another try might get one. */
  readonly failure?: string;
}

const LONGEST_QUOTE = 1000;

/** Warnings of the server that the prediction gives too, in its own words and on a better line. */
const PREDICTED_WARNINGS: readonly (readonly [RegExp, string])[] = [
  [/would violate PodSecurity/, "pod-security"],
  [/^Validation failed for ValidatingAdmissionPolicy/, "policy-violation"],
  [/ is deprecated/, "deprecated-api"],
];

/** Undefined where the prediction stands as it is: the resource is not applied, or the cluster has not answered yet. */
export function serverDryRunOf(
  predicted: Predicted,
  context: AnalysisContext,
  cluster: ClusterAfterDeploy,
): Answered | undefined {
  const { resource, target, identity, counterpart, handling, request, prediction } = predicted;
  const { object } = resource;
  if (resource.isPartial || handling?.skipped) return undefined;
  const verdict = new Verdict(predicted, context, cluster);
  if (resource.isDormant) return verdict.with([]);
  if (identity.kind === "Secret" && identity.group === "") return verdict.unchecked("A Secret is never sent.");
  if (holdsOpaque(object)) return verdict.unchecked("It holds a value that is not known until it is deployed.");
  if (!context.state?.cluster || resource.uncertainty)
    return verdict.unchecked("It is not compared with this cluster.");
  if (counterpart?.lookup.kind === "unavailable" || counterpart?.lookup.isStandIn)
    return verdict.unchecked("The deployed object has not been read.");

  const isRecreated = handling?.isForced && prediction.findings.some(({ code }) => code === "immutable-field");
  const deployed = request.isSuccessor || isRecreated ? undefined : request.deployed;
  const { mode, fieldManager } = prediction;
  const write = writeOf({ ...request, deployed, mode, fieldManager }, identity.namespace, !!handling?.isReplaced);
  if (!write) return verdict.with([]);
  const answer = context.serverDryRun?.({
    ...write,
    target: target.name,
    apiVersion: asString(object.apiVersion) ?? "",
    identity,
    // An unknown field that has been reported must not keep the request from the webhooks.
    isStrict: !prediction.findings.some(({ code }) => code === "unknown-field"),
    basis: deployed && withoutBookkeeping(deployed),
  });
  return answer && verdict.of(answer, !isRecreated);
}

/** Turns one answer into findings on the manifest. */
class Verdict {
  constructor(
    private readonly predicted: Predicted,
    private readonly context: AnalysisContext,
    private readonly cluster: ClusterAfterDeploy,
  ) {}

  of(answer: DryRunAnswer, isComparable: boolean): Answered {
    if (answer.kind === "unavailable")
      return answer.isUnknowable ? this.unchecked(answer.reason) : this.failed(answer.reason);
    const { status, body, warnings = [] } = answer;
    const { identity } = this.predicted;
    const isAccepted = (status === 200 || status === 201) && isMap(body) && body.kind === identity.kind;
    const result = !isAccepted
      ? this.ofStatus(meaningOf(status, body, identity.namespace))
      : isComparable
        ? this.accepted(body)
        : this.with([]);
    const isPredicted = (text: string) =>
      PREDICTED_WARNINGS.some(
        ([pattern, code]) => pattern.test(text) && result.prediction.findings.some((each) => each.code === code),
      );
    const news = warnings.filter((text) => !isPredicted(text));
    const warned = news.map((text) => this.finding("dry-run-warning", "The cluster warns", { text }));
    return { ...result, findings: [...result.findings, ...warned] };
  }

  unchecked(reason: Message): Answered {
    const message = say`The cluster's dry run did not check this. ${reason}`;
    return this.with([{ code: "unchecked-webhook", path: ["kind"], side: "key", message, topic: String(message) }]);
  }

  private failed(reason: Message): Answered {
    const { prediction, findings } = this.unchecked(reason);
    const failure = `The cluster's dry run failed. ${String(reason)}`;
    return { prediction, findings: findings.map((each) => ({ ...each, severity: "warning" })), failure };
  }

  private ofStatus(meaning: Meaning): Answered {
    const refusals = (who: string, objections: readonly Objection[]) =>
      this.with(objections.map((each) => this.finding("dry-run-refusal", `${who} refuses this`, each)));
    switch (meaning.kind) {
      case "exists":
        return this.with([]);
      case "forbidden":
        return this.unchecked("It needs the permission to create or patch the resource, which the account lacks.");
      case "noVerdict":
        return this.unchecked(say`The cluster says: ${this.quote(meaning.text)}`);
      case "failed":
        return this.failed(say`The cluster says: ${this.quote(meaning.text)}`);
      case "denied":
        return refusals(`The webhook ${showValue(meaning.webhook)}`, meaning.objections);
      case "refused": {
        const { request, prediction, identity } = this.predicted;
        if (prediction.findings.some((each) => severityOf(each) === "error")) return this.with([]);
        const { cause, isBySchema, objections } = meaning;
        if (cause && this.isDeployedToo(cause))
          return this.unchecked(
            `It depends on the ${cause.kind} ${showValue(cause.name)}, which the deploy may create or change.`,
          );
        if (isBySchema && !request.schema?.isBuiltIn && this.context.mayDeployCrd?.(identity.kind))
          return this.unchecked(`It does not fit the cluster's CRD of ${identity.kind}, which the deploy may replace.`);
        return refusals("The cluster", objections);
      }
    }
  }

  private isDeployedToo(identity: Identity): boolean {
    const result = this.cluster.get(identity);
    if (result.kind === "found") return this.cluster.isDeclared(result.found);
    return this.context.repository?.mayDeploy(identity) !== false;
  }

  /** The returned object replaces the predicted one. A predicted finding stays only if it holds for that object too. */
  private accepted(returned: ValueMap): Answered {
    const { request, prediction } = this.predicted;
    const root = request.schema?.root;
    let stored = returned;
    // An address or a port that the cluster picks would be another one in the real deploy.
    forEachNode(prediction.stored, (node, path) => {
      if (isOpaque(node) && valueAt(stored, path) !== undefined) stored = withValueAt(stored, path, node);
    });
    const asReturned: Stage = () => ({ object: stored, findings: [], isMutated: true });
    const again = once(() => dryRunOf(request, this.cluster, [merge, asReturned, mutate, validate, admit]).findings);
    const holds = (finding: Refusal) =>
      severityOf(finding) === "info" ||
      again().some(({ code, path }) => code === finding.code && formatPath(path) === formatPath(finding.path));
    const findings = this.with([]).prediction.findings.filter(holds);
    const manifestPath = pathsInto(request.manifest, stored, root);
    return { prediction: { ...prediction, stored, findings, manifestPath }, findings: this.mutations(stored) };
  }

  /** A new resource has no changes to show, so the fields that differ from the prediction are named. */
  private mutations(stored: ValueMap): Refusal[] {
    const { request, prediction } = this.predicted;
    if (!prediction.findings.some(({ webhook }) => webhook?.isMutating && !webhook.isOfPods)) return [];
    const [before, after] = [prediction.stored, stored].map((each) => {
      const content = withoutBookkeeping(each);
      return withValueAt(content, ["metadata", "namespace"], "");
    });
    const paths = compareValues(before, after, request.schema?.root).map(({ path }) => publicPart(after, path));
    const [first] = paths;
    if (!first) return [];
    const message = `The cluster's admission changes ${enumerate([...new Set(paths.map(formatPath))], "and", 5)}.`;
    return [
      moved(
        { code: "webhook-mutation", path: first, side: "key", message },
        pathsInto(request.manifest, stored, request.schema?.root),
      ),
    ];
  }

  /** The prediction's notices about webhooks give way to these findings, but for those about pods, which are not sent. */
  with(findings: readonly Refusal[]): Answered {
    const { prediction } = this.predicted;
    const kept = prediction.findings.filter(({ webhook }) => !webhook || webhook.isOfPods);
    return { prediction: { ...prediction, findings: kept }, findings };
  }

  private finding(code: Refusal["code"], opening: string, objection: Objection): Refusal {
    const { stored, manifestPath } = this.predicted.prediction;
    const path = fieldNamedBy(objection, stored);
    const by = objection.policy ? say`, by the policy "${this.secrets().inOutput(objection.policy)}"` : "";
    const value = valueAt(stored, path);
    const side = value === undefined || typeof value === "object" ? "key" : "value";
    return moved({ code, path, side, message: say`${opening}${by}: ${this.quote(objection.text)}` }, manifestPath);
  }

  /** The cluster's words as one sentence, without the secrets of the manifest and of the deployed object. */
  private quote(text: string): Message {
    return reworded(this.secrets().inOutput(text), (said) => {
      const line = said.replace(/\s+/g, " ").trim();
      return line.length > LONGEST_QUOTE ? shortened(line, LONGEST_QUOTE) : line.replace(/(?<![.!?])$/, ".");
    });
  }

  private readonly secrets = once(() => {
    const { resource, request, prediction } = this.predicted;
    const objects = [request.manifest, request.deployed, prediction.previous].filter(isMap);
    return new CopiedSecrets(objects.flatMap((each) => secretsIn(withoutBookkeeping(each), resource.isSecretAt)));
  });
}
