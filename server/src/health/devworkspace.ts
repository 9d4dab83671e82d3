import { identityOf } from "../model/identity.ts";
import { listAt, mapAt, stringAt, type Value, valueAt, type ValueMap } from "../model/value.ts";
import { enumerate, showValue } from "../model/wording.ts";
import { conditionOf, conditionsOf, explained } from "./conditions.ts";
import { podErrorsOf } from "./devworkspace-pod-errors.ts";
import {
  failed,
  type HealthCheck,
  healthy,
  progressing,
  type RelatedLookup,
  type RelatedObjects,
  suspended,
} from "./health.ts";
import { againstLimit, lastTransition, millisecondsOf } from "./time.ts";

const UNSET_TIMEOUT = { value: "5m", source: "the operator's default, as no config sets progressTimeout" };

export const devWorkspaceHealth: HealthCheck = (workspace, healthContext) => {
  const phase = stringAt(workspace, "status", "phase");
  const isStarted = valueAt(workspace, ["spec", "started"]) === true;
  // The operator turns `started` off before it writes Failed, so on again means a new attempt.
  const isRetried = phase === "Failed" && isStarted && stringAt(workspace, "status", "devworkspaceId");
  if (isRetried) return progressing("Started again after a failure.");
  if (phase === "Failed" || phase === "Failing" || phase === "Error") {
    const cause = conditionOf(workspace, "FailedStart", "True") ?? workspace.status;
    return failed(explained(`Its phase is ${phase}`, cause));
  }
  if (!isStarted) return !phase || phase === "Stopped" ? suspended("Stopped.") : progressing("Stopping.");
  if (phase === "Running") return healthy("Running.");
  if (phase === "Starting") return startingHealth(workspace, healthContext);
  return progressing("The operator has not begun to start it.");
};

const startingHealth: HealthCheck = (workspace, healthContext) => {
  const { related } = healthContext;
  const notes = [waitingOn(workspace)];
  const { errors, gap } = podErrorsOf(workspace, related);
  if (errors[0]) {
    const ignored = operatorSetting(workspace, "ignoredUnrecoverableEvents", related);
    const isFatal = (ignorableAs: string) => "found" in ignored && !listAt(ignored.found?.value).includes(ignorableAs);
    const fatal = errors.find(({ ignorableAs }) => ignorableAs === undefined || isFatal(ignorableAs));
    if (fatal) return failed(`${fatal.text} The operator counts that as unrecoverable.`);
    notes.push(errors[0].text);
  }
  if (gap) notes.push(gap);

  const setting = operatorSetting(workspace, "progressTimeout", related);
  if ("unavailable" in setting) {
    return progressing(`${notes.join(" ")} The operator's progressTimeout is not known: ${setting.unavailable}`);
  }
  const { value, source } = setting.found ?? UNSET_TIMEOUT;
  const milliseconds = millisecondsOf(stringAt(value) ?? "");
  if (milliseconds === undefined) {
    return failed(`${source} is ${showValue(value)}, which is no Go duration, so the operator fails every start.`);
  }
  return againstLimit(notes.join(" "), lastTransition(workspace), { milliseconds, source }, healthContext.now);
};

function waitingOn(workspace: ValueMap): string {
  const open = conditionsOf(workspace).find((condition) => stringAt(condition, "status") === "False");
  return explained(open ? `Starting, and waiting for ${stringAt(open, "type")}` : "Starting", open ?? workspace.status);
}

const CONFIG = { group: "controller.devfile.io", kind: "DevWorkspaceOperatorConfig" };
const GLOBAL_NAME = "devworkspace-operator-config";
/** Where the operator's own manifests and OLM install it. Only the config in its namespace is the global one. */
const USUAL_NAMESPACES = ["devworkspace-controller", "openshift-operators"];

interface Setting {
  readonly value: Value;
  readonly source: string;
}

/** One key of `config.workspace`: from the config that the workspace names, else the global one, else unset. */
function operatorSetting(
  workspace: ValueMap,
  key: string,
  related: RelatedObjects,
): RelatedLookup<Setting | undefined> {
  for (const find of [() => externalConfig(workspace, related), () => globalConfig(related)]) {
    const config = find();
    if ("unavailable" in config) return config;
    const value = valueAt(config.found, ["config", "workspace", key]) ?? "";
    if (!config.found || value === "") continue;
    const { namespace, name } = identityOf(config.found);
    return { found: { value, source: `config.workspace.${key} of ${namespace}/${name}` } };
  }
  return { found: undefined };
}

/** The operator ignores a reference that is incomplete, or names a config that does not exist. */
function externalConfig(workspace: ValueMap, related: RelatedObjects): RelatedLookup<ValueMap | undefined> {
  const reference = mapAt(workspace, "spec", "template", "attributes", "controller.devfile.io/devworkspace-config");
  const name = stringAt(reference, "name");
  const namespace = stringAt(reference, "namespace");
  return name && namespace ? related.get({ ...CONFIG, namespace, name }) : { found: undefined };
}

function globalConfig(related: RelatedObjects): RelatedLookup<ValueMap | undefined> {
  // The usual namespaces come first, since a user who may not list the whole cluster may still read them.
  for (const namespace of USUAL_NAMESPACES) {
    const usual = related.get({ ...CONFIG, namespace, name: GLOBAL_NAME });
    if ("found" in usual && usual.found) return usual;
  }
  const all = related.named(CONFIG.group, CONFIG.kind, GLOBAL_NAME);
  if ("unavailable" in all) return all;
  if (all.found.length < 2) return { found: all.found[0] };
  const namespaces = all.found.map((config) => identityOf(config).namespace);
  return { unavailable: `There is a ${GLOBAL_NAME} in each of ${enumerate(namespaces, "and", 3)}.` };
}
