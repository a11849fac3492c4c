import { errorMessage } from "../../base/errors.ts";
import { ExtensionError } from "../../base/extensions/load.ts";
import { digest } from "../../base/paths.ts";
import { ModelError } from "../../models/model.ts";
import { type Ending, Halt } from "../../state/queue/ending.ts";
import type { FleetWorker } from "../../state/queue/fleet.ts";

export const WORKER_HEARTBEAT_MS = 2000;

export const workerInboxName = (workerId: string) => `goal-worker-${workerId}`;
export const taskQueueName = (label: string | undefined) => (label ? `goal-tasks-${digest(label)}` : "goal-tasks");

/** What the engine hands to a worker. The task itself comes from the daemon, as it stands by then. */
export interface Ticket {
  task: string;
  /** Goes up when the daemon offers the task anew, which voids the tickets before it. */
  number: number;
  /** Names the worker's copy of the project. */
  project: string;
}

export type SerializedError =
  | { ending: Ending }
  | ({ message: string } & Pick<ModelError, "fault" | "retryAfterMs" | "usage">)
  | { message: string; isExtension: boolean };

export type Packet =
  /** With an id, it is answered. */
  { method: string; args: unknown[]; id?: number } | { answers: number; result?: unknown; fault?: SerializedError };

/** One step on a line, which joins the daemon to the worker that holds a task. */
export type PacketMessage = { type: "line"; connectionId: string; seq: number; packet: Packet };

/** A worker asks for the task of a ticket. `trees` are those that it has already. */
export type TakeRequest = { type: "take"; worker: FleetWorker; connectionId: string; ticket: Ticket; trees: string[] };

// Both ends must be of one version, so letters may change freely between releases. But that is found out by the inboxes'
// names, a beat's `worker.id`, `worker.name` and `worker.version`, and `refused`. Those must stay as they are.

export type MessageToDaemon =
  | { type: "beat"; worker: FleetWorker; connectionIds: string[] }
  | TakeRequest
  /** A ticket comes back: the worker has no free slot, or has failed. */
  | { type: "return"; ticket: Ticket; failure?: string }
  | { type: "bye"; workerId: string }
  | PacketMessage;

export type MessageToWorker =
  { type: "welcome" } | { type: "refused"; message: string } | { type: "cut"; connectionId: string } | PacketMessage;

export function serializeError(error: unknown): SerializedError {
  if (error instanceof Halt) return { ending: error.ending };
  if (!(error instanceof ModelError))
    return { message: errorMessage(error), isExtension: error instanceof ExtensionError };

  const { message, fault, retryAfterMs, usage } = error;
  return { message, fault, retryAfterMs, usage };
}

export function deserializeError(fault: SerializedError): Error {
  if ("ending" in fault) return new Halt(fault.ending);
  if ("fault" in fault) return new ModelError(fault.fault, fault.message, fault);
  return fault.isExtension ? new ExtensionError(fault.message) : new Error(fault.message);
}
