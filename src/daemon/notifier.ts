import { setTimeout as delay } from "node:timers/promises";
import type { FormatMessage } from "../base/next-step.ts";
import type { Paths } from "../config/paths.ts";
import { noticeOfEnd } from "../notices/notice.ts";
import * as outbox from "../notices/outbox.ts";
import { readTargets, type Target } from "../notices/targets.ts";
import { findGoal } from "../queue/read.ts";
import type { Store } from "../store/store.ts";
import { endsAfter, lastSeq } from "../trace/log.ts";
import { Alarm } from "./alarm.ts";
import type { Log } from "./log.ts";

const RETRY_MS = 20_000;

/** Turns the ends of goals into notices, and sends them. It only reads the log, so no goal ever waits for it. */
export class Notifier {
  private readonly around: {
    store: Store;
    paths: Paths;
    env: NodeJS.ProcessEnv;
    log: Log;
    formatMessage: FormatMessage;
  };
  private readonly alarm = new Alarm(() => this.wake());
  private readonly stopping = new AbortController();
  /** Each target has its own, so that one which hangs holds up no other. */
  private readonly sending = new Map<string, Promise<void>>();
  private passes = Promise.resolve();
  private targets: Target[] | undefined;
  /** Where the log is read from when the first target appears, which therefore gets no backlog. */
  private seen: number;

  constructor(around: Notifier["around"]) {
    this.around = around;
    this.seen = lastSeq(around.store);
  }

  wake(): void {
    this.passes = this.passes.then(() => this.pass()).catch((error: unknown) => this.holdUp(error));
  }

  /** What is not sent within `patienceMs` stays in the database for the next daemon. */
  async stop(patienceMs: number): Promise<void> {
    const idle = async () => {
      await this.passes;
      await Promise.all(this.sending.values());
    };
    await Promise.race([idle(), delay(patienceMs, undefined, { ref: false })]);
    this.stopping.abort();
    await idle();
    this.alarm.set(null);
  }

  private holdUp(error: unknown): void {
    if (this.stopping.signal.aborted) return;
    this.around.log(`notices are held up: ${error}`);
    this.alarm.set(Date.now() + RETRY_MS);
  }

  private async pass(): Promise<void> {
    const { store, paths } = this.around;
    // A mistake in the file is reported by every command, and must not silence the targets that worked.
    const targets = await readTargets(paths).catch(() => this.targets);
    if (!targets || this.stopping.signal.aborted) return;
    this.targets = targets;

    if (targets.length) this.readLog();
    else this.seen = lastSeq(store);
    outbox.addressNotices(store, targets);

    const later: number[] = [];
    for (const target of targets) {
      const dueAt = this.sending.has(target.key) ? null : outbox.nextDueAt(store, target);
      if (dueAt === null) continue;
      if (dueAt > Date.now()) later.push(dueAt);
      else this.start(target);
    }
    this.alarm.set(later.length ? Math.min(...later) : null);
  }

  private readLog(): void {
    const { store } = this.around;
    const cursor = outbox.readCursor(store);
    const ends = endsAfter(store, cursor ?? this.seen);
    if (!ends.length && cursor !== undefined) return;

    store.write(() => {
      for (const end of ends) {
        const goal = findGoal(store, end.goalId);
        const notice = goal && noticeOfEnd(goal, end);
        if (notice) outbox.postNotice(store, notice);
      }
      outbox.saveCursor(store, ends.at(-1)?.seq ?? this.seen);
    });
  }

  private start(target: Target): void {
    const sent = this.sendDue(target)
      .finally(() => this.sending.delete(target.key))
      .then(
        () => this.wake(),
        (error: unknown) => this.holdUp(error),
      );
    this.sending.set(target.key, sent);
  }

  private async sendDue(target: Target): Promise<void> {
    const { store, paths, env, log, formatMessage } = this.around;
    const { deliver } = await import("../notices/deliver.ts");

    for (;;) {
      const delivery = outbox.dueDelivery(store, target, Date.now());
      if (!delivery) return;

      const { nextSteps, ...notice } = delivery.notice;
      const message = formatMessage(notice.message, nextSteps);
      const failure = await deliver(target, { ...notice, message }, { paths, env, signal: this.stopping.signal });
      if (!failure) {
        outbox.recordSuccess(store, target, delivery);
        continue;
      }
      outbox.recordFailure(store, delivery, failure);
      log(`a notice did not reach ${target.name}: ${failure.why}`);
      return;
    }
  }
}
