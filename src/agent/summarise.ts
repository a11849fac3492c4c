import { renderPrompt } from "../base/package-files.ts";
import { truncateMiddle } from "../base/text.ts";
import { type Message, ModelError } from "../models/model.ts";
import type { AskModel } from "./metered-model.ts";

// Small enough for a model with a window of 4,096 tokens.
const MAX_TRANSCRIPT_LENGTH = 7000;
const MAX_SUMMARY_LENGTH = 1600;

/** Asks the model to summarise these messages. If that fails, the end of the transcript serves as the summary. */
export async function summariseMessages(steps: Message[], ask: AskModel, signal: AbortSignal): Promise<string> {
  const transcript = steps.flatMap(describeMessage).join("\n");
  const messages: Message[] = [{ role: "user", text: truncateMiddle(transcript, MAX_TRANSCRIPT_LENGTH) }];

  const reply = await ask({
    role: "summariser",
    system: renderPrompt("summariser"),
    messages,
    tools: [],
    signal,
    keep() {},
  }).catch((error: unknown) => {
    if (!(error instanceof ModelError) || error.fault === "credentials") throw error;
  });
  const written = reply?.stop === "finished" ? reply.message.text.trim() : "";
  return renderPrompt("summary", {
    summary: written ? truncateMiddle(written, MAX_SUMMARY_LENGTH) : transcript.slice(-MAX_SUMMARY_LENGTH),
  });
}

function describeMessage(message: Message): string[] {
  if (message.role === "user") return [message.text];
  if (message.role === "tool") return [`  → ${truncateMiddle(message.text, 200)}`];

  const calls = message.calls.map(({ name, args }) => `${name} ${truncateMiddle(JSON.stringify(args), 200)}`);
  return message.text ? [truncateMiddle(message.text, 400), ...calls] : calls;
}
