import { COLON, SPACE } from "./characters.ts";
import { resolvePlain } from "./scalars.ts";

// Nearly every key is a word, and one that was met before. Finding it in a table spares the engine a new string, and
// its own search for the property name that it equals.

const LONGEST = 64;
const SLOTS = 4096;
const table = Array.from<string>({ length: SLOTS }).fill("");

const IN_WORD = new Uint8Array(128).map((_, code) => Number(/[\w./-]/.test(String.fromCharCode(code))));

/** The key at `start`, if it is a word that starts with a letter, stands for itself and has its colon right after. */
export function usualKeyAt(text: string, start: number): string | undefined {
  const last = Math.min(text.length - 2, start + LONGEST);
  let hash = 0;
  let end = start;
  let code = 0;
  for (; end <= last; end++) {
    code = text.charCodeAt(end);
    if (code >= 128 || IN_WORD[code] === 0) break;
    hash = (hash * 31 + code) & (SLOTS - 1);
  }
  if (code !== COLON || end === start || text.charCodeAt(end + 1) > SPACE) return undefined;
  const known = table[hash] ?? "";
  return known.length === end - start && isAt(known, text, start) ? known : learn(text.slice(start, end), hash);
}

function isAt(word: string, text: string, start: number): boolean {
  for (let i = 0; i < word.length; i++) if (word.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  return true;
}

function learn(word: string, slot: number): string | undefined {
  if (!/^[a-z]/i.test(word) || resolvePlain(word) !== word) return undefined;
  // The engine's own copy of the name, which holds on to no file.
  for (const name in { [word]: null }) table[slot] = name;
  return table[slot];
}
