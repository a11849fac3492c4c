import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { errorMessage } from "../../base/errors.ts";
import type { FleetWorker } from "../../state/queue/fleet.ts";
import { ConnectionClosed, TaskConnection } from "./connection.ts";
import type { GoalSetups, WorkerMachine } from "./goal-setups.ts";
import type { DaemonMethods } from "./ports.ts";
import { type MessageToDaemon, type PacketMessage, type Ticket, WORKER_HEARTBEAT_MS } from "./protocol.ts";
import { TreeTransfer } from "./tree-transfer.ts";
import { createWorkerMethods } from "./worker-methods.ts";

interface ActiveTasksDeps {
  machine: WorkerMachine;
  setups: GoalSetups;
  describeSelf(): FleetWorker;
  send(message: MessageToDaemon): void;
  log(text: string): void;
}

const REMINDER_MS = 4 * WORKER_HEARTBEAT_MS;

/** The tasks that a worker is running, each with its own connection to the daemon. */
export class ActiveTasks {
  /** The ids of the connections on which the daemon has replied. It may not know about the others yet. */
  readonly answered = new Set<string>();
  private readonly connections = new Map<string, TaskConnection<DaemonMethods>>();
  private readonly deps: ActiveTasksDeps;

  constructor(deps: ActiveTasksDeps) {
    this.deps = deps;
  }

  get size(): number {
    return this.connections.size;
  }

  /**
   * Runs a ticket's task, or returns the ticket if no slot is free. Resolves when its queue may deliver the next
   * ticket.
   */
  async take(ticket: Ticket): Promise<void> {
    const { describeSelf, send, log } = this.deps;
    const { name, slots } = describeSelf();

    // Each label has its own queue, and all queues share the slots, so a ticket can arrive when the worker is full.
    if (this.size >= slots) {
      send({ type: "return", ticket });
      await Promise.race([...this.connections.values()].map(({ signal }) => once(signal, "abort")));
      return;
    }

    await this.runTask(ticket).catch((error: unknown) => {
      log(`a task was given up: ${errorMessage(error)}`);
      send({ type: "return", ticket, failure: `${name}: ${errorMessage(error)}` });
    });
  }

  receive({ connectionId, seq, packet }: PacketMessage): void {
    const connection = this.connections.get(connectionId);
    if (!connection) return;

    this.answered.add(connectionId);
    connection.receive(seq, packet);
  }

  close(connectionId: string): void {
    this.connections.get(connectionId)?.close();
  }

  closeAll(): void {
    for (const connection of this.connections.values()) connection.close();
  }

  private async runTask(ticket: Ticket): Promise<void> {
    const { machine, setups, describeSelf, send } = this.deps;
    const connectionId = randomUUID();
    const repository = setups.openRepository(ticket.project);
    const trees = setups.listKnownTrees(repository);

    const connection: TaskConnection<DaemonMethods> = new TaskConnection({
      trees: new TreeTransfer(repository),
      sendPacket: (seq, packet) => send({ type: "packet", connectionId, seq, packet }),
      methods: createWorkerMethods(
        machine,
        () => connection,
        (briefing) => setups.use(repository, briefing, connection.signal),
      ),
    });
    this.connections.set(connectionId, connection);
    connection.signal.addEventListener("abort", () => {
      this.connections.delete(connectionId);
      this.answered.delete(connectionId);
    });

    // The request is repeated until it is answered, because a daemon may have read it and then died.
    const requestTask = () => {
      if (!this.answered.has(connectionId)) send({ type: "take", worker: describeSelf(), connectionId, ticket, trees });
    };
    const reminder = setInterval(requestTask, REMINDER_MS);
    requestTask();

    await once(connection.signal, "abort");
    clearInterval(reminder);
    if (!(connection.signal.reason instanceof ConnectionClosed)) throw connection.signal.reason;
  }
}
