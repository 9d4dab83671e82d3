const MEBIBYTE = 2 ** 20;

/** Past a limit comes a quick finding that names it. */
export const LIMITS = {
  fileBytes: 64 * MEBIBYTE,
  stateBytes: 500 * MEBIBYTE,
  nesting: 256,
  aliasNodes: 1_000_000,
  /** An unpacked chart or release record. */
  unpackedBytes: 100 * MEBIBYTE,
} as const;

export function showBytes(bytes: number): string {
  return `${Math.ceil(bytes / MEBIBYTE)} MiB`;
}
