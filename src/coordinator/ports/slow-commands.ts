import type { Store } from "../../state/store/store.ts";
import { readEvents } from "../../state/trace/log.ts";

/** The usual prompt cache lasts five minutes, and the model's own reply takes some of that time. */
const SLOW_MS = 4 * 60_000;

/** Returns a function that says whether a check or tool call of this goal has taken long enough to outlast the cache. */
export function watchForSlowCommands(store: Store, goalId: number): () => boolean {
  let [isSlow, lastSeq] = [false, 0];

  return () => {
    for (const event of isSlow ? [] : readEvents(store, goalId, lastSeq)) {
      lastSeq = event.seq;
      if (event.type === "check.finished" || event.type === "tool.finished") isSlow ||= event.durationMs > SLOW_MS;
    }
    return isSlow;
  };
}
