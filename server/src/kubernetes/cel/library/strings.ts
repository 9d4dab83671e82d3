import {
  dns1035Label,
  dnsLabel,
  dnsSubdomain,
  labelValue,
  qualifiedName,
  type TextFormat,
} from "../../kinds/text-formats.ts";
import { formatNamed } from "../../schema/formats/index.ts";
import { goRegExp, matchesPattern } from "../../schema/go-regexp.ts";
import { fail, spend } from "../errors-and-budget.ts";
import { BoxType, CelList, INT, LIST, OPTIONAL, STRING, wrongType } from "../values.ts";
import { goQuoted, interpolate } from "./interpolation.ts";
import { call, method, type Overload } from "./overload.ts";

// Indexes count code points, where JavaScript's count UTF-16 units.

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = Array.from(text);
  const stop = end ?? characters.length;
  if (start < 0 || start > stop || stop > characters.length) fail("an index is outside its string");
  return characters.slice(Number(start), Number(stop)).join("");
}

function search(direction: "indexOf" | "lastIndexOf", text: string, part: string, from?: bigint): bigint {
  const characters = Array.from(text);
  if (from !== undefined && from < 0) fail("an index is outside its string");
  if (from !== undefined && from >= characters.length) return part === "" ? from : -1n;
  const start = from === undefined ? undefined : characters.slice(0, Number(from)).join("").length;
  const found = text[direction](part, start);
  return BigInt(found < 0 ? -1 : Array.from(text.slice(0, found)).length);
}

/** At most `most` pieces, the last of which keeps the rest. A negative `most` is no limit. */
function limited(pieces: string[], separator: string, most: bigint): string[] {
  spend(pieces.length);
  if (most < 0 || most >= pieces.length) return pieces;
  const kept = Number(most) - 1;
  return kept < 0 ? [] : [...pieces.slice(0, kept), pieces.slice(kept).join(separator)];
}

function split(text: string, separator: string, most = -1n): CelList {
  return new CelList(limited(separator === "" ? Array.from(text) : text.split(separator), separator, most));
}

function joined(pieces: readonly string[], separator: string): string {
  spend(pieces.reduce((length, piece) => length + piece.length + separator.length, 0) / 10);
  return pieces.join(separator);
}

function replace(text: string, old: string, replacement: string, most = -1n): string {
  const pieces = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  return joined(limited(pieces, old, most < 0 ? most : most + 1n), replacement);
}

function join(list: CelList, separator = ""): string {
  const pieces = list.values().map((item) => (typeof item === "string" ? item : wrongType("join()", item)));
  return joined(pieces, separator);
}

/** Unicode's white space, which is not quite JavaScript's. */
function trim(text: string): string {
  const isBlank = (index: number) => /\p{White_Space}/u.test(text.charAt(index));
  let start = 0;
  let end = text.length;
  while (start < end && isBlank(start)) start++;
  while (end > start && isBlank(end - 1)) end--;
  return text.slice(start, end);
}

export function stringFunctions(): Overload[] {
  return [
    method("contains", [STRING, STRING], (text, part) => text.includes(part)),
    method("startsWith", [STRING, STRING], (text, part) => text.startsWith(part)),
    method("endsWith", [STRING, STRING], (text, part) => text.endsWith(part)),
    method("charAt", [STRING, INT], (text, index) => Array.from(substring(text, index))[0] ?? ""),
    ...(["indexOf", "lastIndexOf"] as const).flatMap((name) => [
      method(name, [STRING, STRING], (text, part) => search(name, text, part)),
      method(name, [STRING, STRING, INT], (text, part, from) => search(name, text, part, from)),
    ]),
    method("lowerAscii", [STRING], (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())),
    method("upperAscii", [STRING], (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase())),
    method("replace", [STRING, STRING, STRING], replace),
    method("replace", [STRING, STRING, STRING, INT], replace),
    method("split", [STRING, STRING], split),
    method("split", [STRING, STRING, INT], split),
    method("substring", [STRING, INT], substring),
    method("substring", [STRING, INT, INT], substring),
    method("trim", [STRING], trim),
    method("join", [LIST], join),
    method("join", [LIST, STRING], join),
    method("format", [STRING, LIST], interpolate),
    call("strings.quote", [STRING], goQuoted),
    call("jsonpatch.escapeKey", [STRING], (key) => key.replaceAll("~", "~0").replaceAll("/", "~1")),
  ];
}

const BAD_PATTERN = "a regular expression is not valid";

/** Charges the budget for one pass over `text`. */
function spendOnMatch(text: string, pattern: string): void {
  spend((text.length / 10) * (pattern.length / 4));
}

function findAll(text: string, pattern: string, most = -1n): string[] {
  spendOnMatch(text, pattern);
  const matcher = (goRegExp(pattern) ?? fail(BAD_PATTERN)).matcher(text);
  const found: string[] = [];
  let end = -1;
  while ((most < 0 || found.length < most) && matcher.find()) {
    spend(10);
    // Go drops an empty match that touches the one before it, and never matches inside a character.
    const isInsideCharacter = (text.codePointAt(matcher.start() - 1) ?? 0) > 0xffff;
    if (matcher.end() > end && !isInsideCharacter) found.push(text.slice(matcher.start(), matcher.end()));
    end = matcher.end();
  }
  return found;
}

export function regexFunctions(): Overload[] {
  const matches = (text: string, pattern: string) => {
    spendOnMatch(text, pattern);
    return matchesPattern(text, pattern) ?? fail(BAD_PATTERN);
  };
  return [
    call("matches", [STRING, STRING], matches),
    method("matches", [STRING, STRING], matches),
    method("find", [STRING, STRING], (text, pattern) => findAll(text, pattern, 1n)[0] ?? ""),
    method("findAll", [STRING, STRING], (text, pattern) => new CelList(findAll(text, pattern))),
    method("findAll", [STRING, STRING, INT], (text, pattern, most) => new CelList(findAll(text, pattern, most))),
  ];
}

const FORMAT = new BoxType<TextFormat>("kubernetes.NamedFormat");

/** A prefix may end in "-". The server then overlooks the character before it too. */
function prefixOf(shape: TextFormat): TextFormat {
  return (text) => shape(text.length > 1 && text.endsWith("-") ? `${text.slice(0, -2)}a` : text);
}

function fieldFormat(name: string): TextFormat {
  const format = formatNamed(name);
  return (text) => (format?.test(text) ? undefined : format?.wanted);
}

export function formatFunctions(): Overload[] {
  const names = { dns1123Label: dnsLabel, dns1123Subdomain: dnsSubdomain, dns1035Label };
  const formats = new Map<string, TextFormat>([
    ...Object.entries({ ...names, qualifiedName, labelValue }),
    ...Object.entries(names).map(([name, shape]) => [`${name}Prefix`, prefixOf(shape)] as const),
    ...["uri", "uuid", "byte", "date", "datetime"].map((name) => [name, fieldFormat(name)] as const),
  ]);
  return [
    ...Array.from(formats, ([name, shape]) => call(`format.${name}`, [], () => FORMAT.of(shape))),
    call("format.named", [STRING], (name) => {
      const shape = formats.get(name);
      return OPTIONAL.of(shape && FORMAT.of(shape));
    }),
    method("validate", [FORMAT, STRING], (shape, text) => {
      const wanted = shape(text);
      return OPTIONAL.of(wanted === undefined ? undefined : new CelList([`must be ${wanted}`]));
    }),
  ];
}
