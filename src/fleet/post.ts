import { setTimeout as delay, setImmediate } from "node:timers/promises";
import { messageOf, UserError } from "../config/user-error.ts";
import { type Engine, openEngine } from "./engine.ts";
import { Outbox } from "./outbox.ts";
import { BEAT_MS, DAEMON_INBOX, inboxOf, type Ticket, type ToDaemon, type ToWorker, tasksFor } from "./protocol.ts";

const RECONNECT_MS = 1000;
/** The engine takes the lowest number first, from 1 to about two million. */
const MIDDLE_PRIORITY = 1_000_000;

interface Around {
  log(text: string): void;
  read(letter: ToDaemon): void;
}

/** The daemon's connection to the fleet's server. It carries letters and tickets, and outlasts outages. */
export class Post {
  /** Resolves after the first try to connect. */
  readonly tried: Promise<void>;
  /** Why the server is out of reach. A `UserError` will not mend by itself. */
  problem: Error | undefined;
  private readonly url: string;
  private readonly around: Around;
  private readonly outboxes = new Map<string, Outbox<ToWorker>>();
  private engine: Engine | undefined;
  private retry: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(url: string, around: Around) {
    this.url = url;
    this.around = around;
    this.tried = this.connect();
  }

  send(workerId: string, letter: ToWorker): void {
    if (!this.engine) return;

    const outbox = this.outboxes.get(workerId) ?? new Outbox(this.engine, inboxOf(workerId));
    this.outboxes.set(workerId, outbox);
    outbox.send(letter);
  }

  /** Puts a ticket where workers with this label find it, trying for as long as it `isWanted`. */
  async offer(ticket: Ticket, terms: { label: string | undefined; priority: number }, isWanted: () => boolean) {
    const priority = Math.min(Math.max(MIDDLE_PRIORITY - terms.priority, 1), 2 * MIDDLE_PRIORITY);
    const jobId = `${ticket.task}-${ticket.number}`;

    while (isWanted()) {
      try {
        return await this.engine?.add(tasksFor(terms.label), ticket, { priority, jobId });
      } catch {
        await delay(RECONNECT_MS, undefined, { ref: false });
      }
    }
  }

  /** Drops all that was on its way to a worker that is gone. */
  forget(workerId: string): void {
    this.outboxes.get(workerId)?.close();
    this.outboxes.delete(workerId);
    void this.engine?.drop(inboxOf(workerId));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.retry);

    // Tasks that have just been ended tell their workers within this turn of the event loop.
    await setImmediate();

    // A server that is down must not hold the daemon up.
    const patience = delay(BEAT_MS, undefined, { ref: false });
    const outboxes = [...this.outboxes.values()];
    await Promise.race([Promise.all(outboxes.map((outbox) => outbox.flushed())), patience]);

    for (const outbox of outboxes) outbox.close();
    await Promise.race([this.engine?.close(), patience]);
  }

  private async connect(): Promise<void> {
    try {
      const engine = await openEngine(this.url, (text) => this.report(new Error(text)));
      if (this.isClosed) return await engine.close();

      this.engine = engine;
      this.problem = undefined;
      engine.consume<ToDaemon[]>(DAEMON_INBOX, 1, async (letters) => {
        this.problem = undefined;
        for (const letter of letters) this.around.read(letter);
      });
    } catch (error) {
      if (error instanceof UserError) return this.report(error);

      this.report(new Error(messageOf(error)));
      if (!this.isClosed) this.retry = setTimeout(() => this.connect(), RECONNECT_MS);
    }
  }

  private report(problem: Error): void {
    if (problem.message !== this.problem?.message) this.around.log(`fleet: ${problem.message}`);
    this.problem = problem;
  }
}
