import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { version } from "../config/package-files.ts";
import { userSettings } from "../config/settings.ts";
import { UserError } from "../config/user-error.ts";
import type { FleetWorker } from "../queue/fleet.ts";
import { detectSandbox, sandboxRefusal } from "../sandbox/detect.ts";
import { addressOf, type Consumer, openEngine } from "./engine.ts";
import { Holdings } from "./holdings.ts";
import { Outbox } from "./outbox.ts";
import { BEAT_MS, DAEMON_INBOX, inboxOf, type Ticket, type ToDaemon, type ToWorker, tasksFor } from "./protocol.ts";
import { type Machine, Sites } from "./sites.ts";

export interface WorkerOptions {
  url: string;
  name: string;
  labels: string[];
  slots: number;
  /** Take no more tasks, and stop once those in hand are over. The machine's own signal gives them up at once. */
  drain: AbortSignal;
  log(text: string): void;
}

const fired = (signal: AbortSignal) => (signal.aborted ? Promise.resolve() : once(signal, "abort"));

/** Takes tasks from a fleet until it is told to stop. Rejects if the daemon turns it away. */
export async function runWorker(machine: Machine, options: WorkerOptions): Promise<void> {
  const { url, name, labels, slots, drain, log } = options;
  await requireSandbox(machine);
  const engine = await openEngine(url, withoutRepeats(log));

  const id = randomUUID();
  const sites = new Sites(machine, id);
  const outbox = new Outbox<ToDaemon>(engine, DAEMON_INBOX);
  const holdings = new Holdings({ machine, sites, self, log, send: (letter) => outbox.send(letter) });
  const consumers: Consumer[] = [];
  const refusal = new AbortController();

  function self(): FleetWorker {
    return { id, name, version: version(), labels, slots, busy: holdings.size, draining: drain.aborted };
  }

  async function beat(): Promise<void> {
    const letter: ToDaemon = { type: "beat", worker: self(), lines: [...holdings.answered] };
    // Under one id, so that beats do not pile up while the daemon is away.
    await engine.add(DAEMON_INBOX, [letter], { jobId: `beat-${id}` }).catch(() => {});
  }

  /** Each daemon that starts welcomes it anew. */
  function join(): void {
    if (drain.aborted) return;

    log(`${name} has joined the fleet`);
    if (consumers.length) return;
    for (const label of [undefined, ...labels])
      consumers.push(engine.consume<Ticket>(tasksFor(label), slots, (ticket) => holdings.take(ticket)));
  }

  engine.consume<ToWorker[]>(inboxOf(id), 1, async (letters) => {
    for (const letter of letters) {
      if (letter.type === "welcome") join();
      if (letter.type === "refused") refusal.abort(new UserError(letter.message));
      if (letter.type === "cut") holdings.cut(letter.line);
      if (letter.type === "line") holdings.receive(letter);
    }
  });

  const heart = setInterval(beat, BEAT_MS);
  log(`${name} is connected to ${addressOf(url)}, and waits for the daemon`);
  await beat();

  const stopNow = fired(AbortSignal.any([machine.signal, refusal.signal]));
  await Promise.race([fired(drain), stopNow]);

  if (holdings.size) log(`finishing ${holdings.size} in hand; signal again to give up`);
  const drained = Promise.all([beat(), ...consumers.map((consumer) => consumer.close())]);
  await Promise.race([drained, stopNow]);

  clearInterval(heart);
  holdings.cutAll();
  outbox.send({ type: "bye", workerId: id });
  await Promise.race([outbox.flushed().then(() => engine.close()), delay(BEAT_MS, undefined, { ref: false })]);
  outbox.close();
  await sites.close();
  refusal.signal.throwIfAborted();
}

async function requireSandbox({ paths, env }: Machine): Promise<void> {
  const { sandbox } = await userSettings(paths);
  if (!sandboxRefusal(detectSandbox(sandbox, env.PATH), sandbox, false)) return;

  throw new UserError(`This machine has no sandbox. Install bubblewrap, or set \`sandbox: off\` in ${paths.settings}.`);
}

/** A server that is down gives the same error every half second. */
function withoutRepeats(log: WorkerOptions["log"]): WorkerOptions["log"] {
  let last = "";
  return (text) => {
    if (text !== last) log(text);
    last = text;
  };
}
