import { setTimeout as delay } from "node:timers/promises";
import type { FormatMessage } from "../base/next-step.ts";
import type { Paths } from "../base/paths.ts";
import { createEndNotice } from "../state/notices/notice.ts";
import * as outbox from "../state/notices/outbox.ts";
import { type NoticeTarget, readNoticeTargets } from "../state/notices/targets.ts";
import { findGoal } from "../state/queue/read.ts";
import type { Store } from "../state/store/store.ts";
import { readEndsAfter, readLastSeq } from "../state/trace/log.ts";
import { Alarm } from "./alarm.ts";
import type { DaemonLog } from "./log.ts";

const RETRY_MS = 20_000;

/** Creates a notice for each goal that ends, and sends it. It works from the event log, so no goal waits for it. */
export class Notifier {
  private readonly deps: {
    store: Store;
    paths: Paths;
    env: NodeJS.ProcessEnv;
    log: DaemonLog;
    formatMessage: FormatMessage;
  };
  private readonly alarm = new Alarm(() => this.wake());
  private readonly stopping = new AbortController();
  /**
   * The delivery in progress for each target. Targets are served separately, so one that hangs does not delay the
   * others.
   */
  private readonly sending = new Map<string, Promise<void>>();
  private passes = Promise.resolve();
  private targets: NoticeTarget[] | undefined;
  /** The last event seen while there was no target. A newly added target gets no notices for earlier events. */
  private seen: number;

  constructor(deps: Notifier["deps"]) {
    this.deps = deps;
    this.seen = readLastSeq(deps.store);
  }

  wake(): void {
    this.passes = this.passes.then(() => this.pass()).catch((error: unknown) => this.retryLater(error));
  }

  /** Notices that are not sent within `timeoutMs` stay in the database for the next daemon. */
  async stop(timeoutMs: number): Promise<void> {
    const idle = async () => {
      await this.passes;
      await Promise.all(this.sending.values());
    };
    await Promise.race([idle(), delay(timeoutMs, undefined, { ref: false })]);
    this.stopping.abort();
    await idle();
    this.alarm.set(null);
  }

  private retryLater(error: unknown): void {
    if (this.stopping.signal.aborted) return;
    this.deps.log(`notices are held up: ${error}`);
    this.alarm.set(Date.now() + RETRY_MS);
  }

  private async pass(): Promise<void> {
    const { store, paths } = this.deps;
    // If the settings are invalid, keep the last valid targets. Every command already reports the mistake.
    const targets = await readNoticeTargets(paths).catch(() => this.targets);
    if (!targets || this.stopping.signal.aborted) return;
    this.targets = targets;

    if (targets.length) this.readLog();
    else this.seen = readLastSeq(store);
    outbox.routeNotices(store, targets);

    const later: number[] = [];
    for (const target of targets) {
      const dueAt = this.sending.has(target.key) ? null : outbox.findNextDeliveryTime(store, target);
      if (dueAt === null) continue;
      if (dueAt > Date.now()) later.push(dueAt);
      else this.start(target);
    }
    this.alarm.set(later.length ? Math.min(...later) : null);
  }

  private readLog(): void {
    const { store } = this.deps;
    const cursor = outbox.readNoticeCursor(store);
    const ends = readEndsAfter(store, cursor ?? this.seen);
    if (!ends.length && cursor !== undefined) return;

    store.write(() => {
      for (const end of ends) {
        const goal = findGoal(store, end.goalId);
        const notice = goal && createEndNotice(goal, end);
        if (notice) outbox.queueNotice(store, notice);
      }
      outbox.saveNoticeCursor(store, ends.at(-1)?.seq ?? this.seen);
    });
  }

  private start(target: NoticeTarget): void {
    const sent = this.sendDue(target)
      .finally(() => this.sending.delete(target.key))
      .then(
        () => this.wake(),
        (error: unknown) => this.retryLater(error),
      );
    this.sending.set(target.key, sent);
  }

  private async sendDue(target: NoticeTarget): Promise<void> {
    const { store, paths, env, log, formatMessage } = this.deps;
    const { deliverNotice } = await import("../state/notices/deliver.ts");

    for (;;) {
      const delivery = outbox.findDueDelivery(store, target, Date.now());
      if (!delivery) return;

      const { nextSteps, ...notice } = delivery.notice;
      const message = formatMessage(notice.message, nextSteps);
      const failure = await deliverNotice(target, { ...notice, message }, { paths, env, signal: this.stopping.signal });
      if (!failure) {
        outbox.recordDeliverySuccess(store, target, delivery);
        continue;
      }
      outbox.recordDeliveryFailure(store, delivery, failure);
      log(`a notice did not reach ${target.name}: ${failure.why}`);
      return;
    }
  }
}
