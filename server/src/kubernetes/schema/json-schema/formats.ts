// The formats of strings, as Helm checks them in a chart's values.
import type { Format } from "ajv";
import type * as Formats from "ajv-formats/dist/formats";
import { goRegExp } from "../go-regexp.ts";

const SHARED_FORMATS = ["date", "duration", "ipv4", "ipv6", "json-pointer", "relative-json-pointer"] as const;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)`;
const HOST_LABEL = /^(?!-)[A-Za-z\d-]{1,63}(?<!-)$/;

function isHostname(text: string): boolean {
  const name = text.replace(/\.$/, "");
  return name.length <= 253 && name.split(".").every((label) => HOST_LABEL.test(label));
}

/** Go's URL parser objects to little: control codes, a broken escape, a space in the host, a port that is no number. */
function isUrlReference(text: string): boolean {
  const host = /^(?:[^:/?#]+:)?\/\/(?:[^/?#]*@)?([^/?#]*)/.exec(text)?.[1] ?? "";
  const isHostValid = /^(?:\[.*\]|[^ \\^`{|}]*?)(?::\d*)?$/.test(host) && !/^[^[].*:\d*[^\d:][^:]*$/.test(host);
  return isHostValid && !/\p{Cc}|^:|^[^?:]*(?::\/[^?]*)?%(?![\dA-Fa-f]{2})/u.test(text);
}

function isEmail(text: string): boolean {
  const [, local = "", domain = ""] = (text.length <= 254 && /^(.{1,64})@([^@]*)$/s.exec(text)) || [];
  const isLocalValid = /^"[^"\\]*"$/.test(local) || /^(?!\.|.*\.\.|.*\.$)[\w.!#$%&'*+/=?^`{|}~-]+$/.test(local);
  return isLocalValid && (/^\[.+\]$/.test(domain) || isHostname(domain));
}

/** ajv's own formats where they agree with Helm's. Its `uri` and `email` refuse much that Helm takes. */
export function helmFormats(): Record<string, Format> {
  const { fullFormats } = require("ajv-formats/dist/formats") as typeof Formats;
  const isUrl = (text: string) => /^[A-Za-z][A-Za-z\d+.-]*:/.test(text) && isUrlReference(text);
  const isReference = (text: string) => !text.includes("\\") && isUrlReference(text);
  return {
    ...Object.fromEntries(SHARED_FORMATS.map((name) => [name, fullFormats[name]])),
    time: new RegExp(`^${TIME}$`, "i"),
    "date-time": new RegExp(String.raw`^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T${TIME}$`, "i"),
    hostname: isHostname,
    email: isEmail,
    regex: (text) => goRegExp(text) !== undefined,
    uuid: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
    semver: /^(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-[\dA-Za-z.-]+)?(?:\+[\dA-Za-z.-]+)?$/,
    uri: isUrl,
    iri: isUrl,
    "uri-reference": isReference,
    "iri-reference": isReference,
  };
}
