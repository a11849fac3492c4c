import { version } from "../config/package-files.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { Halt, setupProblem } from "../queue/ending.ts";
import { type FleetWorker, releaseForWorker } from "../queue/fleet.ts";
import type { Store } from "../store/store.ts";
import { Post } from "./post.ts";
import { type Application, BEAT_MS, type Ticket, type ToDaemon } from "./protocol.ts";
import { Roster } from "./roster.ts";
import { type Order, Tasks } from "./tasks.ts";

export interface HubSurroundings {
  store: Store;
  log(text: string): void;
  /** There may be room for more goals. */
  wake(): void;
}

/** A worker's arrival ends the wait. This is for a fleet that is taken out of the settings. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** The daemon's end of a fleet. It admits workers, acts on their letters, and dismisses those that fall silent. */
export class Hub {
  readonly url: string;
  private readonly around: HubSurroundings;
  private readonly roster: Roster;
  private readonly post: Post;
  private readonly tasks: Tasks;
  private readonly sweeper = setInterval(() => this.guarded(() => this.sweep()), BEAT_MS);
  private isClosed = false;

  constructor(url: string, around: HubSurroundings) {
    this.url = url;
    this.around = around;
    this.roster = new Roster(around.store);
    this.post = new Post(url, { log: around.log, read: (letter) => this.guarded(() => this.read(letter)) });
    this.tasks = new Tasks(this.post);

    // A daemon that crashed left its workers in the store.
    this.guarded(() => this.roster.save());
  }

  get slots(): number {
    return this.roster.available.reduce((sum, { slots }) => sum + slots, 0);
  }

  async run<Result>(order: Order<Result>): Promise<Result> {
    await this.post.tried;
    order.signal.throwIfAborted();

    const obstacle = this.obstacleTo(order.label);
    if (obstacle) throw obstacle;
    return this.tasks.run(order);
  }

  async close(): Promise<void> {
    this.guarded(() => this.roster.clear());
    this.isClosed = true;
    clearInterval(this.sweeper);
    this.tasks.endAll(requeued());
    await this.post.close();
  }

  /** Neither a bad letter nor a full disk may end the daemon. */
  private guarded(work: () => void): void {
    try {
      if (!this.isClosed) work();
    } catch (error) {
      this.around.log(`fleet: ${messageOf(error)}`);
    }
  }

  /** Why no worker can take a task with this label, if none can. */
  private obstacleTo(label: string | undefined): Halt | undefined {
    if (this.isClosed) return requeued();
    if (this.roster.canTake(label)) return undefined;

    const { problem } = this.post;
    if (problem instanceof UserError) return setupProblem(`${problem.message}, then: goal daemon restart`);

    const cure = `Start one with: goal worker --connect <url>${label ? ` --label ${label}` : ""}`;
    const message = problem
      ? `It waits for the fleet's server. ${problem.message}`
      : `It waits for a worker${label ? ` with the label ${label}` : ""}, and none is alive. ${cure}`;
    return new Halt({ status: "queued", reason: "no_worker", message, resumeAt: Date.now() + LONGEST_WAIT_MS });
  }

  private read(letter: ToDaemon): void {
    if (letter.type === "beat") this.answerBeat(letter.worker, letter.lines);
    if (letter.type === "take") this.answerApplication(letter);
    if (letter.type === "line") this.tasks.line(letter.line)?.receive(letter.seq, letter.packet);
    if (letter.type === "return") this.answerReturn(letter.ticket, letter.failure);
    if (letter.type === "bye") this.dismiss(letter.workerId);
  }

  private answerBeat(worker: FleetWorker, lineIds: string[]): void {
    if (!this.admit(worker)) return;
    this.roster.save();

    for (const line of lineIds) {
      if (!this.tasks.line(line)) this.post.send(worker.id, { type: "cut", line });
    }
    if (!worker.draining && releaseForWorker(this.around.store, worker.labels)) this.around.wake();
  }

  private answerApplication(application: Application): void {
    if (this.admit(application.worker)) this.tasks.hand(application);
    else this.tasks.takeBack(application.ticket, { hasFailed: false });
  }

  private answerReturn(ticket: Ticket, failure: string | undefined): void {
    if (failure) this.around.log(`fleet: a worker gave a task up: ${failure}`);
    this.tasks.takeBack(ticket, { hasFailed: Boolean(failure) });
  }

  private admit(worker: FleetWorker): boolean {
    if (worker.version !== version()) {
      const message = `This worker is goald ${worker.version}, and the daemon is ${version()}. Install the same version on both.`;
      this.around.log(`fleet: refused ${worker.name}, which is version ${worker.version}`);
      this.post.send(worker.id, { type: "refused", message });
      return false;
    }

    const isNew = this.roster.hear(worker);
    if (isNew) {
      this.post.send(worker.id, { type: "welcome" });
      this.around.wake();
    }
    return true;
  }

  private dismiss(workerId: string): void {
    this.roster.remove(workerId);
    this.tasks.takeAllFrom(workerId);
    this.post.forget(workerId);
    this.roster.save();
  }

  private sweep(): void {
    for (const workerId of this.roster.silent()) this.dismiss(workerId);
    this.tasks.endUnheld((label) => this.obstacleTo(label));
  }
}

/** Puts a goal back in the queue, to go on with whatever fleet there is by then. */
const requeued = () => new Halt({ status: "queued", reason: null, message: "" });
