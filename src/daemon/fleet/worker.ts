import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { loadUserSettings } from "../../base/config/settings.ts";
import { UserError } from "../../base/errors.ts";
import { packageVersion } from "../../base/package-files.ts";
import { type BrokerConsumer, DAEMON_INBOX, formatBrokerAddress, openBroker } from "../../state/queue/broker.ts";
import type { FleetWorker } from "../../state/queue/fleet.ts";
import { detectSandbox, explainSandboxRefusal } from "../../workspace/sandbox/detect.ts";
import { ActiveTasks } from "./active-tasks.ts";
import { GoalSetups, type WorkerMachine } from "./goal-setups.ts";
import { Outbox } from "./outbox.ts";
import {
  type MessageToDaemon,
  type MessageToWorker,
  type Ticket,
  taskQueueName,
  WORKER_HEARTBEAT_MS,
  workerInboxName,
} from "./protocol.ts";

interface FleetWorkerOptions {
  url: string;
  name: string;
  labels: string[];
  slots: number;
  /** When it fires, the worker finishes its current tasks and then stops. `machine.signal` abandons them instead. */
  drain: AbortSignal;
  log(text: string): void;
}

const untilAborted = (signal: AbortSignal) => (signal.aborted ? Promise.resolve() : once(signal, "abort"));

/** Runs tasks from a fleet until it is told to stop. Rejects if the daemon refuses this worker. */
export async function runWorker(machine: WorkerMachine, options: FleetWorkerOptions): Promise<void> {
  const { url, name, labels, slots, drain, log } = options;
  await requireSandbox(machine);
  const broker = await openBroker(url, withoutRepeats(log));

  const id = randomUUID();
  const setups = new GoalSetups(machine, id);
  const outbox = new Outbox<MessageToDaemon>(broker, DAEMON_INBOX);
  const activeTasks = new ActiveTasks({ machine, setups, describeSelf, log, send: (message) => outbox.send(message) });
  const consumers: BrokerConsumer[] = [];
  const refusal = new AbortController();

  function describeSelf(): FleetWorker {
    return { id, name, version: packageVersion(), labels, slots, busy: activeTasks.size, draining: drain.aborted };
  }

  async function sendHeartbeat(): Promise<void> {
    const message: MessageToDaemon = { type: "beat", worker: describeSelf(), connectionIds: [...activeTasks.answered] };
    // All heartbeats share one job id, so that they do not pile up while the daemon is down.
    await broker.add(DAEMON_INBOX, [message], { jobId: `beat-${id}` }).catch(() => {});
  }

  /** Runs on each `welcome` message. A restarted daemon sends another one. */
  function join(): void {
    if (drain.aborted) return;

    log(`${name} has joined the fleet`);
    if (consumers.length) return;
    for (const label of [undefined, ...labels])
      consumers.push(broker.consume<Ticket>(taskQueueName(label), slots, (ticket) => activeTasks.take(ticket)));
  }

  broker.consume<MessageToWorker[]>(workerInboxName(id), 1, async (messages) => {
    for (const message of messages) {
      if (message.type === "welcome") join();
      if (message.type === "refused") refusal.abort(new UserError(message.message));
      if (message.type === "close") activeTasks.close(message.connectionId);
      if (message.type === "packet") activeTasks.receive(message);
    }
  });

  const heartbeat = setInterval(sendHeartbeat, WORKER_HEARTBEAT_MS);
  log(`${name} is connected to ${formatBrokerAddress(url)}, and waits for the daemon`);
  await sendHeartbeat();

  const stopNow = untilAborted(AbortSignal.any([machine.signal, refusal.signal]));
  await Promise.race([untilAborted(drain), stopNow]);

  if (activeTasks.size) log(`finishing ${activeTasks.size} in hand; signal again to give up`);
  const drained = Promise.all([sendHeartbeat(), ...consumers.map((consumer) => consumer.close())]);
  await Promise.race([drained, stopNow]);

  clearInterval(heartbeat);
  activeTasks.closeAll();
  outbox.send({ type: "bye", workerId: id });
  await Promise.race([
    outbox.flushed().then(() => broker.close()),
    delay(WORKER_HEARTBEAT_MS, undefined, { ref: false }),
  ]);
  outbox.close();
  await setups.close();
  refusal.signal.throwIfAborted();
}

async function requireSandbox({ paths, env }: WorkerMachine): Promise<void> {
  const { sandbox } = await loadUserSettings(paths);
  const refusal = explainSandboxRefusal(detectSandbox(sandbox, env.PATH), sandbox, false);
  if (refusal) throw new UserError(`${refusal.message}\nOr set \`sandbox: off\` in ${paths.settings}.`);
}

/** A broker that is down reports the same error every half second. */
function withoutRepeats(log: FleetWorkerOptions["log"]): FleetWorkerOptions["log"] {
  let last = "";
  return (text) => {
    if (text !== last) log(text);
    last = text;
  };
}
