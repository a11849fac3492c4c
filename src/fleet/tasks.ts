import { randomUUID } from "node:crypto";
import { Halt } from "../queue/ending.ts";
import { MOST_CRASHES } from "../queue/lease.ts";
import type { Repository } from "../workspace/repository.ts";
import { Line, LineCut, type Methods } from "./line.ts";
import type { Post } from "./post.ts";
import type { Application, Ticket } from "./protocol.ts";
import type { Services } from "./services.ts";
import { Trees } from "./trees.ts";

export type WorkerLine = Line<Services>;

export interface Order<Result> {
  label: string | undefined;
  priority: number;
  project: string;
  repository: Repository;
  signal: AbortSignal;
  /** It is not passed on when its worker is lost. */
  isOnce?: boolean;
  /** What a worker that has taken it may call. */
  methods(line: () => WorkerLine): Methods;
  /** Has that worker do it. */
  start(line: WorkerLine, workerName: string): Promise<Result>;
}

interface Task {
  id: string;
  order: Order<unknown>;
  /** The number of its valid ticket. */
  ticket: number;
  /** The lines of all who have held it. */
  lineIds: Set<string>;
  losses: number;
  holder?: { lineId: string; workerId: string; line: WorkerLine };
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const CRASH_LOOP = `${MOST_CRASHES} workers in a row were lost at one step of this goal. See daemon.log and their logs, then retry it.`;

/** The work that is on offer or under way. One worker at a time holds each task. */
export class Tasks {
  private readonly open = new Map<string, Task>();
  private readonly post: Post;

  constructor(post: Post) {
    this.post = post;
  }

  async run<Result>(order: Order<Result>): Promise<Result> {
    const { signal } = order;
    const id = randomUUID();
    const abort = () => this.open.get(id)?.reject(signal.reason);
    signal.addEventListener("abort", abort);

    try {
      return await new Promise<Result>((resolve, reject) => {
        const task = { id, order, ticket: 0, lineIds: new Set<string>(), losses: 0, resolve, reject };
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
  line(lineId: string): WorkerLine | undefined {
    return [...this.open.values()].find(({ holder }) => holder?.lineId === lineId)?.holder?.line;
  }

  /** The engine gives a ticket out again when its worker's lock runs out, so a second taker replaces the first. */
  hand({ worker, line: lineId, ticket, trees }: Application): void {
    if (this.line(lineId)) return;

    const task = this.taskOf(ticket);
    const isValid = task && !task.lineIds.has(lineId);
    if (!isValid || (task.holder && !this.lose(task))) {
      this.post.send(worker.id, { type: "cut", line: lineId });
      return;
    }

    const line: WorkerLine = new Line({
      trees: new Trees(task.order.repository, trees),
      methods: task.order.methods(() => line),
      post: (seq, packet) => this.post.send(worker.id, { type: "line", line: lineId, seq, packet }),
    });
    task.lineIds.add(lineId);
    task.holder = { lineId, workerId: worker.id, line };
    task.order.start(line, worker.name).then(task.resolve, (error: unknown) => {
      if (task.holder?.lineId === lineId) task.reject(error);
    });
  }

  /** Offers a task again whose ticket came back unused, or with a worker's failure. */
  takeBack(ticket: Ticket, { hasFailed }: { hasFailed: boolean }): void {
    const task = this.taskOf(ticket);
    if (!task) return;

    const isLoss = hasFailed || task.holder;
    if (!isLoss || this.lose(task)) this.offer(task);
  }

  takeAllFrom(workerId: string): void {
    for (const task of this.open.values()) {
      if (task.holder?.workerId === workerId && this.lose(task)) this.offer(task);
    }
  }

  /** Ends those that nobody holds and for whose label there is an error. */
  endUnheld(errorFor: (label: string | undefined) => Error | undefined): void {
    for (const { holder, order, reject } of this.open.values()) {
      const error = !holder && errorFor(order.label);
      if (error) reject(error);
    }
  }

  endAll(error: Error): void {
    for (const task of this.open.values()) task.reject(error);
  }

  private taskOf(ticket: Ticket): Task | undefined {
    const task = this.open.get(ticket.task);
    return task?.ticket === ticket.number ? task : undefined;
  }

  private offer(task: Task): void {
    const ticket = { task: task.id, number: ++task.ticket, project: task.order.project };
    void this.post.offer(ticket, task.order, () => this.taskOf(ticket) !== undefined);
  }

  private release(task: Task | undefined): void {
    if (!task?.holder) return;

    const { lineId, workerId, line } = task.holder;
    task.holder = undefined;
    line.cut();
    this.post.send(workerId, { type: "cut", line: lineId });
  }

  /** Takes a task from a worker that has failed at it. Says whether another may have it. */
  private lose(task: Task): boolean {
    this.release(task);

    if (task.order.isOnce) {
      task.reject(new LineCut("The worker was lost."));
      return false;
    }
    if (++task.losses >= MOST_CRASHES) {
      task.reject(new Halt({ status: "blocked", reason: "crash_loop", message: CRASH_LOOP }));
      return false;
    }
    return true;
  }
}
