import { loadUserSettings } from "../base/config/settings.ts";
import { lookUpVariables } from "../base/config/stored-keys.ts";
import type { Paths } from "../base/paths.ts";
import { findGoal } from "../state/queue/read.ts";
import type { Store } from "../state/store/store.ts";
import { readEndsAfter, readEvents, readLastSeq } from "../state/trace/log.ts";
import type { DaemonLog } from "./log.ts";

interface TraceSenderDeps {
  store: Store;
  paths: Paths;
  env: NodeJS.ProcessEnv;
  log: DaemonLog;
}

/** How long a stopping daemon waits for the trace collector. */
const STOP_TIMEOUT_MS = 1500;

/** Sends the traces of goals that have ended, one at a time. It works from the event log, so no goal waits for it. */
export class TraceSender {
  private readonly deps: TraceSenderDeps;
  private readonly stopping = new AbortController();
  private sending = Promise.resolve();
  private seen: number;

  constructor(deps: TraceSenderDeps) {
    this.deps = deps;
    this.seen = readLastSeq(deps.store);
  }

  wake(): void {
    this.sending = this.sending
      .then(() => this.catchUp())
      .catch((error: unknown) => this.deps.log(`traces were not sent: ${error}`));
  }

  async stop(): Promise<void> {
    const timer = setTimeout(() => this.stopping.abort(), STOP_TIMEOUT_MS);
    await this.sending;
    clearTimeout(timer);
    this.stopping.abort();
  }

  private async catchUp(): Promise<void> {
    const { store, log } = this.deps;
    if (this.stopping.signal.aborted) return;

    const newest = readLastSeq(store);
    const ends = readEndsAfter(store, this.seen).filter(({ seq, status }) => seq <= newest && status !== "blocked");
    this.seen = newest;
    for (const end of ends) {
      await this.send(end).catch((error: Error) =>
        log(`the trace of goal ${end.goalId} was not sent: ${error.message}`),
      );
    }
  }

  private async send({ goalId, seq }: { goalId: number; seq: number }): Promise<void> {
    const { store, paths } = this.deps;
    const { traces } = await loadUserSettings(paths);
    const goal = traces && findGoal(store, goalId);
    if (!traces || !goal) return;

    const [{ buildTraces }, { sendSpans }] = await Promise.all([
      import("../state/trace/otlp.ts"),
      import("../state/trace/send.ts"),
    ]);
    // Later events are left out, because the goal may have been queued again since it ended.
    const events = readEvents(store, goalId).filter((event) => event.seq <= seq);
    const spans = buildTraces(goal, events, { content: traces.content ?? true }).at(-1) ?? [];
    const headers = traces.headersVariable ? await this.lookUp(traces.headersVariable) : "";
    const { endpoint, protocol = "http/json" } = traces;
    await sendSpans({ endpoint, protocol, headers }, spans, this.stopping.signal);
  }

  private async lookUp(variable: string): Promise<string> {
    const { paths, env } = this.deps;
    const value = (await lookUpVariables(paths, [variable], env))[variable];
    if (!value) throw new Error(`${variable} is set neither in the daemon's environment nor in the env file`);
    return value;
  }
}
