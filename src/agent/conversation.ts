import type { Message, ModelReply, ToolCall } from "../models/model.ts";
import { createCacheKey } from "../state/cache/entries.ts";
import type { Checkpoints } from "../state/queue/checkpoints.ts";
import { applyCompaction, type Compaction } from "./compaction.ts";
import { countRepeats, fingerprintCall } from "./repeats.ts";

/** A successful call of a `replayable` tool. Running it again restores its edit after a restart. */
export type ReplayableCall = Pick<ToolCall, "name" | "args">;

/** How a step changed the files: either a snapshot of them all (`tree`), or one more `edit`. */
interface FileState {
  tree?: string;
  /** Describes the changes that git could not store in `tree`. */
  notCarried?: string[];
  edit?: ReplayableCall;
}

interface MessageStep extends FileState {
  message: Message;
  stop?: ModelReply["stop"];
  isNote?: true;
  /** Set for a tool result that only says that all went as the model expected. */
  isRoutine?: true;
}

/** A sub-agent's step that changed the files, with its checkpoint key and its index under that key. */
interface SubagentStep {
  key: string;
  index: number;
  step: ConversationStep;
}

/**
 * One checkpoint of a conversation. `starting` holds the id of a call that is about to run and may have effects outside
 * the workspace.
 */
export type ConversationStep =
  MessageStep | FileState | { helper: SubagentStep } | { starting: string } | { compaction: Compaction };

export const getFileState = (step: ConversationStep): FileState =>
  "helper" in step ? getFileState(step.helper.step) : (step as FileState);

/**
 * An agent's history. Every step is checkpointed, and the state below is computed from the steps alone, so an agent can
 * resume after a restart.
 */
export class Conversation {
  messages: Message[] = [];
  /** The first message and the user's notes, which compaction must keep. */
  readonly pinned = new Set<Message>();
  /** The tool calls of the latest reply that have no result yet. */
  pending: ToolCall[] = [];
  /** The latest snapshot of the files, if there is one. The current files are this tree with `edits` applied. */
  tree: string | undefined;
  notCarried: string[] = [];
  edits: ReplayableCall[] = [];
  /** A hash of `edits`. With the tree, it identifies the current files in the reply cache's key. */
  editsDigest = "";
  lastSubagentStep: SubagentStep | undefined;
  /** How the latest reply ended. */
  stop: ModelReply["stop"] | undefined;
  /** Whether a result for the latest reply is more than routine. */
  needsAttention = false;
  /** How many replies the model has given, including those that compaction has removed. */
  replyCount = 0;
  /** How many of the user's notes have been added to the messages. */
  noteCount = 0;
  /** How many of those notes the model has seen in a request. */
  notesRead = 0;
  private startedCallId: string | undefined;
  private readonly fingerprints: string[] = [];
  private readonly checkpoints: Checkpoints<ConversationStep>;

  constructor(checkpoints: Checkpoints<ConversationStep>) {
    this.checkpoints = checkpoints;
    for (const step of checkpoints.steps) this.applyStep(step);
  }

  add(step: ConversationStep): void {
    // A tool result need not be synced to disk. If it is lost, the call runs again in a new workspace, and `starting`
    // protects the calls for which that is unsafe.
    const isResult = "message" in step && step.message.role === "tool";
    this.checkpoints.add(step, { unsynced: isResult });
    this.applyStep(step);
  }

  /** Whether this call started before a crash or restart, and has no recorded result. */
  wasInterrupted(call: ToolCall): boolean {
    return this.startedCallId === call.id;
  }

  /** How many tool calls have a result, including those that compaction has removed. */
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
      this.replyCount++;
      this.needsAttention = false;
      this.notesRead = this.noteCount;
    }
    if (message.role === "tool" && !step.isRoutine) this.needsAttention = true;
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
