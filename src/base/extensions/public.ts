// The library's public types. They must stay backward compatible, so they refer to no internal type.
import type { ZodType } from "zod";

export type Risk =
  | "read_only"
  | "internal_draft"
  | "internal_write"
  | "external_communication"
  | "financial_action"
  | "legal_or_regulated"
  | "destructive_action"
  | "privileged_action";

export interface Context {
  /** The root of a disposable checkout. */
  folder: string;
  /** Aborts when the goal is cancelled or out of time. */
  signal: AbortSignal;
}

export interface Tool<Args = unknown> {
  name: string;
  description: string;
  /** A zod 4 object. */
  input: ZodType<Args>;
  /** By default, `read_only` and `internal_draft` tools run without approval, and all others need it. */
  risk: Risk;
  /** What it returns or throws is shown to the model. */
  run(args: Args, context: Context): string | Promise<string>;
}

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
}

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: (ToolCall & { id: string })[] }
  | { role: "tool"; callId: string; text: string; failed: boolean };

export interface Model {
  /** A goal selects this model as `custom/<name>`. */
  name: string;
  complete(
    request: {
      system: string;
      messages: Message[];
      tools: { name: string; description: string; parameters: Record<string, unknown> }[];
      maxOutputTokens: number;
    },
    signal: AbortSignal,
  ): ModelReply | Promise<ModelReply>;
}

export interface ModelReply {
  text?: string;
  calls?: ToolCall[];
  /** Estimated from the text when absent. */
  usage?: { inputTokens: number; outputTokens: number };
}

export interface Validator {
  name: string;
  /** Sees a fresh copy of a result that has passed the checks. To reject it, return what has to change. */
  judge(change: { goal: string; files: string[] }, context: Context): string | undefined | Promise<string | undefined>;
}

export interface Executor {
  /** A goal selects this executor with `--executor <name>`. */
  name: string;
  /** Changes the files in the folder. `feedback` says why the attempt before was rejected. */
  run(task: { goal: string; feedback: string }, context: Context): void | Promise<void>;
}

/** The default export of a module that the settings load. */
export interface Extensions {
  tools?: Tool[];
  models?: Model[];
  validators?: Validator[];
  executors?: Executor[];
}

/** A goal, as the command prints it with `--json`. That output has more fields than are listed here. */
export interface Goal {
  id: number;
  text: string;
  /** The commit's subject and the model's last message. They are claims, and no evidence. */
  title: string | null;
  summary: string | null;
  suggestions: string[];
  status: "queued" | "running" | "blocked" | "done" | "failed" | "cancelled";
  reason: string | null;
  message: string;
  evidence: "proven" | "checked" | "unchecked" | null;
  branch: string | null;
  approvals: { id: number; tool: string; args: Record<string, unknown>; risk: Risk; status: string }[];
  usage: { modelCalls: number; inputTokens: number; outputTokens: number; costUsd: number | null };
}

export interface GoalEvent {
  seq: number;
  time: string;
  goalId: number;
  type: string;
}

export interface Client {
  /** `options` are the command's flags in camelCase, as in `{ until: "npm test", maxCost: 2 }`. */
  submit(text: string, options?: Record<string, unknown>): Promise<Goal>;
  /** Resolves when the goal is done, failed, blocked or cancelled. */
  follow(goalId: number, onEvent?: (event: GoalEvent) => void): Promise<Goal>;
  approve(approvalId: number): Promise<void>;
  deny(approvalId: number, why?: string): Promise<void>;
  close(): void;
}
