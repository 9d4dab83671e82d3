import { END } from "./characters.ts";

/** The readers look this far past the end. */
const LOOKAHEAD = 4;
const scratch = new Uint16Array(64 * 1024);
const scratchBytes = Buffer.from(scratch.buffer);

/** An array is read several times faster than a slice of a string. */
export function codesOf(text: string): Uint16Array {
  const codes = text.length + LOOKAHEAD <= scratch.length ? scratch : new Uint16Array(text.length + LOOKAHEAD);
  const bytes = codes === scratch ? scratchBytes : Buffer.from(codes.buffer);
  const size = bytes.write(text, "utf16le");
  if (IS_BIG_ENDIAN) bytes.subarray(0, size).swap16();
  for (let i = 0; i < LOOKAHEAD; i++) codes[text.length + i] = END;
  return codes;
}

const IS_BIG_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 0;
