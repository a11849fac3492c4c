import type { Ask, Question } from "../../agent/ask.ts";
import { keyOf } from "../../cache/entries.ts";
import { Replies, type Reply } from "../../cache/replies.ts";
import type { ModelChoice } from "../../config/model-choice.ts";
import { digest } from "../../config/paths.ts";
import type { ModelReply } from "../../providers/model.ts";
import { oncePer } from "../../providers/once.ts";
import type { Assignment, Records } from "../records.ts";
import type { Caches } from "./caches.ts";

/** Answers from the exact layer, or from the same call in flight, and else asks. */
export type Reuse = (choice: ModelChoice, question: Question, ask: Ask) => Promise<ModelReply>;

const hashOnce = oncePer(keyOf);
const hashOfAll = (parts: object[]) => digest(parts.map(hashOnce).join(""), 64);

export function exactReuse({ goal, store }: Assignment, { write }: Records, start: string, caches?: Caches): Reuse {
  const replies = Replies.of(store);

  return async (choice, question, ask) => {
    const { attempt, files, system, messages, tools, signal, keep } = question;
    if (!caches || attempt === undefined) return ask(question);

    // Without the files, a reply would write over a file that has changed since.
    const key = keyOf(goal.project, start, files, choice, system, hashOfAll([...tools, ...messages]));
    const shared = replies.inFlight.get(key);
    const known = shared ? await unlessAborted(shared, signal) : replies.find(key, caches.lifetimeMs);
    signal.throwIfAborted();
    if (known) {
      write(() => {
        caches.serve(known, attempt);
        keep(known.value);
      });
      return known.value;
    }

    let stored: Reply | undefined;
    const call = ask({
      ...question,
      keep(reply) {
        const { inputTokens, outputTokens, costUsd } = reply.usage;
        caches.miss("exact");
        // Where a reply is cut off depends on what the caps left for it.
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
