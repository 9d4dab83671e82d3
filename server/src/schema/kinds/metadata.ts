import type { Field } from "./field.ts";
import { checkAnnotations, checkLabels } from "./labels.ts";
import { dnsLabel, pathSegment, qualifiedName, type Shape } from "./shapes.ts";

/** What the server asks of the `metadata` of every object, built in or custom. */
export function checkMetadata(metadata: Field, nameShape: Shape): void {
  const [name, prefix] = [metadata.at("name"), metadata.at("generateName")];
  if (prefix.isEmpty) name.require();
  name.is((text) => nameShape(text) ?? pathSegment(text));
  // Random characters follow the prefix, so it may end in a dash.
  prefix.is((text) => nameShape(text.replace(/(?<=.)-$/s, "a")) ?? pathSegment(`${text}a`));
  metadata.at("namespace").is(dnsLabel);
  checkLabels(metadata.at("labels"));
  checkAnnotations(metadata.at("annotations"));
  checkOwners(metadata.at("ownerReferences").items());
  checkFinalizers(metadata.at("finalizers").items());
}

function checkOwners(owners: readonly Field[]): void {
  for (const owner of owners) {
    for (const key of ["apiVersion", "kind", "name", "uid"]) owner.at(key).require();
    owner
      .at("apiVersion")
      .is((text) => (/^(?:[^/]*\/)?[^/]+$/.test(text) ? undefined : 'an API version, such as "apps/v1"'));
    if (owner.at("apiVersion").text === "v1" && owner.at("kind").text === "Event") {
      owner.at("kind").mustBe("a kind that can own objects");
    }
  }
  const [, second] = owners.map((owner) => owner.at("controller")).filter(({ value }) => value === true);
  second?.forbid("on more than one owner");
}

function checkFinalizers(finalizers: readonly Field[]): void {
  for (const finalizer of finalizers) finalizer.is(qualifiedName);
  if (!finalizers.some(({ text }) => text === "orphan")) return;
  finalizers.find(({ text }) => text === "foregroundDeletion")?.forbid('together with "orphan"');
}
