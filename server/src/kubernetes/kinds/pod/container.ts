import { type Field, noRepeats } from "../field.ts";
import { dnsLabel, portName, textFormat } from "../text-formats.ts";
import { checkEnv } from "./env.ts";
import type { Names } from "./names.ts";
import { checkPorts } from "./ports.ts";
import { checkContainerResources } from "./resources.ts";
import { checkContainerSecurity } from "./security.ts";
import { checkMounts } from "./volumes.ts";

/** What a container's rules need of the pod around it. */
interface PodContext {
  readonly spec: Field;
  readonly volumes: Names;
  readonly claims: Names;
}

export function checkContainer(container: Field, { spec, volumes, claims }: PodContext): void {
  container.at("name").require().is(dnsLabel);
  container.at("image").require();
  container.at("imagePullPolicy").oneOf(["Always", "IfNotPresent", "Never"]);
  container.at("terminationMessagePolicy").oneOf(["File", "FallbackToLogsOnError"]);
  checkPorts(container);
  checkEnv(container, volumes);
  checkMounts(container, volumes);
  checkContainerResources(container.at("resources"), claims);
  checkResizePolicy(container.at("resizePolicy").items(), spec);
  checkContainerSecurity(container.at("securityContext"), spec);

  const isInit = container.parent?.key === "initContainers";
  const restart = container.at("restartPolicy");
  if (container.validation.minor < 34) {
    if (isInit) restart.notBlank().oneOf(["Always"]);
    else restart.notBlank().forbid("in a container, but only in the pod's spec or an init container");
  } else if (restart.isSet || container.at("restartPolicyRules").isSet) checkRestartRules(container);
  if (isInit && runsOnce(container)) {
    const when = 'in an init container, unless "restartPolicy: Always" makes it a sidecar';
    for (const key of ["lifecycle", ...PROBES]) container.at(key).forbid(when);
  } else {
    for (const key of PROBES) checkProbe(container.at(key));
    checkLifecycle(container.at("lifecycle"), spec);
  }
}

/** Whether an init container is certainly no sidecar. */
function runsOnce(container: Field): boolean {
  const { isEmpty, text } = container.at("restartPolicy");
  return isEmpty || (container.validation.minor >= 34 && (text === "Never" || text === "OnFailure"));
}

function checkRestartRules(container: Field): void {
  const policy = container.at("restartPolicy");
  const rules = container.at("restartPolicyRules").atMostItems(20);
  const { minor } = container.validation;
  if (rules.isSet && policy.value === undefined) policy.require('with "restartPolicyRules"');
  policy.notBlank().oneOf(["Always", "OnFailure", "Never"]);
  for (const rule of rules.items()) {
    const codes = rule.at("exitCodes").require();
    rule
      .at("action")
      .require()
      .oneOf(minor >= 35 ? ["Restart", "RestartAllContainers"] : ["Restart"]);
    if (!codes.isSet) continue;
    codes.at("operator").require().oneOf(["In", "NotIn"]);
    codes.at("values").atMostItems(255);
  }
  if (minor === 35) container.unlessDeployedFails(checkRestartGate);
}

function checkRestartGate(container: Field): void {
  const gate = "RestartAllContainersOnContainerExits";
  const rules = container.at("restartPolicyRules");
  const isSidecar = container.parent?.key === "initContainers" && container.at("restartPolicy").text === "Always";
  if (isSidecar && rules.isSet) return rules.needsGate("A sidecar with restart rules", gate);
  for (const action of rules.items().map((rule) => rule.at("action"))) {
    if (action.text === "RestartAllContainers") action.needsGate("The action RestartAllContainers", gate);
  }
}

export function checkInitResizePolicies(initContainers: Field): void {
  for (const container of initContainers.items().filter(runsOnce)) {
    for (const restart of container
      .at("resizePolicy")
      .items()
      .map((policy) => policy.at("restartPolicy"))) {
      if (restart.text === "RestartContainer") restart.mustBe('"NotRequired" in an init container that is no sidecar');
    }
  }
}

function checkResizePolicy(policies: readonly Field[], spec: Field): void {
  if (policies.length === 0) return;
  const names = policies.map((policy) => policy.at("resourceName").require());
  for (const name of names) name.oneOf(["cpu", "memory"]);
  noRepeats(names, "resource");
  for (const policy of policies) {
    const restart = policy.at("restartPolicy").require();
    restart.oneOf(["NotRequired", "RestartContainer"]);
    if (restart.text === "RestartContainer" && spec.at("restartPolicy").text === "Never") {
      restart.mustBe('"NotRequired" in a pod that never restarts');
    }
  }
}

const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];
const COUNTS = ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
const headerName = textFormat(/^[a-z\d-]+$/i, Infinity, 'letters, digits and "-"');

function checkProbe(probe: Field): void {
  if (!probe.isSet) return;
  checkAction(probe.exactlyOne(["exec", "httpGet", "tcpSocket", "grpc"]));
  const grace = probe.at("terminationGracePeriodSeconds");
  const successes = probe.at("successThreshold");
  if (probe.key === "readinessProbe") grace.forbid("in a readiness probe");
  else if ((successes.number ?? 1) !== 1) successes.mustBe("1 in a liveness or startup probe");
  grace.inRange(1);
  for (const key of COUNTS) probe.at(key).inRange(0);
}

function checkLifecycle(lifecycle: Field, spec: Field): void {
  if (!lifecycle.isSet) return;
  for (const hook of [lifecycle.at("postStart"), lifecycle.at("preStop")]) {
    const seconds = hook.at("sleep").at("seconds");
    // 1.29 drops `sleep`, and must not be told to add it.
    const maySleep = lifecycle.validation.minor >= 30 || !seconds.isEmpty;
    checkAction(hook.exactlyOne(["exec", "httpGet", "tcpSocket", ...(maySleep ? ["sleep"] : [])]));
    const grace = spec.at("terminationGracePeriodSeconds").number ?? Infinity;
    seconds.inRange(lifecycle.validation.minor >= 33 || seconds.old === 0 ? 0 : 1);
    if ((seconds.number ?? -Infinity) <= grace) continue;
    seconds.mustBe(`at most the pod's "terminationGracePeriodSeconds" (${grace})`, "Shorten it, or raise that.");
  }
}

function checkAction(action: Field | undefined): void {
  if (!action || action.key === "sleep") return;
  if (action.key === "exec") {
    action.at("command").require();
    return;
  }
  const port = action.at("port").require();
  port.inRange(1, 65_535);
  if (/^\d+$/.test(port.text ?? "")) port.mustBe("a number or a port's name", "Remove the quotes.");
  else port.is(portName);
  action.at("scheme").oneOf(["HTTP", "HTTPS"]);
  for (const header of action.at("httpHeaders").items()) header.at("name").require().is(headerName);
}
