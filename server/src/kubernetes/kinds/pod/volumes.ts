import { checkClaimSpec } from "../core/persistent-volume-claim.ts";
import { type Field, noRepeats } from "../field.ts";
import { checkAnnotations, checkLabels } from "../labels.ts";
import { checkNotNegative } from "../quantities.ts";
import { dnsLabel, dnsSubdomain, relativePath, withoutDotDot } from "../text-formats.ts";
import { DISK_SOURCES, type SourceRule } from "./disk-volumes.ts";
import { checkDownwardFiles, checkKeyFiles, checkProjection, checkTokenPaths } from "./file-volumes.ts";
import type { Names } from "./names.ts";

function checkEphemeral(source: Field): void {
  const template = source.at("volumeClaimTemplate").require();
  if (!template.isSet) return;
  checkClaimSpec(template.at("spec"));
  for (const field of template.at("metadata").entries()) {
    if (field.key === "labels") checkLabels(field);
    else if (field.key === "annotations") checkAnnotations(field);
    else field.forbid("in a claim's template, which takes only labels and annotations");
  }
}

const SOURCES: Readonly<Record<string, SourceRule>> = {
  ...DISK_SOURCES,
  configMap: checkKeyFiles,
  downwardAPI: checkDownwardFiles,
  emptyDir: (source) => checkNotNegative(source.at("sizeLimit")),
  ephemeral: checkEphemeral,
  image: (source) => source.at("pullPolicy").oneOf(["Always", "IfNotPresent", "Never"]),
  persistentVolumeClaim: (source) => source.at("claimName").require(),
  projected: checkProjection,
  secret: (source) => checkKeyFiles(source, "secretName"),
};
/** Of two sources, the server blames the later in this order. The rare ones follow. */
const USUAL = [
  "emptyDir",
  "hostPath",
  "secret",
  "nfs",
  "persistentVolumeClaim",
  "downwardAPI",
  "configMap",
  "projected",
];
const SOURCE_KEYS = [...new Set([...USUAL, ...Object.keys(SOURCES)])];

/** `replaced` are the volumes that a controller puts in place of the template's, which then go unchecked. */
export function checkVolumes(list: Field, replaced: Names | undefined): void {
  if (!list.isSet) return;
  const volumes = list.items().filter((volume) => !replaced?.mayHave(volume.at("name")));
  const names = volumes.map((volume) => volume.at("name").require());
  for (const name of names) name.is(dnsLabel);
  noRepeats(names, "volume name");
  for (const volume of volumes) {
    // A volume without a source has become an `emptyDir`.
    const source = volume.atMostOne(SOURCE_KEYS);
    if (source) SOURCES[source.key]?.(source);
  }
  if (list.validation.minor >= 30) list.unlessDeployedFails(checkTokenPaths);
  // Before 1.37 a template could leave the image for a tool to fill in.
  if (list.validation.minor >= 37 || list.path.length === 2) list.unlessDeployedFails(checkImageReferences);
}

function checkImageReferences(volumes: Field): void {
  for (const volume of volumes.items()) if (volume.at("image").isSet) volume.at("image").at("reference").require();
}

/** A Pod's ephemeral volume gets the claim `POD-VOLUME`. */
export function checkEphemeralClaimNames(volumes: readonly Field[], podName: string): void {
  const claims = new Set<string | undefined>();
  for (const name of volumes.filter((volume) => volume.at("ephemeral").isSet).map((volume) => volume.at("name"))) {
    if (!name.text) continue;
    const claim = `${podName}-${name.text}`;
    claims.add(claim);
    if (!dnsSubdomain(podName) && claim.length > 253) name.mustBe("at most 252 characters long with the pod's name");
  }
  for (const volume of volumes) {
    const claim = volume.at("persistentVolumeClaim").at("claimName");
    if (claims.has(claim.text)) claim.mustBe("another claim than the one made for an ephemeral volume of this pod");
  }
}

export function checkMounts(container: Field, volumes: Names): void {
  const mounts = container.at("volumeMounts").items();
  const devices = container.at("volumeDevices").items();
  if (mounts.length + devices.length === 0) return;
  for (const mount of mounts) {
    volumes.resolve(mount.at("name").require());
    mount.atMostOne(["subPath", "subPathExpr"])?.is(relativePath);
    checkPropagation(mount, container.at("securityContext").at("privileged"));
  }
  const mountPaths = mounts.map((mount) => mount.at("mountPath").require());
  noRepeats([...mountPaths, ...devices.map((device) => device.at("devicePath").require())], "path");
  if (devices.length === 0) return;

  const mounted = new Set(mounts.map((mount) => mount.at("name").text));
  const names = devices.map((device) => device.at("name").require());
  noRepeats(names, "volume");
  for (const device of devices) device.at("devicePath").is(withoutDotDot);
  for (const name of names) {
    const volume = volumes.resolve(name);
    if (volume && !canBeDevice(volume)) name.mustBe('a "persistentVolumeClaim" or "ephemeral" volume');
    if (name.text && mounted.has(name.text)) name.mustBe('a volume that is not in "volumeMounts" too');
  }
}

function canBeDevice(volume: Field): boolean {
  const isClaimTemplate = volume.parent?.key === "volumeClaimTemplates";
  return isClaimTemplate || !volume.at("persistentVolumeClaim").isEmpty || !volume.at("ephemeral").isEmpty;
}

function checkPropagation(mount: Field, privileged: Field): void {
  const propagation = mount.at("mountPropagation");
  const recursion = mount.at("recursiveReadOnly");
  propagation.notBlank().oneOf(["None", "HostToContainer", "Bidirectional"]);
  if (propagation.text === "Bidirectional" && !privileged.value) {
    propagation.mustBe('"None" or "HostToContainer" in a container that is not privileged');
  }
  recursion.notBlank().oneOf(["Disabled", "IfPossible", "Enabled"]);
  if (recursion.text !== "Enabled" && recursion.text !== "IfPossible") return;
  if (!mount.at("readOnly").value) recursion.forbid('without "readOnly: true"');
  if (propagation.text && propagation.text !== "None") recursion.forbid('together with "mountPropagation"');
}
