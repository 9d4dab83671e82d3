import { type Field, noRepeats } from "../field.ts";
import { dnsLabel, portName, qualifiedName } from "../text-formats.ts";

export const PROTOCOLS = ["TCP", "UDP", "SCTP"];

/** Checks what the ports of a Service and of Endpoints have in common. */
export function checkNamedPorts(ports: readonly Field[]): void {
  for (const port of ports) {
    if (ports.length > 1) port.at("name").require("when there are several ports");
    port.at("name").is(dnsLabel);
    port.at("port").require().inRange(1, 65_535);
    port.at("protocol").oneOf(PROTOCOLS);
    port.at("appProtocol").notBlank().is(qualifiedName);
  }
}

function withProtocol({ number, parent }: Field): string | undefined {
  const protocol = parent?.at("protocol").text;
  return number && protocol ? `${number}/${protocol}` : undefined;
}

function isValidTarget({ number, text }: Field): boolean {
  return number === undefined ? text !== undefined && !portName(text) : number >= 1 && number <= 65_535;
}

export function checkServicePorts(spec: Field, type: string | undefined): void {
  const ports = spec.at("ports").items();
  const each = (key: string) => ports.map((port) => port.at(key));
  const clusterIP = spec.at("clusterIP");
  const mayBeHeadless = () => clusterIP.text === "None" || (clusterIP.isUnknown && clusterIP.isWritten);
  if (ports.length === 0 && type && type !== "ExternalName" && !mayBeHeadless())
    spec.at("ports").require("unless the Service is headless");
  checkNamedPorts(ports);
  noRepeats(each("name"), "port name");
  noRepeats(each("port"), "port", withProtocol);
  for (const target of each("targetPort")) {
    // Where it is left out, it is a copy of "port". Whether it is written is asked last, since that takes longest.
    if (target.value === target.parent?.at("port").value || isValidTarget(target) || !target.isWritten) continue;
    target.inRange(1, 65_535);
    target.is((name) => (/^\d+$/.test(name) ? "a number without quotes, or a port's name" : portName(name)));
  }

  const nodePorts = each("nodePort").filter((port) => port.number !== undefined && port.isWritten);
  if (type === "ClusterIP") for (const nodePort of nodePorts) nodePort.forbid('when "type" is ClusterIP');
  else noRepeats(nodePorts, "node port", withProtocol);
  if (type === "NodePort" || type === "LoadBalancer")
    checkNodePortRange([...nodePorts, spec.at("healthCheckNodePort")], spec.deployed);
}

/** The range is a flag of the server, so a real port outside it is a warning, unless the cluster has granted it. */
function checkNodePortRange(nodePorts: readonly Field[], deployed: Field): void {
  const granted = new Set(
    deployed
      .at("ports")
      .items()
      .map((port) => port.at("nodePort").number),
  );
  granted.add(deployed.at("healthCheckNodePort").number);
  for (const nodePort of nodePorts) {
    const { number } = nodePort;
    nodePort.inRange(1, 65_535);
    if (!number || (number >= 30_000 && number <= 32_767) || granted.has(number)) continue;
    const advice = "Pick a port in that range, or leave it out to be given one.";
    nodePort.caution(
      "node-port-range",
      "warning",
      `Assuming the default range, 30000 to 32767, the cluster refuses this node port. ${advice}`,
    );
  }
}

/** A new Service gets one node port for each port number, whatever the protocols. */
export function checkNodePortClashes(spec: Field): void {
  const type = spec.at("type").text;
  if (type !== "NodePort" && type !== "LoadBalancer") return;
  const byPort = new Map<number, Field>();
  for (const port of spec.at("ports").items()) {
    const { number } = port.at("port");
    if (number && !byPort.has(number)) byPort.set(number, port.at("nodePort"));
  }
  noRepeats([...byPort.values(), spec.at("healthCheckNodePort")], "node port");
}
