import { readGoalTranscript, type TranscriptView } from "../../../operations/views/transcript.ts";
import { toAtif } from "../../../state/trace/atif.ts";
import type { CommandContext } from "../context.ts";
import { renderTranscript } from "../render/transcript.ts";
import { toJsonLine } from "./logs.ts";

export const transcript = (context: CommandContext, id: string, { atif }: { atif?: boolean }) =>
  printTranscript(context, readGoalTranscript(context.app.store, id), atif);

export function printTranscript(
  { colours, print }: CommandContext,
  view: TranscriptView,
  asAtif = false,
): Promise<void> {
  if (!asAtif) return print(view, () => renderTranscript(view.conversations, colours));
  const trajectory = toAtif(view, view.conversations);
  return print(trajectory, () => toJsonLine(trajectory));
}
