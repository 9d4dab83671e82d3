import { expect, test } from "vitest";
import { parseGoDuration } from "../../server/src/model/duration.ts";

test.each([
  ["0", 0n],
  ["-0", 0n],
  ["+5s", 5_000_000_000n],
  ["1h30m", 5_400_000_000_000n],
  ["-1.5ms", -1_500_000n],
  [".5us1.ns", 501n],
  ["1\u00b5s1\u03bcs", 2000n],
  ["0.3333333333333333333h", 1_200_000_000_000n],
  ["9223372036854775807ns", 2n ** 63n - 1n],
  ["-9223372036854775808ns", -(2n ** 63n)],
])("%s is a Go duration", (text, nanoseconds) => expect(parseGoDuration(text)).toBe(nanoseconds));

test.each(["", "-", "5", "00", "s", ".s", "1d", "5min", "5 m", "5M", "1h30", "1..2s", "1h-5m", "2562048h"])(
  "%j is none",
  (text) => expect(parseGoDuration(text)).toBeUndefined(),
);
