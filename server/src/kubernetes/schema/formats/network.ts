// Addresses are read as by Go's standard library, which the server's format checks use.

/** Kubernetes kept the leading zeros that Go 1.17 began to refuse, for some formats only. */
type Zeros = "allowed" | "refused";

function isDottedQuad(text: string, zeros: Zeros): boolean {
  const parts = text.split(".", 5);
  const shape = zeros === "allowed" ? /^\d+$/ : /^(0|[1-9]\d*)$/;
  return parts.length === 4 && parts.every((part) => shape.test(part) && Number(part) <= 255);
}

function isColonHex(text: string, zeros: Zeros): boolean {
  const tail = text.slice(text.lastIndexOf(":") + 1);
  const hex = tail.includes(".") && isDottedQuad(tail, zeros) ? `${text.slice(0, -tail.length)}0:0` : text;
  const halves = hex.split("::", 3);
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":", 9)));
  const shape = zeros === "allowed" ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  const isWhole = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return isWhole && groups.every((group) => shape.test(group));
}

/** `::ffff:10.0.0.1` counts too. */
export function isIpv4(text: string): boolean {
  return isDottedQuad(text, "allowed") || (text.includes(".") && isColonHex(text, "allowed"));
}

export function isIpv6(text: string): boolean {
  return isColonHex(text, "refused");
}

export function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  return Number(bits) <= (isDottedQuad(address, "allowed") ? 32 : isColonHex(address, "allowed") ? 128 : -1);
}

export function isMac(text: string): boolean {
  const isShaped = /^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){0,18}[\da-f]{2}|[\da-f]{4}(?:\.[\da-f]{4}){1,9})$/i.test(text);
  return isShaped && [12, 16, 40].includes(text.replace(/[:.-]/g, "").length);
}

/** Not the DNS rules: a lone label has a hyphen only in second place, and the last of several is all letters. */
export function isHostname(text: string): boolean {
  const bytes = (part: string) => new TextEncoder().encode(part).length;
  if (text.length > 255 || bytes(text) > 255) return false;
  const labels = text.split(".");
  if (labels.some((label) => bytes(label) > 63)) return false;
  const last = labels.pop() ?? "";
  if (labels.length === 0) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[\d\p{S}\p{L}-]+(?<!-)$/u.test(label));
}

export const BROKEN_ESCAPE = /%(?![\da-f]{2})/i;

/** An absolute URI, or an absolute path. The query is not looked at. */
export function isRequestUri(text: string): boolean {
  if (/[^ -~\u0080-\uffff]/.test(text)) return false;
  const [scheme = ""] = /^[a-z][a-z\d+.-]*:/i.exec(text) ?? [];
  const [rest = ""] = text.slice(scheme.length).split("?", 1);
  if (!rest.startsWith("/")) return scheme !== "" || text === "*";
  const [, authority = ""] = (scheme && /^\/\/([^/]*)/.exec(rest)) || [];
  return isAuthority(authority) && !BROKEN_ESCAPE.test(rest);
}

function isAuthority(authority: string): boolean {
  const at = authority.lastIndexOf("@");
  const host = authority.slice(at + 1);
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(authority.slice(0, at + 1)) || /[ #\\^`{|}]/.test(host)) return false;
  if (host.startsWith("[")) {
    const [, address = ""] = /^\[([^%\]]*)(?:%25[^\]]+)?\](?::\d*)?$/.exec(host) ?? [];
    return isIpv6(address);
  }
  // In a host name, only `%` and bytes beyond ASCII may be escaped.
  if (/%(?!25)[0-7]/.test(host)) return false;
  return !host.includes(":") || /^\d*$/.test(host.slice(host.lastIndexOf(":") + 1));
}

function isDotAtom(text: string): boolean {
  return /^[\w!#$%&'*+/=?^`{|}~.\u0080-\uffff-]+$/.test(text) && !/^\.|\.\.|\.$/.test(text);
}

/** `a@b`, `Name <a@b>` or `a@b (Name)`. The name is taken on trust. */
export function isEmail(text: string): boolean {
  let address = text.trim();
  if (address.endsWith(";")) address = address.slice(address.indexOf(":") + 1, -1).trim();
  if (address.endsWith(")")) address = address.slice(0, address.indexOf("(", address.indexOf("@"))).trim();
  if (address.endsWith(">") && address.includes("<")) address = address.slice(address.lastIndexOf("<") + 1, -1).trim();
  const at = address.lastIndexOf("@");
  const local = address.slice(0, Math.max(at, 0));
  const domain = address.slice(at + 1).trimStart();
  const literal = /^\[(.*)\]$/.exec(domain)?.[1];
  const isDomain = literal === undefined ? isDotAtom(domain) : isDottedQuad(literal, "refused") || isIpv6(literal);
  return isDomain && (isDotAtom(local) || /^".+"$/.test(local));
}
