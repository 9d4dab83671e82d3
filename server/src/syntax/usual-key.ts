import { COLON, END, SPACE } from "./characters.ts";
import type { Cursor } from "./cursor.ts";
import { resolvePlain } from "./scalars.ts";

// Nearly every key is a word that was met before. Finding it in a table saves V8 from making a new string and then
// interning it as a property name.

const LONGEST = 64;
const SLOTS = 4096;
const names: (string | undefined)[] = [];
names.length = SLOTS;
const spellings = new Uint8Array(SLOTS * LONGEST);

const IN_WORD = new Uint8Array(128).map((_, code) => Number(/[\w./-]/.test(String.fromCharCode(code))));

/** The key at `start`, if it is a word that starts with a letter, stands for itself and has its colon right after. */
export function usualKeyAt({ text, codes, at: start }: Cursor): string | undefined {
  const last = start + LONGEST;
  let hash = 0;
  let end = start;
  let code = 0;
  for (; end <= last; end++) {
    code = codes[end] ?? END;
    if (code >= 128 || IN_WORD[code] === 0) break;
    hash = Math.imul(hash ^ code, 0x01000193);
  }
  if (code !== COLON || end === start || (codes[end + 1] ?? END) > SPACE) return undefined;
  // A word has two slots, so that two common ones seldom keep ousting each other.
  const slot = (hash ^ (hash >>> 15)) & (SLOTS - 1);
  if (isSpeltAt(slot, codes, start, end)) return names[slot];
  if (isSpeltAt(slot ^ 1, codes, start, end)) return names[slot ^ 1];
  return learn(text.slice(start, end), names[slot] === undefined ? slot : slot ^ 1);
}

function isSpeltAt(slot: number, codes: Uint16Array, start: number, end: number): boolean {
  if (names[slot]?.length !== end - start) return false;
  const shift = slot * LONGEST - start;
  for (let at = start; at < end; at++) if (codes[at] !== spellings[at + shift]) return false;
  return true;
}

function learn(word: string, slot: number): string | undefined {
  if (!/^[a-z]/i.test(word) || resolvePlain(word) !== word) return undefined;
  for (let i = 0; i < word.length; i++) spellings[slot * LONGEST + i] = word.charCodeAt(i);
  // This gets V8's interned string, which keeps no file's text alive. A prototype would cost a hidden class per name.
  for (const name in { __proto__: null, [word]: null }) names[slot] = name;
  return names[slot];
}
