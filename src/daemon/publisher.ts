import { messageOf } from "../config/user-error.ts";
import { noticeOfUnpublished } from "../notices/notice.ts";
import { postNotice } from "../notices/outbox.ts";
import { type Caller, requireGoal } from "../operations/caller.ts";
import type { Goal } from "../queue/goal.ts";
import { dropPullRequest, failPullRequest, nextPullRequest } from "../queue/pull-requests.ts";
import { redactorFor } from "../trace/redact.ts";
import { GitError } from "../workspace/git.ts";
import { Alarm } from "./alarm.ts";
import type { Keys } from "./keys.ts";
import type { Log } from "./log.ts";

interface Surroundings {
  caller: Caller;
  keys: Keys;
  log: Log;
  /** The one goal of a daemon that serves no other, and will not be there for a second try. */
  only?(): number;
  tried(): void;
}

const RETRY_MS = 20_000;

/** Opens the pull requests of goals that were given `--pr`, one at a time and beside the workers. */
export class Publisher {
  private readonly around: Surroundings;
  private readonly alarm = new Alarm(() => this.wake());
  private passes = Promise.resolve();

  constructor(around: Surroundings) {
    this.around = around;
  }

  wake(): void {
    this.passes = this.passes
      .then(() => this.pass())
      .catch((error: unknown) => {
        this.around.log(`pull requests are held up: ${error}`);
        this.alarm.set(Date.now() + RETRY_MS);
      });
  }

  /** The caller's signal has told a try to end. The next daemon makes it again. */
  async stop(): Promise<void> {
    await this.passes;
    this.alarm.set(null);
  }

  private async pass(): Promise<void> {
    const { caller, only, tried } = this.around;

    while (!caller.signal.aborted) {
      const next = nextPullRequest(caller.store, only?.() ?? null);
      if (!next || next.dueAt > Date.now()) return this.alarm.set(next?.dueAt ?? null);

      const goal = requireGoal(caller, next.goalId);
      if (!goal.result?.commit || goal.review?.action === "discarded") dropPullRequest(caller.store, goal.id);
      else await this.publish(goal);
      tried();
    }
  }

  private async publish(goal: Goal): Promise<void> {
    const { caller, keys, log, only } = this.around;
    const { paths, store, signal, warn } = caller;
    const [{ openPullRequest }, { GhError }] = await Promise.all([
      import("../operations/pull-request/open.ts"),
      import("../operations/pull-request/github.ts"),
    ]);

    let secrets = {};
    try {
      secrets = await keys.for(goal.spec);
      const env = { ...goal.spec.env, ...secrets };
      await openPullRequest({ folder: goal.project, env, paths, store, signal, warn }, goal.id, {});
    } catch (error) {
      if (signal.aborted) return;

      const why = redactorFor(secrets)(messageOf(error)).replace(/(?<=:\/\/)[^\s/]+@/g, "");
      const mayRetry = !only && (error instanceof GitError || error instanceof GhError);
      log(`goal ${goal.id} has no pull request: ${why}`);
      store.write(() => {
        if (failPullRequest(store, goal.id, why, mayRetry)) postNotice(store, noticeOfUnpublished(goal, why));
      });
    }
  }
}
