import { identityOf } from "../../../model/identity.ts";
import { toJson } from "../../../model/json.ts";
import { HIDDEN, type Message, printed, quote, say } from "../../../model/message.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import type { Relocation } from "../../../model/relocation.ts";
import { CopiedSecrets } from "../../../model/secrets/find-copies.ts";
import { holdsSecret, publicPart, secretsIn } from "../../../model/secrets/places.ts";
import { holdsOpaque, stringAt, type Value, type ValueMap } from "../../../model/value.ts";
import { count, showValue } from "../../../model/wording.ts";
import { holdsPlaceholder } from "../render/placeholders.ts";
import { carries, type Effect } from "./effect.ts";
import type { Field, Fields } from "./fields.ts";

const FORMS: Record<Relocation["form"], (key: string) => string> = {
  same: (key) => `Move it to ${key}`,
  item: (key) => `Move its one item to ${key}`,
  list: (key) => `Make it the one item of the list ${key}`,
  negated: (key) => `Set ${key} to the opposite instead`,
  null: (key) => `Set ${key} to null instead`,
};

export function adviceToMove({ to, form }: Relocation): string {
  return `${FORMS[form](`"${formatPath(to)}"`)}, which gives the old result back.`;
}

/** "spec.replicas of Deployment web was 4, and is now 1". Undefined if nothing is lost. */
export function describeLoss(
  { added, removed }: Effect,
  now: Fields,
  setting: Value,
  { values, formerValues }: { readonly values: ValueMap; readonly formerValues: ValueMap },
): Message | undefined {
  const isWhole = ({ kind }: Field) => kind === "resource";
  const isInGone = (each: Field): boolean => (each.holder ? isInGone(each.holder) : !now.has(each));
  const field =
    added.find(isWhole) ??
    removed.find(isWhole) ??
    added.find((each) => carries(each, setting) && !isInGone(each)) ??
    added.find((each) => carries(each, setting)) ??
    added[0] ??
    removed[0];
  if (!field) return undefined;
  const secrets = new CopiedSecrets([...secretsIn(values), ...secretsIn(formerValues)]);
  const show = ({ object, path, value }: Pick<Field, "object" | "path" | "value">): Message => {
    if (holdsOpaque(values) && holdsPlaceholder(toJson(value))) return "a value that is not known here";
    const isSecret = holdsSecret(object, path) || holdsSecret(object, path, value) || secrets.areIn(value);
    return isSecret ? printed(showValue(value), HIDDEN) : quote(value);
  };
  const { kind, name } = identityOf(field.object);
  const wasThere = added.includes(field);
  const current = now.at(field);
  const place = (path: Path) => `${formatPath(publicPart(field.object, path))} of ${kind} ${name}`;
  let text: Message;
  if (isWhole(field))
    text = `${kind} ${name} ${wasThere ? "is no longer rendered" : "was left out, and is now rendered"}`;
  else if (isInGone(field) && field.kind !== "item")
    text = say`${place(field.path)} was ${show(field)}, and no ${kind} has that name now`;
  else if (field.kind !== "value") {
    const list = place(typeof field.path.at(-1) === "number" ? field.path.slice(0, -1) : field.path);
    const part =
      field.kind === "item"
        ? { ...field, path: [...field.path, "name"], value: stringAt(field.value, "name") ?? "" }
        : field;
    text = say`${list} ${wasThere ? "loses" : "gains"} ${show(part)}`;
  } else if (!wasThere) text = say`${place(field.path)} was not set, and is now ${show(field)}`;
  else
    text = say`${place(field.path)} was ${show(field)}, and is now ${current && current.value !== null ? show(current) : "not set"}`;
  const isOther = (each: Field) =>
    (isWhole(field) ? isWhole(each) : true) && !`${each.place}\0`.startsWith(`${field.place}\0`);
  const others = new Set([...added, ...removed].filter(isOther).map((each) => each.place)).size;
  return others === 0 ? text : say`${text} (and ${count(others, isWhole(field) ? "more resource" : "more field")})`;
}
