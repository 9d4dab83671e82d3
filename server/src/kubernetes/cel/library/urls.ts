import { addToGroup } from "../../../runtime/collections.ts";
import { BROKEN_ESCAPE, isRequestUri } from "../../schema/formats/network.ts";
import { fail } from "../errors-and-budget.ts";
import { BoxType, BuiltMap, CelList, STRING } from "../values.ts";
import { call, method, type Overload } from "./overload.ts";

interface Url {
  readonly scheme: string;
  readonly user: string;
  readonly host: string;
  readonly escapedPath: string;
  /** What follows the scheme, where that is no path: `mailto:a@b`. */
  readonly opaque: string;
  readonly query: string;
  readonly fragment: string;
}

const URL = new BoxType<Url>("kubernetes.URL", JSON.stringify);
const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

/** One character for each byte. */
function decodedBytes(text: string): string {
  const bytes = Buffer.from(text).toString("latin1");
  return bytes.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function decoded(text: string): string {
  return Buffer.from(decodedBytes(text), "latin1").toString();
}

/** Go keeps a path as written if all of it is validly escaped, and otherwise escapes it anew. */
function escapedPath(path: string): string {
  if (!/[^\w.~!$&'()*+,;=:@[\]%/-]/.test(path)) return path;
  const escape = (byte: string) => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`;
  return decodedBytes(path).replace(/[^\w.~$&+,;=:@/-]/g, escape);
}

function parseUrl(text: string): Url {
  const [, scheme = "", authority = "", rest = "", query = "", fragment = ""] = PARTS.exec(text) ?? [];
  if (!isRequestUri(text) || BROKEN_ESCAPE.test(fragment)) fail("a string is not an absolute URL or path");
  const isOpaque = scheme !== "" && !rest.startsWith("/");
  const hostStart = authority.lastIndexOf("@") + 1;
  return {
    scheme: scheme.toLowerCase(),
    user: authority.slice(0, hostStart),
    host: decoded(authority.slice(hostStart)),
    escapedPath: isOpaque ? "" : escapedPath(rest),
    opaque: isOpaque ? rest : "",
    query,
    fragment,
  };
}

function queryOf({ query }: Url): BuiltMap {
  const lists = new Map<string, string[]>();
  for (const pair of query.replaceAll("+", " ").split("&")) {
    if (pair === "" || pair.includes(";") || BROKEN_ESCAPE.test(pair)) continue;
    const [name = "", ...rest] = pair.split("=").map(decoded);
    addToGroup(lists, name, rest.join("="));
  }
  const map = new BuiltMap();
  for (const [name, list] of lists) map.set(name, new CelList(list));
  return map;
}

export function urlFunctions(): Overload[] {
  return [
    call("url", [STRING], (text) => URL.of(parseUrl(text))),
    call("isURL", [STRING], isRequestUri),
    method("getScheme", [URL], ({ scheme }) => scheme),
    method("getHost", [URL], ({ host }) => host),
    method("getHostname", [URL], ({ host }) => host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/, "$1")),
    method("getPort", [URL], ({ host }) => /:(\d*)$/.exec(host)?.[1] ?? ""),
    method("getEscapedPath", [URL], (url) => url.escapedPath),
    method("getQuery", [URL], queryOf),
  ];
}
