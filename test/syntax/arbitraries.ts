import fc from "fast-check";

const PIECES = [
  ..."ab yn019-?:,[]{}#&*!|>'\"%@`\\._\n\t\u00a0é😀",
  ..."yes null 0x e3 << --- ... __proto__ \r \u0085 \u2028 \u0007".split(" "),
];

/** Short strings of the characters that mean something in YAML. */
export const strings = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 });

export const values = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      strings,
      fc.constantFrom(null, true, false, 2n ** 62n),
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
    ),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(strings, tie("value")), { maxLength: 4 }).map((entries) => Object.fromEntries(entries)),
  ),
})).value;
