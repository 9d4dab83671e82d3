/** Bytes to text as kubectl reads them: UTF-16 where a byte order mark says so, else UTF-8. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

/** The text in the encoding of `original`, with its byte order mark if it has one. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const mark = Buffer.from(original.subarray(0, 3)).toString("hex");
  if (mark.startsWith("fffe")) return Buffer.from(`\ufeff${text}`, "utf16le");
  if (mark.startsWith("feff")) return Buffer.from(`\ufeff${text}`, "utf16le").swap16();
  return Buffer.from(mark === "efbbbf" ? `\ufeff${text}` : text);
}
