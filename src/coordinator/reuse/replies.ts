import type { AgentRequest, AskModel } from "../../agent/metered-model.ts";
import type { ModelChoice } from "../../base/config/model-choice.ts";
import { digest } from "../../base/digest.ts";
import { memoiseByIdentity } from "../../base/memoise.ts";
import type { ModelReply } from "../../models/model.ts";
import { createCacheKey } from "../../state/cache/entries.ts";
import { type CachedReply, ReplyCache } from "../../state/cache/replies.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Answers from the reply cache, or from an identical call that is in flight. Otherwise calls `ask`. */
export type AskWithCache = (choice: ModelChoice, request: AgentRequest, ask: AskModel) => Promise<ModelReply>;

const hashOnce = memoiseByIdentity(createCacheKey);
const hashAll = (parts: object[]) => digest(parts.map(hashOnce).join(""), 64);

export function createReplyCache(
  { goal, store, writer, caches }: Pick<GoalRun, "goal" | "store" | "writer" | "caches">,
  start: string,
): AskWithCache {
  const replies = ReplyCache.of(store);

  return async (choice, request, ask) => {
    const { attempt, files, system, messages, tools, signal, keep } = request;
    if (!caches || attempt === undefined) return ask(request);

    // The key includes the state of the files. Otherwise a cached reply could overwrite a file that has changed since.
    const key = createCacheKey(goal.project, start, files, choice, system, hashAll([...tools, ...messages]));
    const shared = replies.inFlight.get(key);
    const cached = shared ? await unlessAborted(shared, signal) : replies.find(key, caches.lifetimeMs);
    signal.throwIfAborted();
    if (cached) {
      writer.write(() => {
        caches.serve(cached, attempt);
        keep(cached.value);
      });
      return cached.value;
    }

    let stored: CachedReply | undefined;
    const call = ask({
      ...request,
      keep(reply) {
        const { inputTokens, outputTokens, costUsd } = reply.usage;
        caches.miss("exact");
        // A reply that was cut off is not cached, because its length depends on the budget that was left.
        if (reply.stop === "finished")
          stored = caches.offer(
            { layer: "exact", key, tokens: inputTokens + outputTokens, costUsd, value: reply },
            attempt,
          );
        keep(reply);
      },
    });
    const sharing = call.then(
      () => stored,
      () => undefined,
    );
    replies.inFlight.set(key, sharing);
    return call.finally(() => replies.inFlight.delete(key));
  };
}

function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const giveUp = () => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp, { once: true });
    promise.then(resolve).finally(() => signal.removeEventListener("abort", giveUp));
  });
}
