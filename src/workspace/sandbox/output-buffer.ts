import { closeSync, openSync, writeSync } from "node:fs";
import { joinEnds } from "../../base/text.ts";

export const OUTPUT_END_BYTES = 6000;
export const MAX_OUTPUT_FILE_BYTES = 32 * 1024 * 1024;

/** Collects output of any size. It keeps both ends in memory, and can also write the first 32 MiB to a file. */
export class OutputBuffer {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private size = 0;
  private file: number | undefined;

  constructor(spillTo?: string) {
    this.file = spillTo ? openSync(spillTo, "w", 0o600) : undefined;
  }

  add(chunk: Buffer): void {
    if (this.size < MAX_OUTPUT_FILE_BYTES) this.spill(chunk);
    this.size += chunk.length;

    const room = OUTPUT_END_BYTES - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room).subarray(-OUTPUT_END_BYTES)]).subarray(
      -OUTPUT_END_BYTES,
    );
  }

  end(): { output: string; clipped: boolean } {
    this.closeFile();
    const missing = this.size - this.head.length - this.tail.length;
    if (!missing) return { output: Buffer.concat([this.head, this.tail]).toString(), clipped: false };
    return { output: joinEnds(String(this.head), String(this.tail), missing, "bytes"), clipped: true };
  }

  private spill(chunk: Buffer): void {
    try {
      if (this.file !== undefined) writeSync(this.file, chunk);
    } catch {
      // On a full disk, stop writing the file and carry on. Only the middle of the output is lost.
      this.closeFile();
    }
  }

  private closeFile(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }
}
