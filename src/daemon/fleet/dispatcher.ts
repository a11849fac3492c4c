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
  /** It is not passed on when its worker is lost. */
  isOnce?: boolean;
  /** What a worker that has taken it may call. */
  methods(connection: () => WorkerConnection): RpcMethods;
  /** Has that worker do it. */
  start(connection: WorkerConnection, workerName: string): Promise<Result>;
}

interface OpenTask {
  id: string;
  request: TaskRequest<unknown>;
  /** The number of its valid ticket. */
  ticket: number;
  /** The lines of all who have held it. */
  connectionIds: Set<string>;
  losses: number;
  holder?: { connectionId: string; workerId: string; connection: WorkerConnection };
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const CRASH_LOOP = `${MAX_CRASHES} workers in a row were lost at one step of this goal. See daemon.log and their logs, then retry it.`;

/** The work that is on offer or under way. One worker at a time holds each task. */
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

  /** Undefined for a line from before a restart, or one whose task has moved on. */
  findConnection(connectionId: string): WorkerConnection | undefined {
    return [...this.open.values()].find(({ holder }) => holder?.connectionId === connectionId)?.holder?.connection;
  }

  /** The engine gives a ticket out again when its worker's lock runs out, so a second taker replaces the first. */
  assign({ worker, connectionId, ticket, trees }: TakeRequest): void {
    if (this.findConnection(connectionId)) return;

    const task = this.findTask(ticket);
    const isValid = task && !task.connectionIds.has(connectionId);
    if (!isValid || (task.holder && !this.recordWorkerLoss(task))) {
      this.messenger.send(worker.id, { type: "cut", connectionId });
      return;
    }

    const connection: WorkerConnection = new TaskConnection({
      trees: new TreeTransfer(task.request.repository, trees),
      methods: task.request.methods(() => connection),
      post: (seq, packet) => this.messenger.send(worker.id, { type: "line", connectionId, seq, packet }),
    });
    task.connectionIds.add(connectionId);
    task.holder = { connectionId, workerId: worker.id, connection };
    task.request.start(connection, worker.name).then(task.resolve, (error: unknown) => {
      if (task.holder?.connectionId === connectionId) task.reject(error);
    });
  }

  /** Offers a task again whose ticket came back unused, or with a worker's failure. */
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

  /** Ends those that nobody holds and for whose label there is an error. */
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
    this.messenger.send(workerId, { type: "cut", connectionId });
  }

  /** Takes a task from a worker that has failed at it. Says whether another may have it. */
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
