import { bitsOf, spell } from "../../kinds/addresses.ts";
import { isIpv6 } from "../../schema/formats/network.ts";
import { fail } from "../errors-and-budget.ts";
import { BoxType, STRING } from "../values.ts";
import { call, method, type Overload } from "./overload.ts";

interface Address {
  readonly width: 32 | 128;
  readonly bits: bigint;
}

interface Network extends Address {
  readonly prefix: number;
}

export const IP = new BoxType<Address>("net.IP", formatAddress);
export const CIDR = new BoxType<Network>("net.CIDR", formatNetwork);

/** Stricter than a field's format: no leading zeros, no zone, and no IPv4 address mapped into IPv6. */
function parseAddress(text: string): Address | undefined {
  if (!text.includes(":")) {
    const parts = text.split(".", 5);
    if (parts.length !== 4 || !parts.every((part) => /^(?:0|[1-9]\d*)$/.test(part) && Number(part) < 256)) return;
    return { width: 32, bits: parts.reduce((bits, part) => (bits << 8n) | BigInt(part), 0n) };
  }
  if (!isIpv6(text)) return undefined;
  const bits = bitsOf(text);
  return bits >> 32n === 0xffffn ? undefined : { width: 128, bits };
}

function parseNetwork(text: string): Network | undefined {
  const [, written = "", prefix] = /^([^/]*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = parseAddress(written);
  return address && Number(prefix) <= address.width ? { ...address, prefix: Number(prefix) } : undefined;
}

function formatAddress({ width, bits }: Address): string {
  return spell(width === 32 ? (0xffffn << 32n) | bits : bits);
}

function formatNetwork(network: Network): string {
  return `${formatAddress(network)}/${network.prefix}`;
}

function address(text: string): Address {
  return parseAddress(text) ?? fail("a string is not an IP address");
}

function network(text: string): Network {
  return parseNetwork(text) ?? fail('a string is not a CIDR block such as "10.0.0.0/8"');
}

function masked({ width, bits }: Address, prefix: number): bigint {
  return (bits >> BigInt(width - prefix)) << BigInt(width - prefix);
}

function holds(outer: Network, inner: Address): boolean {
  return outer.width === inner.width && masked(outer, outer.prefix) === masked(inner, outer.prefix);
}

function holdsNetwork(outer: Network, inner: Network): boolean {
  return outer.prefix <= inner.prefix && holds(outer, inner);
}

function within(...blocks: string[]): (ip: Address) => boolean {
  return (ip) => blocks.some((block) => holds(network(block), ip));
}

export function addressFunctions(): Overload[] {
  const isLoopback = within("127.0.0.0/8", "::1/128");
  const isLinkLocal = within("169.254.0.0/16", "fe80::/10");
  const isForMany = within("224.0.0.0/4", "255.255.255.255/32", "ff00::/8");
  return [
    call("ip", [STRING], (text) => IP.of(address(text))),
    call("isIP", [STRING], (text) => parseAddress(text) !== undefined),
    call("ip.isCanonical", [STRING], (text) => formatAddress(address(text)) === text),
    call("string", [IP], formatAddress),
    method("family", [IP], ({ width }) => (width === 32 ? 4n : 6n)),
    method("isUnspecified", [IP], ({ bits }) => bits === 0n),
    method("isLoopback", [IP], isLoopback),
    method("isLinkLocalUnicast", [IP], isLinkLocal),
    method("isLinkLocalMulticast", [IP], (ip) =>
      ip.width === 32 ? within("224.0.0.0/24")(ip) : ((ip.bits >> 112n) & 0xff0fn) === 0xff02n,
    ),
    method("isGlobalUnicast", [IP], (ip) => ip.bits !== 0n && !isLoopback(ip) && !isLinkLocal(ip) && !isForMany(ip)),
    call("cidr", [STRING], (text) => CIDR.of(network(text))),
    call("isCIDR", [STRING], (text) => parseNetwork(text) !== undefined),
    call("string", [CIDR], formatNetwork),
    method("containsIP", [CIDR, IP], holds),
    method("containsIP", [CIDR, STRING], (outer, text) => holds(outer, address(text))),
    method("containsCIDR", [CIDR, CIDR], holdsNetwork),
    method("containsCIDR", [CIDR, STRING], (outer, text) => holdsNetwork(outer, network(text))),
    method("ip", [CIDR], (block) => IP.of(block)),
    method("masked", [CIDR], (block) => CIDR.of({ ...block, bits: masked(block, block.prefix) })),
    method("prefixLength", [CIDR], ({ prefix }) => BigInt(prefix)),
  ];
}
