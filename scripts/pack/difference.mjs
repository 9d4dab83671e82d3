import { isDeepStrictEqual } from "node:util";

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** The JSON merge patch that turns `from` into `to`. A pack holds no null, so a null can mean "remove". */
export function difference(from, to) {
  if (!isMap(from) || !isMap(to)) return to ?? null;
  const changed = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
  return Object.fromEntries(changed.sort().map((key) => [key, difference(from[key], to[key])]));
}
