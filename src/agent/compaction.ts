import { truncateMiddle } from "../base/text.ts";
import type { Message } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";

/** A way to shorten a conversation. It is checkpointed, and gives the same messages when it is applied again. */
export type Compaction =
  /** Truncates each tool result before the index `before` to about `keep` characters. */
  | { before: number; keep: number }
  /** Replaces the messages before the index `before` with a summary. */
  | { before: number; summary: string };

const KEPT_TURNS = 2;
const OLD_OUTPUT_LENGTH = 120;
const MIN_OUTPUT_LENGTH = 300;
/** A compaction invalidates the provider's prompt cache, so it must shrink the history to at most this share. */
const MAX_SIZE_AFTER_CUT = 0.75;

const countTokens = (messages: Message[]) => estimateTokens({ system: "", tools: [], messages });

/** The size of the replies and tool results before the latest turns. A compaction can always remove them. */
export function countOldTokens(messages: Message[]): number {
  const recent = listTurns(messages).at(-KEPT_TURNS) ?? 0;
  return countTokens(messages.slice(0, recent).filter(({ role }) => role !== "user"));
}

const listTurns = (messages: Message[]) => messages.flatMap(({ role }, index) => (role === "assistant" ? index : []));

/** Never changes or drops a `pinned` message, and never separates a tool call from its result. */
export function applyCompaction(messages: Message[], compaction: Compaction, pinned: ReadonlySet<Message>): Message[] {
  const [old, recent] = [messages.slice(0, compaction.before), messages.slice(compaction.before)];
  if ("summary" in compaction)
    return [...old.filter((message) => pinned.has(message)), { role: "user", text: compaction.summary }, ...recent];

  const isLong = (message: Message) => message.role === "tool" && message.text.length > compaction.keep * 1.5;
  return [
    ...old.map((message) =>
      isLong(message) ? { ...message, text: truncateMiddle(message.text, compaction.keep) } : message,
    ),
    ...recent,
  ];
}

/**
 * Chooses the mildest compaction that helps: truncate old tool output, then summarise old messages, and only then
 * truncate the latest output. The caller writes the summary. Returns undefined if nothing can be removed.
 */
export function chooseCompaction(
  messages: Message[],
  pinned: ReadonlySet<Message>,
): Compaction | { toSummarise: number } | undefined {
  const turns = listTurns(messages);
  const recent = turns.at(-KEPT_TURNS) ?? turns[0];
  if (recent === undefined) return undefined;

  const shrinks = (compaction: Compaction, share: number) =>
    countTokens(applyCompaction(messages, compaction, pinned)) < countTokens(messages) * share;
  const dropOld = { before: recent, keep: OLD_OUTPUT_LENGTH };
  if (shrinks(dropOld, MAX_SIZE_AFTER_CUT)) return dropOld;
  if (turns.length > KEPT_TURNS) return { toSummarise: recent };

  const longest = messages.reduce((max, { role, text }) => (role === "tool" ? Math.max(max, text.length) : max), 0);
  const cutLatest = { before: messages.length, keep: Math.max(MIN_OUTPUT_LENGTH, longest >> 1) };
  if (shrinks(cutLatest, 1)) return cutLatest;

  // The remaining size is in the calls' arguments, such as the content of a large file. Only a summary removes those.
  return { toSummarise: turns.length > 1 ? (turns.at(-1) ?? 0) : messages.length };
}
