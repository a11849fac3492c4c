import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { messageOf } from "../config/user-error.ts";
import type { FleetWorker } from "../queue/fleet.ts";
import { Line, LineCut } from "./line.ts";
import type { LentPorts } from "./ports.ts";
import { BEAT_MS, type LineLetter, type Ticket, type ToDaemon } from "./protocol.ts";
import { servicesOf } from "./services.ts";
import type { Machine, Sites } from "./sites.ts";
import { Trees } from "./trees.ts";

interface Around {
  machine: Machine;
  sites: Sites;
  self(): FleetWorker;
  send(letter: ToDaemon): void;
  log(text: string): void;
}

const REMINDER_MS = 4 * BEAT_MS;

/** The tasks that a worker has in hand, each with its line to the daemon. */
export class Holdings {
  /** The lines on which the daemon has spoken. Until then, it may not have heard of them. */
  readonly answered = new Set<string>();
  private readonly lines = new Map<string, Line<LentPorts>>();
  private readonly around: Around;

  constructor(around: Around) {
    this.around = around;
  }

  get size(): number {
    return this.lines.size;
  }

  /** Resolves when the ticket's queue may offer another. */
  async take(ticket: Ticket): Promise<void> {
    const { self, send, log } = this.around;
    const { name, slots } = self();

    // Each label is a queue of its own, and all share the slots.
    if (this.size >= slots) {
      send({ type: "return", ticket });
      await Promise.race([...this.lines.values()].map(({ signal }) => once(signal, "abort")));
      return;
    }

    await this.hold(ticket).catch((error: unknown) => {
      log(`a task was given up: ${messageOf(error)}`);
      send({ type: "return", ticket, failure: `${name}: ${messageOf(error)}` });
    });
  }

  receive({ line: lineId, seq, packet }: LineLetter): void {
    const line = this.lines.get(lineId);
    if (!line) return;

    this.answered.add(lineId);
    line.receive(seq, packet);
  }

  cut(lineId: string): void {
    this.lines.get(lineId)?.cut();
  }

  cutAll(): void {
    for (const line of this.lines.values()) line.cut();
  }

  private async hold(ticket: Ticket): Promise<void> {
    const { machine, sites, self, send } = this.around;
    const lineId = randomUUID();
    const repository = sites.repositoryOf(ticket.project);
    const trees = sites.treesIn(repository);

    const line: Line<LentPorts> = new Line({
      trees: new Trees(repository),
      post: (seq, packet) => send({ type: "line", line: lineId, seq, packet }),
      methods: servicesOf(
        machine,
        () => line,
        (briefing) => sites.use(repository, briefing, line.signal, (event) => line.tell("record", event)),
      ),
    });
    this.lines.set(lineId, line);
    line.signal.addEventListener("abort", () => {
      this.lines.delete(lineId);
      this.answered.delete(lineId);
    });

    // A daemon that died may have read the letter and not answered it.
    const apply = () => {
      if (!this.answered.has(lineId)) send({ type: "take", worker: self(), line: lineId, ticket, trees });
    };
    const reminder = setInterval(apply, REMINDER_MS);
    apply();

    await once(line.signal, "abort");
    clearInterval(reminder);
    if (!(line.signal.reason instanceof LineCut)) throw line.signal.reason;
  }
}
