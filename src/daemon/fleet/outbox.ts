import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Broker } from "../../state/queue/broker.ts";

const RETRY_MS = 500;
const MAX_BATCH_LENGTH = 2e6;

/** Sends messages to one inbox in batches, and retries during an outage. A message may arrive twice or late. */
export class Outbox<Message> {
  private readonly waiting: Message[] = [];
  private sending: Promise<void> | undefined;
  private isClosed = false;
  private readonly broker: Broker;
  private readonly inbox: string;

  constructor(broker: Broker, inbox: string) {
    this.broker = broker;
    this.inbox = inbox;
  }

  send(message: Message): void {
    this.waiting.push(message);
    this.sending ??= this.drain();
  }

  async flushed(): Promise<void> {
    await this.sending;
  }

  close(): void {
    this.isClosed = true;
  }

  private async drain(): Promise<void> {
    // Wait one turn of the event loop, so that messages sent together share a batch.
    await new Promise(setImmediate);
    while (this.waiting.length && !this.isClosed) await this.deliver(this.nextBatch());
    this.sending = undefined;
  }

  private nextBatch(): Message[] {
    let count = 0;
    let size = 0;
    for (const message of this.waiting) {
      if (size >= MAX_BATCH_LENGTH) break;
      size += JSON.stringify(message).length;
      count++;
    }
    return this.waiting.splice(0, count);
  }

  private async deliver(batch: Message[]): Promise<void> {
    const jobId = randomUUID();
    while (!this.isClosed) {
      try {
        return await this.broker.add(this.inbox, batch, { jobId });
      } catch {
        await delay(RETRY_MS);
      }
    }
  }
}
