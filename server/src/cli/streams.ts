import { fstatSync, writeSync } from "node:fs";
import { LIMITS, showBytes } from "../runtime/limits.ts";
import { UserError } from "../runtime/user-error.ts";
import { decodeText } from "../syntax/encoding.ts";
import { escapeControls } from "./terminal.ts";

type OnError = (error: NodeJS.ErrnoException) => void;

/** Standard output or error. Node's own stream is slow to load, so it serves only a terminal or a full pipe. */
class Stream {
  onError: OnError = () => {};
  private stream: NodeJS.WriteStream | undefined;

  constructor(private readonly name: "stdout" | "stderr") {}

  get isTTY(): boolean {
    return this.mayBeTerminal() && this.ofNode().isTTY;
  }

  write(text: string): void {
    if (this.stream ?? this.mayBeTerminal()) return void this.ofNode().write(text);
    const bytes = Buffer.from(text);
    let done = 0;
    try {
      while (done < bytes.length) done += writeSync(this.descriptor, bytes, done);
    } catch {
      // The stream waits for a pipe that is full, and reports any other failure.
      this.ofNode().write(bytes.subarray(done));
    }
  }

  private get descriptor(): number {
    return this.name === "stdout" ? 1 : 2;
  }

  private mayBeTerminal(): boolean {
    return process.platform === "win32" || fstatSync(this.descriptor).isCharacterDevice();
  }

  private ofNode(): NodeJS.WriteStream {
    return (this.stream ??= process[this.name].on("error", (error: NodeJS.ErrnoException) => this.onError(error)));
  }
}

export const stdout = new Stream("stdout");
export const stderr = new Stream("stderr");

/** The path, and the file name in reports, that stands for standard input. */
export const STDIN = "-";

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > LIMITS.fileBytes) {
      throw new UserError(`Standard input is longer than the limit of ${showBytes(LIMITS.fileBytes)}.`);
    }
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** Prints one line for the user on standard error. */
export function printNote(text: string): void {
  stderr.write(`driftlens: ${escapeControls(text)}\n`);
}
