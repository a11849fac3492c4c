import { setTimeout as delay, setImmediate } from "node:timers/promises";
import { errorMessage, UserError } from "../../base/errors.ts";
import { type Broker, DAEMON_INBOX, openBroker } from "../../state/queue/broker.ts";
import { Outbox } from "./outbox.ts";
import {
  type MessageToDaemon,
  type MessageToWorker,
  type Ticket,
  taskQueueName,
  WORKER_HEARTBEAT_MS,
  workerInboxName,
} from "./protocol.ts";

const RECONNECT_MS = 1000;
/** BullMQ runs the lowest number first, and accepts priorities from 1 to about two million. */
const MIDDLE_PRIORITY = 1_000_000;

interface MessengerDeps {
  log(text: string): void;
  onMessage(message: MessageToDaemon): void;
}

/** The daemon's connection to the broker. It carries messages and tickets, and reconnects after an outage. */
export class Messenger {
  /** Resolves when the first attempt to connect has succeeded or failed. */
  readonly firstAttempt: Promise<void>;
  /** Why the broker cannot be reached. After a `UserError` there is no further attempt to connect. */
  problem: Error | undefined;
  private readonly url: string;
  private readonly deps: MessengerDeps;
  private readonly outboxes = new Map<string, Outbox<MessageToWorker>>();
  private broker: Broker | undefined;
  private retry: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(url: string, deps: MessengerDeps) {
    this.url = url;
    this.deps = deps;
    this.firstAttempt = this.connect();
  }

  send(workerId: string, message: MessageToWorker): void {
    if (!this.broker) return;

    const outbox = this.outboxes.get(workerId) ?? new Outbox(this.broker, workerInboxName(workerId));
    this.outboxes.set(workerId, outbox);
    outbox.send(message);
  }

  /** Puts a ticket on the queue for its label. After a failure, it tries again while `isWanted` returns true. */
  async offer(ticket: Ticket, terms: { label: string | undefined; priority: number }, isWanted: () => boolean) {
    const priority = Math.min(Math.max(MIDDLE_PRIORITY - terms.priority, 1), 2 * MIDDLE_PRIORITY);
    const jobId = `${ticket.task}-${ticket.number}`;

    while (isWanted()) {
      try {
        return await this.broker?.add(taskQueueName(terms.label), ticket, { priority, jobId });
      } catch {
        await delay(RECONNECT_MS, undefined, { ref: false });
      }
    }
  }

  /** Drops the undelivered messages of a worker that is gone. */
  forget(workerId: string): void {
    this.outboxes.get(workerId)?.close();
    this.outboxes.delete(workerId);
    void this.broker?.drop(workerInboxName(workerId));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.retry);

    // Tasks that were just ended send their last messages during this turn of the event loop.
    await setImmediate();

    // A broker that is down must not delay the daemon's exit.
    const timeout = delay(WORKER_HEARTBEAT_MS, undefined, { ref: false });
    const outboxes = [...this.outboxes.values()];
    await Promise.race([Promise.all(outboxes.map((outbox) => outbox.flushed())), timeout]);

    for (const outbox of outboxes) outbox.close();
    await Promise.race([this.broker?.close(), timeout]);
  }

  private async connect(): Promise<void> {
    try {
      const broker = await openBroker(this.url, (text) => this.report(new Error(text)));
      if (this.isClosed) return await broker.close();

      this.broker = broker;
      this.problem = undefined;
      broker.consume<MessageToDaemon[]>(DAEMON_INBOX, 1, async (messages) => {
        this.problem = undefined;
        for (const message of messages) this.deps.onMessage(message);
      });
    } catch (error) {
      if (error instanceof UserError) return this.report(error);

      this.report(new Error(errorMessage(error)));
      if (!this.isClosed) this.retry = setTimeout(() => this.connect(), RECONNECT_MS);
    }
  }

  private report(problem: Error): void {
    if (problem.message !== this.problem?.message) this.deps.log(`fleet: ${problem.message}`);
    this.problem = problem;
  }
}
