import { prompt } from "../config/package-files.ts";
import { type Message, ModelError } from "../providers/model.ts";
import { clip } from "../sandbox/output.ts";
import type { Ask } from "./ask.ts";

// Small enough for a model with a window of 4,096 tokens.
const LONGEST_TRANSCRIPT = 7000;
const LONGEST_SUMMARY = 1600;

/** Says in a few lines what these steps did. If the model cannot, the latest of the steps themselves stand in. */
export async function summarise(steps: Message[], { ask, signal }: { ask: Ask; signal: AbortSignal }): Promise<string> {
  const transcript = steps.flatMap(describe).join("\n");
  const messages: Message[] = [{ role: "user", text: clip(transcript, LONGEST_TRANSCRIPT) }];

  const reply = await ask({
    role: "summariser",
    system: prompt("summariser"),
    messages,
    tools: [],
    signal,
    keep() {},
  }).catch((error: unknown) => {
    if (!(error instanceof ModelError) || error.fault === "credentials") throw error;
  });
  const written = reply?.stop === "finished" ? reply.message.text.trim() : "";
  return prompt("summary", { summary: written ? clip(written, LONGEST_SUMMARY) : transcript.slice(-LONGEST_SUMMARY) });
}

function describe(message: Message): string[] {
  if (message.role === "user") return [message.text];
  if (message.role === "tool") return [`  → ${clip(message.text, 200)}`];

  const calls = message.calls.map(({ name, args }) => `${name} ${clip(JSON.stringify(args), 200)}`);
  return message.text ? [clip(message.text, 400), ...calls] : calls;
}
