import type { Message, ModelReply, ToolCall } from "../models/model.ts";
import { createCacheKey } from "../state/cache/entries.ts";
import type { Checkpoints } from "../state/queue/checkpoints.ts";
import { applyCompaction, type Compaction } from "./compaction.ts";
import { countRepeats, fingerprintCall } from "./repeats.ts";

/** A call of a replayable tool, as it ran. */
export type ReplayableCall = Pick<ToolCall, "name" | "args">;

/** How a step left the files: stored as a tree, or one edit further on. */
interface FileState {
  tree?: string;
  /** What that tree could not hold. */
  notCarried?: string[];
  edit?: ReplayableCall;
}

interface MessageStep extends FileState {
  message: Message;
  stop?: ModelReply["stop"];
  isNote?: true;
}

/** A sub-agent's step that changed the files, and its place among that agent's checkpoints. */
interface SubagentStep {
  key: string;
  index: number;
  step: ConversationStep;
}

/** `starting`: a call whose effects may reach beyond the workspace is about to run. */
export type ConversationStep =
  MessageStep | FileState | { helper: SubagentStep } | { starting: string } | { compaction: Compaction };

export const getFileState = (step: ConversationStep): FileState =>
  "helper" in step ? getFileState(step.helper.step) : (step as FileState);

/** An agent's history, checkpointed as it grows, from which the next thing to do can always be read off. */
export class Conversation {
  messages: Message[] = [];
  /** The first message and the user's notes. */
  readonly pinned = new Set<Message>();
  /** Calls of the latest reply that have no result yet. */
  pending: ToolCall[] = [];
  /** The files as of the last finished call are this tree, or else the first one, with these edits made. */
  tree: string | undefined;
  notCarried: string[] = [];
  edits: ReplayableCall[] = [];
  /** Differs for any other list of edits. */
  editsDigest = "";
  lastSubagentStep: SubagentStep | undefined;
  /** How the latest reply ended. */
  stop: ModelReply["stop"] | undefined;
  /** How many of the user's notes it holds. */
  noteCount = 0;
  /** How many of those the model has replied to. */
  notesRead = 0;
  private startedCallId: string | undefined;
  private readonly fingerprints: string[] = [];
  private readonly checkpoints: Checkpoints<ConversationStep>;

  constructor(checkpoints: Checkpoints<ConversationStep>) {
    this.checkpoints = checkpoints;
    for (const step of checkpoints.steps) this.applyStep(step);
  }

  add(step: ConversationStep): void {
    // Doing a call again costs nothing: the workspace is made anew, and `starting` guards the rest.
    const isResult = "message" in step && step.message.role === "tool";
    this.checkpoints.add(step, { unsynced: isResult });
    this.applyStep(step);
  }

  /** Whether an earlier daemon began this call and never saw its end. */
  wasInterrupted(call: ToolCall): boolean {
    return this.startedCallId === call.id;
  }

  /** How many calls have been answered, whatever has been compacted since. */
  get resultCount(): number {
    return this.fingerprints.length;
  }

  get repeatCount(): number {
    return countRepeats(this.fingerprints);
  }

  private applyStep(step: ConversationStep): void {
    if ("starting" in step) {
      this.startedCallId = step.starting;
      return;
    }

    if ("compaction" in step) {
      this.messages = applyCompaction(this.messages, step.compaction, this.pinned);
      return;
    }

    if ("helper" in step) this.lastSubagentStep = step.helper;
    this.applyFileState(getFileState(step));
    if (!("message" in step)) return;

    const { message } = step;
    if (step.isNote || !this.messages.length) this.pinned.add(message);
    this.messages.push(message);
    this.startedCallId = undefined;
    if (step.isNote) this.noteCount++;

    if (message.role === "assistant") {
      this.pending = [...message.calls];
      this.stop = step.stop;
      this.notesRead = this.noteCount;
    }
    const answered = message.role === "tool" && this.pending.shift();
    if (answered) this.fingerprints.push(fingerprintCall(answered, message.text));
  }

  private applyFileState({ tree, notCarried = [], edit }: FileState): void {
    if (tree) {
      this.tree = tree;
      this.notCarried = notCarried;
      this.edits = [];
      this.editsDigest = "";
    } else if (edit) {
      this.edits.push(edit);
      this.editsDigest = createCacheKey(this.editsDigest, edit);
    }
  }
}
