import { loadUserSettings } from "../base/config/settings.ts";
import { lookUpVariables } from "../base/config/stored-keys.ts";
import type { Paths } from "../base/paths.ts";
import { findGoal } from "../state/queue/read.ts";
import type { Store } from "../state/store/store.ts";
import { readEndsAfter, readEvents, readLastSeq } from "../state/trace/log.ts";
import { createPassLoop, type PassLoop } from "./alarm.ts";
import type { DaemonLog } from "./log.ts";

interface TraceSenderDeps {
  store: Store;
  paths: Paths;
  env: NodeJS.ProcessEnv;
  log: DaemonLog;
}

/** How long a stopping daemon waits for the trace collector. */
const STOP_TIMEOUT_MS = 1500;
const RETRY_MS = 20_000;

/** Sends the traces of goals that have ended, one at a time. It works from the event log, so no goal waits for it. */
export function createTraceSender({ store, paths, env, log }: TraceSenderDeps): PassLoop {
  const stopping = new AbortController();
  let seen = readLastSeq(store);

  async function pass(): Promise<null> {
    if (stopping.signal.aborted) return null;

    const newest = readLastSeq(store);
    const ends = readEndsAfter(store, seen).filter(({ seq, status }) => seq <= newest && status !== "blocked");
    seen = newest;
    for (const end of ends)
      await send(end).catch((error: Error) => log(`the trace of goal ${end.goalId} was not sent: ${error.message}`));
    return null;
  }

  async function send({ goalId, seq }: { goalId: number; seq: number }): Promise<void> {
    const { traces } = await loadUserSettings(paths);
    const goal = traces && findGoal(store, goalId);
    if (!traces || !goal) return;

    const { buildTraces } = await import("../state/trace/otlp.ts");
    const { sendSpans } = await import("../state/trace/send.ts");
    // Later events are left out, because the goal may have been queued again since it ended.
    const events = readEvents(store, goalId).filter((event) => event.seq <= seq);
    const spans = buildTraces(goal, events, { content: traces.content ?? true }).at(-1) ?? [];
    const { endpoint, protocol = "http/json", headersVariable: variable } = traces;
    const headers = variable && (await lookUpVariables(paths, [variable], env))[variable];
    if (variable && !headers)
      throw new Error(`${variable} is set neither in the daemon's environment nor in the env file`);
    await sendSpans({ endpoint, protocol, headers: headers ?? "" }, spans, stopping.signal);
  }

  const loop = createPassLoop(pass, RETRY_MS, (error) => log(`traces were not sent: ${error}`));
  async function stop(): Promise<void> {
    const timer = setTimeout(() => stopping.abort(), STOP_TIMEOUT_MS);
    await loop.stop();
    clearTimeout(timer);
    stopping.abort();
  }
  return { wake: loop.wake, stop };
}
