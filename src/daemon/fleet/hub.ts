import { errorMessage, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { packageVersion } from "../../base/package-files.ts";
import { Halt, setupProblem } from "../../state/queue/ending.ts";
import { type FleetWorker, releaseGoalsForWorker } from "../../state/queue/fleet.ts";
import type { Store } from "../../state/store/store.ts";
import { TaskDispatcher, type TaskRequest } from "./dispatcher.ts";
import { Messenger } from "./messenger.ts";
import { type MessageToDaemon, type TakeRequest, type Ticket, WORKER_HEARTBEAT_MS } from "./protocol.ts";
import { WorkerRoster } from "./roster.ts";

export interface FleetHubDeps {
  store: Store;
  log(text: string): void;
  /** Called when the fleet may have room for more goals. */
  wake(): void;
}

/**
 * A goal that waits for a worker is released when one joins. This limit covers a fleet that is removed from the
 * settings.
 */
const MAX_WAIT_MS = 10 * 60_000;

/** The daemon's side of a fleet. It admits workers, handles their messages, and removes those whose heartbeats stop. */
export class FleetHub {
  readonly url: string;
  private readonly deps: FleetHubDeps;
  private readonly roster: WorkerRoster;
  private readonly messenger: Messenger;
  private readonly tasks: TaskDispatcher;
  private readonly sweeper = setInterval(() => this.logErrors(() => this.sweep()), WORKER_HEARTBEAT_MS);
  private isClosed = false;

  constructor(url: string, deps: FleetHubDeps) {
    this.url = url;
    this.deps = deps;
    this.roster = new WorkerRoster(deps.store);
    this.messenger = new Messenger(url, {
      log: deps.log,
      onMessage: (message) => this.logErrors(() => this.handleMessage(message)),
    });
    this.tasks = new TaskDispatcher(this.messenger);

    // Saving the empty roster clears the workers that a crashed daemon left in the store.
    this.logErrors(() => this.roster.save());
  }

  get slots(): number {
    return this.roster.available.reduce((sum, { slots }) => sum + slots, 0);
  }

  async run<Result>(request: TaskRequest<Result>): Promise<Result> {
    await this.messenger.firstAttempt;
    request.signal.throwIfAborted();

    const obstacle = this.findObstacle(request.label);
    if (obstacle) throw obstacle;
    return this.tasks.run(request);
  }

  async close(): Promise<void> {
    this.logErrors(() => this.roster.clear());
    this.isClosed = true;
    clearInterval(this.sweeper);
    this.tasks.failAll(requeueHalt());
    await this.messenger.close();
  }

  /** A bad message or a full disk must not stop the daemon. */
  private logErrors(work: () => void): void {
    try {
      if (!this.isClosed) work();
    } catch (error) {
      this.deps.log(`fleet: ${errorMessage(error)}`);
    }
  }

  /** Returns the `Halt` that explains why no worker can take a task with this label, or undefined if one can. */
  private findObstacle(label: string | undefined): Halt | undefined {
    if (this.isClosed) return requeueHalt();
    if (this.roster.canTake(label)) return undefined;

    const { problem } = this.messenger;
    if (problem instanceof UserError) return setupProblem(problem.message, [nextStep("Then", "restartDaemon")]);

    const message = problem
      ? `It waits for the fleet's server. ${problem.message}`
      : `It waits for a worker${label ? ` with the label ${label}` : ""}, and none is alive.`;
    const nextSteps = problem
      ? []
      : [nextStep("Start one with", "startWorker", undefined, label ? { label } : undefined)];
    return new Halt({ status: "queued", reason: "no_worker", message, nextSteps, resumeAt: Date.now() + MAX_WAIT_MS });
  }

  private handleMessage(message: MessageToDaemon): void {
    if (message.type === "beat") this.handleHeartbeat(message.worker, message.connectionIds);
    if (message.type === "take") this.handleTakeRequest(message);
    if (message.type === "packet")
      this.tasks.findConnection(message.connectionId)?.receive(message.seq, message.packet);
    if (message.type === "return") this.handleReturnedTicket(message.ticket, message.failure);
    if (message.type === "bye") this.removeWorker(message.workerId);
  }

  private handleHeartbeat(worker: FleetWorker, connectionIds: string[]): void {
    if (!this.admit(worker)) return;
    this.roster.save();

    for (const connectionId of connectionIds) {
      if (!this.tasks.findConnection(connectionId)) this.messenger.send(worker.id, { type: "close", connectionId });
    }
    if (!worker.draining && releaseGoalsForWorker(this.deps.store, worker.labels)) this.deps.wake();
  }

  private handleTakeRequest(request: TakeRequest): void {
    if (this.admit(request.worker)) this.tasks.assign(request);
    else this.tasks.takeBack(request.ticket, { hasFailed: false });
  }

  private handleReturnedTicket(ticket: Ticket, failure: string | undefined): void {
    if (failure) this.deps.log(`fleet: a worker gave a task up: ${failure}`);
    this.tasks.takeBack(ticket, { hasFailed: Boolean(failure) });
  }

  private admit(worker: FleetWorker): boolean {
    if (worker.version !== packageVersion()) {
      const message = `This worker is goald ${worker.version}, and the daemon is ${packageVersion()}. Install the same version on both.`;
      this.deps.log(`fleet: refused ${worker.name}, which is version ${worker.version}`);
      this.messenger.send(worker.id, { type: "refused", message });
      return false;
    }

    const isNew = this.roster.recordHeartbeat(worker);
    if (isNew) {
      this.messenger.send(worker.id, { type: "welcome" });
      this.deps.wake();
    }
    return true;
  }

  private removeWorker(workerId: string): void {
    this.roster.remove(workerId);
    this.tasks.takeAllFrom(workerId);
    this.messenger.forget(workerId);
    this.roster.save();
  }

  private sweep(): void {
    for (const workerId of this.roster.findSilent()) this.removeWorker(workerId);
    this.tasks.failUnassigned((label) => this.findObstacle(label));
  }
}

/** Puts a goal back in the queue. It resumes with the fleet that is configured by then, if any. */
const requeueHalt = () => new Halt({ status: "queued", reason: null, message: "" });
