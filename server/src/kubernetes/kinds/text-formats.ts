/** Checks a string. For a bad one, it returns the text that completes "must be …". */
export type TextFormat = (text: string) => string | undefined;

/** The patterns given to this must not backtrack badly; the length is checked first, which bounds them anyway. */
export function textFormat(pattern: RegExp, longest: number, wanted: string): TextFormat {
  return (text) => {
    if (text.length > longest) return `at most ${longest} characters long`;
    return pattern.test(text) ? undefined : wanted;
  };
}

const ENDS = "starting and ending with a letter or digit";

export const dnsLabel = textFormat(/^[a-z\d](?:[a-z\d-]*[a-z\d])?$/, 63, `lower-case letters, digits and "-", ${ENDS}`);

/** RFC 1035: as a DNS label, but it cannot start with a digit. */
export const dns1035Label = textFormat(
  /^[a-z](?:[a-z\d-]*[a-z\d])?$/,
  63,
  'lower-case letters, digits and "-", starting with a letter and ending with a letter or digit',
);

/** From Kubernetes 1.36 the name of a Service may start with a digit. */
export const serviceName = (text: string, minor: number) => (minor >= 36 ? dnsLabel : dns1035Label)(text);

export const dnsSubdomain = textFormat(
  /^[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/,
  253,
  `lower-case letters, digits, "-" and ".", each part ${ENDS}`,
);

const plainName = textFormat(/^[a-z\d](?:[\w.-]*[a-z\d])?$/i, 63, `letters, digits, "-", "_" and ".", ${ENDS}`);

export const labelValue: TextFormat = (text) => (text === "" ? undefined : plainName(text));

/** A fast path that accepts most keys without splitting them. */
const USUAL_KEY = /^(?:[a-z\d]+(?:[.-][a-z\d]+)*\/)?[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?$/;

/** A label's key: `name` or `example.com/name`. */
export const qualifiedName: TextFormat = (text) => {
  if (text.length <= 63 && USUAL_KEY.test(text)) return undefined;
  const slash = text.indexOf("/");
  if (slash < 0) return plainName(text);
  if (text.includes("/", slash + 1)) return 'a name with at most one "/", such as "example.com/name"';
  const prefix = dnsSubdomain(text.slice(0, slash));
  const name = plainName(text.slice(slash + 1));
  return prefix ? `${prefix} before the "/"` : name && `${name} after the "/"`;
};

/** The server's weakest rule for a name: it must be usable in a URL path. */
export const pathSegment: TextFormat = (text) =>
  text === "." || text === ".." || /[/%]/.test(text) ? 'a name without "/" or "%", other than "." and ".."' : undefined;

/** A key of a ConfigMap or a Secret, which becomes a file's name. */
export const dataKey = textFormat(
  /^(?!\.$|\.\.)[\w.-]+$/,
  253,
  'letters, digits, "-", "_" and ".", not starting with ".."',
);

export const portName = textFormat(
  /^(?=.*[a-z])[a-z\d]+(?:-[a-z\d]+)*$/,
  15,
  'lower-case letters, digits and single "-" between them, with at least one letter',
);

/** A domain and a path, as controllers name themselves. */
export function controllerName(longest: number, example: string): TextFormat {
  return (text) => {
    if (text.length > longest) return `at most ${longest} characters long`;
    const [, domain] = /^([^/]+)\/[\w/.~%!$&'()*+,;=:-]+$/.exec(text) ?? [];
    return domain && !dnsSubdomain(domain) ? undefined : `a domain and a path, such as "${example}"`;
  };
}

export const withoutDotDot: TextFormat = (text) =>
  /(?:^|\/)\.\.(?:\/|$)/.test(text) ? 'a path without ".."' : undefined;

export const relativePath: TextFormat = (text) => (text.startsWith("/") ? "a relative path" : withoutDotDot(text));

/** The kubelet keeps names that start with two dots for itself. */
export const projectedPath: TextFormat = (text) =>
  relativePath(text) ?? (text.startsWith("..") ? 'a path that does not start with ".."' : undefined);

export const oneLine: TextFormat = (text) => (/^[^\r\n]+$/.test(text.trim()) ? undefined : "one line of text");
