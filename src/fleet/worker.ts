import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { version } from "../config/package-files.ts";
import { userSettings } from "../config/settings.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import type { Caller } from "../operations/caller.ts";
import type { FleetWorker } from "../queue/fleet.ts";
import { detectSandbox, sandboxRefusal } from "../sandbox/detect.ts";
import { addressOf, openEngine } from "./engine.ts";
import { Line, LineCut } from "./line.ts";
import { Outbox } from "./outbox.ts";
import type { LentPorts } from "./ports.ts";
import { BEAT_MS, DAEMON_INBOX, inboxOf, type Ticket, type ToDaemon, type ToWorker, tasksFor } from "./protocol.ts";
import { servicesOf } from "./services.ts";
import { Sites } from "./sites.ts";
import { Trees } from "./trees.ts";

export interface WorkerOptions {
  url: string;
  name: string;
  labels: string[];
  slots: number;
  /** Take no more tasks, and stop once those in hand are over. The caller's own signal gives them up at once. */
  drain: AbortSignal;
  log(text: string): void;
}

const fired = (signal: AbortSignal) => (signal.aborted ? Promise.resolve() : once(signal, "abort"));

/** Takes tasks from a fleet until it is told to stop. Rejects if the daemon turns it away. */
export async function runWorker(
  caller: Caller,
  { url, name, labels, slots, drain, log }: WorkerOptions,
): Promise<void> {
  const { sandbox } = await userSettings(caller.paths);
  if (sandboxRefusal(detectSandbox(sandbox, caller.env.PATH), sandbox, false))
    throw new UserError(
      `This machine has no sandbox. Install bubblewrap, or set \`sandbox: off\` in ${caller.paths.settings}.`,
    );

  let lastProblem = "";
  const engine = await openEngine(url, (problem) => {
    if (problem !== lastProblem) log(problem);
    lastProblem = problem;
  }).catch((error: unknown) => {
    throw error instanceof UserError ? error : new Error(`${addressOf(url)} cannot be reached: ${messageOf(error)}`);
  });

  const id = randomUUID();
  const sites = new Sites(caller, id);
  const outbox = new Outbox<ToDaemon>(engine, DAEMON_INBOX);
  const lines = new Map<string, Line<LentPorts>>();
  /** Lines on which the daemon has spoken. Until then, it may not have heard of them. */
  const answered = new Set<string>();
  const self = (): FleetWorker => ({
    id,
    name,
    version: version(),
    labels,
    slots,
    busy: lines.size,
    draining: drain.aborted,
  });

  async function take(ticket: Ticket): Promise<void> {
    if (lines.size < slots) {
      return hold(ticket).catch((error: unknown) => {
        log(`a task was given up: ${messageOf(error)}`);
        outbox.send({ type: "return", ticket, why: `${name}: ${messageOf(error)}` });
      });
    }
    // Each label is a queue of its own, and all share the slots. Waiting here keeps this queue from offering more.
    outbox.send({ type: "return", ticket });
    await Promise.race([...lines.values()].map(({ signal }) => fired(signal)));
  }

  async function hold(ticket: Ticket): Promise<void> {
    const lineId = randomUUID();
    const repository = sites.repositoryOf(ticket.project);
    const line: Line<LentPorts> = new Line({
      trees: new Trees(repository),
      post: (seq, packet) => outbox.send({ type: "line", workerId: id, line: lineId, seq, packet }),
      methods: servicesOf(
        caller,
        () => line,
        (briefing) => sites.use(repository, briefing, line.signal, (event) => line.tell("record", event)),
      ),
    });
    lines.set(lineId, line);
    line.signal.addEventListener("abort", () => lines.delete(lineId) && answered.delete(lineId));

    const apply = () =>
      outbox.send({ type: "take", worker: self(), line: lineId, ticket, trees: sites.treesIn(repository) });
    apply();
    // A daemon that died may have read the letter and not answered it.
    const reminder = setInterval(() => answered.has(lineId) || apply(), 4 * BEAT_MS);
    await fired(line.signal);
    clearInterval(reminder);
    if (!(line.signal.reason instanceof LineCut)) throw line.signal.reason;
  }

  const refusal = new AbortController();
  let consumers: { close(): Promise<void> }[] | undefined;
  engine.consume<ToWorker[]>(inboxOf(id), 1, async (letters) => {
    for (const letter of letters) {
      if (letter.type === "refused") refusal.abort(new UserError(letter.why));
      if (letter.type === "cut") lines.get(letter.line)?.cut();
      if (letter.type === "line" && lines.has(letter.line)) {
        answered.add(letter.line);
        lines.get(letter.line)?.receive(letter.seq, letter.packet);
      }
      if (letter.type === "welcome" && !drain.aborted) {
        consumers ??= [undefined, ...labels].map((label) => engine.consume(tasksFor(label), slots, take));
        log(`${name} has joined the fleet`);
      }
    }
  });

  // Under one id, so that beats do not pile up while the daemon is away.
  const beat = () =>
    engine
      .add(DAEMON_INBOX, [{ type: "beat", worker: self(), lines: [...answered] }], { jobId: `beat-${id}` })
      .catch(() => {});
  const heart = setInterval(beat, BEAT_MS);
  log(`${name} is connected to ${addressOf(url)}, and waits for the daemon`);
  await beat();

  const stopNow = fired(AbortSignal.any([caller.signal, refusal.signal]));
  await Promise.race([fired(drain), stopNow]);
  if (lines.size) log(`finishing ${lines.size} in hand; signal again to give up`);
  await Promise.race([Promise.all([beat(), ...(consumers ?? []).map((consumer) => consumer.close())]), stopNow]);

  clearInterval(heart);
  for (const line of lines.values()) line.cut();
  outbox.send({ type: "bye", workerId: id });
  await Promise.race([outbox.flushed().then(() => engine.close()), delay(BEAT_MS, undefined, { ref: false })]);
  outbox.close();
  await sites.close();
  refusal.signal.throwIfAborted();
}
