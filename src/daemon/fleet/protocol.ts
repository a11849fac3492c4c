import { digest } from "../../base/digest.ts";
import { errorMessage } from "../../base/errors.ts";
import { ExtensionError } from "../../base/extensions/load.ts";
import { ModelError } from "../../models/model.ts";
import { type Ending, Halt } from "../../state/queue/ending.ts";
import type { FleetWorker } from "../../state/queue/fleet.ts";

export const WORKER_HEARTBEAT_MS = 2000;

export const workerInboxName = (workerId: string) => `goal-worker-${workerId}`;
export const taskQueueName = (label: string | undefined) => (label ? `goal-tasks-${digest(label)}` : "goal-tasks");

/** What the broker delivers to a worker. The worker uses it to ask the daemon for the task in its current state. */
export interface Ticket {
  task: string;
  /** Goes up each time that the daemon offers the task again, which voids the earlier tickets. */
  number: number;
  /** Identifies the worker's copy of the project. */
  project: string;
}

export type SerializedError =
  | { ending: Ending }
  | ({ message: string } & Pick<ModelError, "fault" | "retryAfterMs" | "usage" | "nextSteps">)
  | { message: string; isExtension: boolean };

export type Packet =
  /** A call with an `id` gets a reply, whose `answers` is that id. */
  { method: string; args: unknown[]; id?: number } | { answers: number; result?: unknown; fault?: SerializedError };

/** One packet on the connection between the daemon and the worker that holds a task. */
export type PacketMessage = { type: "packet"; connectionId: string; seq: number; packet: Packet };

/** A worker asks for the task of a ticket. `trees` lists the git trees that it already has. */
export type TakeRequest = { type: "take"; worker: FleetWorker; connectionId: string; ticket: Ticket; trees: string[] };

// The daemon and its workers must have the same version, so messages may change between releases. The exceptions are
// the parts that detect a mismatch: the inbox names, `refused`, and `beat` with the worker's id, name and version.

export type MessageToDaemon =
  | { type: "beat"; worker: FleetWorker; connectionIds: string[] }
  | TakeRequest
  /** The worker returns a ticket because it has no free slot, or because it failed at the task. */
  | { type: "return"; ticket: Ticket; failure?: string }
  | { type: "bye"; workerId: string }
  | PacketMessage;

export type MessageToWorker =
  { type: "welcome" } | { type: "refused"; message: string } | { type: "close"; connectionId: string } | PacketMessage;

export function serializeError(error: unknown): SerializedError {
  if (error instanceof Halt) return { ending: error.ending };
  if (!(error instanceof ModelError))
    return { message: errorMessage(error), isExtension: error instanceof ExtensionError };

  const { message, fault, retryAfterMs, usage, nextSteps } = error;
  return { message, fault, retryAfterMs, usage, nextSteps };
}

export function deserializeError(fault: SerializedError): Error {
  if ("ending" in fault) return new Halt(fault.ending);
  if ("fault" in fault) return new ModelError(fault.fault, fault.message, fault);
  return fault.isExtension ? new ExtensionError(fault.message) : new Error(fault.message);
}
