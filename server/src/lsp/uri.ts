import { isAbsolute, posix, win32 } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The path of a `file:` URI. Anything else, such as an untitled buffer, goes by its URI. */
export function fileOf(uri: string, windows = process.platform === "win32"): string {
  try {
    const path = (windows ? win32 : posix).resolve(fileURLToPath(uri, { windows }));
    // Editors spell the drive letter either way, sometimes both in one session.
    return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  } catch {
    return uri;
  }
}

export function uriOf(file: string): string {
  return isAbsolute(file) ? pathToFileURL(file).href : file;
}
