import { fstatSync, writeSync } from "node:fs";

type OnError = (error: NodeJS.ErrnoException) => void;

/** Standard output or error. Node's own stream takes as long to load as a manifest to check, so it is the fallback. */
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
