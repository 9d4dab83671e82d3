import fc from "fast-check";
import { expect, test } from "vitest";
import { EditedText } from "../../server/src/syntax/edited-text.ts";
import { Lines } from "../../server/src/syntax/lines.ts";

const piece = fc.string({ unit: fc.constantFrom("a", "\r", "\n"), maxLength: 5 });
// Texts are compared in stretches of 2,048, and a line break may lie across the end of one.
const padding = fc.integer({ min: 2040, max: 2050 }).map((length) => "a".repeat(length));
const text = fc.array(fc.oneof(piece, piece, padding), { maxLength: 6 }).map((parts) => parts.join(""));

const startsOf = (lines, amount) => Array.from({ length: amount }, (_, line) => lines.offsetAt({ line, character: 0 }));

test("the lines of an edited text are those of the same text read afresh", () => {
  const law = fc.property(text, text, text, text, (head, removed, typed, tail) => {
    const before = new Lines(head + removed + tail);
    before.positionAt(0);
    const after = head + typed + tail;
    const expected = [
      0,
      ...Array.from(after.matchAll(/\r\n?|\n/g), (each) => each.index + each[0].length),
      after.length,
    ];
    const edited = new Lines(after, before);
    expect(startsOf(edited, expected.length)).toEqual(expected);
    expect(edited.positionAt(after.length).line).toBe(expected.length - 2);
  });
  fc.assert(law, { seed: 1, numRuns: 3000 });
});

test("an edited text includes the words that the same string does", () => {
  const words = ["a\r\n", "\n\na", "\r\r", "\na\r"];
  const law = fc.property(text, text, text, text, (head, removed, typed, tail) => {
    const found = (searched) => words.map((word) => searched.includes(word));
    const before = new EditedText(head + removed + tail);
    expect(found(before)).toEqual(found(before.text));
    const after = new EditedText(head + typed + tail, before);
    expect(found(after)).toEqual(found(after.text));
  });
  fc.assert(law, { seed: 1, numRuns: 3000 });
});
