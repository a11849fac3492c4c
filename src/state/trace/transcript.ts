// A transcript is what each model was told and what it said. Every call adds one turn, which holds only the messages that
// are new since that conversation's last reply.
import { digest } from "../../base/digest.ts";
import { groupBy } from "../../base/group-by.ts";
import type { Message, ModelReply, ModelRequest, ToolCall, ToolDefinition, Usage } from "../../models/model.ts";
import type { Store } from "../store/store.ts";
import type { Redact } from "./redact.ts";

export interface Turn {
  time: string;
  model: string;
  /** The user's messages and the tools' results that the model saw for the first time. */
  input: Exclude<Message, { role: "assistant" }>[];
  text: string;
  calls: ToolCall[];
  /** Null for a reply from the cache. */
  usage: Pick<Usage, "inputTokens" | "outputTokens" | "cacheReadTokens" | "costUsd"> | null;
}

export interface RecordedConversation {
  role: string;
  /** Whether this is the agent of an attempt, and not a helper, a planner or a reviewer. */
  isMain: boolean;
  /** The attempt's number, after the path of its subtask if it has one. */
  attempt: string | null;
  system: string;
  tools: ToolDefinition[];
  turns: Turn[];
}

type Opening = Omit<RecordedConversation, "turns">;
type StoredTurn = Turn & { opening?: Opening };

type Request = Pick<ModelRequest, "system" | "messages" | "tools"> & { role: string; team?: string; attempt?: string };

/** Call this in the transaction that keeps the reply, so that a call is recorded once even across a crash. */
export function recordTurn(
  store: Store,
  goalId: number,
  { request, reply, model, isCached }: { request: Request; reply: ModelReply; model: string; isCached?: boolean },
  redact: Redact,
): void {
  const { role, team, attempt = null, system, messages, tools } = request;
  const lastReply = messages.findLastIndex((message) => message.role === "assistant");
  const conversation = digest(JSON.stringify([role, attempt, system, messages[0]?.text]));
  // A conversation that 0.1.0 began has replies, but no turn yet.
  const isKnown = store
    .sql("SELECT 1 FROM transcript_turns WHERE goal_id = ? AND conversation = ?")
    .get(goalId, conversation);
  const { inputTokens, outputTokens, cacheReadTokens, costUsd } = reply.usage;

  const turn: StoredTurn = {
    ...(!isKnown && {
      opening: { role, isMain: Boolean(team) && !role.endsWith("(delegated)"), attempt, system, tools },
    }),
    time: new Date().toISOString(),
    model,
    input: messages.slice(lastReply + 1).flatMap((message) => (message.role === "assistant" ? [] : message)),
    text: reply.message.text,
    calls: reply.message.calls,
    usage: isCached ? null : { inputTokens, outputTokens, cacheReadTokens, costUsd },
  };
  store
    .sql("INSERT INTO transcript_turns (goal_id, conversation, turn) VALUES (?, ?, ?)")
    .run(goalId, conversation, JSON.stringify(redact(turn)));
}

/** A goal's conversations, in the order in which they began. */
export function readTranscript(store: Store, goalId: number): RecordedConversation[] {
  const rows = store
    .sql<{ conversation: string; turn: string }>(
      "SELECT conversation, turn FROM transcript_turns WHERE goal_id = ? ORDER BY id",
    )
    .all(goalId);
  return [...groupBy(rows, ({ conversation }) => conversation).values()].flatMap((group) => {
    const stored = group.map(({ turn }): StoredTurn => JSON.parse(turn));
    const opening = stored[0]?.opening;
    return opening ? { ...opening, turns: stored.map(({ opening: _, ...turn }) => turn) } : [];
  });
}

export function deleteTranscript(store: Store, goalId: number): void {
  store.sql("DELETE FROM transcript_turns WHERE goal_id = ?").run(goalId);
}
