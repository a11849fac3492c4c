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

/** The tasks that a worker has in hand, each with its line to the daemon. */
export class ActiveTasks {
  /** The lines on which the daemon has spoken. Until then, it may not have heard of them. */
  readonly answered = new Set<string>();
  private readonly connections = new Map<string, TaskConnection<DaemonMethods>>();
  private readonly deps: ActiveTasksDeps;

  constructor(deps: ActiveTasksDeps) {
    this.deps = deps;
  }

  get size(): number {
    return this.connections.size;
  }

  /** Resolves when the ticket's queue may offer another. */
  async take(ticket: Ticket): Promise<void> {
    const { describeSelf, send, log } = this.deps;
    const { name, slots } = describeSelf();

    // Each label is a queue of its own, and all share the slots.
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
      post: (seq, packet) => send({ type: "line", connectionId, seq, packet }),
      methods: createWorkerMethods(
        machine,
        () => connection,
        (briefing) =>
          setups.use(repository, briefing, connection.signal, (event) => connection.notify("record", event)),
      ),
    });
    this.connections.set(connectionId, connection);
    connection.signal.addEventListener("abort", () => {
      this.connections.delete(connectionId);
      this.answered.delete(connectionId);
    });

    // A daemon that died may have read the letter and not answered it.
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
