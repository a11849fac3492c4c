import { truncateMiddle } from "../base/text.ts";
import type { Message } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";

/** A way to make a history smaller. It is stored, and applying it again gives the same history. */
export type Compaction =
  /** Cuts the tool output before this message down to so many characters. */
  | { before: number; keep: number }
  /** Puts a summary in place of the steps before this message. */
  | { before: number; summary: string };

const KEPT_TURNS = 2;
const OLD_OUTPUT_LENGTH = 120;
const MIN_OUTPUT_LENGTH = 300;
/** Each compaction loses the provider's cache, so a small gain is not worth one. */
const MAX_SIZE_AFTER_CUT = 0.75;

const countTokens = (messages: Message[]) => estimateTokens({ system: "", tools: [], messages });

/** `pinned` messages, the goal and the user's notes, are never changed or dropped. No call is parted from its result. */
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
 * The mildest step that helps: drop old output, then summarise old steps, and only then cut the latest output.
 * A summary is left for the caller to write. Undefined when nothing is left to give up.
 */
export function chooseCompaction(
  messages: Message[],
  pinned: ReadonlySet<Message>,
): Compaction | { toSummarise: number } | undefined {
  const turns = messages.flatMap(({ role }, index) => (role === "assistant" ? index : []));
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

  // What is left is the size of the calls themselves, such as a large file that was written.
  return { toSummarise: turns.length > 1 ? (turns.at(-1) ?? 0) : messages.length };
}
