import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Engine } from "./engine.ts";

const RETRY_MS = 500;
const LARGEST_BATCH = 2e6;

/** Sends letters to one inbox, through outages. One may arrive twice, or late. */
export class Outbox<Letter> {
  private readonly waiting: Letter[] = [];
  private sending: Promise<void> | undefined;
  private isClosed = false;
  private readonly engine: Engine;
  private readonly inbox: string;

  constructor(engine: Engine, inbox: string) {
    this.engine = engine;
    this.inbox = inbox;
  }

  send(letter: Letter): void {
    this.waiting.push(letter);
    this.sending ??= this.drain();
  }

  async flushed(): Promise<void> {
    await this.sending;
  }

  close(): void {
    this.isClosed = true;
  }

  private async drain(): Promise<void> {
    // What is sent in one turn of the event loop travels together.
    await new Promise(setImmediate);
    while (this.waiting.length && !this.isClosed) await this.deliver(this.nextBatch());
    this.sending = undefined;
  }

  private nextBatch(): Letter[] {
    let count = 0;
    let size = 0;
    for (const letter of this.waiting) {
      if (size >= LARGEST_BATCH) break;
      size += JSON.stringify(letter).length;
      count++;
    }
    return this.waiting.splice(0, count);
  }

  private async deliver(batch: Letter[]): Promise<void> {
    const jobId = randomUUID();
    while (!this.isClosed) {
      try {
        return await this.engine.add(this.inbox, batch, { jobId });
      } catch {
        await delay(RETRY_MS);
      }
    }
  }
}
