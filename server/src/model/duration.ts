const SECOND = 1_000_000_000n;

/** Go takes both the micro sign and the Greek letter. */
const NANOSECONDS = new Map([
  ["ns", 1n],
  ["us", 1000n],
  ["\u00b5s", 1000n],
  ["\u03bcs", 1000n],
  ["ms", 1_000_000n],
  ["s", SECOND],
  ["m", 60n * SECOND],
  ["h", 3600n * SECOND],
]);

const TERM = /(\d*)(?:\.(\d*))?([^\d.]+)/y;
const LONGEST = 2n ** 63n;
const MOST_DIGITS = 19;

/** The nanoseconds in a text such as `1h30m` or `-1.5s`; undefined where Go's `time.ParseDuration` refuses it. */
export function parseGoDuration(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, "");
  if (terms === "0") return 0n;
  let total = 0n;
  TERM.lastIndex = 0;
  do {
    const [, whole = "", fraction = "", unitName = ""] = TERM.exec(terms) ?? [];
    const unit = NANOSECONDS.get(unitName);
    const digits = whole.replace(/^0+/, "");
    if (!unit || whole + fraction === "" || digits.length > MOST_DIGITS) return undefined;
    // Go works a fraction out in floating point, and drops what is less than a nanosecond.
    const decimals = fraction.slice(0, MOST_DIGITS);
    total += BigInt(digits) * unit + BigInt(Math.trunc(Number(decimals) * (Number(unit) / 10 ** decimals.length)));
  } while (TERM.lastIndex < terms.length);
  if (text.startsWith("-")) return total <= LONGEST ? -total : undefined;
  return total < LONGEST ? total : undefined;
}
