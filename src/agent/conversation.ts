import { keyOf } from "../cache/entries.ts";
import type { Message, ModelReply, ToolCall } from "../providers/model.ts";
import type { Checkpoints } from "../queue/checkpoints.ts";
import { type Compaction, compact } from "./compaction.ts";
import { fingerprint, repeats } from "./repeats.ts";

/** A call of a replayable tool, as it ran. */
export type Edit = Pick<ToolCall, "name" | "args">;

/** How a step left the files: stored as a tree, or one edit further on. */
interface FilesStep {
  tree?: string;
  /** What that tree could not hold. */
  notCarried?: string[];
  edit?: Edit;
}

interface MessageStep extends FilesStep {
  message: Message;
  stop?: ModelReply["stop"];
  isNote?: true;
}

/** A sub-agent's step that changed the files, and its place among that agent's checkpoints. */
interface HelperStep {
  key: string;
  index: number;
  step: Step;
}

/** `starting`: a call whose effects may reach beyond the workspace is about to run. */
export type Step = MessageStep | FilesStep | { helper: HelperStep } | { starting: string } | { compaction: Compaction };

export const filesOf = (step: Step): FilesStep => ("helper" in step ? filesOf(step.helper.step) : (step as FilesStep));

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
  edits: Edit[] = [];
  /** Differs for any other list of edits. */
  editsDigest = "";
  lastHelperStep: HelperStep | undefined;
  /** How the latest reply ended. */
  stop: ModelReply["stop"] | undefined;
  /** How many of the user's notes it holds. */
  notes = 0;
  /** How many of those the model has replied to. */
  notesRead = 0;
  private started: string | undefined;
  private readonly fingerprints: string[] = [];
  private readonly checkpoints: Checkpoints<Step>;

  constructor(checkpoints: Checkpoints<Step>) {
    this.checkpoints = checkpoints;
    for (const step of checkpoints.steps) this.take(step);
  }

  add(step: Step): void {
    // Doing a call again costs nothing: the workspace is made anew, and `starting` guards the rest.
    const isResult = "message" in step && step.message.role === "tool";
    this.checkpoints.add(step, { unsynced: isResult });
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

    if ("helper" in step) this.lastHelperStep = step.helper;
    this.takeFiles(filesOf(step));
    if (!("message" in step)) return;

    const { message } = step;
    if (step.isNote || !this.messages.length) this.pinned.add(message);
    this.messages.push(message);
    this.started = undefined;
    if (step.isNote) this.notes++;

    if (message.role === "assistant") {
      this.pending = [...message.calls];
      this.stop = step.stop;
      this.notesRead = this.notes;
    }
    const answered = message.role === "tool" && this.pending.shift();
    if (answered) this.fingerprints.push(fingerprint(answered, message.text));
  }

  private takeFiles({ tree, notCarried = [], edit }: FilesStep): void {
    if (tree) {
      this.tree = tree;
      this.notCarried = notCarried;
      this.edits = [];
      this.editsDigest = "";
    } else if (edit) {
      this.edits.push(edit);
      this.editsDigest = keyOf(this.editsDigest, edit);
    }
  }
}
