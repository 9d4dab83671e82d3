import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The path of a `file:` URI. Anything else, such as an untitled buffer, goes by its URI. */
export function fileOf(uri: string, windows = process.platform === "win32"): string {
  try {
    // Editors spell the drive letter either way, sometimes both in one session.
    return fileURLToPath(uri, { windows }).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  } catch {
    return uri;
  }
}

export function uriOf(file: string): string {
  return isAbsolute(file) ? pathToFileURL(file).href : file;
}
