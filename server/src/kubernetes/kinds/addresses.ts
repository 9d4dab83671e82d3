import { isMap, type Value, type ValueMap } from "../../model/value.ts";
import { perObject } from "../../runtime/memoize.ts";
import { isCidr } from "../schema/formats/network.ts";
import type { Field } from "./field.ts";
import type { TextFormat } from "./text-formats.ts";

// Before Kubernetes 1.36, built-in kinds read addresses leniently: leading zeros pass, and `::ffff:10.0.0.1` is an IPv4 address.

const IPV4 = /^(?:(?:1?\d?\d|2[0-4]\d|25[0-5])\.){3}(?:1?\d?\d|2[0-4]\d|25[0-5])$/;

export const ipAddress: TextFormat = (text) =>
  IPV4.test(text) || (/^[\da-f:.]+$/i.test(text) && isCidr(`${text}/0`)) ? undefined : "an IP address";

export const cidr: TextFormat = (text) => (isCidr(text) ? undefined : 'a CIDR range, such as "10.0.0.0/8"');

/** A valid address as 128 bits. IPv4 takes its place within IPv6. */
export function bitsOf(address: string): bigint {
  const pack = (parts: string[], width: bigint, prefix: string) =>
    parts.reduce((bits, part) => (bits << width) | BigInt(prefix + part), 0n);
  const tail = address.slice(address.lastIndexOf(":") + 1);
  if (tail.includes(".")) {
    return bitsOf(`${address.slice(0, -tail.length) || "::ffff:"}0:0`) | pack(tail.split("."), 8n, "");
  }
  const [before = [], after = []] = address.split("::").map((half) => (half ? half.split(":") : []));
  return (pack(before, 16n, "0x") << BigInt(16 * (8 - before.length))) | pack(after, 16n, "0x");
}

export function familyOf(text: string | undefined): "IPv4" | "IPv6" | undefined {
  if (text === undefined || ipAddress(text)) return undefined;
  return !text.includes(":") || bitsOf(text) >> 32n === 0xffffn ? "IPv4" : "IPv6";
}

/** Whether a valid address or range is a part of the valid range `outer`, and not the whole. */
export function isInside(inner: string, outer: string): boolean {
  const read = (text: string) => {
    const [address = "", length] = text.split("/");
    const free = length === undefined ? 0 : (address.includes(":") ? 128 : 32) - Number(length);
    return { family: familyOf(address), bits: bitsOf(address), free: BigInt(free) };
  };
  const part = read(inner);
  const whole = read(outer);
  return part.family === whole.family && part.free < whole.free && part.bits >> whole.free === whole.bits >> whole.free;
}

/** An address that means the same on every node. */
export const routableAddress: TextFormat = (text) => {
  if (ipAddress(text)) return ipAddress(text);
  const bits = bitsOf(text);
  const isLocal =
    familyOf(text) === "IPv4"
      ? bits === 0xffffn << 32n ||
        ["127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/24"].some((range) => isInside(text, range))
      : bits <= 1n || isInside(text, "fe80::/10") || ((bits >> 112n) & 0xff0fn) === 0xff02n;
  return isLocal ? "an address that is not loopback, link-local or all zeros" : undefined;
};

/** The one shortest spelling of an address. */
export function spell(bits: bigint): string {
  const split = (count: number, width: number) =>
    Array.from({ length: count }, (_, i) => BigInt.asUintN(width, bits >> BigInt(width * (count - 1 - i))));
  if (bits >> 32n === 0xffffn) return split(4, 8).join(".");
  const groups = split(8, 16).map((group) => group.toString(16));
  return new URL(`http://[${groups.join(":")}]`).hostname.slice(1, -1);
}

/** Newer fields take an address only in its one shortest spelling. */
export const canonicalAddress: TextFormat = (text) => {
  if (ipAddress(text)) return ipAddress(text);
  const canonical = spell(bitsOf(text));
  return text === canonical ? undefined : `written as "${canonical}"`;
};

export const STRICT_SINCE = 36;

/** Refuses a valid address or range that programs read in different ways. */
export const strictAddress: TextFormat = (text) => {
  const hasLeadingZero = /(?:^|:)0\d+\.|[./]0\d|[\da-f]{5}/i.test(text.trim());
  // A dotted address without a leading zero has no other spelling.
  if (!hasLeadingZero && IPV4.test(text)) return undefined;
  const [address = "", length] = text.trim().split("/");
  const bits = bitsOf(address);
  const width = familyOf(address) === "IPv4" ? 32 : 128;
  const free = length === undefined ? 0 : (address.includes(":") ? 128 : 32) - Number(length);
  const network = (bits >> BigInt(free)) << BigInt(free);
  const meant = `"${spell(network)}${length === undefined ? "" : `/${width - free}`}"`;
  const since = `from Kubernetes 1.${STRICT_SINCE} on`;
  if (width === 32 && address.includes(":")) return `written as IPv4 ${since}`;
  if (network !== bits) return `the network ${meant} or the one address "${spell(bits)}/${width}" ${since}`;
  return hasLeadingZero ? `written as ${meant} ${since}` : undefined;
};

const textsIn = perObject((value: ValueMap | Value[]): ReadonlySet<Value> => {
  const texts = (inner: Value): Value[] =>
    isMap(inner) || Array.isArray(inner) ? Object.values(inner).flatMap(texts) : [inner];
  return new Set(texts(value));
});

/** Checks an address or a range. The strict rules spare a text that the deployed object has anywhere in `scope`. */
export function checkAddress(address: Field, format: TextFormat, scope?: Field): void {
  const { old } = scope ?? {};
  const isDeployed = (text: string) => (isMap(old) || Array.isArray(old) ? textsIn(old).has(text) : old === text);
  address.is((text) => {
    const wanted = format(text);
    if (wanted || address.validation.minor < STRICT_SINCE) return wanted;
    const strictly = strictAddress(text);
    return strictly && !isDeployed(text) ? strictly : undefined;
  });
}
