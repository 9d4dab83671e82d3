import type { Fix } from "../../../model/finding.ts";
import { type Message, quote, say } from "../../../model/message.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import {
  holdsOpaque,
  isMap,
  isOpaque,
  listAt,
  mapAt,
  stringAt,
  type Value,
  valueAt,
  type ValueMap,
} from "../../../model/value.ts";
import { enumerate, showValue } from "../../../model/wording.ts";
import { type Container, containersOf, RUNNING_LISTS } from "../pods.ts";

/** A level of the Pod Security Standards, as Kubernetes 1.`minor` defines it. */
export interface Standard {
  readonly level: "privileged" | "baseline" | "restricted";
  readonly minor: number;
}

interface Violation {
  readonly path: Path;
  /** Completes "Pod Security LEVEL, which …". */
  readonly demand: Message;
  readonly isKey?: boolean;
  readonly fix?: Fix;
}

const DEFAULT_CAPABILITIES =
  `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP
  SETUID SYS_CHROOT`.split(/\s+/);
const RESTRICTED_VOLUMES =
  "configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split(" ");
const CONFINING_PROFILES = ["RuntimeDefault", "Localhost"];

/** Each with the version that first allows it. */
const SAFE_SYSCTLS = new Map([
  ["kernel.shm_rmid_forced", 0],
  ["net.ipv4.ip_local_port_range", 0],
  ["net.ipv4.tcp_syncookies", 0],
  ["net.ipv4.ping_group_range", 0],
  ["net.ipv4.ip_unprivileged_port_start", 0],
  ["net.ipv4.ip_local_reserved_ports", 27],
  ["net.ipv4.tcp_keepalive_time", 29],
  ["net.ipv4.tcp_fin_timeout", 29],
  ["net.ipv4.tcp_keepalive_intvl", 29],
  ["net.ipv4.tcp_keepalive_probes", 29],
  ["net.ipv4.tcp_rmem", 32],
  ["net.ipv4.tcp_wmem", 32],
  ["net.ipv4.tcp_slow_start_after_idle", 37],
  ["net.ipv4.tcp_notsent_lowat", 37],
]);

const HANDLERS = [
  ["livenessProbe"],
  ["readinessProbe"],
  ["startupProbe"],
  ["lifecycle", "postStart"],
  ["lifecycle", "preStop"],
];
const PROBE_HOSTS = HANDLERS.flatMap((handler) =>
  ["httpGet", "tcpSocket"].map((action) => [...handler, action, "host"]),
);

/** What a standard forbids in a pod or a pod template. An unknown leaf violates nothing. */
export function violationsOf(pod: ValueMap, standard: Standard): Violation[] {
  if (standard.level === "privileged") return [];
  const check = new PodCheck(pod, standard);
  check.hostAccess();
  check.annotations();
  check.securityContext(["spec", "securityContext"]);
  for (const container of check.containers) check.container(container);
  return check.violations;
}

class PodCheck {
  readonly violations: Violation[] = [];
  readonly containers: readonly Container[];
  private readonly minor: number;
  private readonly isRestricted: boolean;
  /** The restricted level's checks of Linux settings apply. */
  private readonly isRestrictedLinux: boolean;
  /** From 1.35 on, a pod in a user namespace may run as root. */
  private readonly isRelaxed: boolean;

  constructor(
    private readonly pod: ValueMap,
    { level, minor }: Standard,
  ) {
    const mayBe = (path: Path, wanted: Value) =>
      [valueAt(pod, path)].some((value) => value === wanted || isOpaque(value));
    this.containers = containersOf(pod, [...RUNNING_LISTS, "ephemeralContainers"]);
    this.minor = minor;
    this.isRestricted = level === "restricted";
    this.isRestrictedLinux = this.isRestricted && !(minor >= 25 && mayBe(["spec", "os", "name"], "windows"));
    this.isRelaxed = minor >= 35 && mayBe(["spec", "hostUsers"], false);
  }

  hostAccess(): void {
    for (const key of ["hostNetwork", "hostPID", "hostIPC"]) this.only(["spec", key], [false], false);
    listAt(this.pod, "spec", "volumes").forEach((volume, i) => {
      const source = isMap(volume) ? Object.keys(volume).find((key) => key !== "name") : undefined;
      if (source === undefined || (this.isRestricted ? RESTRICTED_VOLUMES.includes(source) : source !== "hostPath"))
        return;
      const demand = `forbids ${source} volumes. Use a PersistentVolumeClaim, or another kind of volume.`;
      this.violations.push({ path: ["spec", "volumes", i, source], demand, isKey: true });
    });
    listAt(this.pod, "spec", "securityContext", "sysctls").forEach((sysctl, i) => {
      const name = stringAt(sysctl, "name");
      if (name === undefined || (SAFE_SYSCTLS.get(name) ?? Infinity) <= this.minor) return;
      const demand = say`forbids the sysctl ${quote(name)}.`;
      this.violations.push({ path: ["spec", "securityContext", "sysctls", i, "name"], demand });
    });
  }

  annotations(): void {
    const seccompKeys = () => [
      "seccomp.security.alpha.kubernetes.io/pod",
      ...this.containers.map(
        ({ container }) => `container.seccomp.security.alpha.kubernetes.io/${stringAt(container, "name")}`,
      ),
    ];
    for (const [key, value] of Object.entries(mapAt(this.pod, "metadata", "annotations") ?? {})) {
      if (typeof value !== "string" || value === "runtime/default" || value.startsWith("localhost/")) continue;
      const isForbidden = key.startsWith("container.apparmor.security.beta.kubernetes.io/")
        ? value !== ""
        : this.minor < 19 && value !== "docker/default" && seccompKeys().includes(key);
      if (!isForbidden) continue;
      const demand = say`forbids the profile ${quote(value)}.`;
      this.violations.push({
        path: ["metadata", "annotations", key],
        demand,
        fix: { kind: "replace", with: "runtime/default" },
      });
    }
  }

  /** The settings that a pod and a container both have. A pod's counts even if every container overrides it. */
  securityContext(path: Path): void {
    const { minor } = this;
    if (!isMap(valueAt(this.pod, path))) return;
    this.only([...path, "windowsOptions", "hostProcess"], [false], false);
    this.only([...path, "appArmorProfile", "type"], CONFINING_PROFILES, "RuntimeDefault");
    // The restricted check replaces the baseline's, and passes any Windows pod.
    if (minor >= 19 && this.isRestricted === this.isRestrictedLinux) {
      this.only([...path, "seccompProfile", "type"], CONFINING_PROFILES, "RuntimeDefault");
    }
    const types = [
      "container_t",
      "container_init_t",
      "container_kvm_t",
      ...(minor >= 31 ? ["container_engine_t"] : []),
    ];
    this.only([...path, "seLinuxOptions", "type"], types);
    for (const key of ["user", "role"]) this.only([...path, "seLinuxOptions", key], []);
    if (!this.isRestricted || this.isRelaxed) return;
    this.only([...path, "runAsNonRoot"], [true], true);
    if (minor >= 23 && valueAt(this.pod, [...path, "runAsUser"]) === 0) {
      this.violations.push({ path: [...path, "runAsUser"], demand: "forbids running as root. Use another user." });
    }
  }

  container(each: Container): void {
    const { container, path } = each;
    const context = [...path, "securityContext"];
    this.securityContext(context);
    this.only([...context, "privileged"], [false], false);
    if (this.isRestricted || !this.isRelaxed) this.only([...context, "procMount"], ["Default"], "Default");
    if (this.isRestrictedLinux && this.minor >= 8) this.only([...context, "allowPrivilegeEscalation"], [false], false);
    // On the host's network every port is a host port by default, and that one mistake is reported already.
    if (valueAt(this.pod, ["spec", "hostNetwork"]) !== true) {
      listAt(container, "ports").forEach((_, i) => this.only([...path, "ports", i, "hostPort"], []));
    }
    if (this.minor >= 34)
      for (const host of PROBE_HOSTS) if (valueAt(container, host)) this.only([...path, ...host], []);
    this.addedCapabilities([...context, "capabilities", "add"]);
    if (this.isRestricted && !isOpaque(container.securityContext)) this.requiredSettings(each);
  }

  private addedCapabilities(path: Path): void {
    const isStrict = this.isRestricted && this.minor >= 22;
    if (isStrict && !this.isRestrictedLinux) return;
    const allowed = isStrict ? ["NET_BIND_SERVICE"] : DEFAULT_CAPABILITIES;
    listAt(this.pod, ...path).forEach((name, i) => {
      if (typeof name !== "string" || allowed.includes(name)) return;
      this.violations.push({ path: [...path, i], demand: say`forbids adding the capability ${quote(name)}.` });
    });
  }

  /** All that the restricted level needs and a container lacks is one finding, with one fix. */
  private requiredSettings({ container, path, title }: Container): void {
    const { minor, isRestrictedLinux } = this;
    const [own, shared] = [container.securityContext, valueAt(this.pod, ["spec", "securityContext"])];
    const lacks = (key: string) => valueAt(own, [key]) === undefined;
    const bothLack = (key: string) => lacks(key) && !isOpaque(shared) && valueAt(shared, [key]) === undefined;
    const capabilities = valueAt(own, ["capabilities"]);
    const dropped = listAt(capabilities, "drop");
    const mayDropAll =
      dropped.includes("ALL") || isOpaque(capabilities) || holdsOpaque(valueAt(capabilities, ["drop"]));
    const settings: [Path, Value][] = [];
    if (isRestrictedLinux && minor >= 8 && lacks("allowPrivilegeEscalation"))
      settings.push([["allowPrivilegeEscalation"], false]);
    if (isRestrictedLinux && minor >= 22 && !mayDropAll) settings.push([["capabilities", "drop"], ["ALL"]]);
    if (!this.isRelaxed && bothLack("runAsNonRoot")) settings.push([["runAsNonRoot"], true]);
    if (isRestrictedLinux && minor >= 19 && bothLack("seccompProfile"))
      settings.push([["seccompProfile", "type"], "RuntimeDefault"]);
    if (settings.length === 0) return;
    const named = settings.map(
      ([key, value]) => `${formatPath(key)}: ${Array.isArray(value) ? "[ALL]" : showValue(value)}`,
    );
    this.violations.push({
      path: [...path, "securityContext"],
      demand: `needs ${enumerate(named, "and")} in the securityContext of ${title}.`,
      isKey: true,
      fix: { kind: "set", title: "Add the securityContext that Pod Security needs", settings },
    });
  }

  /** Reports a field that is set to anything but one of `allowed`. */
  private only(path: Path, allowed: readonly Value[], remedy?: Value): void {
    const value = valueAt(this.pod, path);
    if (value === undefined || isOpaque(value) || allowed.includes(value)) return;
    const name = formatPath(
      path.slice(
        path.findLastIndex((step) => step === "securityContext" || step === "spec" || typeof step === "number") + 1,
      ),
    );
    const advice = allowed.length > 0 ? `Set it to ${enumerate(allowed.map(showValue), "or")}.` : "Remove it.";
    const fix = remedy === undefined ? undefined : ({ kind: "replace", with: remedy } as const);
    this.violations.push({ path, demand: say`forbids ${name}: ${quote(value)}. ${advice}`, fix });
  }
}
