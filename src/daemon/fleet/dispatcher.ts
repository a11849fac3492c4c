import { randomUUID } from "node:crypto";
import { Halt } from "../../state/queue/ending.ts";
import { MAX_CRASHES } from "../../state/queue/lease.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { ConnectionClosed, type RpcMethods, TaskConnection } from "./connection.ts";
import type { Messenger } from "./messenger.ts";
import type { TakeRequest, Ticket } from "./protocol.ts";
import { TreeTransfer } from "./tree-transfer.ts";
import type { WorkerMethods } from "./worker-methods.ts";

export type WorkerConnection = TaskConnection<WorkerMethods>;

export interface TaskRequest<Result> {
  label: string | undefined;
  priority: number;
  project: string;
  repository: Repository;
  signal: AbortSignal;
  /** If its worker is lost, the task fails and is not offered to another worker. */
  isOnce?: boolean;
  /** The methods that the task's worker may call on the daemon. */
  methods: RpcMethods;
  /** Starts the task on the worker that took it. */
  start(connection: WorkerConnection, workerName: string): Promise<Result>;
}

interface OpenTask {
  id: string;
  request: TaskRequest<unknown>;
  /** The number of the task's current ticket. Earlier tickets are void. */
  ticket: number;
  /** The connections of every worker that has held the task. */
  connectionIds: Set<string>;
  losses: number;
  holder?: { connectionId: string; workerId: string; connection: WorkerConnection };
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const CRASH_LOOP = `${MAX_CRASHES} workers in a row were lost at one step of this goal. See daemon.log and their logs, then retry it.`;

/** Offers tasks to the fleet, and tracks which worker holds each. A task has at most one worker at a time. */
export class TaskDispatcher {
  private readonly open = new Map<string, OpenTask>();
  private readonly messenger: Messenger;

  constructor(messenger: Messenger) {
    this.messenger = messenger;
  }

  async run<Result>(request: TaskRequest<Result>): Promise<Result> {
    const { signal } = request;
    const id = randomUUID();
    const abort = () => this.open.get(id)?.reject(signal.reason);
    signal.addEventListener("abort", abort);

    try {
      return await new Promise<Result>((resolve, reject) => {
        const task = { id, request, ticket: 0, connectionIds: new Set<string>(), losses: 0, resolve, reject };
        this.open.set(id, task);
        this.offer(task);
      });
    } finally {
      signal.removeEventListener("abort", abort);
      this.release(this.open.get(id));
      this.open.delete(id);
    }
  }

  /**
   * Returns undefined for a connection from before a restart, or one whose task has ended or moved to another worker.
   */
  findConnection(connectionId: string): WorkerConnection | undefined {
    return [...this.open.values()].find(({ holder }) => holder?.connectionId === connectionId)?.holder?.connection;
  }

  /**
   * Gives a task to a worker. The broker redelivers a ticket whose lock has expired, so a second worker replaces the
   * first.
   */
  assign({ worker, connectionId, ticket, trees }: TakeRequest): void {
    if (this.findConnection(connectionId)) return;

    const task = this.findTask(ticket);
    const isValid = task && !task.connectionIds.has(connectionId);
    if (!isValid || (task.holder && !this.recordWorkerLoss(task))) {
      this.messenger.send(worker.id, { type: "close", connectionId });
      return;
    }

    const connection = new TaskConnection<WorkerMethods>({
      trees: new TreeTransfer(task.request.repository, trees),
      methods: task.request.methods,
      sendPacket: (seq, packet) => this.messenger.send(worker.id, { type: "packet", connectionId, seq, packet }),
    });
    task.connectionIds.add(connectionId);
    task.holder = { connectionId, workerId: worker.id, connection };
    task.request.start(connection, worker.name).then(task.resolve, (error: unknown) => {
      if (task.holder?.connectionId === connectionId) task.reject(error);
    });
  }

  /** Offers a task again after a worker returned its ticket, unused or with a failure. */
  takeBack(ticket: Ticket, { hasFailed }: { hasFailed: boolean }): void {
    const task = this.findTask(ticket);
    if (!task) return;

    const isLoss = hasFailed || task.holder;
    if (!isLoss || this.recordWorkerLoss(task)) this.offer(task);
  }

  takeAllFrom(workerId: string): void {
    for (const task of this.open.values()) {
      if (task.holder?.workerId === workerId && this.recordWorkerLoss(task)) this.offer(task);
    }
  }

  /** Fails each task that has no worker, if `errorFor` returns an error for its label. */
  failUnassigned(errorFor: (label: string | undefined) => Error | undefined): void {
    for (const { holder, request, reject } of this.open.values()) {
      const error = !holder && errorFor(request.label);
      if (error) reject(error);
    }
  }

  failAll(error: Error): void {
    for (const task of this.open.values()) task.reject(error);
  }

  private findTask(ticket: Ticket): OpenTask | undefined {
    const task = this.open.get(ticket.task);
    return task?.ticket === ticket.number ? task : undefined;
  }

  private offer(task: OpenTask): void {
    const ticket = { task: task.id, number: ++task.ticket, project: task.request.project };
    void this.messenger.offer(ticket, task.request, () => this.findTask(ticket) !== undefined);
  }

  private release(task: OpenTask | undefined): void {
    if (!task?.holder) return;

    const { connectionId, workerId, connection } = task.holder;
    task.holder = undefined;
    connection.close();
    this.messenger.send(workerId, { type: "close", connectionId });
  }

  /** Takes a task away from a worker that failed or disappeared. Returns whether another worker may take it. */
  private recordWorkerLoss(task: OpenTask): boolean {
    this.release(task);

    if (task.request.isOnce) {
      task.reject(new ConnectionClosed("The worker was lost."));
      return false;
    }
    if (++task.losses >= MAX_CRASHES) {
      task.reject(new Halt({ status: "blocked", reason: "crash_loop", message: CRASH_LOOP }));
      return false;
    }
    return true;
  }
}
