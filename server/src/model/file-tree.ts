import { showBytes } from "../runtime/limits.ts";

export type FileRead<Content> =
  | { readonly kind: "read"; readonly content: Content }
  | { readonly kind: "missing" }
  | { readonly kind: "tooLarge"; readonly bytes: number }
  | { readonly kind: "unreadable"; readonly reason: string };

export interface FolderEntry {
  readonly name: string;
  /** For a symbolic link, the kind of what it points at. */
  readonly kind: "file" | "folder";
  readonly isLink: boolean;
}

/** Files by absolute path: the disk, the disk under the editor's unsaved text, a chart archive. */
export interface FileTree {
  kindOf(path: string): "file" | "folder" | undefined;
  /** Sorted by name. */
  list(folder: string): FileRead<readonly FolderEntry[]>;
  readBytes(path: string, limit?: number): FileRead<Uint8Array>;
  /** UTF-8, or UTF-16 with a byte order mark; the mark is dropped. */
  readText(path: string, limit?: number): FileRead<string>;
}

export function contentOf<Content>(read: FileRead<Content>): Content | undefined {
  return read.kind === "read" ? read.content : undefined;
}

/** A folder's entries, or none where it cannot be read. */
export function entriesIn(tree: FileTree, folder: string): readonly FolderEntry[] {
  return contentOf(tree.list(folder)) ?? [];
}

/** Why a read failed, to follow "Cannot read FILE: ". */
export function describeFailure(read: Exclude<FileRead<unknown>, { kind: "read" }>, limit: number): string {
  if (read.kind === "missing") return "no such file or folder";
  if (read.kind === "unreadable") return read.reason;
  return `it is ${showBytes(read.bytes)}, and the limit is ${showBytes(limit)}`;
}
