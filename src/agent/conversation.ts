import type { Message, ModelReply, ToolCall } from "../providers/model.ts";
import type { Checkpoints } from "../queue/checkpoints.ts";
import { type Compaction, compact } from "./compaction.ts";
import { fingerprint, repeats } from "./repeats.ts";

interface MessageStep {
  message: Message;
  stop?: ModelReply["stop"];
  /** The files after a call that may have changed them. */
  tree?: string;
  isNote?: true;
}

/** `starting`: a call whose effects may reach beyond the workspace is about to run. */
export type Step = MessageStep | { starting: string } | { compaction: Compaction } | { tree: string };

/** An agent's history, checkpointed as it grows, from which the next thing to do can always be read off. */
export class Conversation {
  messages: Message[] = [];
  /** The first message and the user's notes. */
  readonly pinned = new Set<Message>();
  /** Calls of the latest reply that have no result yet. */
  pending: ToolCall[] = [];
  /** The files as of the last finished call, if it changed them. */
  tree: string | undefined;
  stop: ModelReply["stop"] | undefined;
  /** How many of the user's notes it holds. */
  notes = 0;
  private started: string | undefined;
  private readonly fingerprints: string[] = [];
  private readonly checkpoints: Checkpoints<Step>;

  constructor(checkpoints: Checkpoints<Step>) {
    this.checkpoints = checkpoints;
    for (const step of checkpoints.steps) this.take(step);
  }

  add(step: Step): void {
    this.checkpoints.add(step);
    this.take(step);
  }

  /** Whether an earlier daemon began this call and never saw its end. */
  wasInterrupted(call: ToolCall): boolean {
    return this.started === call.id;
  }

  /** How many calls have been answered, whatever has been compacted since. */
  get results(): number {
    return this.fingerprints.length;
  }

  get repeats(): number {
    return repeats(this.fingerprints);
  }

  private take(step: Step): void {
    if ("starting" in step) {
      this.started = step.starting;
      return;
    }

    if ("compaction" in step) {
      this.messages = compact(this.messages, step.compaction, this.pinned);
      return;
    }

    // A sub-agent has changed the files.
    if (!("message" in step)) {
      this.tree = step.tree;
      return;
    }

    const { message } = step;
    if (step.isNote || !this.messages.length) this.pinned.add(message);
    this.messages.push(message);
    this.tree = step.tree ?? this.tree;
    this.stop = step.stop;
    this.started = undefined;
    if (step.isNote) this.notes++;

    if (message.role === "assistant") this.pending = [...message.calls];
    const answered = message.role === "tool" && this.pending.shift();
    if (answered) this.fingerprints.push(fingerprint(answered, message.text));
  }
}
