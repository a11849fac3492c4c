import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { version } from "../config/package-files.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { Halt, setupProblem } from "../queue/ending.ts";
import { type FleetWorker, releaseForWorker, saveWorkers } from "../queue/fleet.ts";
import { MOST_CRASHES } from "../queue/lease.ts";
import type { Store } from "../store/store.ts";
import type { Repository } from "../workspace/repository.ts";
import { addressOf, type Engine, openEngine } from "./engine.ts";
import { Line, LineCut, type Methods } from "./line.ts";
import { Outbox } from "./outbox.ts";
import { BEAT_MS, DAEMON_INBOX, inboxOf, type ToDaemon, type ToWorker, tasksFor } from "./protocol.ts";
import { Roster } from "./roster.ts";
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
  ticket: number;
  /** The lines of all who have held it. */
  taken: string[];
  holder?: { id: string; workerId: string; line: WorkerLine };
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const RECONNECT_MS = 1000;
/** A worker's arrival ends the wait. This is for a fleet that is taken out of the settings. */
const LONGEST_WAIT_MS = 10 * 60_000;
const MIDDLE_PRIORITY = 1_000_000;

/** The daemon's end of a fleet. It offers tasks through the engine, and lets one worker at a time hold each. */
export class Hub {
  readonly url: string;
  private readonly around: { store: Store; log(text: string): void; wake(): void };
  private readonly roster: Roster;
  private readonly tasks = new Map<string, Task>();
  private readonly outboxes = new Map<string, Outbox<ToWorker>>();
  private readonly closing = new AbortController();
  private readonly sweeper = setInterval(() => this.guarded(() => this.sweep()), BEAT_MS);
  /** Resolves after the first try to connect. */
  readonly tried: Promise<void>;
  private engine: Engine | undefined;
  private problem: Error | undefined;

  constructor(url: string, around: Hub["around"]) {
    this.url = url;
    this.around = around;
    this.roster = new Roster(around.store);
    this.tried = this.connect();
  }

  get slots(): number {
    return this.roster.available.reduce((sum, { slots }) => sum + slots, 0);
  }

  async run<Result>(order: Order<Result>): Promise<Result> {
    const { signal, label } = order;
    await this.tried;
    signal.throwIfAborted();
    if (!this.roster.canTake(label)) throw this.noWorker(label);

    const id = randomUUID();
    const abort = () => this.tasks.get(id)?.reject(signal.reason);
    signal.addEventListener("abort", abort);
    try {
      return await new Promise<Result>((resolve, reject) => {
        const task = { id, order, ticket: 0, taken: [], resolve, reject };
        this.tasks.set(id, task);
        this.offer(task);
      });
    } finally {
      signal.removeEventListener("abort", abort);
      this.release(this.tasks.get(id));
      this.tasks.delete(id);
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    saveWorkers(this.around.store, []);
    clearInterval(this.sweeper);
    for (const task of this.tasks.values()) task.reject(new Halt({ status: "queued", reason: null, message: "" }));

    // Workers should hear that their tasks are off, but a server that is down must not hold the daemon up.
    const patience = delay(BEAT_MS, undefined, { ref: false });
    await Promise.race([Promise.all([...this.outboxes.values()].map((outbox) => outbox.flushed())), patience]);
    for (const outbox of this.outboxes.values()) outbox.close();
    await Promise.race([this.engine?.close(), patience]);
  }

  private async connect(): Promise<void> {
    const report = (text: string) => {
      if (text !== this.problem?.message) this.around.log(`fleet: ${text}`);
      this.problem = new Error(text);
    };
    try {
      const engine = await openEngine(this.url, report);
      if (this.closing.signal.aborted) return await engine.close();

      this.engine = engine;
      this.problem = undefined;
      engine.consume<ToDaemon[]>(DAEMON_INBOX, 1, async (letters) => {
        for (const letter of letters) this.guarded(() => this.read(letter));
      });
    } catch (error) {
      report(error instanceof UserError ? error.message : `${addressOf(this.url)}: ${messageOf(error)}`);
      if (error instanceof UserError) this.problem = setupProblem(`${error.message}, then: goal daemon restart`);
      else
        delay(RECONNECT_MS, undefined, this.closing).then(
          () => this.connect(),
          () => {},
        );
    }
  }

  private guarded(work: () => void): void {
    try {
      if (!this.closing.signal.aborted) work();
    } catch (error) {
      this.around.log(`fleet: ${messageOf(error)}`);
    }
  }

  private noWorker(label: string | undefined): Halt {
    if (this.problem instanceof Halt) return this.problem;

    const cure = `Start one with: goal worker --connect <url>${label ? ` --label ${label}` : ""}`;
    const message = this.problem
      ? `It waits for the fleet's server, which cannot be reached (${this.problem.message}).`
      : `It waits for a worker${label ? ` with the label ${label}` : ""}, and none is alive. ${cure}`;
    return new Halt({ status: "queued", reason: "no_worker", message, resumeAt: Date.now() + LONGEST_WAIT_MS });
  }

  private async offer(task: Task): Promise<void> {
    const { label, project } = task.order;
    const ticket = { task: task.id, number: ++task.ticket, project };
    const priority = Math.min(Math.max(MIDDLE_PRIORITY - task.order.priority, 1), 2 * MIDDLE_PRIORITY);
    const jobId = `${task.id}-${ticket.number}`;

    while (this.tasks.has(task.id) && task.ticket === ticket.number) {
      try {
        return await this.engine?.add(tasksFor(label), ticket, { priority, jobId });
      } catch {
        await delay(RECONNECT_MS, undefined, { ref: false });
      }
    }
  }

  private send(workerId: string, letter: ToWorker): void {
    if (!this.engine) return;
    const outbox = this.outboxes.get(workerId) ?? new Outbox(this.engine, inboxOf(workerId));
    this.outboxes.set(workerId, outbox);
    outbox.send(letter);
  }

  private holderOf(line: string) {
    return [...this.tasks.values()].find(({ holder }) => holder?.id === line)?.holder;
  }

  private read(letter: ToDaemon): void {
    this.problem = undefined;
    if (letter.type === "line") this.holderOf(letter.line)?.line.receive(letter.seq, letter.packet);
    if (letter.type === "bye") this.dismiss(letter.workerId);
    if (letter.type === "return") this.takeBack(letter);
    if (letter.type === "take") this.hand(letter);
    if (letter.type === "beat" && this.admit(letter.worker)) this.answerBeat(letter.worker, letter.lines);
  }

  private answerBeat({ id, labels, draining }: FleetWorker, lines: string[]): void {
    // Such a line is from before a restart, or its task has moved on.
    for (const line of lines.filter((each) => !this.holderOf(each))) this.send(id, { type: "cut", line });
    if (!draining && releaseForWorker(this.around.store, labels)) this.around.wake();
  }

  private admit(worker: FleetWorker): boolean {
    if (worker.version !== version()) {
      const why = `This worker is goald ${worker.version}, and the daemon is ${version()}. Install the same version on both.`;
      this.around.log(`fleet: refused ${worker.name}, which is version ${worker.version}`);
      this.send(worker.id, { type: "refused", why });
      return false;
    }
    if (this.roster.hear(worker)) {
      this.send(worker.id, { type: "welcome" });
      this.roster.save();
      this.around.wake();
    }
    return true;
  }

  /** The engine gives a ticket out again when its worker's lock runs out, so a second taker replaces the first. */
  private hand({ worker, line: id, ticket, trees }: Extract<ToDaemon, { type: "take" }>): void {
    const task = this.tasks.get(ticket.task);
    if (task?.holder?.id === id) return;

    const isAdmitted = this.admit(worker);
    const isValid = task?.ticket === ticket.number && !task.taken.includes(id);
    if (isValid && !isAdmitted) this.offer(task);
    if (!isValid || !isAdmitted || (task.holder && !this.lose(task))) {
      this.send(worker.id, { type: "cut", line: id });
      return;
    }

    const line: WorkerLine = new Line({
      trees: new Trees(task.order.repository, trees),
      methods: task.order.methods(() => line),
      post: (seq, packet) => this.send(worker.id, { type: "line", line: id, seq, packet }),
    });
    task.taken.push(id);
    task.holder = { id, workerId: worker.id, line };
    task.order.start(line, worker.name).then(task.resolve, (error: unknown) => {
      if (task.holder?.id === id) task.reject(error);
    });
  }

  private takeBack({ ticket, why }: Extract<ToDaemon, { type: "return" }>): void {
    const task = this.tasks.get(ticket.task);
    if (task?.ticket !== ticket.number) return;

    if (why) this.around.log(`fleet: a worker gave a task up: ${why}`);
    if (why && !task.holder) task.taken.push(why);
    if ((!why && !task.holder) || this.lose(task)) this.offer(task);
  }

  private release(task: Task | undefined): void {
    if (!task?.holder) return;
    const { id, workerId, line } = task.holder;
    task.holder = undefined;
    line.cut();
    this.send(workerId, { type: "cut", line: id });
  }

  /** Takes a task from its holder. Says whether another may have it. */
  private lose(task: Task): boolean {
    this.release(task);
    const message = `${MOST_CRASHES} workers in a row were lost at one step of this goal. See daemon.log and their logs, then retry it.`;
    if (task.order.isOnce) task.reject(new LineCut("The worker was lost."));
    else if (task.taken.length >= MOST_CRASHES)
      task.reject(new Halt({ status: "blocked", reason: "crash_loop", message }));
    else return true;
    return false;
  }

  private dismiss(workerId: string): void {
    this.roster.remove(workerId);
    for (const task of this.tasks.values()) if (task.holder?.workerId === workerId && this.lose(task)) this.offer(task);

    this.outboxes.get(workerId)?.close();
    this.outboxes.delete(workerId);
    this.engine?.drop(inboxOf(workerId));
    this.roster.save();
  }

  private sweep(): void {
    for (const workerId of this.roster.silent()) this.dismiss(workerId);
    for (const { holder, order, reject } of this.tasks.values())
      if (!holder && !this.roster.canTake(order.label)) reject(this.noWorker(order.label));
    this.roster.save();
  }
}
