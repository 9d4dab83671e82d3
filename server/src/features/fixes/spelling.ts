import { isMap, type Value } from "../../model/value.ts";
import { toYaml } from "../../syntax/print.ts";

export interface Style {
  readonly isJson: boolean;
  readonly isFlow?: boolean;
  /** The text that it takes the place of, whose quotes it keeps. */
  readonly like?: string;
}

/** A value on one line. */
export function spell(value: Value, { isJson, isFlow = false, like = "" }: Style): string {
  const inner = { isJson, isFlow: true };
  if (Array.isArray(value)) return `[${value.map((item) => spell(item, inner)).join(", ")}]`;
  if (isMap(value)) {
    const entries = Object.entries(value).map(([key, item]) => `${spell(key, inner)}: ${spell(item, inner)}`);
    return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
  }
  const text = toYaml(value).trimEnd();
  if (typeof value !== "string") return text;
  if (like.startsWith("'") && !JSON.stringify(value).includes("\\")) return `'${value.replaceAll("'", "''")}'`;
  const needsQuotes = isJson || /^["']/.test(like) || (isFlow && /[,[\]{}?]/.test(value));
  return needsQuotes && !text.startsWith('"') ? JSON.stringify(value) : text;
}
